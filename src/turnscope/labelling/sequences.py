"""Everyone's spans on one axis, so that a question about many people at many times is one array operation."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnscope.core.limits import MAX_SECONDS
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND

Seconds = NDArray[np.float64]
Rows = NDArray[np.int64]

_LANE = 2.0 * MAX_SECONDS


class Sequences:
    """`rows`, `starts` and `ends` list the spans by participant, and then in order of time."""

    def __init__(self, sets: Iterable[Spans]) -> None:
        self.sets = list(sets)
        self.rows = np.repeat(np.arange(len(self.sets)), [len(spans) for spans in self.sets])
        self.starts = np.concatenate([spans.starts for spans in self.sets]) / TICKS_PER_SECOND
        self.ends = np.concatenate([spans.ends for spans in self.sets]) / TICKS_PER_SECOND
        self.lengths = self.ends - self.starts
        self._own = _running_total(on_axis(self.rows, self.starts), on_axis(self.rows, self.ends))
        self._all = _running_total(self.starts, self.ends)

    def own(self, rows: Rows, edges: Seconds) -> Seconds:
        """[tiles, places]: the seconds for which `rows` are active between successive [tiles + 1, places] `edges`."""
        return np.asarray(np.diff(np.interp(on_axis(rows, edges), *self._own), axis=0))

    def everyone(self, edges: Seconds) -> Seconds:
        """The same, summed over all participants."""
        return np.asarray(np.diff(np.interp(edges, *self._all), axis=0))

    def holding(self, rows: Rows, times: Seconds) -> Rows:
        """The index of each participant's last span to start by that time."""
        return np.searchsorted(on_axis(self.rows, self.starts), on_axis(rows, times) + 1e-7, "right") - 1

    def others_nearest(self, edges: Seconds, rows: Rows, times: Seconds) -> tuple[Rows, Rows]:
        """Given `starts` or `ends`: the spans of anyone but `rows` whose edges are the last before `times` and the
        first after them. -1 stands for none."""
        order = np.lexsort((self.lengths, edges))
        whose = np.concatenate([[-1], self.rows[order], [-2]])
        changes = np.flatnonzero(np.diff(whose))
        after = np.searchsorted(edges[order], times, "right") + 1
        before = after - 1
        # One's own run of edges is skipped whole.
        before = np.where(whose[before] == rows, changes[np.searchsorted(changes, before) - 1], before)
        after = np.where(whose[after] == rows, changes.take(np.searchsorted(changes, after), mode="clip") + 1, after)
        spans = np.concatenate([[-1], order, [-1]])
        return spans[before], spans[after]


def on_axis(rows: Rows, times: Seconds) -> Seconds:
    """Each participant's times after all of the one before."""
    return times + rows * _LANE


def runs(rows: Rows) -> Iterator[tuple[int, int]]:
    """Where each participant's entries begin and end."""
    return pairwise(np.flatnonzero(np.diff(rows, prepend=-1, append=-1)).tolist())


def _running_total(starts: Seconds, ends: Seconds) -> tuple[NDArray[Any], NDArray[Any]]:
    """The corners of the curve of active seconds against time."""
    edges, steps = np.concatenate([[-_LANE], starts, ends]), np.repeat([0, 1, -1], [1, len(starts), len(ends)])
    order = np.argsort(edges, kind="stable")
    return edges[order], np.append(0, np.cumsum(np.diff(edges[order]) * np.cumsum(steps[order])[:-1]))
