"""The model that ignores interaction."""

from dataclasses import dataclass, field

import numpy as np

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Counts, Floats
from turnscope.turntaking.markov.counting import CountModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Independent(CountModel):
    """Each participant is the same two-state Markov chain (Laskowski 2011, section 6.3.3, equations 6.28 and 6.29).

    Nobody takes notice of anybody else, so it is the baseline against which models of interaction are measured.

    Args:
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 2)], "B": [(2, 3)]})
        >>> ts.Independent().fit([talk]).counts.tolist()
        [[28, 1], [1, 28]]
    """

    kind = "independent"
    counts: Counts = field(default_factory=lambda: np.zeros((2, 2), dtype=np.int64))
    """`counts[a, b]` is how often a participant went from state `a` to state `b`, where 1 is speech."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counts.shape != (2, 2):
            raise InputError("an independent model needs 2 x 2 counts")

    def _count(self, participants: int, before: Counts, both: Counts, after: Counts) -> Counts:
        return np.array(_individual_transitions(participants, before, both, after).sum(axis=-1))

    def log_transition(self, participants: int, before: Counts, both: Counts, after: Counts) -> Floats:
        smoothed = self.counts + self.SMOOTHING
        log_probabilities = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return np.tensordot(log_probabilities, _individual_transitions(participants, before, both, after))


def _individual_transitions(participants: int, before: Counts, both: Counts, after: Counts) -> Counts:
    """Return [2, 2, frames]: how many participants go from each state to each."""
    stay_silent = participants - before - after + both
    start = after - both
    stop = before - both
    return np.array([[stay_silent, start], [stop, both]])
