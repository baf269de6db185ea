"""Conversation type, roles, leader, seniority and identity: python -m benchmarks.people default|papers [development]

Models learn from the training meetings. They are tuned on the development meetings, or for the default on folds of
the training meetings, and scored on the AMI unseen and the ICSI participant-evaluation meetings.
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import turnscope as ts
from benchmarks.labelling import show
from training import leader
from training.corpora import data_folder, icsi
from training.labelled_talk import meeting
from turnscope.engines.crossvalidation import group_folds
from turnscope.io.corpora.base import read_xml
from turnscope.labelling.example import Example
from turnscope.labelling.people.behaviour import FEATURES, Family
from turnscope.labelling.people.behaviour_classifier import BehaviourClassifier
from turnscope.labelling.people.group import labels_of, speakers, type_of
from turnscope.labelling.registry import blank
from turnscope.labelling.training.fitting import trained
from turnscope.labelling.training.scoring import validate

SCORED = "development" if "development" in sys.argv else "evaluation"
SPLITS = ("training", "development", SCORED)
TABLE_17_7 = {  # roles, leader, gender in AMI; gender, seniority, seniority by type in ICSI
    "top 3": (53, 60, None, None, 61, 67),
    "all": (46, 75, 43, 47, 58, 57),
}
TOP_3 = {
    "ami": ("start", "start-over", "start-over-whom"),
    "icsi": ("talkativity", "start-over-whom", "continue-over-whom"),
}
FAMILIES = {  # Tables 17.5 and 17.6: group known, and unknown
    "speech, 0.1 s": (Family(0.1, 0.3), 50.0, 27.5),
    "speech, 0.2 s": (Family(0.2, 0.3), 45.1, 20.6),
    "speech, 0.8 s": (Family(0.8, 0.3), 54.9, 28.4),
    "no backchannels, 0.2 s": (Family(0.2, 0.3, "without backchannels"), 48.0, 24.5),
    "laughter, 0.1 s": (Family(0.1, 0.3, "laughter"), 29.4, 21.6),
}


@cache
def seniority(person: str) -> str:
    listing = read_xml(data_folder() / "corpora/icsi/transcripts/doc/icsi1.spk").iter("speaker")
    education = next((one.findtext("education", "") for one in listing if one.get("tag") == person), "").strip()
    return {"Professor": "prof", "PhD": "phd", "Postdoc": "phd"}.get(education, "grad")


@cache
def identity(person: str) -> str:
    attended = sum(person in speakers(Example(meeting(name))) for name in icsi().recordings("participant-training"))
    return person if attended >= 7 else "unknown"


def gender(person: str) -> str:
    return person[0].lower()


@cache
def _bare(name: str) -> Example:
    return Example(meeting(name), icsi().labels("conversation", name))


def of_icsi(label, split: str, typed: bool = True) -> list[Example]:
    cases = [_bare(name) for name in icsi().recordings(f"participant-{split}")]
    return [
        case.with_labels([*case.labels[:typed], *(ts.Label(case.talk.name, who, label(who)) for who in speakers(case))])
        for case in cases
    ]


@cache
def _ami(split: str) -> list[Example]:
    return [case for team in leader.teams("unseen" if split == "evaluation" else split) for case in team]


def of_ami(label, split: str) -> list[Example]:
    return [case.with_labels([x._replace(label=label(x)) for x in case.labels]) for case in _ami(split)]


def scored(model, cases, known: bool = False):
    """With `known`, the model is told who is there."""
    models = (model.among(list(labels_of(case).values())) if known else model for case in cases)
    return validate(
        model.task, model.classes, [(case, own.label(case)) for case, own in zip(cases, models, strict=True)]
    )


def published(model, training, development):
    model = model.configure(training).fit(training)
    return model.calibrate([(case, model.decision_function(case)) for case in development])


def meeting_type(method: str, **choices):
    cases = [case for split in dict.fromkeys(SPLITS) for case in of_icsi(identity, split)]
    return trained(
        blank("conversation", method, **choices), cases, group_folds([[case] for case in cases], len(cases))
    ).validation


def default() -> None:
    show("ICSI meeting type, leave one out", meeting_type("discriminant"))
    show("AMI roles", scored(trained(blank("participants"), _ami("training")), _ami(SCORED)))
    teams = leader.teams("training", "development")
    everyone = [case for team in teams for case in team]
    show(
        "AMI roles, folds of teams",
        trained(blank("participants"), everyone, group_folds(teams, leader.FOLDS)).validation,
    )
    show(
        "AMI leader, shipped (see the F of leader)",
        scored(ts.labeller("leader"), [leader.led(case) for case in _ami(SCORED)]),
    )
    show(
        "AMI leader, folds of teams",
        leader.train(
            leader.teams(
                *dict.fromkeys(("training", "development", "unseen" if SCORED == "evaluation" else "training"))
            )
        ).validation,
    )
    picks = [
        ts.analyze(meeting(name)).explanation.leader
        for name in icsi().recordings()
        if "prof" in map(seniority, speakers(Example(meeting(name))))
    ]
    for least in (0, 0.7):
        found = Counter(seniority(pick.name) == "prof" for pick in picks if pick.p >= least)
        print(f"ICSI meetings with a professor, p of at least {least}: picked in {found[True]} of {found.total()}")

    training, testing = (of_icsi(seniority, split) for split in ("training", SCORED))
    show("ICSI seniority", scored(model := trained(blank("participants"), training), testing))
    outcomes = []
    for person in sorted({name for case in testing for name in speakers(case)}):
        without = model.fit(
            [case.with_labels([x for x in case.labels if x.participant != person]) for case in training]
        )
        own = (
            case.with_labels([x for x in case.labels if x.participant == person])
            for case in testing
            if person in speakers(case)
        )
        outcomes += [(case, without.label(case)) for case in own]
    show("ICSI seniority, each person left out of training", validate("participants", model.classes, outcomes))
    model = trained(blank("identity"), of_icsi(identity, "training"))
    for known in (True, False):
        show(
            f"ICSI identity, group {'known' if known else 'unknown'}",
            scored(model, of_icsi(identity, SCORED), known),
            False,
        )
    for title, cases in (
        ("AMI", lambda split: of_ami(lambda x: gender(x.participant), split)),
        ("ICSI", lambda split: of_icsi(gender, split)),
    ):
        show(f"{title} gender", scored(trained(blank("participants"), cases("training")), cases(SCORED)), False)


def papers() -> None:
    show("Table 16.5, EDO (79.1)", meeting_type("edo"), False)
    for choices, alone, both in (
        ({"cues": ("talkativity",)}, 68.7, 82.1),
        ({"estimate": "counting"}, 76.1, 83.6),
        ({}, 79.1, 85.1),
    ):
        for method, figure in (("rank", alone), ("both", both)):
            show(f"Table 16.5, {method} {choices} ({figure})", meeting_type(method, **choices), False)

    tasks = {
        "roles": ("ami", lambda split: _ami(split)),
        "leader": ("ami", lambda split: [leader.led(case) for case in _ami(split)]),
        "AMI gender": ("ami", lambda split: of_ami(lambda x: gender(x.participant), split)),
        "ICSI gender": ("icsi", lambda split: of_icsi(gender, split, False)),
        "seniority": ("icsi", lambda split: of_icsi(seniority, split, False)),
        "seniority by type": ("icsi", lambda split: of_icsi(seniority, split)),
    }
    for column, (title, (corpus, cases)) in enumerate(tasks.items()):
        training, development, testing = map(cases, SPLITS)
        for row, cues in (("top 3", TOP_3[corpus]), ("all", FEATURES)):
            model = published(blank("participants", "behaviour", cues=cues), training, development)
            show(f"Table 17.7, {title}, {row} ({TABLE_17_7[row][column]})", scored(model, testing), title == "leader")

    training, development, testing = (of_icsi(identity, split) for split in SPLITS)
    every = {
        **{title: ([one[0]], *one[1:]) for title, one in FAMILIES.items()},
        "all five": ([one[0] for one in FAMILIES.values()], 53.9, 30.4),
    }
    for title, (families, *figures) in every.items():
        model = published(BehaviourClassifier(task="identity", families=tuple(families)), training, development)
        for known, figure in zip((True, False), figures, strict=True):
            show(f"Table 17.{6 - known}, {title} ({figure})", scored(model, testing, known), False)

    whole = published(blank("identity", "ngram"), training, development)
    by_type = {kind: whole.fit([case for case in training if type_of(case) == kind]) for kind in ("Bed", "Bmr", "Bro")}
    for search in ("exhaustive", "greedy", "normalised", "optimal"):
        outcomes = [
            (case, replace(by_type[type_of(case)], search=search).among(list(labels_of(case).values())).label(case))
            for case in testing
        ]
        show(
            f"n-grams, type and group known, {search} (exhaustive: 72.5)",
            validate("identity", whole.classes, outcomes),
            False,
        )
    for search in ("greedy", "normalised", "typed", "optimal"):
        show(f"n-grams, group unknown, {search} (typed: 53.9)", scored(replace(whole, search=search), testing), False)


if __name__ == "__main__":
    {"default": default, "papers": papers}[sys.argv[1]]()
