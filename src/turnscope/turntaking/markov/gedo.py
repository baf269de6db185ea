"""The generalised EDO model: minimum durations, and laughter as a third behaviour (Laskowski 2011, section 6.5).

Every participant moves through the same `Chain` of states. A transition's type says how many of them take each arc,
and a frame's occupancy says how many are in each state. Neither says who.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import lgamma
from typing import Self, cast

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.time import ticks
from turnscope.turntaking.base import (
    LAUGHTER,
    SPEECH,
    Counts,
    Floats,
    Frames,
    States,
    TurnTakingModel,
    check_counts,
    no_parameters,
)
from turnscope.turntaking.markov.chain import Chain
from turnscope.turntaking.markov.counting import draw_seen_outcome

_BACKOFF_FRAMES = 5.0
"""How many frames' worth of the model in which everyone moves independently are added to each row of counts."""
_PSEUDO_COUNT = 0.1
"""Added to each arc's count in that back-off model."""
_REST_ARC = 0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GeneralisedEDO(TurnTakingModel):
    """The EDO model with minimum durations, and optionally laughter (Laskowski 2011, section 6.5.2).

    It predicts how many participants take each arc of a one-person topology, given how many are in each state.
    Timings are first aligned to the minimum durations, so it scores slightly smoother frames than other models do.

    Args:
        minimum: The shortest silence and the shortest talkspurt, in seconds. With a third figure, the shortest laugh,
            it models laughter too, and each frame's probability is that of speech and laughter together.
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.simulate(3, 120, seed=0, model="edo")
        >>> model = ts.GeneralisedEDO(minimum=(0.1, 0.1)).fit([talk])
        >>> round(ts.perplexity(talk, model).perplexity, 2)
        1.08
        >>> ts.GeneralisedEDO(minimum=(0.3, 0.2, 0.4)).models_laughter
        True
    """

    kind = "gedo"
    minimum: tuple[float, ...] = (0.2, 0.2)
    """The shortest silence, talkspurt and perhaps laugh, in seconds."""
    types: Counts = field(default_factory=no_parameters)
    """[transition types, arcs]: how many participants take each arc.

    The first arc, from rest to rest, is left at zero, so that a type is the same for any number of participants.
    """
    counts: Counts = field(default_factory=no_parameters)
    """How often each type was seen."""
    resting: int = 0
    """How often a participant went from rest to rest."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self.types, self.counts)
        if len(self.minimum) not in (2, 3):
            raise InputError("give minimum durations for silence, speech and perhaps laughter")
        arcs = len(self._chain.sources)
        if self.counts.ndim != 1 or (self.counts.size and self.types.shape != (len(self.counts), arcs)):
            raise InputError("the model's counts do not fit its topology")

    @property
    def models_laughter(self) -> bool:
        """Whether `minimum` includes a duration for laughter."""
        return len(self.minimum) == 3

    def frames(self, talk: Conversation) -> Frames:
        """Cut a conversation into frames, and align them to the minimum durations."""
        frames = super().frames(talk)
        if self.models_laughter and frames.laughter is None:
            raise InputError(f"this model includes laughter, which is not known for {talk.name}")
        aligned = self._chain.align(self._behaviours(frames))
        laughter = aligned == LAUGHTER if self.models_laughter else None
        return copy.replace(frames, speech=aligned == SPEECH, laughter=laughter)

    def fit_frames(self, talks: list[Frames]) -> Self:
        by_talk = [self._transition_types(frames) for frames in talks]
        all_types = np.vstack([types for types, _ in by_talk])
        all_counts = np.concatenate([np.bincount(inverse) for _, inverse in by_talk])
        resting = int(all_types[:, _REST_ARC] @ all_counts)
        all_types[:, _REST_ARC] = 0
        types, inverse = np.unique(all_types, axis=0, return_inverse=True)
        counts = np.bincount(inverse.ravel(), all_counts).astype(np.int64)
        return cast(Self, copy.replace(self, types=types, counts=counts, resting=resting))

    def score_frames(self, frames: Frames) -> Floats:
        types, inverse = self._transition_types(frames)
        return self._score_types(types)[inverse]

    def log_transitions(self, before: States, after: States) -> Floats:
        """Return the log probability of each transition between two rows of [transitions, participants] states.

        Where every minimum duration is one frame, the states are the behaviours.
        """
        arcs = self._chain.arc_numbers[before, after]
        # Transitions of one type have the same sorted arcs, so each type is scored only once.
        sorted_arcs = np.ascontiguousarray(np.sort(arcs, axis=1), np.int8)
        keys = sorted_arcs.view(f"S{arcs.shape[1]}").ravel()
        _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
        types = np.equal.outer(arcs[first_rows], range(len(self._chain.sources))).sum(axis=1)
        return self._score_types(types)[inverse]

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[States]:
        @cache
        def successors(key: bytes) -> tuple[Counts, Counts]:
            types, counts = self._seen_types_after(np.frombuffer(key, np.int64))
            return types, np.append(0, counts.cumsum())

        chain = self._chain
        states = np.zeros(participants, np.int64)
        while True:
            occupancy = np.bincount(states, minlength=len(chain.behaviours))
            types, cumulative_counts = successors(occupancy.tobytes())
            outcome = draw_seen_outcome(cumulative_counts, _BACKOFF_FRAMES, rng)
            arcs = self._draw_backoff_type(occupancy, rng) if outcome is None else types[outcome]
            # Arcs are in order of their sources, and ties among participants are broken at random.
            by_state = np.argsort(states + rng.random(participants))
            states[by_state] = np.repeat(chain.targets, arcs)
            yield chain.behaviours[states]

    @cached_property
    def _chain(self) -> Chain:
        step = ticks(self.step)
        return Chain([max(1, round(ticks(seconds, "a minimum duration") / step)) for seconds in self.minimum])

    @cached_property
    def _type_table(self) -> Counts:
        """`types`, with two axes even before the model is fitted."""
        return self.types.reshape(len(self.counts), len(self._chain.sources))

    @cached_property
    def _backoff_probabilities(self) -> Floats:
        """Each arc's probability if participants took no notice of each other."""
        arc_counts = self.counts @ self._type_table + _PSEUDO_COUNT
        arc_counts[_REST_ARC] += max(self.resting, 0)
        state_counts = np.bincount(self._chain.sources, arc_counts)
        return np.asarray(arc_counts / state_counts[self._chain.sources])

    @cached_property
    def _rows_by_occupancy(self) -> dict[bytes, list[int]]:
        """The rows of `types` that start from each occupancy of the states other than rest."""
        rows = defaultdict(list)
        for row, arcs in enumerate(self._type_table):
            rows[self._chain.occupancy(arcs)[1:].tobytes()].append(row)
        return rows

    def _behaviours(self, frames: Frames) -> States:
        behaviours = frames.speech.astype(np.int8)
        if self.models_laughter and frames.laughter is not None:
            behaviours[frames.laughter] = LAUGHTER
        return behaviours

    def _transition_types(self, frames: Frames) -> tuple[Counts, Counts]:
        """Return the distinct types, with the rest arc counted too, and the index of each scored frame among them."""
        arc_counts = self._chain.arc_counts(self._behaviours(frames))[frames.continues[1:]]
        types, inverse = np.unique(arc_counts, axis=0, return_inverse=True)
        return types.astype(np.int64), inverse.ravel()

    def _seen_types_after(self, occupancy: Counts) -> tuple[Counts, Counts]:
        """Return the seen types that can follow an occupancy, with the rest arc filled in, and their counts."""
        rows = self._rows_by_occupancy.get(occupancy[1:].tobytes(), [])
        types = self._type_table[rows]
        types[:, _REST_ARC] = occupancy.sum() - types.sum(axis=1)
        has_enough_people = types[:, _REST_ARC] >= 0
        return types[has_enough_people], self.counts[rows][has_enough_people]

    def _score_types(self, types: Counts) -> Floats:
        """For each type, return the log probability of any one transition of that type."""
        scores = np.empty(len(types))
        for row, arcs in enumerate(types):
            occupancy = self._chain.occupancy(arcs)
            seen_types, counts = self._seen_types_after(occupancy)
            log_smoothed = np.log(_BACKOFF_FRAMES) + arcs @ np.log(self._backoff_probabilities)
            count = counts[(seen_types == arcs).all(axis=1)].sum()
            if count:
                # The count is shared evenly among the ways to assign the participants to the arcs.
                log_multiplicity = _sum_log_factorials(occupancy) - _sum_log_factorials(arcs)
                log_smoothed = np.logaddexp(log_smoothed, np.log(count) - log_multiplicity)
            scores[row] = log_smoothed - np.log(counts.sum() + _BACKOFF_FRAMES)
        return scores

    def _draw_backoff_type(self, occupancy: Counts, rng: np.random.Generator) -> Counts:
        """Draw how many take each arc when everyone chooses independently."""
        by_state = [
            rng.multinomial(people, self._backoff_probabilities[self._chain.sources == state])
            for state, people in enumerate(occupancy)
        ]
        return np.concatenate(by_state)


def _sum_log_factorials(numbers: Counts) -> float:
    return sum(lgamma(number + 1) for number in numbers.tolist())
