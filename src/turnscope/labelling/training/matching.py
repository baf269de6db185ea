"""Giving each recording its labels, and checking that there are enough of them for a task."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from pathlib import PurePath

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.limits import MAX_LABELS
from turnscope.core.spans import Spans
from turnscope.io.names import likeness, recording_key
from turnscope.labelling.example import Example
from turnscope.labelling.people.constraints import UNKNOWN

OF_TALK = {"acts": 50, "humour": 10, "hotspots": 10, "valence": 20}
"""The tasks that label stretches, and the fewest labels that each needs."""
_FEWEST_RECORDINGS = 4
_NO = {"no", "n", "false", "0", "0.0", "none", "other", "neutral"}


def matched(talks: Sequence[Conversation], labels: Iterable[Label]) -> list[list[Label]]:
    """Each recording's labels, with names as the recording spells them."""
    numbers = {recording_key(talk.name): number for number, talk in enumerate(talks)}
    if len(numbers) < len(talks):
        twice = Counter(recording_key(talk.name) for talk in talks).most_common(1)[0][0]
        raise InputError(
            f"two recordings are called {quoted(talks[numbers[twice]].name)}, so labels cannot tell them apart"
        )
    people = [
        {**{recording_key(name): name for name in talk.speech}, **{name: name for name in talk.speech}}
        for talk in talks
    ]
    found: list[list[Label]] = [[] for _ in talks]
    for label in labels:
        if not label.recording and len(talks) > 1:
            raise InputError("the labels name no recording, and there are several; add a column called recording")
        if (number := numbers.get(_spelling(label.recording or talks[0].name, numbers))) is None:
            raise InputError(
                f"there is no recording {quoted(label.recording)}, only {listed([talk.name for talk in talks])}"
            )
        talk, name = talks[number], label.participant
        if name and (name := people[number].get(_spelling(name, people[number]))) is None:
            cause = f"recording {quoted(talk.name)} has no participant {quoted(str(label.participant))}"
            raise InputError(f"{cause}, only {listed(list(talk.participants))}")
        found[number].append(label._replace(recording=talk.name, participant=name or None))
    return found


def _spelling(name: str, known: dict[str, int] | dict[str, str]) -> str:
    """People also write another letter case, or the name of the file."""
    return (
        name if name in known else key if (key := recording_key(name)) in known else recording_key(PurePath(name).stem)
    )


def examples_for(task: str, talks: Sequence[Conversation], labels: Iterable[Label]) -> list[Example]:
    """The recordings that have labels for `task`. A label that is typed in several ways takes its commonest."""
    labels = [Label(*label) for label in labels]
    spellings = {likeness(text): text for text, _ in reversed(Counter(one.label for one in labels).most_common())}
    spellings[UNKNOWN] = UNKNOWN
    own = matched(talks, (one._replace(label=spellings[likeness(one.label)]) for one in labels))
    cases = (_of_talk if task in OF_TALK else _of_people)(
        task, [Example(*pair) for pair in zip(talks, own, strict=True)]
    )
    if len(spellings) > MAX_LABELS + 1:
        raise InputError(f"{len(spellings) - 1:,} different labels are more than the limit of {MAX_LABELS:,}")
    return cases


def _of_talk(task: str, cases: list[Example]) -> list[Example]:
    cases = [case for case in cases if case.labels]
    every = [label for case in cases for label in case.labels]
    if any(label.end == inf or label.ending not in (None, *ENDINGS) for label in every):
        raise InputError(f"each label for the task {task} needs a start and an end, and any ending must be known")
    if task in ("humour", "hotspots"):
        if len(kinds := sorted({label.label for label in every if label.label.casefold() not in _NO})) > 1:
            raise InputError(f"every row marks a stretch for the task {task}, but the labels differ: {listed(kinds)}")
        kept = ([x._replace(ending=None) for x in case.labels if x.label.casefold() not in _NO] for case in cases)
        cases = [Example(case.talk, own) for case, own in zip(cases, kept, strict=True)]
    elif not all(label.participant and label.label for label in every):
        raise InputError(f"each row for the task {task} needs a participant and a label")
    else:
        _check_variety({label.label for label in every})
    count = sum(len(case.labels) for case in cases)
    if count < OF_TALK[task]:
        raise InputError(
            f"too few examples: the task {task} needs {OF_TALK[task]} labelled stretches, and there are {count}"
        )
    if not any(Spans(x[3:5] for x in case.labels) & Spans.union(case.talk.speech.values()) for case in cases):
        raise InputError("none of the labelled stretches holds any speech; are their times seconds on the same clock?")
    return cases


def _of_people(task: str, cases: list[Example]) -> list[Example]:
    kept, recordings = [], defaultdict[str, set[str]](set)
    for case in cases:
        given: dict[str | None, Label] = {}
        for label in filter(lambda label: label.label, case.labels):
            if (first := given.setdefault(label.participant, label)).label != label.label:
                whom = f"{quoted(label.participant)} in " if label.participant else ""
                raise InputError(
                    f"{whom}recording {quoted(label.recording)} is both {quoted(first.label)} and {quoted(label.label)}"
                )
        wanted = [
            x for name, x in given.items() if (not name if task == "conversation" else name and case.talk.speech[name])
        ]
        for label in wanted:
            recordings[label.label].add(label.recording)
        kept += [Example(case.talk, [x for name, x in given.items() if x in wanted or not name])] * bool(wanted)
    if not kept:
        what = (
            "an empty participant, which labels the conversation"
            if task == "conversation"
            else "a participant who speaks"
        )
        raise InputError(f"no row has a label and {what}")
    _check_variety(set(recordings))
    rare = sorted(label for label, own in recordings.items() if len(own) < 2 and label != UNKNOWN)
    if rare and (task != "identity" or len(recordings) - len(rare) < 2):
        raise InputError(
            f"too few examples: each label needs at least 2 recordings, and there is only one of {listed(rare)}"
        )
    if len(kept) < _FEWEST_RECORDINGS:
        raise InputError(
            f"too few examples: {_FEWEST_RECORDINGS} recordings need labels, and only {len(kept)} have any"
        )
    return kept


def _check_variety(labels: set[str]) -> None:
    if len(labels) < 2:
        raise InputError(
            f"at least two different labels are needed, and there is only {listed(list(labels)) or 'none'}"
        )
