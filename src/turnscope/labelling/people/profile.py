"""What the default models know of a participant: habits of timing, and their part in this conversation.

Stored models depend on every value here, so a change needs a migration.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Sequences

_FAR = 30.0  # seconds
_LENGTHS, _PAUSES = np.geomspace(0.1, 5, 12), np.geomspace(0.04, 2.5, 11)
_SHORT, _COARSE = np.linspace(0.1, 0.8, 11), np.geomspace(0.15, 3, 5)
_OFFSETS = np.array([-2, -1, -0.5, -0.2, 0, 0.2, 0.45, 0.8, 1.5, 3])


class Profiles(NamedTuple):
    """[speakers, features] each, for those who speak at all."""

    names: tuple[str, ...]
    habits: Array
    """How one talks, which goes with the person."""
    laughter: Array
    part: Array
    """How much and when, which goes with the role."""

    @classmethod
    def of(cls, talk: Conversation) -> Profiles:
        names = tuple(name for name, spans in talk.speech.items() if spans)
        speech = Sequences(talk.speech[name] for name in names)
        laughs = Sequences((talk.laughter or {}).get(name, Spans()) for name in names)
        spurts = Sequences(spans.bridge(0.3) for spans in speech.sets)
        parts = [*_habits(speech, spurts), *_turns(speech)], _laughter(spurts, laughs), _part(spurts)
        return cls(names, *(np.column_stack(list(columns)) for columns in parts))

    def values(self, laughter: bool) -> Array:
        return np.hstack([self.habits, self.laughter[:, : None if laughter else 0], self.part])

    def emphasis(self, weights: tuple[float, float, float], laughter: bool) -> Array:
        """One of the three `weights` for each of the values."""
        return np.repeat(weights, [self.habits.shape[1], self.laughter.shape[1] * laughter, self.part.shape[1]])


def scaling(values: Array) -> dict[str, Array]:
    """What standardises the values. One that hardly varies among a few examples is not blown up."""
    return {"mean": values.mean(axis=0), "spread": np.hypot(values.std(axis=0), 0.01)}


class _Neighbours:
    """For each span, what comes before and after it."""

    def __init__(self, lanes: Sequences) -> None:
        rows, starts, ends = lanes.rows, lanes.starts, lanes.ends
        self.after = np.minimum(np.where(np.diff(rows, append=-1) == 0, np.roll(starts, -1) - ends, _FAR), _FAR)
        self.before = np.roll(self.after, 1)
        between = np.array([ends, ends + self.after])
        self.goes_on = (self.after < 3) & (lanes.everyone(between)[0] < 0.3 * self.after + 0.01)
        """Whether its speaker is also the next to say much."""
        self.opens, self.closes = ~np.roll(self.goes_on, 1), ~self.goes_on
        self.lone = self.opens & self.closes & (lanes.lengths < 1)
        earlier, later = lanes.others_nearest(starts, rows, starts)
        self.offset = np.where(earlier < 0, _FAR, starts - ends[earlier])
        """From the end of the span that someone else began last."""
        self.answered = np.where(later < 0, _FAR, starts[later] - ends)
        self.follows = np.where(earlier < 0, -1, rows[earlier])


def _sums(lanes: Sequences, values: Array) -> Array:
    return np.bincount(lanes.rows, values, len(lanes.sets))


def _histogram(lanes: Sequences, values: Array, centres: Array, weights: Array, prior: float = 10.0) -> Array:
    """[speakers, centres]: roots of shares. A value is split between two centres; the group fills in for few."""
    places, size = np.interp(values, centres, np.arange(len(centres))), len(centres)
    low = np.minimum(places.astype(np.int64), size - 2)
    cells = len(lanes.sets) * size
    counts = sum(
        np.bincount(lanes.rows * size + low + up, weights * share, cells)
        for up, share in enumerate((low + 1 - places, places - low))
    )
    table = np.reshape(counts, (-1, size))
    table = table + prior * (table.sum(axis=0) + 1 / size) / (table.sum() + 1)
    return np.asarray(np.sqrt(table / table.sum(axis=1, keepdims=True)))


def _rate(counts: Array, chances: Array, prior: float) -> Array:
    """The logarithm of counts for each chance, drawn towards the group's."""
    return np.asarray(np.log((counts + prior * (counts.sum() + 0.5) / (chances.sum() + 1)) / (chances + prior)))


def _habits(speech: Sequences, spurts: Sequences) -> Iterator[Array]:
    near, lengths = _Neighbours(speech), speech.lengths
    yield _histogram(speech, lengths, _LENGTHS, ~near.lone)
    yield _histogram(speech, lengths, _SHORT, near.lone)
    yield _histogram(speech, near.after, _PAUSES, near.goes_on)
    yield _histogram(speech, lengths, _COARSE, near.opens & ~near.lone)
    yield _histogram(speech, lengths, _COARSE, near.closes & ~near.lone)
    for pause in (near.before, near.after):
        for short in (pause < 0.25, (pause >= 0.25) & (pause < 2)):
            yield _histogram(speech, lengths, _COARSE, short)
    near, lengths = _Neighbours(spurts), spurts.lengths
    yield _histogram(spurts, lengths, _LENGTHS[::2] * 2, ~near.lone)
    for kind in (near.lone, near.opens & ~near.lone):
        yield _histogram(spurts, near.offset, _OFFSETS, kind)
    yield _histogram(spurts, near.answered, _OFFSETS[1::2], near.closes & ~near.lone)
    yield _histogram(spurts, near.before, np.array([0.5, 1, 2, 4, 10, 25]), near.lone)
    talk = _sums(spurts, lengths)
    heard, others = talk.sum() - talk, spurts.everyone(np.array([spurts.starts, spurts.ends]))[0] - lengths
    yield from (
        _rate(_sums(spurts, kind), heard, 60)
        for kind in (near.lone, near.lone & (near.offset < 0), near.opens & ~near.lone)
    )
    yield from (_rate(_sums(spurts, kind), _sums(spurts, near.opens), 5) for kind in (near.lone, near.goes_on))
    yield _rate(_sums(spurts, others.clip(0) * ~near.lone), talk, 10)
    yield _rate(_sums(speech, np.ones(len(speech.rows))), talk, 5)
    yield _rate(talk, np.full(len(talk), talk.sum()), 1)


