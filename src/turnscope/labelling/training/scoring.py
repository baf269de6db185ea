"""Labels against the truth. Every task comes down to counts of [true class, given class or none] by recording."""

from collections.abc import Callable, Sequence

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.spans import Spans
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.marking import Stretch, is_last, look_up, marking
from turnscope.labelling.results import Classification, LabelScore, Validation
from turnscope.labelling.sequences import Rows, Seconds
from turnscope.labelling.talk.windows import Windows
from turnscope.measures.bootstrap import RESAMPLES

Outcome = tuple[Example, Classification]
_HALF_FRAME = 0.05


def confusion(truth: Array, given: Array, classes: int) -> Array:
    """-1 in `truth` is not scored, and -1 in `given` is no class."""
    places = (truth * (classes + 1) + given % (classes + 1))[truth >= 0]
    return np.bincount(places.astype(np.int64), minlength=classes * (classes + 1)).reshape(classes, -1)


def margins(counts: Array) -> tuple[Array, Array, Array]:
    """For each class: how many are right, true and given."""
    return counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)[..., :-1]


def accuracy(counts: Array) -> Array:
    right, true, _ = margins(counts)
    return np.asarray(right.sum(axis=-1) / np.maximum(true.sum(axis=-1), 1))


def mean_f(counts: Array) -> Array:
    right, true, given = margins(counts)
    return np.asarray((2 * right / np.maximum(true + given, 1)).sum(axis=-1) / np.maximum((true > 0).sum(axis=-1), 1))


def false_alarm_and_miss(counts: Array) -> Array:
    right, true, _ = margins(counts)
    return np.asarray(((true - right) / np.maximum(true, 1)).sum(axis=-1))


MEASURES: dict[str, tuple[str, Callable[[Array], Array]]] = {
    "acts": ("mean F", mean_f),
    "humour": ("false alarm + miss", false_alarm_and_miss),
}


def validate(task: str, classes: Sequence[str], outcomes: Sequence[Outcome]) -> Validation:
    counts = np.array([counted(task, classes, *outcome) for outcome in outcomes])
    name, measure = MEASURES.get(task, ("accuracy", accuracy))
    total, recordings = counts.sum(axis=0), len({case.talk.name for case, _ in outcomes})
    draws = np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), RESAMPLES)
    resampled = np.concatenate([measure(np.tensordot(some * 1.0, counts, 1)) for some in np.array_split(draws, 20)])
    low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
    if measure is accuracy:  # resampling finds no doubt in a perfect score, so this is Clopper and Pearson's bound
        low = min(low, 0.025 ** (1 / len(counts)))
    true = total.sum(axis=1)
    scores = _by_label(classes, total)
    if task == "acts" and any(label.ending for case, _ in outcomes for label in case.labels):
        scores += _by_label(("", *ENDINGS), np.sum([_endings(*outcome) for outcome in outcomes], axis=0))[1:]
    return Validation(
        task=task,
        recordings=recordings,
        measure=name,
        value=round(float(measure(total)), 4),
        interval=(round(low, 4), round(high, 4)) if recordings > 2 else None,
        chance=round(float(measure(np.outer(true, np.arange(len(true) + 1) == true.argmax()))), 4),
        labels=scores,
    )


def counted(task: str, classes: Sequence[str], case: Example, result: Classification) -> Array:
    """Acts and humour are scored on the 100 ms frames of the case's speech (Laskowski 2011, 14.4 and 15.6.2)."""
    labels = case.labels

    def numbers(names: Sequence[str | None]) -> list[int]:
        known = {name: number for number, name in enumerate(classes)}
        return [known.get(name or "", -1) for name in names]

    true = numbers([label.label for label in labels])
    if task == "acts":
        acts = result.acts or []
        pair = (
            look_up(true, _framed(case, labels)),
            look_up(numbers([act.type for act in acts]), _framed(case, acts)),
        )
    elif task == "humour":
        jokes = [label for label in labels if not label.ending]  # those that have one are dialog acts
        pair = (_framed(case, jokes) >= 0) * 1, (_framed(case, result.humour or []) >= 0) * 1
    elif task == "hotspots":
        spots = result.hotspots or []
        windows = Windows(np.rint(np.reshape([(spot.start, spot.end) for spot in spots], (-1, 2)).T * 1e6).astype(int))
        pair = hot(windows, case.talk, labels) * 1, np.array([spot.p >= 0.5 for spot in spots], int)
    elif task == "valence":
        pair = np.array(true), np.array(numbers([utterance.label for utterance in result.utterances or ()]))
    else:
        given: dict[str | None, str | None] = {person.name: person.label for person in result.participants or ()}
        given[None] = result.label
        own = [label for label in labels if (label.participant is None) == (task == "conversation")]
        pair = np.array(numbers([o.label for o in own])), np.array(numbers([given.get(o.participant) for o in own]))
    return confusion(*pair, len(classes))


def hot(windows: Windows, talk: Conversation, labels: Sequence[Label]) -> Array:
    """Which windows hold marked speech (15.5.1)."""
    marked = [
        Spans((label.start, label.end) for label in labels if label.participant in (name, None)) & spans
        for name, spans in talk.speech.items()
    ]
    return windows.share(Spans.union(marked)) > 0


def _speech_frames(talk: Conversation) -> tuple[Rows, Seconds]:
    chronogram = talk.chronogram()
    rows, frames = np.nonzero(chronogram.speech)
    return rows, chronogram.times[frames] + _HALF_FRAME


def _framed(case: Example, marks: Sequence[Stretch]) -> Rows:
    return marking(marks, case.talk.participants, *case.features(_speech_frames), near=_HALF_FRAME / 2)


def _endings(case: Example, result: Classification) -> Array:
    """An ending is right only in the very frame."""
    rows, sides = case.features(_speech_frames)[0], []
    for acts in (case.labels, result.acts or []):
        marks = _framed(case, acts)
        numbers = [ENDINGS.index(act.ending or ENDINGS[0]) + 1 for act in acts]
        sides.append(look_up(numbers, marks, 0) * is_last(marks, rows))
    return confusion(sides[0], sides[1], len(ENDINGS) + 1)


def _by_label(classes: Sequence[str], counts: Array) -> list[LabelScore]:
    def ratio(part: int, whole: int) -> float | None:
        return round(part / whole, 4) if whole else None

    return [
        LabelScore(label, true, ratio(right, given), ratio(right, true), ratio(2 * right, true + given))
        for label, right, true, given in zip(classes, *(margin.tolist() for margin in margins(counts)), strict=True)
    ]
