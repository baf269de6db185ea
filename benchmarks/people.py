"""Conversation type, roles, leader, seniority and identity: python -m benchmarks.people default|papers [development]

Models learn from the training meetings. They are tuned on the development meetings, or for the default on folds of
the training meetings, and scored on the AMI unseen and the ICSI participant-evaluation meetings.
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from copy import replace
from functools import cache, partial
from typing import NamedTuple

import turnscope as ts
from benchmarks.labelling import show
from training import leader
from training.corpora import data_folder, icsi
from training.labelled_talk import meeting
from turnscope.engines.crossvalidation import group_folds
from turnscope.io.corpora.base import read_xml
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.people.behaviour import FEATURES, Framing
from turnscope.labelling.people.behaviour_classifier import BehaviourClassifier
from turnscope.labelling.people.group import GroupLabeller, conversation_type, speaker_labels, speakers
from turnscope.labelling.registry import initial_model
from turnscope.labelling.results import Validation
from turnscope.labelling.training.fitting import train_labeller
from turnscope.labelling.training.scoring import validate

type Loader = Callable[[str], list[Example]]
"""Gives the labelled meetings of a split."""

TEST_SPLIT = "development" if "development" in sys.argv else "evaluation"
MIN_MEETINGS_TO_ENROL = 7
MIN_REPORTED_PROBABILITY = 0.7
"""The probability from which the report names a leader."""
MEETING_TYPES = ("Bed", "Bmr", "Bro")

AMI_TOP_3 = ("start", "start-over", "start-over-whom")
ICSI_TOP_3 = ("talkativity", "start-over-whom", "continue-over-whom")


class IdentityRow(NamedTuple):
    """A row of tables 17.5 and 17.6, with the published accuracies in per cent."""

    title: str
    framings: tuple[Framing, ...]
    group_known: float
    group_unknown: float


IDENTITY_ROWS = [
    IdentityRow("speech, 0.1 s", (Framing(0.1, 0.3),), 50.0, 27.5),
    IdentityRow("speech, 0.2 s", (Framing(0.2, 0.3),), 45.1, 20.6),
    IdentityRow("speech, 0.8 s", (Framing(0.8, 0.3),), 54.9, 28.4),
    IdentityRow("no backchannels, 0.2 s", (Framing(0.2, 0.3, "without backchannels"),), 48.0, 24.5),
    IdentityRow("laughter, 0.1 s", (Framing(0.1, 0.3, "laughter"),), 29.4, 21.6),
]
IDENTITY_ROWS.append(IdentityRow("all five", tuple(row.framings[0] for row in IDENTITY_ROWS), 53.9, 30.4))


@cache
def seniority(person: str) -> str:
    """`prof`, `phd` or `grad`, by the education that ICSI lists."""
    listing = read_xml(data_folder() / "corpora/icsi/transcripts/doc/icsi1.spk").iter("speaker")
    education = next((entry.findtext("education", "") for entry in listing if entry.get("tag") == person), "")
    return {"Professor": "prof", "PhD": "phd", "Postdoc": "phd"}.get(education.strip(), "grad")


@cache
def identity(person: str) -> str:
    """The person's tag if they speak in enough training meetings, and otherwise `unknown`."""
    attended = sum(person in speakers(Example(meeting(name))) for name in icsi().recordings("participant-training"))
    return person if attended >= MIN_MEETINGS_TO_ENROL else "unknown"


def gender(person: str) -> str:
    """The first letter of a speaker's tag, in either corpus."""
    return person[0].lower()


@cache
def icsi_meeting(name: str) -> Example:
    """The meeting, labelled with its type. It is cached so that all tasks share its features."""
    return Example(meeting(name), icsi().labels("conversation", name))


def icsi_examples(label_of: Callable[[str], str], split: str, with_type: bool = True) -> list[Example]:
    """The ICSI meetings of a split, with a label for each speaker and perhaps the meeting's type."""
    examples = []
    for name in icsi().recordings(f"participant-{split}"):
        example = icsi_meeting(name)
        labels = list(example.labels) if with_type else []
        labels += [ts.Label(example.talk.name, person, label_of(person)) for person in speakers(example)]
        examples.append(example.with_labels(labels))
    return examples


