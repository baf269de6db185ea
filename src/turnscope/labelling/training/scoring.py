"""Scoring predictions against the true labels.

Every task comes down to one confusion matrix for each recording. Its rows are the true classes, and its columns are
the predicted classes and a last one for no prediction. The measures also take stacks of such matrices.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.marking import Stretch, find_stretches, is_last, look_up
from turnscope.labelling.results import Act, Classification, LabelScore, Validation
from turnscope.labelling.sequences import Rows, Seconds
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.training.intervals import confidence_interval

type Outcome = tuple[Example, Classification]
"""An example with its true labels, and what a model predicted for it."""

_HALF_FRAME_SECONDS = 0.05
_FEWEST_RECORDINGS_FOR_INTERVAL = 3
_DECIMALS = 4


class ClassTotals(NamedTuple):
    """How many examples of each class were predicted correctly, are true, and were predicted."""

    correct: Array
    true: Array
    predicted: Array


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    """The confusion matrix. An example whose truth is -1 is not scored, and a prediction of -1 is no prediction."""
    columns = classes + 1
    cells = (truth * columns + predicted % columns)[truth >= 0]
    return np.bincount(cells.astype(np.int64), minlength=classes * columns).reshape(classes, columns)


def class_totals(counts: Array) -> ClassTotals:
    """The diagonal and the margins of confusion matrices."""
    return ClassTotals(counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1), counts.sum(axis=-2)[..., :-1])


def accuracy(counts: Array) -> Array:
    """The share of examples that were predicted correctly."""
    correct, true, _ = class_totals(counts)
    return np.asarray(correct.sum(axis=-1) / np.maximum(true.sum(axis=-1), 1))


def mean_f(counts: Array) -> Array:
    """The unweighted mean F score of the classes that occur (Laskowski 2011, section 14.4)."""
    correct, true, predicted = class_totals(counts)
    f_scores = 2 * correct / np.maximum(true + predicted, 1)
    occurring = (true > 0).sum(axis=-1)
    return np.asarray(f_scores.sum(axis=-1) / np.maximum(occurring, 1))


def false_alarm_and_miss(counts: Array) -> Array:
    """The sum of the two classes' error rates (Laskowski 2011, section 15.6.2)."""
    correct, true, _ = class_totals(counts)
    return np.asarray(((true - correct) / np.maximum(true, 1)).sum(axis=-1))


class _Measure(NamedTuple):
    name: str
    score: Callable[[Array], Array]
    highest: float = 1.0


_ACCURACY = _Measure("accuracy", accuracy)
_OTHER_MEASURES = {
    "acts": _Measure("mean F", mean_f),
    "humour": _Measure("false alarm + miss", false_alarm_and_miss, highest=2.0),
}


def validate(task: str, classes: Sequence[str], outcomes: Sequence[Outcome]) -> Validation:
    """Score a model's predictions by the task's measure, overall and for each label."""
    measure = _OTHER_MEASURES.get(task, _ACCURACY)
    counts_by_recording: dict[str, Array] = {}
    for example, result in outcomes:
        # Stretches or versions of one recording are not independent, so they are resampled together.
        name = example.talk.name
        counts_by_recording[name] = counts_by_recording.get(name, 0) + recording_confusion(
            task, classes, example, result
        )
    counts = np.array(list(counts_by_recording.values()))
    total = counts.sum(axis=0)

    interval = None
    if len(counts) >= _FEWEST_RECORDINGS_FOR_INTERVAL:
        low, high = confidence_interval(measure.score, counts, measure.highest)
        interval = (round(low, _DECIMALS), round(high, _DECIMALS))

    label_scores = _label_scores(classes, total)
    if task == "acts" and any(label.ending for example, _ in outcomes for label in example.labels):
        ending_counts = np.sum([_ending_confusion(*outcome) for outcome in outcomes], axis=0)
        label_scores += _label_scores(("no ending", *ENDINGS), ending_counts)[1:]
    return Validation(
        task=task,
        recordings=len(counts),
        measure=measure.name,
        value=round(float(measure.score(total)), _DECIMALS),
        interval=interval,
        chance=round(float(measure.score(_majority_baseline(total))), _DECIMALS),
        labels=label_scores,
    )


