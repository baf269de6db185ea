"""The generalised EDO model: minimum durations, and laughter as a third behaviour (Laskowski 2011, section 6.5)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import lgamma
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.time import ticks
from turnscope.turntaking.base import Counts, Floats, Frames, States, TurnTakingModel, check_counts, unfitted
from turnscope.turntaking.chain import Chain

_SMOOTHING = 5.0  # frames' worth of the model in which everyone moves alone, added to each row of counts


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GeneralisedEDO(TurnTakingModel):
    """Predicts how many participants take each arc of a one-person topology, given how many are in each state.

    `minimum` holds the shortest silence, talkspurt and, if laughter is to be modelled, laugh, in seconds. Timings are
    first aligned to those, and with laughter each frame's probability is that of speech and laughter together.
    """

    kind = "gedo"
    minimum: tuple[float, ...] = (0.2, 0.2)
    types: Counts = field(default_factory=unfitted)
    """[transition types, arcs]: how many take each arc. The first, from rest to rest, is left at zero."""
    counts: Counts = field(default_factory=unfitted)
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

    @cached_property
    def _chain(self) -> Chain:
        return Chain([max(1, round(ticks(time, "a minimum duration") / ticks(self.step))) for time in self.minimum])

    @property
    def models_laughter(self) -> bool:
        return len(self.minimum) > 2

    def frames(self, talk: Conversation) -> Frames:
        frames = super().frames(talk)
        if self.models_laughter and frames.laughter is None:
            raise InputError(f"this model includes laughter, which is not known for {talk.name}")
        aligned = self._chain.aligned(self._behaviours(frames))
        return replace(frames, speech=aligned == 1, laughter=aligned == 2 if self.models_laughter else None)

    def _behaviours(self, frames: Frames) -> States:
        laughs = frames.laughter if self.models_laughter and frames.laughter is not None else False
        return np.add(frames.speech, np.multiply(laughs, 2), dtype=np.int8, casting="unsafe")

    def _types(self, frames: Frames) -> tuple[Counts, Counts]:
        """The distinct transition types with the rest arc counted too, and which one each scored frame is."""
        types, which = np.unique(
            self._chain.arc_counts(self._behaviours(frames))[frames.continues[1:]], axis=0, return_inverse=True
        )
        return types.astype(np.int64), which.ravel()

    def fit_frames(self, talks: list[Frames]) -> Self:
        found = [self._types(frames) for frames in talks]
        rows, counts = (
            np.vstack([types for types, _ in found]),
            np.concatenate([np.bincount(which) for _, which in found]),
        )
        resting, rows[:, 0] = int(rows[:, 0] @ counts), 0
        types, which = np.unique(rows, axis=0, return_inverse=True)
        return replace(self, types=types, counts=np.bincount(which.ravel(), counts).astype(np.int64), resting=resting)

    @cached_property
    def _alone(self) -> Floats:
        """Each arc's probability if participants took no notice of each other."""
        taken = self.counts @ self.types.reshape(len(self.counts), len(self._chain.sources)) + 0.1
        taken[0] += max(self.resting, 0)
        return np.asarray(taken / np.bincount(self._chain.sources, taken)[self._chain.sources])

    @cached_property
    def _by_origin(self) -> dict[bytes, list[int]]:
        rows = defaultdict(list)
        for row, arcs in enumerate(self.types if self.counts.size else ()):
            rows[self._chain.occupancy(arcs)[1:].tobytes()].append(row)
        return rows

    def _leaving(self, occupancy: Counts) -> tuple[Counts, Counts]:
        """The seen types that can follow this many participants in each state, with the rest arc, and their counts."""
        rows = self._by_origin.get(occupancy[1:].tobytes(), [])
        types = self.types.reshape(len(self.counts), len(self._chain.sources))[rows]
        types[:, 0] = occupancy.sum() - types.sum(axis=1)
        return types[types[:, 0] >= 0], self.counts[rows][types[:, 0] >= 0]

    def score_frames(self, frames: Frames) -> Floats:
        types, which = self._types(frames)
        return self._score_types(types)[which]

    def log_transitions(self, before: States, after: States) -> Floats:
        """For rows of each participant's state in two frames. Without minimum durations, states are behaviours."""
        arcs = self._chain.arc_numbers[before, after]
        kinds = np.ascontiguousarray(np.sort(arcs, axis=1), np.int8).view(f"S{arcs.shape[1]}").ravel()
        _, first, which = np.unique(kinds, return_index=True, return_inverse=True)
        return self._score_types(np.equal.outer(arcs[first], range(len(self._chain.sources))).sum(axis=1))[which]

    def _score_types(self, types: Counts) -> Floats:
        scores = np.empty(len(types))
        for row, arcs in enumerate(types):
            occupancy = self._chain.occupancy(arcs)
            known, counts = self._leaving(occupancy)
            log_ways = sum(lgamma(n + 1) for n in occupancy.tolist()) - sum(lgamma(n + 1) for n in arcs.tolist())
            mass = np.log(_SMOOTHING) + arcs @ np.log(self._alone)
            if seen := counts[(known == arcs).all(axis=1)].sum():
                mass = np.logaddexp(mass, np.log(seen) - log_ways)
            scores[row] = mass - np.log(counts.sum() + _SMOOTHING)
        return scores

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[States]:
        chain, states = self._chain, np.zeros(participants, np.int64)

        @cache
        def leaving(occupancy: bytes) -> tuple[Counts, Counts]:
            types, counts = self._leaving(np.frombuffer(occupancy, np.int64))
            return types, np.append(0, counts.cumsum())

        while True:
            occupancy = np.bincount(states, minlength=len(chain.behaviours))
            types, bounds = leaving(occupancy.tobytes())
            place = int(bounds.searchsorted(rng.random() * (bounds[-1] + _SMOOTHING), "right")) - 1
            if place < len(types):
                arcs = types[place]
            else:
                rows = (
                    rng.multinomial(count, self._alone[chain.sources == state]) for state, count in enumerate(occupancy)
                )
                arcs = np.concatenate(list(rows))
            # Arcs are in order of their sources, and ties among participants are broken at random.
            states[np.argsort(states + rng.random(participants))] = np.repeat(chain.targets, arcs)
            yield chain.behaviours[states]
