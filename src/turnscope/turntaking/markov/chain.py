"""One participant's topology: a chain of states for each behaviour, as long as its minimum duration.

See Laskowski 2011, section 6.5.1.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Counts, States

_MAX_STATES = 100
_CHANGE_PENALTY = 0.01
"""What a change of behaviour costs in alignment, in frames, so that a tie goes to the path with fewer changes."""


class Chain:
    """The states and arcs that hold each behaviour to a minimum duration.

    A behaviour's states count down the frames that it must still last. It is entered at its highest state, and only
    its lowest, the free state, can be kept or left for another behaviour. State 0, silence that may end, is called
    rest, and arc 0 leads from rest to rest.

    Args:
        minimum: The shortest duration of each behaviour, in frames.
    """

    behaviours: States
    """The behaviour of each state."""
    sources: NDArray[np.int64]
    """The state that each arc leaves, in rising order."""
    targets: NDArray[np.int64]
    """The state that each arc enters."""
    arc_numbers: NDArray[np.int8]
    """[sources, targets]: the number of the arc between two states."""

    def __init__(self, minimum: Sequence[int]) -> None:
        states = sum(minimum)
        if states > _MAX_STATES:
            raise InputError(f"the minimum durations add up to more than the limit of {_MAX_STATES} frames")
        self._minimum = np.array(minimum)
        self._free_states = np.cumsum(minimum) - minimum
        self.behaviours = np.repeat(np.arange(len(minimum), dtype=np.int8), minimum)
        arcs = [(state, target) for state in range(states) for target in self._successors(state)]
        self.sources, self.targets = np.array(arcs).T
        self.arc_numbers = np.zeros((states, states), np.int8)
        self.arc_numbers[self.sources, self.targets] = np.arange(len(arcs))

    def _successors(self, state: int) -> list[int]:
        behaviour = self.behaviours[state]
        if state != self._free_states[behaviour]:
            return [state - 1]
        entry_states = (self._free_states + self._minimum - 1).tolist()
        del entry_states[behaviour]
        return [state, *entry_states]

    def align(self, behaviours: States) -> States:
        """Replace each row of [participants, frames] by the legal one that differs from it in the fewest frames."""
        if self._minimum.max() == 1 or not behaviours.size:
            return behaviours
        from turnscope.engines.decoder import Topology, decode  # it loads Numba

        changes_behaviour = self.behaviours[self.sources] != self.behaviours[self.targets]
        weights = np.where(changes_behaviour, -_CHANGE_PENALTY, 0.0)
        initial = np.full(len(self.behaviours), -np.inf)
        initial[self._free_states] = 0
        topology = Topology.from_arcs(self.sources, self.targets, weights, initial)

        aligned = []
        for row in behaviours:
            agreement = (row[:, None] == self.behaviours).astype(np.float64)
            aligned.append(self.behaviours[decode(topology, [agreement])])
        return np.array(aligned)

    def arc_counts(self, behaviours: States) -> NDArray[np.int16]:
        """Return [frames - 1, arcs]: how many participants take each arc, in an aligned chronogram."""
        frames = np.arange(behaviours.shape[1])
        counts = np.zeros((len(frames) - 1, len(self.sources)), np.int16)
        for row in behaviours:
            changes = np.diff(row, prepend=row[0])
            # The first run counts as having begun long ago, so it is free from the start.
            run_starts = np.maximum.accumulate(np.where(changes, frames, -_MAX_STATES))
            frames_left = np.maximum(self._minimum[row] - 1 - (frames - run_starts), 0)
            states = self._free_states[row] + frames_left
            counts[frames[:-1], self.arc_numbers[states[:-1], states[1:]]] += 1
        return counts

    def occupancy(self, arcs: Counts) -> Counts:
        """Return how many participants are in each state, given how many are about to take each arc."""
        return np.bincount(self.sources, arcs).astype(np.int64)
