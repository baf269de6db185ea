"""N-gram models of one participant against "anyone else" (Laskowski's stochastic turn-taking models).

A frame is one of four symbols: its low bit is the participant's speech, and its high bit anyone else's. A context is
the last few symbols as one number in base four, with the latest as the lowest digit.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self, cast

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, TurnTakingModel, check_counts, no_parameters

_SYMBOLS = 4
_MAX_HISTORY_FRAMES = 10
_PROBABILITY_FLOOR = 1e-9


class Events(NamedTuple):
    """One participant's scored frames."""

    name: str
    contexts: Counts
    """The context before each frame."""
    outcomes: Activity
    """Whether they speak in it."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NGram(TurnTakingModel):
    """Predicts each person from whether they, and anyone else, spoke in each of the last few frames.

    It is not in the thesis, but in Laskowski's "On the conversant-specificity of stochastic turn-taking models". Each
    order is interpolated with the one below (Jelinek and Mercer 1980).

    Args:
        history: How many frames it looks back, from 1 to 10.
        relevance: A context that was seen n times has the weight n / (n + `relevance`), and the next shorter context
            has the rest.
        participant: The name of the one person whose behaviour `fit` learns. By default it learns everyone's.
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        A steady beat is predictable only to a model that looks back far enough.

        >>> beat = ts.Conversation({"A": [(second, second + 0.5) for second in range(600)]})
        >>> for history in (1, 5):
        ...     model = ts.NGram(history=history, relevance=1).fit([beat])
        ...     print(round(ts.perplexity(beat, model).perplexity, 2))
        1.65
        1.0
    """

    kind = "ngram"
    history: int = _MAX_HISTORY_FRAMES
    """How many frames it looks back."""
    relevance: float = 300.0
    """How often a context must be seen to weigh as much as the next shorter one."""
    participant: str | None = None
    """The one person that it learns from, or None for everyone."""
    counts: Counts = field(default_factory=no_parameters)
    """[contexts, 3]: each context that was seen, and how often silence and speech followed it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.history <= _MAX_HISTORY_FRAMES or not 0 < self.relevance < np.inf:
            raise InputError(f"the history must be 1 to {_MAX_HISTORY_FRAMES} frames, and the relevance above zero")
        check_counts(self.counts)
        if self.counts.size and (self.counts.shape[1:] != (3,) or self.counts[:, 0].max() >= self._context_count):
            raise InputError("the model's counts do not fit its history")

    def events(self, frames: Frames) -> Iterator[Events]:
        """Yield each participant's contexts and outcomes."""
        speakers = frames.speech.sum(axis=0)
        scored = frames.continues[1:]
        place_values = _SYMBOLS ** np.arange(self.history)
        for name, speech in zip(frames.names, frames.speech, strict=True):
            contexts = np.convolve(_symbols(speech, speakers), place_values)[: len(speech) - 1]
            yield Events(name, contexts[scored], speech[1:][scored])

    def fit_frames(self, talks: list[Frames]) -> Self:
        flat_counts = np.zeros(2 * self._context_count, np.int64)
        for frames in talks:
            for name, contexts, outcomes in self.events(frames):
                if self.participant in (None, name):
                    np.add.at(flat_counts, 2 * contexts + outcomes, 1)
        if not flat_counts.any():
            raise InputError(f"{quoted(str(self.participant))} speaks in none of the recordings")
        counts = flat_counts.reshape(-1, 2)
        seen = np.flatnonzero(counts.any(axis=1))
        return cast(Self, copy.replace(self, counts=np.column_stack([seen, counts[seen]])))

    def score_frames(self, frames: Frames) -> Floats:
        log_probability = np.zeros(np.count_nonzero(frames.continues[1:]))
        for _, contexts, outcomes in self.events(frames):
            probabilities = self._speech_probabilities[contexts]
            log_probability += np.log(np.where(outcomes, probabilities, 1 - probabilities))
        return log_probability

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        contexts = np.zeros(participants, np.int64)
        context_count = self._context_count
        while True:
            speaking = rng.random(participants) < self._speech_probabilities[contexts]
            yield speaking
            contexts = (_SYMBOLS * contexts + _symbols(speaking, np.count_nonzero(speaking))) % context_count

    @property
    def _context_count(self) -> int:
        return int(_SYMBOLS**self.history)

    @cached_property
    def _speech_probabilities(self) -> Floats:
        """The probability of speaking after every context, built up from the shortest order to the longest."""
        contexts, silence_counts, speech_counts = self.counts.reshape(-1, 3).T
        context_counts = speech_counts + silence_counts
        probabilities = np.array([(speech_counts.sum() + 0.5) / (context_counts.sum() + 1)])
        for order in range(1, self.history + 1):
            size = _SYMBOLS**order
            shortened = contexts % size
            hits = np.bincount(shortened, speech_counts, size)
            trials = np.bincount(shortened, context_counts, size)
            lower_order = np.tile(probabilities, _SYMBOLS)
            probabilities = (hits + self.relevance * lower_order) / (trials + self.relevance)
        return np.asarray(np.clip(probabilities, _PROBABILITY_FLOOR, 1 - _PROBABILITY_FLOOR))


def _symbols(speech: Activity, speakers: Counts | np.intp | int) -> Counts:
    """Return the symbol for each entry of `speech`, given how many speak in its frame in all."""
    anyone_else = speakers > speech
    return speech + 2 * anyone_else
