"""The direct compositional models (Laskowski 2011, section 6.3)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, Self

import numpy as np

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, check_choice, check_counts, unfitted
from turnscope.turntaking.group import GroupModel, distinct_rows, everyone, transitions

DEPENDENCES = ("dependent", "conditional", "independent")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Direct(GroupModel):
    """Counts transitions between sets of named speakers.

    `dependent` predicts the next set whole (6.16). `conditional` predicts each person from the whole last set (6.18),
    and `independent` from their own last frame (6.24). With `shared`, everyone has the same rates (6.22, 6.29).
    """

    kind = "direct"
    dependence: Literal["dependent", "conditional", "independent"] = "conditional"
    shared: bool = False
    smoothing: float = 1.0
    """How many frames' worth of the shared independent model are added to each row of counts."""
    pairs: Counts = field(default_factory=unfitted)
    """[transitions, 2, names]: the sets of speakers before and after."""
    counts: Counts = field(default_factory=unfitted)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("dependence", self.dependence, DEPENDENCES)
        check_counts(self.counts, self.pairs)
        if self.counts.ndim != 1 or (self.names and self.pairs.shape != (len(self.counts), 2, len(self.names))):
            raise InputError("the model's counts do not fit its people")
        if not 0 < self.smoothing < np.inf or (self.shared and self.dependence == "dependent"):
            raise InputError("smoothing must be above zero, and a dependent model cannot be shared")

    def fit_frames(self, talks: list[Frames]) -> Self:
        names = everyone(talks)
        pairs, which = distinct_rows(np.vstack([np.hstack(transitions(frames, names)) for frames in talks]))
        return replace(
            self, names=names, pairs=pairs.reshape(-1, 2, len(names)).astype(np.int64), counts=np.bincount(which)
        )

    def score_frames(self, frames: Frames) -> Floats:
        pairs, which = distinct_rows(np.hstack(transitions(frames, self.names)))
        before, after = np.hsplit(pairs, 2)
        rates = self._rates(before)
        apart = np.log(np.where(after, rates, 1 - rates)).sum(axis=1)
        if self.dependence != "dependent":
            return np.asarray(apart[which], float)
        seen = self._totals(self.pairs.reshape(len(self.pairs), -1), self.counts[:, None], pairs)[:, 0]
        total = self._totals(self.pairs[:, 0], self.counts[:, None], before)[:, 0]
        with np.errstate(divide="ignore"):
            mass = np.logaddexp(np.log(seen), apart + np.log(self.smoothing))
        return np.asarray((mass - np.log(total + self.smoothing))[which], float)

    def _rates(self, before: Activity) -> Floats:
        """Each person's chance of speaking next. For the dependent model, that is only what it is smoothed with."""
        was, then = self.pairs[:, 0], self.pairs[:, 1] * self.counts[:, None]
        tried = np.array([self.counts @ (1 - was), self.counts @ was])
        spoke = np.array([(then * (1 - was)).sum(axis=0), (then * was).sum(axis=0)])
        anyone: Floats = np.asarray((spoke.sum(axis=1) + 0.1) / (tried.sum(axis=1) + 0.2))[before.astype(int)]
        if self.dependence == "dependent" or (self.dependence == "independent" and self.shared):
            return anyone
        if self.dependence == "independent":
            hits, total = (np.where(before, counts[1], counts[0]) for counts in (spoke, tried))
        else:
            hits, total = self._totals(was, then, before), self._totals(was, self.counts[:, None], before)
            hits = hits.mean(axis=1, keepdims=True) if self.shared else hits
        return np.asarray((hits + self.smoothing * anyone) / (total + self.smoothing))

    @staticmethod
    def _totals(keys: Counts, values: Counts, wanted: Activity) -> Floats:
        """For each wanted row, the sum of the values of the keys that equal it."""
        rows, which = distinct_rows(np.vstack([keys > 0, wanted]))
        sums = np.zeros((len(rows), values.shape[1]))
        np.add.at(sums, which[: len(keys)], values)
        return sums[which[len(keys) :]]

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        @cache
        def leaving(key: bytes) -> tuple[Floats, Activity, Counts]:
            state = np.frombuffer(key, bool)
            seen = (self.pairs[:, 0] == state).all(axis=1) & (self.dependence == "dependent")
            return self._rates(state[None])[0], self.pairs[seen, 1] > 0, np.append(0, self.counts[seen].cumsum())

        state = np.zeros(participants, bool)
        while True:
            rates, followers, bounds = leaving(state.tobytes())
            place = int(bounds.searchsorted(rng.random() * (bounds[-1] + self.smoothing), "right")) - 1
            yield (state := followers[place] if place < len(followers) else rng.random(participants) < rates)
