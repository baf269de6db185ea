"""The Viterbi decoder that every task shares. Topology and emission scores are data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.compiled import compiled

type Scores = NDArray[np.floating]
type States = NDArray[np.int32]

_MIN_DENSE_STATES = 16
_MAX_DENSE_STATES = 512
_FINITE_FLOOR = -1e300
"""Stands for the weight of a missing arc where weights are subtracted, since infinities would give NaN."""
_PRUNING_MARGIN = 1e-6
"""Keeps rounding error from pruning a path that ties with the best."""


class DenseArcs(NamedTuple):
    """The arcs of a topology in which most pairs of states are linked."""

    weights: NDArray[np.float64]
    """[sources, targets], minus infinity where there is no arc."""
    gains: NDArray[np.float64]
    """[a, b]: the most that a path in state `b` can gain on one in state `a` by their next step to any one state."""


@dataclass(frozen=True, eq=False)
class Topology:
    """A sparse hidden Markov model without its emissions. All weights are natural logarithms."""

    offsets: NDArray[np.uint32]
    """The arcs into state `s` are those from `offsets[s]` up to `offsets[s + 1]`."""
    sources: NDArray[np.uint32]
    """The state that each arc leaves."""
    weights: NDArray[np.float64]
    """The weight of each arc."""
    initial: NDArray[np.float64]
    """The weight of starting in each state."""
    final: NDArray[np.float64]
    """The weight of ending in each state."""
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
        """Build a topology from arcs in any order.

        By default every state may be the last, and state `s` reads column `s`.

        Raises:
            ValueError: The arguments do not agree on which states there are. The compiled loops check no bounds.
        """
        initial = np.asarray(initial, np.float64)
        states = len(initial)
        final = np.zeros(states) if final is None else np.asarray(final, np.float64)
        emitters = np.arange(states) if emitters is None else np.asarray(emitters, np.int64)
        if not states or len(final) != states or len(emitters) != states or emitters.min() < 0:
            raise ValueError("initial, final and emitters must hold one entry for each state")

        sources = np.asarray(sources, np.int64)
        targets = np.asarray(targets, np.int64)
        if any(((ends < 0) | (ends >= states)).any() for ends in (sources, targets)):
            raise ValueError("an arc names a state that does not exist")

        by_target = np.lexsort((sources, targets))
        return cls(
            offsets=np.searchsorted(targets[by_target], np.arange(states + 1)).astype(np.uint32),
            sources=sources[by_target].astype(np.uint32),
            weights=np.asarray(weights, np.float64)[by_target],
            initial=initial,
            final=final,
            emitters=emitters.astype(np.uint32),
        )

    @cached_property
    def dense(self) -> DenseArcs | None:
        """The arcs as matrices, if at least half of them exist and the number of states suits the dense loop."""
        states = len(self.initial)
        if not _MIN_DENSE_STATES <= states <= _MAX_DENSE_STATES or len(self.weights) < states * states / 2:
            return None
        targets = np.repeat(np.arange(states), np.diff(self.offsets))
        weights = np.full((states, states), -np.inf)
        np.maximum.at(weights, (self.sources, targets), self.weights)
        finite = np.maximum(weights, _FINITE_FLOOR)
        gains = np.array([(finite - row).max(axis=1) for row in finite])
        return DenseArcs(weights, gains)


class Decoder:
    """Exact Viterbi decoding of scores that arrive in blocks.

    Frames are handed back as soon as all surviving paths agree on them, so memory depends on how long rival
    paths live, not on the length of the recording. The result does not depend on the block sizes.
    """

    def __init__(self, topology: Topology) -> None:
        self._topology = topology
        self._path_scores = topology.initial.copy()
        self._started = False
        self._backpointers = np.empty((0, len(topology.initial)), dtype=np.int32)  # of the unsettled frames

    def push(self, emissions: Scores) -> States:
        """Take [frames, emitters] log scores, and return the states of the frames that they settle."""
        if emissions.ndim != 2 or emissions.shape[1] <= self._topology.emitters.max():
            raise ValueError("emission scores must have a column for each emitter")
        pending = len(self._backpointers)
        backpointers = np.empty((pending + len(emissions), len(self._path_scores)), dtype=np.int32)
        backpointers[:pending] = self._backpointers
        self._advance(np.ascontiguousarray(emissions, np.float64), backpointers[pending:])
        settled = _trace_back(backpointers, _surviving_states(self._path_scores))
        self._backpointers = backpointers[len(settled) :].copy()
        return settled

    def finish(self) -> States:
        """Return the states of the frames that `push` has not returned."""
        scores = self._path_scores + self._topology.final
        survivors = _surviving_states(scores)
        best = scores[survivors].argmax()
        return _trace_back(self._backpointers, survivors[[best]])

    def _advance(self, emissions: NDArray[np.float64], backpointers: States) -> None:
        """Extend the paths by these frames, and fill in their `backpointers`."""
        topology = self._topology
        scores = self._path_scores
        if len(emissions) and not self._started:
            # No arc leads into the first frame.
            self._started = True
            scores += emissions[0, topology.emitters]
            backpointers[0] = 0
            emissions = emissions[1:]
            backpointers = backpointers[1:]
        if topology.dense is None:
            arcs = (topology.offsets, topology.sources, topology.weights)
            _advance_sparse(*arcs, topology.emitters, emissions, scores, backpointers)
        else:
            _advance_dense(*topology.dense, topology.emitters, emissions, scores, backpointers)


def decode(topology: Topology, blocks: Iterable[Scores]) -> States:
    """Return the states of the most likely path, given blocks of [frames, emitters] log scores.

    Raises:
        ValueError: No path has a finite score.
    """
    decoder = Decoder(topology)
    settled = [decoder.push(block) for block in blocks]
    return np.concatenate([*settled, decoder.finish()])


def _surviving_states(scores: NDArray[np.float64]) -> States:
    survivors = np.flatnonzero(scores > -np.inf).astype(np.int32)
    if not len(survivors):
        raise ValueError("no path through the topology explains these emission scores")
    return survivors


@compiled
def _advance_sparse(
    offsets: NDArray[np.uint32],
    sources: NDArray[np.uint32],
    weights: NDArray[np.float64],
    emitters: NDArray[np.uint32],
    emissions: NDArray[np.float64],
    scores: NDArray[np.float64],
    backpointers: States,
) -> None:
    """Carry `scores` through the frames, and note in `backpointers` where each state was best reached from."""
    previous = np.empty_like(scores)
    for frame in range(len(emissions)):
        for state in range(len(scores)):
            previous[state] = scores[state]
        for state in range(len(scores)):
            best_score = -np.inf
            best_source = 0
            for arc in range(offsets[state], offsets[state + 1]):
                score = previous[sources[arc]] + weights[arc]
                if score > best_score:
                    best_score = score
                    best_source = sources[arc]
            scores[state] = best_score + emissions[frame, emitters[state]]
            backpointers[frame, state] = best_source


@compiled
def _advance_dense(
    weights: NDArray[np.float64],
    gains: NDArray[np.float64],
    emitters: NDArray[np.uint32],
    emissions: NDArray[np.float64],
    scores: NDArray[np.float64],
    backpointers: States,
) -> None:
    """Do what `_advance_sparse` does, one source at a time, which vectorises.

    A source that no step could bring level with the leading state is skipped.
    """
    best_scores = np.empty_like(scores)
    best_sources = np.zeros(len(scores), np.int64)
    for frame in range(len(emissions)):
        leader = scores.argmax()
        best_scores[:] = -np.inf
        for source in range(len(scores)):
            source_score = scores[source]
            arc_weights = weights[source]
            if source_score + gains[leader, source] >= scores[leader] - _PRUNING_MARGIN:
                for state in range(len(scores)):
                    score = source_score + arc_weights[state]
                    so_far = best_scores[state]
                    # Both stores are unconditional, so that the loop has no branch.
                    best_sources[state] = source if score > so_far else best_sources[state]
                    best_scores[state] = score if score > so_far else so_far
        for state in range(len(scores)):
            scores[state] = best_scores[state] + emissions[frame, emitters[state]]
            backpointers[frame, state] = best_sources[state]


@compiled
def _trace_back(backpointers: States, ends: States) -> States:
    """Return the part that the paths into all of `ends` share, from the first frame on. `ends` is overwritten."""
    frame = len(backpointers) - 1
    while frame >= 0:
        merged = True
        for path in range(len(ends)):
            merged = merged and ends[path] == ends[0]
        if merged:
            break
        for path in range(len(ends)):
            ends[path] = backpointers[frame, ends[path]]
        frame -= 1

    states = np.empty(frame + 1, dtype=np.int32)
    state = ends[0]
    for earlier in range(frame, -1, -1):
        states[earlier] = state
        state = backpointers[earlier, state]
    return states
