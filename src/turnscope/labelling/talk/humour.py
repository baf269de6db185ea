"""The default labeller of attempts to amuse."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.network import Floats
from turnscope.engines.regression import logistic_regression, sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.results import Classification, Humour
from turnscope.labelling.sequences import Rows, on_axis
from turnscope.labelling.talk.involvement import JOKING, InvolvementNetwork, head_logits
from turnscope.labelling.talk.neural import segments_of

_MARGIN, _LAUGHED, _NEARBY = 0.4, 2.0, 2.05  # seconds


def _joking(case: Example, outputs: Floats) -> Array:
    """Each cell's odds, averaged over its speaker's cells nearby, since a joke is a whole remark."""
    cells = segments_of(case)
    times, totals = on_axis(cells.rows, cells.middles), np.append(0, np.cumsum(head_logits(outputs, JOKING)))
    firsts, lasts = times.searchsorted([times - _NEARBY, times + _NEARBY])
    return np.asarray((totals[lasts] - totals[firsts]) / (lasts - firsts))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HumourLabeller(InvolvementNetwork):
    """A span's `p` is the chance that an attempt to amuse lies in it."""

    kind = "humour-neural"
    head = JOKING
    threshold: float = 0.0

    def why_unavailable(self, case: Example) -> str | None:
        return "the input says nothing about laughter" if case.talk.laughter is None else super().why_unavailable(case)

    def calibrate(self, held_out: HeldOut) -> Self:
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

    def _spans(self, case: Example, outputs: Floats) -> tuple[Rows, Rows, Array]:
        """The first and last cell of each, and what its chance is told from."""
        cells, odds = segments_of(case), _joking(case, outputs)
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

    def predict(self, case: Example, evidence: Floats) -> Classification:
        cells, (firsts, lasts, inputs) = segments_of(case), self._spans(case, evidence)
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