def _turns(speech: Sequences) -> Iterator[Array]:
    turns = Sequences(spans.bridge(1.0) for spans in speech.sets)
    near = _Neighbours(turns)
    for values, centres in (
        (turns.lengths, np.geomspace(0.3, 30, 7)),
        (near.offset, _OFFSETS),
        (near.answered, _OFFSETS[1::2]),
        (near.before, np.array([1, 2, 4, 10, 25])),
    ):
        yield _histogram(turns, values, centres, ~near.lone)


def _laughter(spurts: Sequences, laughs: Sequences) -> Iterator[Array]:
    edges = np.array([laughs.starts - 1, laughs.starts, laughs.ends, laughs.ends + 1])
    speaking, company = spurts.own(laughs.rows, edges) > 0.05, laughs.everyone(edges)[1] > laughs.lengths + 0.05
    count, whole = _sums(laughs, np.ones(len(laughs.rows))), np.full(len(laughs.sets), spurts.lengths.sum())
    yield _histogram(laughs, laughs.lengths, _COARSE * 2, ~speaking[1])
    yield from (_rate(_sums(laughs, kind), count, 4) for kind in (*speaking, company))
    yield from (np.log((count + 0.5) / (whole + 60)), np.log((count + 1) / (count.mean() + 1)))
    yield _rate(_sums(laughs, speaking.max(axis=0)), _sums(spurts, spurts.lengths), 60)


def _part(spurts: Sequences) -> Iterator[Array]:
    people, near = len(spurts.sets), _Neighbours(spurts)
    first, last, everyone = spurts.starts.min(), spurts.ends.max(), np.arange(people)

    def shares(amounts: Array, prior: float) -> Array:
        """Along the first axis; 0 for an equal share."""
        return np.asarray(np.sqrt((amounts + prior / people) / (amounts.sum(axis=0) + prior)) - people**-0.5)

    def within(edges: Array, lanes: Sequences = spurts) -> Array:
        return lanes.own(everyone, np.clip(edges, first, last)[:, None]).T.clip(0)

    speeches = Sequences(long.select(long.lengths > 20) for long in (spans.bridge(2.5) for spans in spurts.sets))
    for lanes, count in ((spurts, 10), (speeches, 5)):
        yield shares(within(np.linspace(first, last, count + 1), lanes), 10)
    opening = np.array([0, 20, 60, 120, 240])
    yield from (shares(within(first + opening), 5), shares(within(last - opening[::-1]), 5))

    # Who takes the floor: at all, after a silence, and from someone's long speech.
    remarks = near.opens & ~near.lone
    silence = spurts.everyone(np.array([spurts.starts - 2, spurts.starts - 1e-3]))[0] < 1e-3
    recent = speeches.everyone(np.array([spurts.starts - 6, spurts.starts]))[0]
    soon = speeches.everyone(np.array([spurts.ends, spurts.ends + 12]))[0]
    own = speeches.own(spurts.rows, np.array([spurts.starts - 6, spurts.ends + 12]))[0] > 0
    during = speeches.everyone(np.array([spurts.starts, spurts.ends]))[0] > 0
    kinds = [spurts.lengths, remarks, near.lone, silence, silence & remarks, remarks & (near.offset < -0.3)]
    kinds += [
        kind & ~own for kind in (near.lone & during, (recent > 0) & ~during & remarks, (soon > 0) & ~during & remarks)
    ]
    yield from (shares(_sums(spurts, kind), 3) for kind in kinds)

    # Each one's stretch of greatest dominance: how great, when, and in what order.
    edges = np.linspace(first, last, 101)
    dominance = np.apply_along_axis(np.convolve, 1, within(edges), np.hanning(11), "same")
    dominance /= dominance.sum(axis=0) + dominance.sum(axis=0).mean() / 4
    when = dominance[:, 5:].argmax(axis=1)
    yield from (dominance.max(axis=1), (dominance > 0.5).mean(axis=1), dominance.min(axis=1))
    yield np.maximum(1 - np.abs(when[:, None] / 95 - np.linspace(0, 1, 6)) * 5, 0)
    order = (when[:, None] > when).sum(axis=1) / max(people - 1, 1)
    yield np.maximum(1 - np.abs(order[:, None] - np.linspace(0, 1, 4)) * 3, 0)

    # With whom: the one who opens the conversation, and one's likeliest partner.
    pairs = np.zeros((people, people + 1))
    np.add.at(pairs, (spurts.rows, near.follows), 1)
    pairs = pairs[:, :-1] + pairs[:, :-1].T
    affinity = np.log(
        (pairs + 3) / (np.outer(pairs.sum(axis=1), pairs.sum(axis=0)) / (pairs.sum() + 1) * 4 / 3 + 3)
    ) * ~np.eye(people, dtype=bool)
    host = shares(within(first + opening[::4])[:, 0], 5) + shares(within(last - opening[2::-2])[:, 0], 5)
    yield from (affinity.max(axis=1), affinity @ host)
    yield np.corrcoef(np.vstack([dominance + 1e-9 * np.arange(100), np.arange(100)]))[:-1, :-1] @ host
