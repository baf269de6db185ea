"""The talkspurt-fragment topology (Laskowski 2011, section 14.6)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.marking import is_last
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.steps import GAP_STATES, Steps

FIRST, SECOND, LOOP, PENULTIMATE, LAST, FRAGMENT_STATES = range(6)
_ARCS = [(0, 1), (0, 3), (0, 4), (1, 2), (1, 3), (2, 2), (2, 3), (3, 4)]
_UNSEEN = 0.01  # the count of an allowed arc that the labels never take


@dataclass(frozen=True, eq=False)
class Layout:
    """Five states for each kind of fragment, then one for a gap within each type, and between each two."""

    types: int
    fragments: Array
    """[kinds, 2]: the type, and 0 if the act goes on or else the number of its ending."""

    @classmethod
    def of(cls, types: int, other_endings: Sequence[tuple[int, int]]) -> Layout:
        return cls(types, np.array([*((t, ending) for ending in (0, 1) for t in range(types)), *other_endings]))

    @property
    def speaking(self) -> int:
        """The number of states of speech."""
        return len(self.fragments) * FRAGMENT_STATES

    @property
    def size(self) -> int:
        return self.speaking + self.types * (self.types + 1)

    def path(self, steps: Steps, marks: Rows, types: Rows, endings: Rows) -> Rows:
        """The state of each step, given each frame of speech's act, type and ending."""
        speech = steps.speech
        kinds = np.tile(np.arange(self.types)[:, None] + self.types, 4)
        kinds[tuple(self.fragments.T)] = np.arange(len(self.fragments))
        closes = is_last(marks, steps.rows[speech])
        lasts = np.flatnonzero(closes | (np.diff(speech, append=-1) != 1))
        last = lasts[lasts.searchsorted(number := np.arange(len(speech)))]
        done, left = number - np.append(0, lasts + 1)[lasts.searchsorted(number)], last - number
        places = np.select([left == 0, done == 0, left == 1, done == 1], [LAST, FIRST, PENULTIMATE, SECOND], LOOP)
        states, gaps = np.empty(len(steps.gaps), np.int64), np.flatnonzero(steps.gaps)
        states[speech] = kinds[types, (endings * closes)[last]] * FRAGMENT_STATES + places
        before = speech.searchsorted(gaps) - 1
        states[gaps] = self.speaking + types[before] + closes[before] * self.types * (types[before + 1] + 1)
        return states

    def allowed(self) -> Array:
        """[from, to]"""
        arcs, every = np.zeros((self.size, self.size), bool), np.arange(self.types)
        firsts = np.arange(len(self.fragments)) * FRAGMENT_STATES
        for first, (kind, ending) in zip(firsts, self.fragments, strict=True):
            arcs[tuple(first + np.transpose(_ARCS))] = True
            # Gap `a + types * (b + 1)` lies between types a and b.
            entering = [self.speaking + kind, *(self.speaking + every + self.types * (kind + 1))]
            arcs[np.ix_([*entering, *(firsts[self.fragments[:, 1] > 0] + LAST)], [first, first + LAST])] = True
            arcs[first + LAST, self.speaking + kind + (self.types * (every + 1) if ending else 0)] = True
        return arcs

    def estimate(self, walks: Sequence[tuple[Steps, Rows]]) -> dict[str, Array]:
        """Log probabilities by counting: of each arc, and of each gap's lengths up to ten and of its going on after."""
        counts, lengths = self.allowed() * _UNSEEN, np.zeros((self.size, GAP_STATES + 1))
        for steps, states in walks:
            goes_on = np.diff(steps.rows) == 0
            np.add.at(counts, (states[:-1][goes_on], states[1:][goes_on]), 1)
            gaps = steps.gaps[steps.gaps > 0]
            np.add.at(lengths, (states[steps.gaps > 0], np.minimum(gaps, GAP_STATES) - 1), 1)
            np.add.at(lengths[:, -1], states[steps.gaps > 0], np.maximum(gaps - GAP_STATES, 0))
        lengths = lengths[self.speaking :] + 2 * (lengths.sum(axis=0) + 1) / (lengths[:, :-1].sum() + GAP_STATES)
        stays = lengths[:, -1] / lengths[:, -2:].sum(axis=1)
        chances = np.column_stack([lengths[:, :-1] / lengths[:, :-1].sum(axis=1, keepdims=True), stays])
        chances[:, -2] *= 1 - stays
        return {"arcs": counts / counts.sum(axis=1, keepdims=True), "gaps": np.log(chances)}

    def scores(self, steps: Steps, gap_lengths: Array) -> Array:
        """[steps, states] of equation 14.1, with each gap's length."""
        scores, gaps = np.full((len(steps.gaps), self.size), -np.inf, np.float32), steps.gaps[steps.gaps > 0]
        scores[steps.speech, : self.speaking] = 0
        beyond = np.outer(np.maximum(gaps - GAP_STATES, 0), gap_lengths[:, -1])
        scores[steps.gaps > 0, self.speaking :] = gap_lengths.T[np.minimum(gaps, GAP_STATES) - 1] + beyond
        return scores