@cache
def ami_roles(split: str) -> list[Example]:
    teams = leader.load_teams("unseen" if split == "evaluation" else split)
    return [example for team in teams for example in team]


def ami_leaders(split: str) -> list[Example]:
    return [leader.with_leader_labels(example) for example in ami_roles(split)]


def ami_genders(split: str) -> list[Example]:
    return [
        example.with_labels([replace(row, label=gender(row.participant)) for row in example.labels])
        for example in ami_roles(split)
    ]


def told_who_is_present(model: GroupLabeller, example: Example) -> GroupLabeller:
    return model.among(list(speaker_labels(example).values()))


def evaluate(model: GroupLabeller, examples: Sequence[Example], group_known: bool = False) -> Validation:
    outcomes = []
    for example in examples:
        labeller = told_who_is_present(model, example) if group_known else model
        outcomes.append((example, labeller.label(example)))
    return validate(model.task, model.classes, outcomes)


def train_as_published(model: GroupLabeller, load: Loader) -> GroupLabeller:
    """Fit to the training meetings, and tune on the development meetings."""
    training = load("training")
    model = model.configure(training).fit(training)
    return model.calibrate([(example, model.decision_function(example)) for example in load("development")])


def validate_meeting_type(model: Labeller) -> Validation:
    """Leave out each ICSI meeting in turn."""
    splits = dict.fromkeys(["training", "development", TEST_SPLIT])
    examples = [example for split in splits for example in icsi_examples(identity, split)]
    folds = group_folds([[example] for example in examples], len(examples))
    return train_labeller(model, examples, folds).validation


def default_roles() -> None:
    show(
        "AMI roles",
        evaluate(train_labeller(initial_model("participants"), ami_roles("training")), ami_roles(TEST_SPLIT)),
    )
    teams = leader.load_teams("training", "development")
    examples = [example for team in teams for example in team]
    model = train_labeller(initial_model("participants"), examples, group_folds(teams, leader.FOLDS))
    show("AMI roles, folds of teams", model.validation)


def default_leader() -> None:
    show("AMI leader, shipped (see the F of leader)", evaluate(ts.labeller("leader"), ami_leaders(TEST_SPLIT)))
    splits = ["training", "development"]
    if TEST_SPLIT == "evaluation":
        splits.append("unseen")
    show("AMI leader, folds of teams", leader.train(leader.load_teams(*splits)).validation)

    talks = [meeting(name) for name in icsi().recordings()]
    with_professor = [talk for talk in talks if "prof" in map(seniority, speakers(Example(talk)))]
    picks = [ts.analyze(talk).explanation.leader for talk in with_professor]
    for threshold in (0, MIN_REPORTED_PROBABILITY):
        hits = Counter(seniority(pick.name) == "prof" for pick in picks if pick.p >= threshold)
        print(f"ICSI meetings with a professor, p of at least {threshold}: picked in {hits[True]} of {hits.total()}")


def default_seniority() -> None:
    training = icsi_examples(seniority, "training")
    test = icsi_examples(seniority, TEST_SPLIT)
    model = train_labeller(initial_model("participants"), training)
    show("ICSI seniority", evaluate(model, test))

    outcomes = []
    for person in sorted({name for example in test for name in speakers(example)}):
        of_others = [
            example.with_labels([row for row in example.labels if row.participant != person]) for example in training
        ]
        model_of_others = model.fit(of_others)
        for example in test:
            if person in speakers(example):
                of_person = example.with_labels([row for row in example.labels if row.participant == person])
                outcomes.append((of_person, model_of_others.label(of_person)))
    show("ICSI seniority, each person left out of training", validate("participants", model.classes, outcomes))


def default_identity() -> None:
    model = train_labeller(initial_model("identity"), icsi_examples(identity, "training"))
    test = icsi_examples(identity, TEST_SPLIT)
    show("ICSI identity, group known", evaluate(model, test, group_known=True), labels=False)
    show("ICSI identity, group unknown", evaluate(model, test), labels=False)


