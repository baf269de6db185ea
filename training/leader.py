"""Train the shipped model of who chairs a meeting: python -m training.leader

It learns the project manager of the AMI training and development meetings, and is tuned and measured on folds of teams.
"""

from collections import defaultdict
from collections.abc import Iterator
from copy import replace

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
PROJECT_MANAGER = "PM"
TEAM_NAME_LENGTH = 6
"""The meetings ES2002a to ES2002d are those of the team ES2002."""

UNFITTED = ParticipantDiscriminant(
    task="participants",
    classes=("leader", "other"),
    quotas=(Quota(1, required=True), Quota()),
    min_speakers=3,
    laughter=False,
)


def load_teams(*splits: str) -> list[list[Example]]:
    """Each team's meetings, labelled with the four roles."""
    ami = ts.AMI(data_folder() / "corpora/ami")
    teams = defaultdict(list)
    for name in sorted(name for split in splits for name in ami.recordings(split)):
        teams[name[:TEAM_NAME_LENGTH]].append(Example(ami.load(name), ami.labels("participants", name)))
    return list(teams.values())


def with_leader_labels(example: Example) -> Example:
    """The meeting with the labels `leader` and `other` in place of the four roles."""
    labels = [replace(row, label="leader" if row.label == PROJECT_MANAGER else "other") for row in example.labels]
    return example.with_labels(labels)


def augment(example: Example, rng: np.random.Generator) -> Iterator[Example]:
    """The meeting as it is, in two other segmentation styles, and without one of those who do not lead."""
    yield example
    for style in ("detected", rng.choice(["utterances", "cues"])):
        yield Example(segmentation.recut(example.talk, style, rng), example.labels)
    absent = rng.choice([row.participant for row in example.labels if row.label == "other"])
    speech = {name: spans for name, spans in example.talk.talkspurts().items() if name != absent}
    labels = [row for row in example.labels if row.participant != absent]
    yield Example(replace(example.talk, speech=speech, laughter=None), labels)


def train(teams: list[list[Example]]) -> ParticipantDiscriminant:
    """Fit and calibrate on all versions of the meetings, and validate on the originals alone."""
    rng = np.random.default_rng(0)
    originals = set()
    augmented_teams = []
    for team in teams:
        meetings = [with_leader_labels(example) for example in team]
        originals.update(meetings)
        augmented_teams.append([version for example in meetings for version in augment(example, rng)])

    held_out = held_out_scores(UNFITTED, group_folds(augmented_teams, FOLDS))
    model = UNFITTED.fit([example for team in augmented_teams for example in team]).calibrate(held_out)
    outcomes = [(example, model.predict(example, scores)) for example, scores in held_out if example in originals]
    return replace(model, validation=validate(model.task, model.classes, outcomes))


if __name__ == "__main__":
    leader = train(load_teams("training", "development"))
    print(leader.validation)
    ship("leader", leader)
