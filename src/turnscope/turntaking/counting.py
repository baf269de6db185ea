"""First-order models that are the same for everyone, and whose parameters are transition counts."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import comb
from typing import ClassVar, Self

import numpy as np

from turnscope.core.chronogram import degrees
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, TurnTakingModel, check_counts


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountModel(TurnTakingModel):
    """Sees of a transition only how many speak before it, in both frames, and after it."""

    counts: Counts

    SMOOTHING: ClassVar[float] = 0.1
    """Added to every count, so that what training never saw is unlikely rather than impossible."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self.counts)

    @abstractmethod
    def log_transition(self, participants: int, before: Counts, both: Counts, after: Counts) -> Floats:
        """The log probability of one particular next set of speakers, for each transition described."""

    @abstractmethod
    def count(self, participants: int, before: Counts, both: Counts, after: Counts) -> Counts:
        """These transitions as an array like `counts`."""

    def score_frames(self, frames: Frames) -> Floats:
        return self.log_transition(len(frames.names), *degrees(frames.speech, frames.continues))

    def fit_frames(self, talks: list[Frames]) -> Self:
        counts = (self.count(len(frames.names), *degrees(frames.speech, frames.continues)) for frames in talks)
        return replace(self, counts=sum(counts, np.zeros_like(self.counts)))

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        @cache
        def cumulative(speaking: int) -> Floats:
            go_on, start = (grid.ravel() for grid in np.mgrid[: speaking + 1, : participants - speaking + 1])
            single = self.log_transition(participants, np.full_like(go_on, speaking), go_on, go_on + start)
            return np.cumsum(np.exp(single) * ways(speaking, participants).ravel())

        state, speaking = np.zeros(participants, bool), 0
        while True:
            choice = int(cumulative(speaking)[:-1].searchsorted(rng.random(), "right"))
            go_on, start = divmod(choice, participants - speaking + 1)
            if go_on < speaking or start:
                order = rng.permutation(participants)
                chosen = np.append(order[state[order]][:go_on], order[~state[order]][:start])
                state, speaking = np.bincount(chosen, minlength=participants) > 0, go_on + start
            yield state


def ways(speaking: int, participants: int) -> Floats:
    """[how many go on, how many start]: the number of sets of speakers that fit (Laskowski 2011, equation 6.55)."""
    rows = ([float(comb(n, k)) for k in range(n + 1)] for n in (speaking, participants - speaking))
    return np.outer(*rows)  # type: ignore[call-overload,no-any-return]
