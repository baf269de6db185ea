"""One participant's topology: a chain of states for each behaviour, as long as its minimum duration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Counts, States

_MOST_STATES = 100


class Chain:
    """A behaviour's states count down the frames that it must still last. State 0, silence that may end, is rest."""

    def __init__(self, minimum: Sequence[int]) -> None:
        if sum(minimum) > _MOST_STATES:
            raise InputError(f"the minimum durations add up to more than the limit of {_MOST_STATES} frames")
        self._minimum = np.array(minimum)
        self._free = np.cumsum(minimum) - minimum
        self.behaviours: States = np.repeat(np.arange(len(minimum), dtype=np.int8), minimum)
        entries = (self._free + self._minimum - 1).tolist()
        arcs = [
            (state, target)
            for state, own in enumerate(self.behaviours.tolist())
            for target in ([state, *entries[:own], *entries[own + 1 :]] if state == self._free[own] else [state - 1])
        ]
        self.sources, self.targets = np.array(arcs).T
        self.arc_numbers = np.zeros((len(self.behaviours),) * 2, np.int8)
        self.arc_numbers[self.sources, self.targets] = np.arange(len(arcs))

    def aligned(self, behaviours: NDArray[np.int8]) -> States:
        """The legal sequence that differs from each row in the fewest frames."""
        if self._minimum.max() == 1 or not behaviours.size:
            return behaviours
        from turnscope.engines.decoder import Topology, decode

        # Changes cost a little, so that a tie goes to the path with fewer of them.
        weights = -0.01 * (self.behaviours[self.sources] != self.behaviours[self.targets])
        start = np.where(np.isin(np.arange(len(self.behaviours)), self._free), 0.0, -np.inf)
        topology = Topology.from_arcs(self.sources, self.targets, weights, start)
        return np.array(
            [self.behaviours[decode(topology, [1.0 * (row[:, None] == self.behaviours)])] for row in behaviours]
        )

    def arc_counts(self, behaviours: States) -> NDArray[np.int16]:
        """[frames - 1, arcs]: how many participants take each arc, in an aligned chronogram."""
        clock = np.arange(behaviours.shape[1])
        counts = np.zeros((len(clock) - 1, len(self.sources)), np.int16)
        for row in behaviours:
            age = clock - np.maximum.accumulate(np.where(np.diff(row, prepend=row[0]), clock, -_MOST_STATES))
            states = self._free[row] + np.maximum(self._minimum[row] - 1 - age, 0)
            counts[clock[:-1], self.arc_numbers[states[:-1], states[1:]]] += 1
        return counts

    def occupancy(self, arcs: Counts) -> Counts:
        """How many participants are in each state before taking so many of each arc."""
        return np.bincount(self.sources, arcs).astype(np.int64)
