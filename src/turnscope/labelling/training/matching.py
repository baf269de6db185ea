"""Giving each recording its labels, and checking that there are enough of them for a task."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from math import inf
from pathlib import PurePath

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.limits import MAX_LABELS
from turnscope.core.spans import Spans
from turnscope.io.names import recording_key, speaker_key
from turnscope.labelling.example import Example
from turnscope.labelling.people.constraints import UNKNOWN

_FEWEST_STRETCHES = {"acts": 50, "humour": 10, "hotspots": 10, "valence": 20}
TALK_TASKS = tuple(_FEWEST_STRETCHES)
"""The tasks that label stretches of talk. The others label participants or whole conversations."""

_FEWEST_RECORDINGS = 4
_NEGATIVE_LABELS = {"no", "n", "false", "0", "0.0", "none", "other", "neutral"}


def match_labels(talks: Sequence[Conversation], labels: Iterable[Label]) -> list[list[Label]]:
    """Each recording's labels, with its name and its participants' names spelt as the recording spells them."""
    indices = _recording_indices(talks)
    participants = [_participant_spellings(talk) for talk in talks]
    by_recording: list[list[Label]] = [[] for _ in talks]
    for label in labels:
        if not label.recording and len(talks) > 1:
            raise InputError("the labels name no recording, and there are several; add a column called recording")
        index = indices.get(_lookup_key(label.recording or talks[0].name, indices))
        if index is None:
            names = [talk.name for talk in talks]
            raise InputError(f"there is no recording {quoted(label.recording)}, only {listed(names)}")
        talk = talks[index]
        participant = _participant(label.participant, talk, participants[index])
        by_recording[index].append(label._replace(recording=talk.name, participant=participant))
    return by_recording


def _recording_indices(talks: Sequence[Conversation]) -> dict[str, int]:
    keys = [recording_key(talk.name) for talk in talks]
    indices = {key: index for index, key in enumerate(keys)}
    if len(indices) < len(talks):
        ((repeated, _),) = Counter(keys).most_common(1)
        name = talks[indices[repeated]].name
        raise InputError(f"two recordings are called {quoted(name)}, so labels cannot tell them apart")
    return indices


def _participant_spellings(talk: Conversation) -> dict[str, str]:
    """The participant that each accepted spelling stands for. An exact name goes before a normalised one."""
    normalised = {recording_key(name): name for name in talk.speech}
    return normalised | {name: name for name in talk.speech}


def _participant(written: str | None, talk: Conversation, spellings: dict[str, str]) -> str | None:
    if not written:
        return None
    name = spellings.get(_lookup_key(written, spellings))
    if name is None:
        cause = f"recording {quoted(talk.name)} has no participant {quoted(written)}"
        raise InputError(f"{cause}, only {listed(list(talk.participants))}")
    return name


def _lookup_key(name: str, known: Container[str]) -> str:
    """The form of a name to look up. People also write another letter case, or the name of the file."""
    if name in known:
        return name
    key = recording_key(name)
    return key if key in known else recording_key(PurePath(name).stem)


def examples_for(task: str, talks: Sequence[Conversation], labels: Iterable[Label]) -> list[Example]:
    """The recordings that have labels for `task`. A label that is spelt in several ways takes its commonest spelling.

    Raises:
        InputError: The labels do not suit the task, or are too few.
    """
    labels = [Label(*row) for row in labels]
    rarest_first = reversed(Counter(label.label for label in labels).most_common())
    spellings = {speaker_key(text): text for text, _ in rarest_first}
    spellings[UNKNOWN] = UNKNOWN
    respelt = (label._replace(label=spellings[speaker_key(label.label)]) for label in labels)
    examples = list(map(Example, talks, match_labels(talks, respelt), strict=True))
    examples = _talk_examples(task, examples) if task in TALK_TASKS else _people_examples(task, examples)
    if len(spellings) > MAX_LABELS + 1:
        raise InputError(f"{len(spellings) - 1:,} different labels are more than the limit of {MAX_LABELS:,}")
    return examples


def _talk_examples(task: str, examples: list[Example]) -> list[Example]:
    """The examples for a task that labels stretches."""
    examples = [example for example in examples if example.labels]
    labels = [label for example in examples for label in example.labels]
    if any(label.end == inf or label.ending not in (None, *ENDINGS) for label in labels):
        raise InputError(f"each label for the task {task} needs a start and an end, and any ending must be known")
    if task in ("humour", "hotspots"):
        kinds = sorted({label.label for label in _positives(labels)})
        if len(kinds) > 1:
            raise InputError(f"every row marks a stretch for the task {task}, but the labels differ: {listed(kinds)}")
        examples = [Example(example.talk, _positives(example.labels)) for example in examples]
    elif not all(label.participant and label.label for label in labels):
        raise InputError(f"each row for the task {task} needs a participant and a label")
    else:
        _check_variety({label.label for label in labels})

    count = sum(len(example.labels) for example in examples)
    needed = _FEWEST_STRETCHES[task]
    if count < needed:
        raise InputError(f"too few examples: the task {task} needs {needed} labelled stretches, and there are {count}")
    if not any(map(_labels_cover_speech, examples)):
        raise InputError("none of the labelled stretches holds any speech; are their times seconds on the same clock?")
    return examples


def _positives(labels: Iterable[Label]) -> list[Label]:
    """The rows that do not say "no". They lose any ending, which would mark them as dialog acts."""
    return [label._replace(ending=None) for label in labels if label.label.casefold() not in _NEGATIVE_LABELS]


def _labels_cover_speech(example: Example) -> bool:
    labelled = Spans((label.start, label.end) for label in example.labels)
    return bool(labelled & Spans.union(example.talk.speech.values()))


def _people_examples(task: str, examples: list[Example]) -> list[Example]:
    """The examples for a task that labels participants or whole conversations."""
    kept = []
    recordings_by_label: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        labels = _one_label_each(example.labels)
        targets = [label for label in labels if _is_target(task, label, example.talk)]
        for label in targets:
            recordings_by_label[label.label].add(label.recording)
        if targets:
            # The conversation's own label stays, since a model of participants can condition on it.
            kept.append(Example(example.talk, [label for label in labels if label in targets or not label.participant]))

    if not kept and task == "conversation":
        raise InputError("no row has a label and an empty participant, which labels the conversation")
    if not kept:
        raise InputError("no row has a label and a participant who speaks")
    _check_variety(set(recordings_by_label))
    _check_repetition(task, recordings_by_label)
    if len(kept) < _FEWEST_RECORDINGS:
        raise InputError(
            f"too few examples: {_FEWEST_RECORDINGS} recordings need labels, and only {len(kept)} have any"
        )
    return kept


def _one_label_each(labels: Iterable[Label]) -> list[Label]:
    """The first label of each participant, and of the conversation. Later rows must agree with it."""
    by_participant: dict[str | None, Label] = {}
    for label in labels:
        if not label.label:
            continue
        first = by_participant.setdefault(label.participant, label)
        if first.label != label.label:
            who = f"{quoted(label.participant)} in " if label.participant else ""
            raise InputError(
                f"{who}recording {quoted(label.recording)} is both {quoted(first.label)} and {quoted(label.label)}"
            )
    return list(by_participant.values())


def _is_target(task: str, label: Label, talk: Conversation) -> bool:
    """Whether a model for `task` is to predict this label."""
    if task == "conversation":
        return not label.participant
    return bool(label.participant and talk.speech[label.participant])


def _check_variety(labels: set[str]) -> None:
    if len(labels) < 2:
        raise InputError(
            f"at least two different labels are needed, and there is only {listed(list(labels)) or 'none'}"
        )


def _check_repetition(task: str, recordings_by_label: dict[str, set[str]]) -> None:
    """A label in one recording cannot be both learnt and tested. Identities may be, if two other labels recur."""
    rare = sorted(label for label, names in recordings_by_label.items() if len(names) < 2 and label != UNKNOWN)
    others = len(recordings_by_label) - len(rare)
    if rare and (task != "identity" or others < 2):
        raise InputError(
            f"too few examples: each label needs at least 2 recordings, and there is only one of {listed(rare)}"
        )