def default_gender() -> None:
    for corpus, load in (("AMI", ami_genders), ("ICSI", partial(icsi_examples, gender))):
        model = train_labeller(initial_model("participants"), load("training"))
        show(f"{corpus} gender", evaluate(model, load(TEST_SPLIT)), labels=False)


def default() -> None:
    """The default models."""
    show("ICSI meeting type, leave one out", validate_meeting_type(initial_model("conversation", "discriminant")))
    default_roles()
    default_leader()
    default_seniority()
    default_identity()
    default_gender()


TABLE_16_5 = [  # the options, and the published accuracy without and with EDO
    ({"cues": ("talkativity",)}, 68.7, 82.1),
    ({"estimate": "counting"}, 76.1, 83.6),
    ({}, 79.1, 85.1),
]
TABLE_17_7 = [  # the task, its meetings, its best three features, and the published accuracy with those and with all
    ("roles", ami_roles, AMI_TOP_3, 53, 46),
    ("leader", ami_leaders, AMI_TOP_3, 60, 75),
    ("AMI gender", ami_genders, AMI_TOP_3, None, 43),
    ("ICSI gender", partial(icsi_examples, gender, with_type=False), ICSI_TOP_3, None, 47),
    ("seniority", partial(icsi_examples, seniority, with_type=False), ICSI_TOP_3, 61, 58),
    ("seniority by type", partial(icsi_examples, seniority), ICSI_TOP_3, 67, 57),
]


def table_16_5() -> None:
    show("Table 16.5, EDO (79.1)", validate_meeting_type(initial_model("conversation", "edo")), labels=False)
    for options, alone, with_edo in TABLE_16_5:
        for method, published in (("rank", alone), ("both", with_edo)):
            result = validate_meeting_type(initial_model("conversation", method, **options))
            show(f"Table 16.5, {method} {options} ({published})", result, labels=False)


def table_17_7() -> None:
    for task, load, top_3, with_top_3, with_all in TABLE_17_7:
        for row, cues, published in (("top 3", top_3, with_top_3), ("all", FEATURES, with_all)):
            model = train_as_published(initial_model("participants", "behaviour", cues=cues), load)
            result = evaluate(model, load(TEST_SPLIT))
            show(f"Table 17.7, {task}, {row} ({published})", result, labels=task == "leader")


def tables_17_5_and_17_6() -> None:
    load = partial(icsi_examples, identity)
    test = load(TEST_SPLIT)
    for row in IDENTITY_ROWS:
        model = train_as_published(BehaviourClassifier(task="identity", framings=row.framings), load)
        show(f"Table 17.5, {row.title} ({row.group_known})", evaluate(model, test, group_known=True), labels=False)
        show(f"Table 17.6, {row.title} ({row.group_unknown})", evaluate(model, test), labels=False)


def ngram_searches() -> None:
    load = partial(icsi_examples, identity)
    training = load("training")
    test = load(TEST_SPLIT)
    model = train_as_published(initial_model("identity", "ngram"), load)
    by_type = {
        meeting_type: model.fit([example for example in training if conversation_type(example) == meeting_type])
        for meeting_type in MEETING_TYPES
    }
    for search in ("exhaustive", "greedy", "normalised", "optimal"):
        outcomes = []
        for example in test:
            of_type = replace(by_type[conversation_type(example)], search=search)
            outcomes.append((example, told_who_is_present(of_type, example).label(example)))
        result = validate("identity", model.classes, outcomes)
        show(f"n-grams, type and group known, {search} (exhaustive: 72.5)", result, labels=False)
    for search in ("greedy", "normalised", "typed", "optimal"):
        result = evaluate(replace(model, search=search), test)
        show(f"n-grams, group unknown, {search} (typed: 53.9)", result, labels=False)


def papers() -> None:
    """The papers' methods, with the published accuracies in brackets."""
    table_16_5()
    table_17_7()
    tables_17_5_and_17_6()
    ngram_searches()


if __name__ == "__main__":
    {"default": default, "papers": papers}[sys.argv[1]]()
