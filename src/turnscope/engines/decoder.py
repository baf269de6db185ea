"""The Viterbi decoder that every task shares. Topology and emission scores are data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.compiled import compiled

Scores = NDArray[np.floating]
States = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Topology:
    """A sparse hidden Markov model without its emissions. All weights are natural logarithms.

    The arcs into state `s` are `offsets[s]` up to `offsets[s + 1]` in `sources` and `weights`.
    """

    offsets: NDArray[np.uint32]
    sources: NDArray[np.uint32]
    weights: NDArray[np.float64]
    initial: NDArray[np.float64]
    final: NDArray[np.float64]
    emitters: NDArray[np.uint32]
    """The column of emission scores that each state reads; states may share one."""

    @classmethod
    def from_arcs(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike,
        initial: ArrayLike,
        final: ArrayLike | None = None,
        emitters: ArrayLike | None = None,
    ) -> Topology:
        """By default every state may be the last, and state `s` reads column `s`."""
        start = np.asarray(initial, np.float64)
        count = len(start)
        tails, heads = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
        end = np.zeros(count) if final is None else np.asarray(final, np.float64)
        columns = np.arange(count) if emitters is None else np.asarray(emitters, np.int64)
        # The compiled loops check no bounds.
        if not count or len(end) != count or len(columns) != count or columns.min() < 0:
            raise ValueError("initial, final and emitters must hold one entry for each state")
        if any(((ends < 0) | (ends >= count)).any() for ends in (tails, heads)):
            raise ValueError("an arc names a state that does not exist")
        order = np.lexsort((tails, heads))
        return cls(
            np.searchsorted(heads[order], np.arange(count + 1)).astype(np.uint32),
            tails[order].astype(np.uint32),
            np.asarray(weights, np.float64)[order],
            start,
            end,
            columns.astype(np.uint32),
        )

    @cached_property
    def dense(self) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
        """If most arcs exist: their [sources, targets] weights, and for each pair of states the most that the
        second gains on the first by any next step."""
        count = len(self.initial)
        if not 16 <= count <= 512 or len(self.weights) < count * count / 2:
            return None
        weights = np.full((count, count), -np.inf)
        np.maximum.at(weights, (self.sources, np.repeat(np.arange(count), np.diff(self.offsets))), self.weights)
        floored = np.maximum(weights, -1e300)
        return weights, np.array([(floored - row).max(axis=1) for row in floored])


class Decoder:
    """Exact Viterbi decoding of scores that arrive in blocks.

    Frames are handed back as soon as all surviving paths agree on them, so memory depends on how long rival
    paths live, not on the length of the recording. The result does not depend on the block sizes.
    """

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._scores = topology.initial.copy()
        self._begun = False
        self._pointers = np.empty((0, len(self._scores)), dtype=np.int32)

    def push(self, emissions: Scores) -> States:
        """Take [frames, emitters] log scores, and return the states of the frames that are now settled."""
        model = self._topology
        if emissions.ndim != 2 or emissions.shape[1] <= model.emitters.max():
            raise ValueError("emission scores must have a column for each emitter")
        pending = len(self._pointers)
        pointers = np.empty((pending + len(emissions), len(self._scores)), dtype=np.int32)
        pointers[:pending] = self._pointers
        scores, fresh = np.ascontiguousarray(emissions, np.float64), pointers[pending:]
        if len(scores) and not self._begun:
            self._scores += scores[0, model.emitters]
            fresh[0], self._begun = 0, True
            scores, fresh = scores[1:], fresh[1:]
        if model.dense is None:
            _advance(model.offsets, model.sources, model.weights, model.emitters, scores, self._scores, fresh)
        else:
            _advance_dense(*model.dense, model.emitters, scores, self._scores, fresh)
        settled = _trace(pointers, self._alive(self._scores))
        self._pointers = pointers[len(settled) :].copy()
        return settled

    def finish(self) -> States:
        """The states of the frames that `push` has not returned."""
        scores = self._scores + self._topology.final
        alive = self._alive(scores)
        return _trace(self._pointers, alive[[scores[alive].argmax()]])

    @staticmethod
    def _alive(scores: NDArray[np.float64]) -> States:
        alive = np.flatnonzero(scores > -np.inf).astype(np.int32)
        if not len(alive):
            raise ValueError("no path through the topology explains these emission scores")
        return alive


def decode(topology: Topology, blocks: Iterable[Scores]) -> States:
    """The most likely state of every frame, given blocks of [frames, emitters] log scores."""
    decoder = Decoder(topology)
    return np.concatenate([*(decoder.push(block) for block in blocks), decoder.finish()])


@compiled
def _advance(
    offsets: NDArray[np.uint32],
    sources: NDArray[np.uint32],
    weights: NDArray[np.float64],
    emitters: NDArray[np.uint32],
    emissions: NDArray[np.float64],
    scores: NDArray[np.float64],
    pointers: States,
) -> None:
    """Carry `scores` through the frames, and note in `pointers` where each state was best reached from."""
    previous = np.empty_like(scores)
    for frame in range(len(emissions)):
        for state in range(len(scores)):
            previous[state] = scores[state]
        for state in range(len(scores)):
            best, origin = -np.inf, 0
            for arc in range(offsets[state], offsets[state + 1]):
                score = previous[sources[arc]] + weights[arc]
                if score > best:
                    best, origin = score, sources[arc]
            scores[state] = best + emissions[frame, emitters[state]]
            pointers[frame, state] = origin


@compiled
def _advance_dense(
    weights: NDArray[np.float64],
    gains: NDArray[np.float64],
    emitters: NDArray[np.uint32],
    emissions: NDArray[np.float64],
    scores: NDArray[np.float64],
    pointers: States,
) -> None:
    """The same, a source at a time, which vectorises. A source that no step could bring level with the leader is
    passed over."""
    best, origins = np.empty_like(scores), np.zeros(len(scores), np.int64)
    for frame in range(len(emissions)):
        leader = scores.argmax()
        best[:] = -np.inf
        for source in range(len(scores)):
            own, row = scores[source], weights[source]
            if own + gains[leader, source] >= scores[leader] - 1e-6:
                for state in range(len(scores)):
                    score, so_far = own + row[state], best[state]
                    origins[state] = source if score > so_far else origins[state]
                    best[state] = score if score > so_far else so_far
        for state in range(len(scores)):
            scores[state] = best[state] + emissions[frame, emitters[state]]
            pointers[frame, state] = origins[state]


@compiled
def _trace(pointers: States, ends: States) -> States:
    """The path up to the last frame that the paths into all of `ends` (which is overwritten) share."""
    frame = len(pointers) - 1
    while frame >= 0:
        agreed = True
        for path in range(len(ends)):
            agreed = agreed and ends[path] == ends[0]
        if agreed:
            break
        for path in range(len(ends)):
            ends[path] = pointers[frame, ends[path]]
        frame -= 1
    states = np.empty(frame + 1, dtype=np.int32)
    state = ends[0]
    for earlier in range(frame, -1, -1):
        states[earlier] = state
        state = pointers[earlier, state]
    return states
