"""Sets of time spans, and their algebra."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.errors import InputError
from turnscope.core.time import TICKS_PER_SECOND, ticks

type Ticks = NDArray[np.int64]
"""Times in whole microseconds."""

_MAX_SPANS_IN_REPR = 8


class Spans:
    """An immutable set of instants, held as sorted half-open spans that neither touch nor overlap.

    `a | b`, `a & b` and `a - b` are the union, intersection and difference. Iteration gives each span's start and
    end in seconds, and `len` counts the spans.

    Args:
        pairs: The start and end of each span in seconds, in any order. Spans that touch or overlap are merged.

    Raises:
        InputError: If a span ends before it starts, or a time is negative, not finite or beyond 48 hours.

    Examples:
        >>> speech = ts.Spans([(0, 1), (0.5, 2)]) - ts.Spans([(1, 1.5)])
        >>> speech
        Spans([(0.0, 1.0), (1.5, 2.0)])
        >>> speech.duration
        1.5
        >>> speech.bridge(0.6)
        Spans([(0.0, 2.0)])
    """

    __slots__ = ("ends", "starts")

    starts: Ticks
    """The start of each span in microseconds, as a read-only array."""
    ends: Ticks
    """The end of each span in microseconds, as a read-only array."""

    def __init__(self, pairs: Iterable[Sequence[float]] = ()) -> None:
        edges = [(ticks(start, "start"), ticks(end, "end")) for start, end in pairs]
        starts, ends = np.array(edges, dtype=np.int64).reshape(-1, 2).T
        if (ends < starts).any():
            raise InputError("a span ends before it starts")
        self.starts, self.ends = _merge(starts, ends)

    @classmethod
    def from_ticks(cls, starts: ArrayLike, ends: ArrayLike) -> Spans:
        """Build a set from edges in microseconds.

        Args:
            starts: The start of each span in microseconds, in any order.
            ends: The end of each span in microseconds.

        Returns:
            The union of the spans. Empty and reversed ones are dropped.
        """
        spans = cls.__new__(cls)
        spans.starts, spans.ends = _merge(np.asarray(starts, np.int64), np.asarray(ends, np.int64))
        return spans

    @classmethod
    def from_frames(cls, active: NDArray[np.bool_], step: float) -> Spans:
        """Build a set from a decision for each frame.

        Args:
            active: Whether each frame is in the set. Frame `i` runs from `i * step` to `(i + 1) * step`.
            step: The length of a frame in seconds.

        Returns:
            One span for each run of active frames.
        """
        changes = np.flatnonzero(np.diff(active, prepend=False, append=False))
        edges = changes * ticks(step, "step")
        return cls.from_ticks(edges[::2], edges[1::2])

    @classmethod
    def union(cls, sets: Iterable[Spans], at_least: int = 1) -> Spans:
        """Find the time that several sets cover.

        Args:
            sets: The sets to combine.
            at_least: How many of them must cover an instant. With 2, the result is their overlap.

        Returns:
            The instants that lie in at least so many of the sets.
        """
        members = list(sets)
        if len(members) < at_least:
            return cls()
        starts, ends = _sorted_edges(members)
        # With starts and ends sorted separately, n sets cover the time from start i + n - 1 until end i.
        shift = at_least - 1
        return cls.from_ticks(starts[shift:], ends[: max(0, len(ends) - shift)])

    @classmethod
    def around(cls, sets: Iterable[Spans]) -> Spans:
        """Find the extent of several sets.

        Args:
            sets: The sets to enclose.

        Returns:
            One span from their first start to their last end, or none if they are all empty.
        """
        members = [spans for spans in sets if spans]
        if not members:
            return cls()
        earliest = min(members, key=lambda spans: spans.starts[0])
        latest = max(members, key=lambda spans: spans.ends[-1])
        extent = cls.__new__(cls)
        extent.starts = earliest.starts[:1]
        extent.ends = latest.ends[-1:]
        return extent

    @staticmethod
    def overlap(sets: Iterable[Spans]) -> bool:
        """Test several sets for overlap.

        Args:
            sets: One or more sets.

        Returns:
            Whether any instant lies in two of them.
        """
        starts, ends = _sorted_edges(list(sets))
        return bool(np.count_nonzero(starts[1:] < ends[:-1]))

    def __or__(self, other: Spans) -> Spans:
        return Spans.union([self, other])

    def __and__(self, other: Spans) -> Spans:
        if not self:
            return self
        # Cropping to one observed region that holds everything is the usual case, and needs no sorting.
        if len(other) == 1 and other.starts[0] <= self.starts[0] and self.ends[-1] <= other.ends[0]:
            return self
        return Spans.union([self, other], at_least=2)

    def __sub__(self, other: Spans) -> Spans:
        if not other:
            return self
        limits = np.iinfo(np.int64)
        outside_other = Spans.from_ticks(np.append(limits.min, other.ends), np.append(other.starts, limits.max))
        return self & outside_other

    def complement(self, within: Spans) -> Spans:
        """Find the time that these spans leave free.

        Args:
            within: The time to look in, such as a conversation's `observed`.

        Returns:
            The parts of `within` that lie outside these spans.
        """
        return within - self

    def bridge(self, gap: float) -> Spans:
        """Close short gaps.

        Args:
            gap: The length in seconds of the shortest gap that stays open.

        Returns:
            The spans with every shorter gap filled.
        """
        gap_lengths = self.starts[1:] - self.ends[:-1]
        short_gaps = np.flatnonzero(gap_lengths < ticks(gap, "bridge"))
        ends = self.ends.copy()
        ends[short_gaps] = self.starts[short_gaps + 1]
        return Spans.from_ticks(self.starts, ends)

    def pad(self, before: float, after: float | None = None) -> Spans:
        """Lengthen each span.

        Args:
            before: How many seconds earlier each span starts, though never before zero.
            after: How many seconds later each span ends. The default is `before`.

        Returns:
            The longer spans, merged where they meet.
        """
        if after is None:
            after = before
        starts = np.maximum(self.starts - ticks(before, "padding"), 0)
        ends = self.ends + ticks(after, "padding")
        return Spans.from_ticks(starts, ends)

    def select(self, keep: NDArray[np.bool_]) -> Spans:
        """Choose some of the spans.

        Args:
            keep: One truth value for each span, such as `spans.lengths > 1`.

        Returns:
            The spans for which `keep` is true.
        """
        return Spans.from_ticks(self.starts[keep], self.ends[keep])

    def touching(self, marks: Spans) -> Spans:
        """Choose the spans that overlap another set.

        Args:
            marks: The other set.

        Returns:
            The spans, uncut, that share some time with `marks`.
        """
        return self.select(marks.covered_before(self.ends) > marks.covered_before(self.starts))

    def covered_before(self, instants: Ticks) -> Ticks:
        """Measure the cumulative length of the spans. The difference at two instants is the cover between them.

        Args:
            instants: Times in microseconds, in an array of any shape.

        Returns:
            For each instant, how many microseconds of these spans lie before it.
        """
        spans_begun = np.searchsorted(self.starts, instants, side="right")
        cumulative_lengths = np.append(0, np.cumsum(self.ends - self.starts))
        still_to_run = np.maximum(np.append(0, self.ends)[spans_begun] - instants, 0)
        return np.where(spans_begun > 0, cumulative_lengths[spans_begun] - still_to_run, 0)

    @property
    def extent(self) -> Spans:
        """One span from the first start to the last end, or none if the set is empty."""
        return self if len(self) < 2 else Spans.around([self])

    @property
    def lengths(self) -> NDArray[np.float64]:
        """Each span's length in seconds."""
        return (self.ends - self.starts) / TICKS_PER_SECOND

    @property
    def duration(self) -> float:
        """The total length in seconds."""
        return int((self.ends - self.starts).sum()) / TICKS_PER_SECOND

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[tuple[float, float]]:
        starts = self.starts / TICKS_PER_SECOND
        ends = self.ends / TICKS_PER_SECOND
        return zip(starts.tolist(), ends.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spans):
            return NotImplemented
        return self.starts.tobytes() == other.starts.tobytes() and self.ends.tobytes() == other.ends.tobytes()

    def __hash__(self) -> int:
        return hash((self.starts.tobytes(), self.ends.tobytes()))

    def __repr__(self) -> str:
        if len(self) > _MAX_SPANS_IN_REPR:
            return f"<Spans: {len(self)}, {self.duration:g} s>"
        return f"Spans({list(self)})"


def _sorted_edges(sets: list[Spans]) -> tuple[Ticks, Ticks]:
    """Return all the starts and all the ends, each sorted on their own."""
    starts = np.concatenate([spans.starts for spans in sets])
    ends = np.concatenate([spans.ends for spans in sets])
    starts.sort()
    ends.sort()
    return starts, ends


def _merge(starts: Ticks, ends: Ticks) -> tuple[Ticks, Ticks]:
    """Return the sorted, disjoint, read-only edges of the union of the given spans."""
    has_length = starts < ends
    starts = starts[has_length]  # a copy, which may be sorted in place
    ends = ends[has_length]
    if np.count_nonzero(starts[1:] <= ends[:-1]):  # spans that are in order and apart already need no sorting
        starts.sort()
        ends.sort()
        # With both edges sorted, the union breaks wherever a start comes after all the earlier ends.
        breaks = np.ones(len(starts) + 1, dtype=bool)
        breaks[1:-1] = starts[1:] > ends[:-1]
        starts = starts[breaks[:-1]]
        ends = ends[breaks[1:]]
    starts.flags.writeable = False
    ends.flags.writeable = False
    return starts, ends
