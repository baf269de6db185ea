"""First-order models that are the same for everyone, and whose parameters are transition counts."""

import copy
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import ClassVar, Self, cast

import numpy as np

from turnscope.core.chronogram import overlap_degrees
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, TurnTakingModel, check_counts


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountModel(TurnTakingModel):
    """A model that describes a transition by three numbers alone.

    They are how many speak in the frame `before` it, in `both` frames, and in the frame `after` it.
    """

    counts: Counts

    SMOOTHING: ClassVar[float] = 0.1
    """Added to every count, so that what training never saw is unlikely rather than impossible."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self.counts)

    @abstractmethod
    def log_transition(self, participants: int, before: Counts, both: Counts, after: Counts) -> Floats:
        """Return the log probability of one particular next set of speakers, for each transition described."""

    @abstractmethod
    def _count(self, participants: int, before: Counts, both: Counts, after: Counts) -> Counts:
        """Tally these transitions in an array of the shape of `counts`."""

    def fit_frames(self, talks: list[Frames]) -> Self:
        counts = np.zeros_like(self.counts)
        for frames in talks:
            counts += self._count(len(frames.names), *overlap_degrees(frames.speech, frames.continues))
        return cast(Self, copy.replace(self, counts=counts))

    def score_frames(self, frames: Frames) -> Floats:
        return self.log_transition(len(frames.names), *overlap_degrees(frames.speech, frames.continues))

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        """Draw how many go on and how many start, and then who they are."""

        @cache
        def cumulative_probabilities(speakers: int) -> Floats:
            continuing, starting = outcome_grid(speakers, participants).reshape(2, -1)
            before = np.full_like(continuing, speakers)
            log_probability = self.log_transition(participants, before, continuing, continuing + starting)
            return np.cumsum(np.exp(log_probability) * multiplicities(speakers, participants).ravel())

        speaking = np.zeros(participants, bool)
        speakers = 0
        while True:
            outcome = int(cumulative_probabilities(speakers)[:-1].searchsorted(rng.random(), "right"))
            continuing, starting = divmod(outcome, participants - speakers + 1)
            if continuing < speakers or starting:
                order = rng.permutation(participants)
                was_speaking = speaking[order]
                speaking = np.zeros(participants, bool)
                speaking[order[was_speaking][:continuing]] = True
                speaking[order[~was_speaking][:starting]] = True
                speakers = continuing + starting
            yield speaking


def outcome_grid(speakers: int, participants: int) -> Counts:
    """Return two grids, of how many go on and of how many start, for all that can follow so many speakers."""
    return np.mgrid[: speakers + 1, : participants - speakers + 1]


def multiplicities(speakers: int, participants: int) -> Floats:
    """Return how many sets of speakers fit each cell of the `outcome_grid` (Laskowski 2011, equation 6.55)."""
    return np.outer(_binomial_coefficients(speakers), _binomial_coefficients(participants - speakers))


def _binomial_coefficients(people: int) -> list[float]:
    return [float(comb(people, chosen)) for chosen in range(people + 1)]


def draw_seen_outcome(cumulative_counts: Counts, smoothing: float, rng: np.random.Generator) -> int | None:
    """Draw one of the outcomes that training saw, in proportion to its count, or None for the back-off model.

    Args:
        cumulative_counts: The running total of the outcomes' counts, starting with zero.
        smoothing: The weight of the back-off model, in counts.
        rng: The source of the draw.
    """
    position = rng.random() * (cumulative_counts[-1] + smoothing)
    outcome = int(cumulative_counts.searchsorted(position, "right")) - 1
    return outcome if outcome < len(cumulative_counts) - 1 else None
