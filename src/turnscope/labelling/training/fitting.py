"""Fitting any labeller, with the cross-validation that tunes it and tells how good it is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.engines.crossvalidation import Fold, cross_validate, group_folds
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import HeldOut, Labeller
from turnscope.labelling.training.matching import OF_TALK
from turnscope.labelling.training.scoring import validate

Model = TypeVar("Model", bound=Labeller)

_FOLDS_OF_TALK, _FOLDS_OF_PEOPLE = 4, 20
_ENOUGH = 5 * 3600  # seconds of held-out talk, beyond which more folds of a slow model add only time


def trained[Model: Labeller](
    blank: Model, cases: Sequence[Example], folds: Iterable[Fold[Example]] | None = None
) -> Model:
    """Fitted to all `cases`, and tuned and validated on `folds`, by default of whole recordings."""
    blank = blank.configure(cases)
    for case in cases:
        if reason := blank.why_unavailable(case):
            raise InputError(f"recording {quoted(case.talk.name)} cannot be learnt from, because {reason}")
    evidence = held_out_scores(blank, _folds(blank, cases) if folds is None else folds)
    model = blank.fit(cases).calibrate(evidence)
    outcomes = [(case, model.predict(case, found)) for case, found in evidence]
    return replace(model, validation=validate(model.task, model.classes, outcomes))


def held_out_scores(blank: Labeller, folds: Iterable[Fold[Example]]) -> HeldOut:
    """Each held-out example, with the decision function of a model that had not seen it."""
    return cross_validate(blank.fit, lambda model, example: model.decision_function(example), folds)


def _folds(blank: Labeller, cases: Sequence[Example]) -> Iterator[Fold[Example]]:
    if blank.task not in OF_TALK:
        alike = sorted(cases, key=lambda case: sorted(label.label for label in case.labels))
        yield from group_folds([[case] for case in alike], _FOLDS_OF_PEOPLE)
        return
    groups = [[case] for case in cases] if len(cases) >= _FOLDS_OF_TALK else _stretches(blank, cases)
    seconds = 0.0
    for rest, some in group_folds(groups, _FOLDS_OF_PEOPLE if blank.task == "valence" else _FOLDS_OF_TALK):
        if seconds < _ENOUGH or blank.task == "valence":
            seconds += sum(case.talk.duration for case in some)
            yield Fold(rest, some)


def _stretches(blank: Labeller, cases: Sequence[Example]) -> list[list[Example]]:
    """A few recordings are each cut into consecutive parts with equally many labels."""
    groups: list[list[Example]] = [[] for _ in range(_FOLDS_OF_TALK)]
    for case in cases:
        ((first, last),) = case.talk.observed.extent
        cuts = np.quantile([label.start for label in case.labels] or [first, last], np.linspace(0, 1, len(groups) + 1))
        edges = [first, *np.clip(cuts[1:-1], first, last).tolist(), last]
        for group, start, end in zip(groups, edges, edges[1:], strict=False):
            labels = [label for label in case.labels if label.start < end and label.end > start]
            part = Example(replace(case.talk, observed=case.talk.observed & Spans([(start, end)])), labels, case.words)
            group += [part] * (bool(labels or not case.labels) and not blank.why_unavailable(part))
    if sum(map(bool, groups)) < 2:
        raise InputError("too few examples: the labels must be spread over a recording, so that some can be held out")
    return [group for group in groups if group]
