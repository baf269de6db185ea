"""N-gram models of one participant against "anyone else" (Laskowski's stochastic turn-taking models)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, TurnTakingModel, check_counts, unfitted

_LONGEST_HISTORY = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NGram(TurnTakingModel):
    """Predicts each person from whether they, and anyone else, spoke in each of the last `history` frames.

    Each order is interpolated with the one below (Jelinek and Mercer 1980). A context that was seen n times has the
    weight n / (n + `relevance`). With `participant`, only that person's behaviour is learnt.
    """

    kind = "ngram"
    history: int = _LONGEST_HISTORY
    relevance: float = 300.0
    participant: str | None = None
    counts: Counts = field(default_factory=unfitted)
    """For each context that was seen: its code, and how often silence and speech followed it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.history <= _LONGEST_HISTORY or not 0 < self.relevance < np.inf:
            raise InputError(f"the history must be 1 to {_LONGEST_HISTORY} frames, and the relevance above zero")
        check_counts(self.counts)
        if self.counts.size and (self.counts.shape[1:] != (3,) or self.counts[:, 0].max() >= 4**self.history):
            raise InputError("the model's counts do not fit its history")

    def events(self, frames: Frames) -> Iterator[tuple[str, Counts, Activity]]:
        """Each person's contexts and outcomes. A context has two bits a frame, the latest lowest."""
        speakers, scored = frames.speech.sum(axis=0), frames.continues[1:]
        for name, own in zip(frames.names, frames.speech, strict=True):
            symbols = own + 2 * (speakers > own)
            yield name, np.convolve(symbols, 4 ** np.arange(self.history))[: len(own) - 1][scored], own[1:][scored]

    def fit_frames(self, talks: list[Frames]) -> Self:
        table = np.zeros(2 * 4**self.history, np.int64)
        for frames in talks:
            for name, contexts, outcomes in self.events(frames):
                if self.participant in (None, name):
                    np.add.at(table, 2 * contexts + outcomes, 1)
        if not table.any():
            raise InputError(f"{quoted(str(self.participant))} speaks in none of the recordings")
        seen = np.flatnonzero(table.reshape(-1, 2).any(axis=1))
        return replace(self, counts=np.column_stack([seen, table.reshape(-1, 2)[seen]]))

    @cached_property
    def _chances(self) -> Floats:
        """The chance of speaking after every context."""
        codes, silent, spoke = self.counts.reshape(-1, 3).T
        chances = np.array([(spoke.sum() + 0.5) / (spoke.sum() + silent.sum() + 1)])
        for order in range(1, self.history + 1):
            hits, trials = (np.bincount(codes % 4**order, weights, 4**order) for weights in (spoke, spoke + silent))
            chances = (hits + self.relevance * np.tile(chances, 4)) / (trials + self.relevance)
        return np.asarray(np.clip(chances, 1e-9, 1 - 1e-9))

    def score_frames(self, frames: Frames) -> Floats:
        total = np.zeros(np.count_nonzero(frames.continues[1:]))
        for _, contexts, outcomes in self.events(frames):
            total += np.log(np.where(outcomes, self._chances[contexts], 1 - self._chances[contexts]))
        return total

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        contexts = np.zeros(participants, np.int64)
        while True:
            yield (state := rng.random(participants) < self._chances[contexts])
            contexts = (4 * contexts + state + 2 * (np.count_nonzero(state) > state)) % 4**self.history
