"""Train the shipped model of who chairs a meeting: python -m training.leader

It learns the project manager of the AMI training and development meetings, and is tuned and measured on folds of teams.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import data_folder
from training.shipping import ship
from turnscope.engines.crossvalidation import group_folds
from turnscope.labelling.example import Example
from turnscope.labelling.people.constraints import Quota
from turnscope.labelling.people.participants import ParticipantDiscriminant
from turnscope.labelling.training.fitting import held_out_scores
from turnscope.labelling.training.scoring import validate

FOLDS = 10
BLANK = ParticipantDiscriminant(
    task="participants",
    classes=("leader", "other"),
    quotas=(Quota(1, True), Quota()),
    fewest=3,
    laughter=False,
)


def teams(*splits: str) -> list[list[Example]]:
    """Each team's meetings, labelled with the four roles."""
    ami, found = ts.AMI(data_folder() / "corpora/ami"), {}
    for name in sorted(name for split in splits for name in ami.recordings(split)):
        found.setdefault(name[:6], []).append(Example(ami.load(name), ami.labels("participants", name)))
    return list(found.values())


def led(case: Example) -> Example:
    return case.with_labels([one._replace(label="leader" if one.label == "PM" else "other") for one in case.labels])


def versions(case: Example, rng: np.random.Generator) -> Iterator[Example]:
    """As it is, as two other programs would cut it, and without one of those who do not lead."""
    yield case
    for habit in ("detected", rng.choice(["utterances", "cues"])):
        yield Example(segmentation.recut(case.talk, habit, rng), case.labels)
    absent = rng.choice([one.participant for one in case.labels if one.label == "other"])
    speech = {name: spans for name, spans in case.talk.talkspurts().items() if name != absent}
    yield Example(replace(case.talk, speech=speech, laughter=None), [x for x in case.labels if x.participant != absent])


def train(groups: list[list[Example]]) -> ParticipantDiscriminant:
    rng = np.random.default_rng(0)
    plain = [[led(case) for case in team] for team in groups]
    varied = [[version for case in team for version in versions(case, rng)] for team in plain]
    evidence = held_out_scores(BLANK, group_folds(varied, FOLDS))
    model = BLANK.fit([case for team in varied for case in team]).calibrate(evidence)
    originals = {case for team in plain for case in team}
    outcomes = [(case, model.predict(case, found)) for case, found in evidence if case in originals]
    return replace(model, validation=validate(model.task, model.classes, outcomes))


if __name__ == "__main__":
    leader = train(teams("training", "development"))
    print(leader.validation)
    ship("leader", leader)
