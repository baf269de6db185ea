"""Training any labeller, with the cross-validation that calibrates it and measures it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.engines.crossvalidation import Fold, cross_validate, group_folds
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import HeldOut, Labeller
from turnscope.labelling.results import Classification
from turnscope.labelling.training.matching import TALK_TASKS
from turnscope.labelling.training.scoring import Outcome, validate

_FOLDS_OF_SLOW_MODELS = 4
_FOLDS_OF_FAST_MODELS = 20
_CALIBRATION_FOLDS_OF_TALK = 4
"""Calibration can be a search that predicts many times over, so the folds are pooled into at most this many."""
_CALIBRATION_FOLDS_OF_PEOPLE = 2
"""These models calibrate a single number, for which half of the examples are enough."""
_ENOUGH_HELD_OUT_SECONDS = 5 * 3600
"""Beyond this much held-out talk, more folds of a slow model add only time."""


def train_labeller[Model: Labeller](
    blank: Model, examples: Sequence[Example], folds: Iterable[Fold[Example]] | None = None
) -> Model:
    """Fit a labeller to all the examples, and calibrate and validate it by cross-validation.

    Args:
        blank: The model to start from.
        examples: The labelled recordings.
        folds: The splits to use. By default they hold out whole recordings, or stretches if there are few.
    """
    blank = blank.configure(examples)
    for example in examples:
        if reason := blank.why_unavailable(example):
            raise InputError(f"recording {quoted(example.talk.name)} cannot be learnt from, because {reason}")
    folds = _default_folds(blank, examples) if folds is None else folds
    scores_by_fold = [held_out_scores(blank, [fold]) for fold in folds]
    model = blank.fit(examples).calibrate([pair for fold in scores_by_fold for pair in fold])
    outcomes = cross_calibrated_outcomes(blank, scores_by_fold)
    return replace(model, validation=validate(model.task, model.classes, outcomes))


def held_out_scores(blank: Labeller, folds: Iterable[Fold[Example]]) -> HeldOut:
    """Each held-out example, with the decision function of a model that was fitted to the rest of its fold."""
    return cross_validate(blank.fit, lambda model, example: model.decision_function(example), folds)


def cross_calibrated_outcomes(blank: Labeller, scores_by_fold: Sequence[HeldOut]) -> list[Outcome]:
    """Predict each held-out example, in order, with a calibration that was learnt from other folds' scores only."""
    scored = [pair for fold in scores_by_fold for pair in fold]
    if len(scored) < 2:
        raise InputError("too few examples: two must be held out, so that one can calibrate the other")
    groups = scores_by_fold if len(scores_by_fold) > 1 else [[pair] for pair in scored]

    def predict(model: Labeller, pair: tuple[Example, Any]) -> Classification:
        return model.predict(*pair)

    count = _CALIBRATION_FOLDS_OF_TALK if blank.task in TALK_TASKS else _CALIBRATION_FOLDS_OF_PEOPLE
    predictions = cross_validate(blank.calibrate, predict, group_folds(groups, count))
    results = {example: result for (example, _), result in predictions}
    return [(example, results[example]) for example, _ in scored]


def _default_folds(blank: Labeller, examples: Sequence[Example]) -> Iterable[Fold[Example]]:
    if blank.task not in TALK_TASKS:
        # Neighbours go to different folds, so sorting by label stratifies them.
        by_label = sorted(examples, key=lambda example: sorted(label.label for label in example.labels))
        return group_folds([[example] for example in by_label], _FOLDS_OF_FAST_MODELS)
    if len(examples) >= _FOLDS_OF_SLOW_MODELS:
        groups = [[example] for example in examples]
    else:
        groups = _stretch_groups(blank, examples)
    if blank.task == "valence":
        return group_folds(groups, _FOLDS_OF_FAST_MODELS)
    return _until_enough(group_folds(groups, _FOLDS_OF_SLOW_MODELS))


def _until_enough(folds: Iterable[Fold[Example]]) -> Iterator[Fold[Example]]:
    """The first folds, until they hold out enough talk, and the two examples that cross-calibration needs."""
    held_out: list[Example] = []
    for fold in folds:
        yield fold
        held_out += fold.held_out
        if len(held_out) > 1 and sum(example.talk.duration for example in held_out) >= _ENOUGH_HELD_OUT_SECONDS:
            return


def _stretch_groups(blank: Labeller, examples: Sequence[Example]) -> list[list[Example]]:
    """Cut each of a few recordings into stretches, and group all the first ones, all the second ones, and so on."""
    groups: list[list[Example]] = [[] for _ in range(_FOLDS_OF_SLOW_MODELS)]
    for example in examples:
        for group, stretch in zip(groups, _stretches(example, len(groups)), strict=True):
            lost_its_labels = example.labels and not stretch.labels
            if not lost_its_labels and not blank.why_unavailable(stretch):
                group.append(stretch)
    groups = [group for group in groups if group]
    if len(groups) < 2:
        raise InputError("too few examples: the labels must be spread over a recording, so that some can be held out")
    return groups


def _stretches(example: Example, count: int) -> Iterator[Example]:
    """Cut a recording into consecutive stretches in which equally many labels start."""
    talk = example.talk
    ((first, last),) = talk.observed.extent
    label_starts = [label.start for label in example.labels] or [first, last]
    cuts = np.quantile(label_starts, np.linspace(0, 1, count + 1))[1:-1]
    for start, end in pairwise([first, *np.clip(cuts, first, last).tolist(), last]):
        labels = [label for label in example.labels if label.start < end and label.end > start]
        yield Example(replace(talk, observed=talk.observed & Spans([(start, end)])), labels, example.words)
