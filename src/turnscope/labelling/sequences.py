"""Everyone's spans on one time axis, so that a question about many people at many times is one array operation."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from turnscope.core.limits import MAX_SECONDS
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND

type Seconds = NDArray[np.float64]
type Rows = NDArray[np.int64]
"""Indices, most often of participants."""

_ROW_OFFSET_SECONDS = 2.0 * MAX_SECONDS  # further than any recording reaches, so that rows never meet
_ROUNDING_SECONDS = 1e-7


class Sequences:
    """One set of spans for each participant, listed by participant and then in order of time.

    Attributes:
        sets: Each participant's spans.
        rows: The participant of each span.
        starts: When each span starts, in seconds.
        ends: When each span ends, in seconds.
        lengths: How long each span lasts, in seconds.
    """

    def __init__(self, sets: Iterable[Spans]) -> None:
        self.sets = list(sets)
        self.rows = np.repeat(np.arange(len(self.sets)), [len(spans) for spans in self.sets])
        self.starts = np.concatenate([spans.starts for spans in self.sets]) / TICKS_PER_SECOND
        self.ends = np.concatenate([spans.ends for spans in self.sets]) / TICKS_PER_SECOND
        self.lengths = self.ends - self.starts
        self._own_activity = _cumulative_activity(on_axis(self.rows, self.starts), on_axis(self.rows, self.ends))
        self._total_activity = _cumulative_activity(self.starts, self.ends)

    def own(self, rows: Rows, edges: Seconds) -> Seconds:
        """[tiles, places]: the seconds for which `rows` are active between successive [tiles + 1, places] `edges`."""
        return np.asarray(np.diff(np.interp(on_axis(rows, edges), *self._own_activity), axis=0))

    def everyone(self, edges: Seconds) -> Seconds:
        """[tiles, places]: the active seconds between successive `edges`, summed over all participants."""
        return np.asarray(np.diff(np.interp(edges, *self._total_activity), axis=0))

    def latest_span(self, rows: Rows, times: Seconds) -> Rows:
        """The index of the last span of each of `rows` that has started by the matching one of `times`."""
        starts = on_axis(self.rows, self.starts)
        return np.searchsorted(starts, on_axis(rows, times) + _ROUNDING_SECONDS, "right") - 1

    def others_nearest(self, edges: Seconds, rows: Rows, times: Seconds) -> tuple[Rows, Rows]:
        """Find the other participants' spans that start, or end, nearest to some instants.

        Args:
            edges: Either `starts` or `ends`.
            rows: For each instant, the participant whose own spans do not count.
            times: The instants.

        Returns:
            The indices of the spans with the last edge before each instant, and of those with the first edge after
            it. -1 stands for none.
        """
        order = np.lexsort((self.lengths, edges))
        # A sentinel at either end belongs to nobody, and stands for no span.
        spans = np.concatenate([[-1], order, [-1]])
        owners = np.concatenate([[-1], self.rows[order], [-2]])
        after = np.searchsorted(edges[order], times, "right") + 1
        before = after - 1

        # Where the nearest edge is the participant's own, their whole run of successive edges is skipped.
        run_ends = np.flatnonzero(np.diff(owners))
        before_run = run_ends[np.searchsorted(run_ends, before) - 1]
        after_run = run_ends.take(np.searchsorted(run_ends, after), mode="clip") + 1
        before = np.where(owners[before] == rows, before_run, before)
        after = np.where(owners[after] == rows, after_run, after)
        return spans[before], spans[after]


def on_axis(rows: Rows, times: Seconds) -> Seconds:
    """Shift times so that each participant's come after all those of the participant before."""
    return times + rows * _ROW_OFFSET_SECONDS


def runs(rows: Rows) -> Iterator[tuple[int, int]]:
    """The bounds, as for a slice, of each participant's entries in ascending `rows`."""
    return pairwise(np.flatnonzero(np.diff(rows, prepend=-1, append=-1)).tolist())


def _cumulative_activity(starts: Seconds, ends: Seconds) -> tuple[Seconds, Seconds]:
    """The corners of the piecewise linear curve of active seconds so far: their times, and their values."""
    edges = np.concatenate([[-_ROW_OFFSET_SECONDS], starts, ends])
    changes = np.repeat([0, 1, -1], [1, len(starts), len(ends)])
    order = np.argsort(edges, kind="stable")
    times = edges[order]
    active = np.cumsum(changes[order])[:-1]
    return times, np.append(0, np.cumsum(np.diff(times) * active))
