"""Train the shipped model of who chairs a meeting: python -m training.leader

It learns the project manager of the AMI training and development meetings, and is tuned and measured on folds of teams.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import turnscope as ts
from training import habits
from training.corpora import data_folder
from training.turn_taking import ship
from turnscope.explain.case import Case
from turnscope.explain.people.constraints import Quota
from turnscope.explain.people.participants import Participants
from turnscope.explain.scoring import validate
from turnscope.explain.training import dealt, held_out

FOLDS = 10
BLANK = Participants(
    task="participants",
    classes=("leader", "other"),
    quotas=(Quota(1, True), Quota()),
    fewest=3,
    laughter=False,
)


def teams(*splits: str) -> list[list[Case]]:
    """Each team's meetings, labelled with the four roles."""
    ami, found = ts.AMI(data_folder() / "corpora/ami"), {}
    for name in sorted(name for split in splits for name in ami.recordings(split)):
        found.setdefault(name[:6], []).append(Case(ami.load(name), ami.labels("participants", name)))
    return list(found.values())


def led(case: Case) -> Case:
    return case.relabelled([one._replace(label="leader" if one.label == "PM" else "other") for one in case.labels])


def versions(case: Case, rng: np.random.Generator) -> Iterator[Case]:
    """As it is, as two other programs would cut it, and without one of those who do not lead."""
    yield case
    for habit in ("detected", rng.choice(["utterances", "cues"])):
        yield Case(habits.recut(case.talk, habit, rng), case.labels)
    absent = rng.choice([one.participant for one in case.labels if one.label == "other"])
    speech = {name: spans for name, spans in case.talk.talkspurts().items() if name != absent}
    yield Case(replace(case.talk, speech=speech, laughter=None), [x for x in case.labels if x.participant != absent])


def train(groups: list[list[Case]]) -> Participants:
    rng = np.random.default_rng(0)
    plain = [[led(case) for case in team] for team in groups]
    varied = [[version for case in team for version in versions(case, rng)] for team in plain]
    evidence = held_out(BLANK, dealt(varied, FOLDS))
    model = BLANK.fitted([case for team in varied for case in team]).tuned(evidence)
    originals = {case for team in plain for case in team}
    outcomes = [(case, model.decide(case, found)) for case, found in evidence if case in originals]
    return replace(model, validation=validate(model.task, model.classes, outcomes))


if __name__ == "__main__":
    leader = train(teams("training", "development"))
    print(leader.validation)
    ship("leader", leader.save)
