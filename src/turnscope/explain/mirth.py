"""The default labellers of attempts to amuse and of hot spots, whose network tells for each cell the odds of both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.network import Floats
from turnscope.explain.case import Case
from turnscope.explain.labeller import Array, HeldOut
from turnscope.explain.lanes import Rows, on_axis
from turnscope.explain.learning import Schedule
from turnscope.explain.neural import NeuralLabeller, cells_of
from turnscope.explain.results import Classification, HotSpot, Humour, Validation
from turnscope.explain.scoring import hot
from turnscope.explain.surroundings import Surroundings
from turnscope.explain.window_features import family
from turnscope.explain.windows import Windows
from turnscope.turntaking.numerics import logistic_regression, sigmoid

JOKING, INVOLVED = 0, 1
_MARGIN, _LAUGHED, _NEARBY = 0.4, 2.0, 2.05  # seconds
_STATIC = [
    *(("shares", layer) for layer in ("laughter", "both", "speech")),
    ("overlap", "laughter"),
    ("overlap", "either"),
]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _Mirth(NeuralLabeller):
    adapting = Schedule(0, 1e-3, dropout=0.3, decay=0.1, balance=0.5)
    head: ClassVar[int]

    @property
    def heads(self) -> tuple[int, ...]:
        return 2, 2

    def marks(self, case: Case, near: float = 0.0) -> Rows:
        return super().marks(case, near)

    def targets(self, case: Case, marks: Rows) -> Rows:
        return np.where(np.arange(2) == self.head, marks[:, None] >= 0, -1)

    def _refitted(self, name: str, inputs: Array, truth: Array) -> dict[str, Array]:
        """Logistic weights, drawn towards those that the model has."""
        prior = self.arrays.get(name, np.zeros(inputs.shape[1]))
        return {name: logistic_regression(inputs, truth * 1.0, np.ones(len(truth)), prior, 10.0)}


def _odds(outputs: Floats, head: int) -> Array:
    return np.asarray(outputs[:, 2 * head + 1] - outputs[:, 2 * head], np.float64)


def _joking(case: Case, outputs: Floats) -> Array:
    """Each cell's odds, averaged over its speaker's cells nearby, since a joke is a whole remark."""
    cells = cells_of(case)
    times, totals = on_axis(cells.rows, cells.middles), np.append(0, np.cumsum(_odds(outputs, JOKING)))
    firsts, lasts = times.searchsorted([times - _NEARBY, times + _NEARBY])
    return np.asarray((totals[lasts] - totals[firsts]) / (lasts - firsts))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Jokes(_Mirth):
    """A span's `p` is the chance that an attempt to amuse lies in it."""

    kind = "humour-neural"
    head = JOKING
    threshold: float = 0.0

    def lacks(self, case: Case) -> str | None:
        return "the input says nothing about laughter" if case.talk.laughter is None else super().lacks(case)

    def tuned(self, held_out: HeldOut) -> Self:
        """Misses plus false alarms are fewest where the calibrated chance passes the overall rate."""
        truths = [self.marks(case) >= 0 for case, _ in held_out]
        odds, truth = np.concatenate([_joking(*pair) for pair in held_out]), np.concatenate(truths)
        inputs = np.column_stack([odds, np.ones(len(odds))])
        slope, bias = logistic_regression(inputs, truth * 1.0, np.ones(len(odds)), np.array([1.0, 0.0]), 20.0)
        overall = np.log((truth.sum() + 1) / ((~truth).sum() + 1))
        model = replace(self, threshold=float((overall - bias) / max(slope, 0.1)))
        spans = [model._spans(*pair) for pair in held_out]
        found = [np.append(0, np.cumsum(own)) for own in truths]
        hits = np.concatenate(
            [sums[lasts + 1] > sums[firsts] for sums, (firsts, lasts, _) in zip(found, spans, strict=True)]
        )
        return replace(model, arrays={**self.arrays, **self._refitted("span", np.vstack([s[2] for s in spans]), hits)})

    def _spans(self, case: Case, outputs: Floats) -> tuple[Rows, Rows, Array]:
        """The first and last cell of each, and what its chance is told from."""
        cells, odds = cells_of(case), _joking(case, outputs)
        above = np.flatnonzero(odds > self.threshold)
        if not len(above):
            return above, above, np.zeros((0, 3))
        pauses = cells.starts[above[1:]] - cells.ends[above[:-1]]
        breaks = np.flatnonzero(np.append(True, (np.diff(cells.rows[above]) != 0) | (pauses > 2 * _MARGIN)))
        inputs = [
            np.maximum.reduceat(odds[above], breaks),
            np.log(np.add.reduceat(sigmoid(odds[above]) + 1e-9, breaks)),
        ]
        return (
            above[breaks],
            above[np.append(breaks[1:], len(above)) - 1],
            np.column_stack([*inputs, np.ones(len(breaks))]),
        )

    def decide(self, case: Case, evidence: Floats) -> Classification:
        cells, (firsts, lasts, inputs) = cells_of(case), self._spans(case, evidence)
        rows, chances = cells.rows[firsts], sigmoid(inputs @ self.arrays["span"]).round(3)
        starts, ends = _widened(case.talk, rows, cells.starts[firsts], cells.ends[lasts])
        found = sorted(
            zip(*(column.tolist() for column in (starts.round(6), ends.round(6), rows, chances)), strict=True)
        )
        spans = [Humour(case.talk.participants[row], start, end, p) for start, end, row, p in found]
        return Classification(case.talk.name, humour=spans)


