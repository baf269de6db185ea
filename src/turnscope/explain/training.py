"""Fitting any labeller, with the cross-validation that tunes it and tells how good it is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.core.spans import Spans
from turnscope.explain.case import Case
from turnscope.explain.labeller import HeldOut, Labeller
from turnscope.explain.matching import OF_TALK
from turnscope.explain.scoring import validate

Model = TypeVar("Model", bound=Labeller)
Fold = tuple[Sequence[Case], Sequence[Case]]
"""What is learnt from, and what is held out."""

_FOLDS_OF_TALK, _FOLDS_OF_PEOPLE = 4, 20
_ENOUGH = 5 * 3600  # seconds of held-out talk, beyond which more folds of a slow model add only time


def trained(blank: Model, cases: Sequence[Case], folds: Iterable[Fold] | None = None) -> Model:
    """Fitted to all `cases`, and tuned and validated on `folds`, by default of whole recordings."""
    blank = blank.prepared(cases)
    for case in cases:
        if reason := blank.lacks(case):
            raise InputError(f"recording {quoted(case.talk.name)} cannot be learnt from, because {reason}")
    evidence = held_out(blank, _folds(blank, cases) if folds is None else folds)
    model = blank.fitted(cases).tuned(evidence)
    outcomes = [(case, model.decide(case, found)) for case, found in evidence]
    return replace(model, validation=validate(model.task, model.classes, outcomes))


def held_out(blank: Labeller, folds: Iterable[Fold]) -> HeldOut:
    found = []
    for rest, some in folds:
        model = blank.fitted(rest)
        found += [(case, model.evidence(case)) for case in some]
    return found


def dealt(groups: Sequence[Sequence[Case]], count: int) -> Iterator[Fold]:
    """So many folds, to which the groups of recordings are dealt in turn."""
    for fold in range(count := min(count, len(groups))):
        yield (
            [case for n, own in enumerate(groups) if n % count != fold for case in own],
            [case for own in groups[fold::count] for case in own],
        )


def _folds(blank: Labeller, cases: Sequence[Case]) -> Iterator[Fold]:
    if blank.task not in OF_TALK:
        alike = sorted(cases, key=lambda case: sorted(label.label for label in case.labels))
        yield from dealt([[case] for case in alike], _FOLDS_OF_PEOPLE)
        return
    groups = [[case] for case in cases] if len(cases) >= _FOLDS_OF_TALK else _stretches(blank, cases)
    seconds = 0.0
    for rest, some in dealt(groups, _FOLDS_OF_PEOPLE if blank.task == "valence" else _FOLDS_OF_TALK):
        if seconds < _ENOUGH or blank.task == "valence":
            seconds += sum(case.talk.duration for case in some)
            yield rest, some


def _stretches(blank: Labeller, cases: Sequence[Case]) -> list[list[Case]]:
    """A few recordings are each cut into consecutive parts with equally many labels."""
    groups: list[list[Case]] = [[] for _ in range(_FOLDS_OF_TALK)]
    for case in cases:
        ((first, last),) = case.talk.observed.extent
        cuts = np.quantile([label.start for label in case.labels] or [first, last], np.linspace(0, 1, len(groups) + 1))
        edges = [first, *np.clip(cuts[1:-1], first, last).tolist(), last]
        for group, start, end in zip(groups, edges, edges[1:], strict=False):
            labels = [label for label in case.labels if label.start < end and label.end > start]
            part = Case(replace(case.talk, observed=case.talk.observed & Spans([(start, end)])), labels, case.words)
            group += [part] * (bool(labels or not case.labels) and not blank.lacks(part))
    if sum(map(bool, groups)) < 2:
        raise InputError("too few examples: the labels must be spread over a recording, so that some can be held out")
    return [group for group in groups if group]
