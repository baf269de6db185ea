"""Sets of time spans, and their algebra."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.errors import InputError
from turnscope.core.time import TICKS_PER_SECOND, ticks

Ticks = NDArray[np.int64]


class Spans:
    """An immutable set of instants, held as sorted half-open spans that neither touch nor overlap.

    Arguments and iteration are in seconds. `starts` and `ends` hold the exact edges in microseconds.

    >>> list(Spans([(0, 1), (0.5, 2)]) - Spans([(1, 1.5)]))
    [(0.0, 1.0), (1.5, 2.0)]
    """

    __slots__ = ("ends", "starts")
    starts: Ticks
    ends: Ticks

    def __init__(self, pairs: Iterable[Sequence[float]] = ()) -> None:
        edges = [(ticks(start, "start"), ticks(end, "end")) for start, end in pairs]
        starts, ends = np.array(edges, dtype=np.int64).reshape(-1, 2).T
        if (ends < starts).any():
            raise InputError("a span ends before it starts")
        self.starts, self.ends = _merged(starts, ends)

    @classmethod
    def from_ticks(cls, starts: ArrayLike, ends: ArrayLike) -> Spans:
        """The union of spans given in microseconds, in any order. Empty and reversed ones vanish."""
        spans = cls.__new__(cls)
        spans.starts, spans.ends = _merged(np.asarray(starts, np.int64), np.asarray(ends, np.int64))
        return spans

    @classmethod
    def from_frames(cls, active: NDArray[np.bool_], step: float) -> Spans:
        """The runs of true frames, where frame `i` covers `i * step` to `(i + 1) * step` seconds."""
        edges = np.flatnonzero(np.diff(active, prepend=False, append=False)) * ticks(step, "step")
        return cls.from_ticks(edges[::2], edges[1::2])

    @classmethod
    def union(cls, sets: Iterable[Spans], at_least: int = 1) -> Spans:
        """The instants that lie in at least so many of `sets`."""
        members = list(sets)
        if len(members) < at_least:
            return cls()
        starts, ends = _sorted_edges(members)
        # n sets cover an instant from the (i + n - 1)th start until the ith end.
        return cls.from_ticks(starts[at_least - 1 :], ends[: max(0, len(ends) - at_least + 1)])

    @classmethod
    def around(cls, sets: Iterable[Spans]) -> Spans:
        """One span from the first start to the last end of any of `sets`."""
        members = [spans for spans in sets if spans]
        if not members:
            return cls()
        whole = cls.__new__(cls)
        whole.starts = min(members, key=lambda spans: spans.starts[0]).starts[:1]
        whole.ends = max(members, key=lambda spans: spans.ends[-1]).ends[-1:]
        return whole

    @staticmethod
    def overlap(sets: Iterable[Spans]) -> bool:
        """Whether any instant lies in two of `sets`."""
        starts, ends = _sorted_edges(list(sets))
        return bool(np.count_nonzero(starts[1:] < ends[:-1]))

    def __or__(self, other: Spans) -> Spans:
        return Spans.union([self, other])

    def __and__(self, other: Spans) -> Spans:
        if not self or (len(other) == 1 and other.starts[0] <= self.starts[0] and self.ends[-1] <= other.ends[0]):
            return self
        return Spans.union([self, other], at_least=2)

    def __sub__(self, other: Spans) -> Spans:
        if not other:
            return self
        bound = np.iinfo(np.int64)
        return self & Spans.from_ticks(np.append(bound.min, other.ends), np.append(other.starts, bound.max))

    def complement(self, within: Spans) -> Spans:
        """The parts of `within` that these spans leave free."""
        return within - self

    def bridge(self, gap: float) -> Spans:
        """Close every gap shorter than `gap` seconds. A gap of exactly that length stays."""
        closed = np.flatnonzero(self.starts[1:] - self.ends[:-1] < ticks(gap, "bridge"))
        ends = self.ends.copy()
        ends[closed] = self.starts[closed + 1]
        return Spans.from_ticks(self.starts, ends)

    def pad(self, before: float, after: float | None = None) -> Spans:
        """Start each span `before` seconds earlier (not before zero) and end it `after` seconds later."""
        after = before if after is None else after
        starts = np.maximum(self.starts - ticks(before, "padding"), 0)
        return Spans.from_ticks(starts, self.ends + ticks(after, "padding"))

    def select(self, keep: NDArray[np.bool_]) -> Spans:
        """The spans for which `keep` is true."""
        return Spans.from_ticks(self.starts[keep], self.ends[keep])

    def touching(self, marks: Spans) -> Spans:
        """The spans that share some time with `marks`."""
        return self.select(marks.covered_before(self.ends) > marks.covered_before(self.starts))

    def covered_before(self, instants: Ticks) -> Ticks:
        """For each instant, how many ticks of these spans lie before it."""
        begun = np.searchsorted(self.starts, instants, side="right")
        total = np.append(0, np.cumsum(self.ends - self.starts))
        still_to_run = np.maximum(np.append(0, self.ends)[begun] - instants, 0)
        return np.where(begun > 0, total[begun] - still_to_run, 0)

    @property
    def extent(self) -> Spans:
        """One span from the first start to the last end."""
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
        starts, ends = self.starts / TICKS_PER_SECOND, self.ends / TICKS_PER_SECOND
        return zip(starts.tolist(), ends.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spans):
            return NotImplemented
        return (self.starts.tobytes(), self.ends.tobytes()) == (other.starts.tobytes(), other.ends.tobytes())

    def __hash__(self) -> int:
        return hash((self.starts.tobytes(), self.ends.tobytes()))

    def __repr__(self) -> str:
        return f"Spans({list(self)})" if len(self) <= 8 else f"<Spans: {len(self)}, {self.duration:g} s>"


def _sorted_edges(sets: list[Spans]) -> tuple[Ticks, Ticks]:
    starts, ends = np.concatenate([spans.starts for spans in sets]), np.concatenate([spans.ends for spans in sets])
    starts.sort()
    ends.sort()
    return starts, ends


def _merged(starts: Ticks, ends: Ticks) -> tuple[Ticks, Ticks]:
    """Sorted, disjoint, read-only edges of the union of the given spans."""
    real = starts < ends
    starts, ends = starts[real], ends[real]
    if np.count_nonzero(starts[1:] <= ends[:-1]):
        starts.sort()
        ends.sort()
        # With both edges sorted, the union breaks wherever a start comes after all the earlier ends.
        breaks = np.ones(len(starts) + 1, dtype=bool)
        breaks[1:-1] = starts[1:] > ends[:-1]
        starts, ends = starts[breaks[:-1]], ends[breaks[1:]]
    starts.flags.writeable = ends.flags.writeable = False
    return starts, ends