def _widened(talk: Conversation, rows: Rows, starts: Array, ends: Array) -> tuple[Array, Array]:
    """A span runs on into its speaker's own laugh, since a detector takes laughed words for that, and has a margin."""
    ends, ((first, last),) = ends.copy(), talk.observed.extent
    for row, laughs in enumerate((talk.laughter or {}).values()):
        own, laugh_ends = rows == row, np.append(0, laughs.ends / TICKS_PER_SECOND)
        begun = laughs.starts.searchsorted((ends[own] + 2 * _MARGIN) * TICKS_PER_SECOND)
        ends[own] = np.clip(laugh_ends[begun], ends[own], ends[own] + _LAUGHED)
    starts = np.maximum(starts - _MARGIN, first)
    return starts, np.minimum(ends + _MARGIN, np.where(np.diff(rows, append=-1) == 0, np.roll(starts, -1), last))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HotSpots(_Mirth):
    """A window's `p` is the chance that it holds involved speech. Each `variant` of input has weights of its own."""

    kind = "hotspots-neural"
    head = INVOLVED
    validations: dict[str, Validation] = field(default_factory=dict)
    """For each variant, where they were measured apart."""

    def prepared(self, cases: Sequence[Case]) -> Self:
        return replace(self, validations={})

    def measured(self, case: Case) -> Validation | None:
        return self.validations.get(variant(case), self.validation)

    def tuned(self, held_out: HeldOut) -> Self:
        arrays = dict(self.arrays)
        for name in sorted({variant(case) for case, _ in held_out}):
            own = [(case, outputs) for case, outputs in held_out if variant(case) == name]
            truth = np.concatenate([hot(Windows.of(case.talk), _vocal(case.talk), case.labels) for case, _ in own])
            arrays |= self._refitted(name, np.vstack([_summaries(*pair) for pair in own]), truth)
        return replace(self, arrays=arrays)

    def decide(self, case: Case, evidence: Floats) -> Classification:
        chances = sigmoid(_summaries(case, evidence) @ self.arrays[variant(case)]).round(3)
        spots = map(HotSpot, *Windows.of(case.talk).seconds.tolist(), chances.tolist())
        return Classification(case.talk.name, hotspots=list(spots))


def _vocal(talk: Conversation) -> Conversation:
    """With laughter as speech too, since marked words may have been laughed."""
    return replace(talk, speech={name: own | (talk.laughter or {}).get(name, own) for name, own in talk.speech.items()})


def variant(case: Case) -> str:
    """What the input shows of laughter. Laughed speech is the strongest sign, and most inputs cannot show it."""
    if case.talk.laughter is None:
        return "speech"
    return "laughed speech" if case.once(Surroundings).marks_laughed_speech else "laughter"


def _summaries(case: Case, outputs: Floats) -> Array:
    """[windows, inputs]: sums of powers of the cells' chances, from their total up to nearly their maximum, and the
    thesis's static features."""
    cells, windows = cells_of(case), Windows.of(case.talk)
    order = np.argsort(cells.middles)
    bounds = cells.middles[order].searchsorted(windows.seconds)
    joking, involved = (sigmoid(_odds(outputs, head)) for head in (JOKING, INVOLVED))
    starts = np.flatnonzero(np.diff(cells.spans, prepend=-1))
    # Each span also counts once, by its peak, however long it is.
    peaks = np.maximum.reduceat(involved, starts)[cells.spans]
    once = 1 / np.bincount(cells.spans)[cells.spans]
    terms = np.array([involved, involved**2, once * peaks, once * peaks**2, once * peaks**4, joking**2])[:, order]
    totals = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))
    sums = np.log(
        np.maximum(totals[:, bounds[1]] - totals[:, bounds[0]], 0) + np.array([[1e-2, 1e-4, 1e-3, 1e-5, 1e-8, 1e-4]]).T
    )
    static = [np.log(family(case.talk, windows, *pair)[:, :3] + 0.005) + 4 for pair in _STATIC]
    return np.column_stack([*sums, *static, np.ones(len(windows))])
