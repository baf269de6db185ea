"""The degree-of-overlap (DO) model, and its extension (EDO). A frame's degree is how many people speak in it."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Counts, Floats, no_parameters
from turnscope.turntaking.markov.counting import CountModel, multiplicities, outcome_grid

_MAX_CEILING = 32


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _OverlapModel(CountModel):
    """Counts transitions by the degree before them, and by an outcome that each subclass defines."""

    AXES: ClassVar[int]
    """How many axes `counts` has."""
    ceiling: int = 4
    """Higher degrees count as this one. If `counts` are given, their shape decides it."""
    counts: Counts = field(default_factory=no_parameters)
    """How often each transition was seen. Each axis runs from 0 to the ceiling."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counts.size:
            object.__setattr__(self, "ceiling", len(self.counts) - 1)
        if not 1 <= self.ceiling <= _MAX_CEILING:
            raise InputError(f"the ceiling on overlap must be from 1 to {_MAX_CEILING}")
        shape = (self.ceiling + 1,) * self.AXES
        if not self.counts.size:
            object.__setattr__(self, "counts", np.zeros(shape, np.int64))
        if self.counts.shape != shape:
            raise InputError(f"a model of kind {self.kind} needs counts with {self.AXES} equal axes")

    @abstractmethod
    def _outcome(self, both: Counts, after: Counts) -> tuple[Counts, ...]:
        """Return what the model predicts of a transition, before the ceiling is applied."""

    def _outcome_index(self, both: Counts, after: Counts) -> tuple[Counts, ...]:
        return tuple(np.minimum(degree, self.ceiling) for degree in self._outcome(both, after))

    def _count(self, participants: int, before: Counts, both: Counts, after: Counts) -> Counts:
        cells = np.ravel_multi_index((before, *self._outcome(both, after)), self.counts.shape, mode="clip")
        return np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)

    def log_transition(self, participants: int, before: Counts, both: Counts, after: Counts) -> Floats:
        degrees, inverse = np.unique(before, return_inverse=True)
        table = np.zeros((len(degrees), *self.counts.shape[1:]))
        for row, speakers in enumerate(degrees.tolist()):
            table[row] = self._log_probabilities_after(speakers, participants)
        return np.asarray(table[inverse, *self._outcome_index(both, after)])

    def _log_probabilities_after(self, speakers: int, participants: int) -> Floats:
        """For each outcome, return the log probability of any one set of speakers that fits it.

        An outcome's probability is shared evenly among those sets, and outcomes that this many participants cannot
        make give theirs up to the rest.
        """
        continuing, starting = outcome_grid(speakers, participants)
        set_counts = np.zeros(self.counts.shape[1:])
        outcomes = self._outcome_index(continuing, continuing + starting)
        np.add.at(set_counts, outcomes, multiplicities(speakers, participants))

        possible = set_counts > 0
        smoothed = self.counts[min(speakers, self.ceiling)][possible] + self.SMOOTHING
        log_probability = np.full(set_counts.shape, -np.inf)
        log_probability[possible] = np.log(smoothed / smoothed.sum()) - np.log(set_counts[possible])
        return log_probability


class DO(_OverlapModel):
    """The degree-of-overlap model (Laskowski 2011, section 6.4.1, equations 6.44 to 6.48).

    It predicts how many speak in the next frame from how many speak in this one, whoever they are. So it applies to
    any number of participants. `counts[before, after]` is how often one number followed another.

    Args:
        ceiling: More simultaneous speakers than this, from 1 to 32, count as this many.
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2)], "B": [(1.5, 3)]})
        >>> ts.DO(ceiling=2).fit([talk]).counts.tolist()
        [[0, 0, 0], [0, 23, 1], [0, 1, 4]]
    """

    kind = "do"
    AXES = 2

    def _outcome(self, both: Counts, after: Counts) -> tuple[Counts, ...]:
        return (after,)


class EDO(_OverlapModel):
    """The extended degree-of-overlap model (Laskowski 2011, section 6.4.2, equations 6.52 to 6.59).

    Like `DO` it predicts how many speak in the next frame, and also how many of them speak in both frames. So it
    tells one person going on from another taking over. `counts[before, both, after]` holds the transitions.

    Args:
        ceiling: More simultaneous speakers than this, from 1 to 32, count as this many.
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2)], "B": [(2, 3)]})
        >>> counts = ts.EDO().fit([talk]).counts
        >>> int(counts[1, 1, 1]), int(counts[1, 0, 1])  # one speaker goes on; another takes over
        (28, 1)
    """

    kind = "edo"
    AXES = 3

    def _outcome(self, both: Counts, after: Counts) -> tuple[Counts, ...]:
        return both, after