def recording_confusion(task: str, classes: Sequence[str], example: Example, result: Classification) -> Array:
    """The confusion matrix of one recording.

    Acts and humour are scored on the 100 ms frames of the example's speech (Laskowski 2011, sections 14.4 and 15.6.2),
    hot spots on windows, and the other tasks on the things that they label.
    """
    match task:
        case "acts":
            acts = result.acts or []
            true_types = _class_indices(classes, (label.label for label in example.labels))
            predicted_types = _class_indices(classes, (act.type for act in acts))
            truth = look_up(true_types, _frame_marks(example, example.labels))
            predicted = look_up(predicted_types, _frame_marks(example, acts))
        case "humour":
            jokes = [label for label in example.labels if not label.ending]  # those that have one are dialog acts
            truth = (_frame_marks(example, jokes) >= 0).astype(np.int64)
            predicted = (_frame_marks(example, result.humour or []) >= 0).astype(np.int64)
        case "hotspots":
            spots = result.hotspots or []
            seconds = np.reshape([(spot.start, spot.end) for spot in spots], (-1, 2)).T
            windows = Windows(np.rint(seconds * TICKS_PER_SECOND).astype(np.int64))
            truth = hot_windows(windows, example.talk, example.labels).astype(np.int64)
            predicted = np.array([spot.p >= 0.5 for spot in spots], np.int64)
        case "valence":
            truth = np.array(_class_indices(classes, (label.label for label in example.labels)))
            predicted = np.array(_class_indices(classes, (utterance.label for utterance in result.utterances or ())))
        case _:
            given: dict[str | None, str | None] = {person.name: person.label for person in result.participants or ()}
            given[None] = result.label
            targets = [label for label in example.labels if (label.participant is None) == (task == "conversation")]
            truth = np.array(_class_indices(classes, (label.label for label in targets)))
            predicted = np.array(_class_indices(classes, (given.get(label.participant) for label in targets)))
    return confusion(truth, predicted, len(classes))


def hot_windows(windows: Windows, talk: Conversation, labels: Sequence[Label]) -> Array:
    """Whether each window holds labelled speech, which makes it a hot spot (Laskowski 2011, section 15.5.1)."""
    labelled_speech = []
    for name, speech in talk.speech.items():
        labelled = Spans((label.start, label.end) for label in labels if label.participant in (name, None))
        labelled_speech.append(labelled & speech)
    return windows.share(Spans.union(labelled_speech)) > 0


def ending_classes(acts: Iterable[Label | Act]) -> list[int]:
    """The class of each act's ending: its place in `ENDINGS` from 1, since 0 is kept for an act that goes on."""
    return [ENDINGS.index(act.ending or ENDINGS[0]) + 1 for act in acts]


def _class_indices(classes: Sequence[str], labels: Iterable[str | None]) -> list[int]:
    """The index of each label among the classes, or -1."""
    indices = {name: index for index, name in enumerate(classes)}
    return [indices.get(label or "", -1) for label in labels]


def _speech_frames(talk: Conversation) -> tuple[Rows, Seconds]:
    """The participant and the middle of each frame of speech."""
    chronogram = talk.chronogram()
    rows, frames = np.nonzero(chronogram.speech)
    return rows, chronogram.times[frames] + _HALF_FRAME_SECONDS


def _frame_marks(example: Example, stretches: Sequence[Stretch]) -> Rows:
    """The index of the stretch that each frame of speech lies in, or -1."""
    rows, times = example.features(_speech_frames)
    return find_stretches(stretches, example.talk.participants, rows, times, near=_HALF_FRAME_SECONDS / 2)


def _ending_confusion(example: Example, result: Classification) -> Array:
    """The confusion matrix of endings. One counts as correct only in the very frame in which the true act ends."""
    rows, _ = example.features(_speech_frames)

    def frame_endings(acts: Sequence[Label | Act]) -> Rows:
        marks = _frame_marks(example, acts)
        return look_up(ending_classes(acts), marks, otherwise=0) * is_last(marks, rows)

    return confusion(frame_endings(example.labels), frame_endings(result.acts or []), len(ENDINGS) + 1)


def _majority_baseline(counts: Array) -> Array:
    """The confusion matrix of always predicting the commonest class."""
    true = class_totals(counts).true
    baseline = np.zeros_like(counts)
    baseline[:, true.argmax()] = true
    return baseline


def _label_scores(classes: Sequence[str], counts: Array) -> list[LabelScore]:
    totals = np.transpose(class_totals(counts)).tolist()
    return [
        LabelScore(
            label,
            count=true,
            precision=_ratio(correct, predicted),
            recall=_ratio(correct, true),
            f=_ratio(2 * correct, true + predicted),
        )
        for label, (correct, true, predicted) in zip(classes, totals, strict=True)
    ]


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, _DECIMALS) if whole else None
