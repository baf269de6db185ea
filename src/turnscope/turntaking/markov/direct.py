"""The direct compositional models (Laskowski 2011, section 6.3)."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple, Self, cast

import numpy as np

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, check_choice, check_counts, no_parameters
from turnscope.turntaking.markov.counting import draw_seen_outcome
from turnscope.turntaking.markov.group import GroupModel, distinct_rows, speaker_names, transitions

_DEPENDENCES = ("dependent", "conditional", "independent")
_PSEUDO_COUNT = 0.1
"""Added to the counts of speech and of silence in the back-off model."""


class _Successors(NamedTuple):
    """What can follow one set of speakers."""

    speaker_sets: Activity
    """[sets, names]: those that training saw follow it. Only the dependent model uses any."""
    cumulative_counts: Counts
    probabilities: Floats
    """Each person's probability of speaking, if none of those sets is drawn."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Direct(GroupModel):
    """Counts transitions between sets of named speakers (Laskowski 2011, section 6.3).

    It is a model of one group of people. It finds them by name, refuses strangers, and samples only that group.

    Args:
        dependence: `dependent` predicts the next set of speakers whole (equation 6.16). `conditional` predicts each
            person from the whole last set (6.18), and `independent` from their own last frame (6.24).
        shared: Whether everyone has the same probabilities (6.22 and 6.29). A dependent model cannot be shared.
        smoothing: How many frames' worth of the shared independent model are added to each row of counts.
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.simulate(3, 120, seed=0, model="edo")
        >>> model = ts.Direct(dependence="dependent").fit([talk])
        >>> model.names
        ('P1', 'P2', 'P3')
        >>> round(ts.perplexity(talk, model).perplexity, 2)
        1.07
    """

    kind = "direct"
    dependence: Literal["dependent", "conditional", "independent"] = "conditional"
    """What each person's next frame depends on."""
    shared: bool = False
    """Whether everyone has the same probabilities."""
    smoothing: float = 1.0
    """The weight of the shared independent model in each row of counts, in frames."""
    pairs: Counts = field(default_factory=no_parameters)
    """[transitions, 2, names]: for each distinct transition, the sets of speakers before and after it."""
    counts: Counts = field(default_factory=no_parameters)
    """How often each of those transitions was seen."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("dependence", self.dependence, _DEPENDENCES)
        check_counts(self.counts, self.pairs)
        if self.counts.ndim != 1 or (self.names and self.pairs.shape != (len(self.counts), 2, len(self.names))):
            raise InputError("the model's counts do not fit its people")
        if not 0 < self.smoothing < np.inf or (self.shared and self.dependence == "dependent"):
            raise InputError("smoothing must be above zero, and a dependent model cannot be shared")

    def fit_frames(self, talks: list[Frames]) -> Self:
        names = speaker_names(talks)
        rows = np.vstack([np.hstack(transitions(frames, names)) for frames in talks])
        distinct, inverse = distinct_rows(rows)
        pairs = distinct.reshape(-1, 2, len(names)).astype(np.int64)
        return cast(Self, copy.replace(self, names=names, pairs=pairs, counts=np.bincount(inverse)))

    def score_frames(self, frames: Frames) -> Floats:
        pairs, inverse = distinct_rows(np.hstack(transitions(frames, self.names)))
        before, after = np.hsplit(pairs, 2)
        probabilities = self._speech_probabilities(before)
        log_probability: Floats = np.log(np.where(after, probabilities, 1 - probabilities)).sum(axis=1)
        if self.dependence == "dependent":
            log_probability = self._log_joint(pairs, before, log_backoff=log_probability)
        return log_probability[inverse]

    def _log_joint(self, pairs: Activity, before: Activity, log_backoff: Floats) -> Floats:
        """Return the log probability of each whole transition (equation 6.16), smoothed with the back-off model."""
        counts = self.counts[:, None]
        pair_counts = _sum_by_key(self.pairs.reshape(len(self.pairs), -1), counts, pairs)[:, 0]
        context_counts = _sum_by_key(self.pairs[:, 0], counts, before)[:, 0]
        with np.errstate(divide="ignore"):
            log_smoothed = np.logaddexp(np.log(pair_counts), log_backoff + np.log(self.smoothing))
        return np.asarray(log_smoothed - np.log(context_counts + self.smoothing))

    def _speech_probabilities(self, before: Activity) -> Floats:
        """Return each person's probability of speaking after each row of [frames, names].

        For the dependent model, these are only the back-off that it is smoothed with.
        """
        spoke = self.pairs[:, 0]
        silent = 1 - spoke
        next_speech = self.pairs[:, 1] * self.counts[:, None]
        # Both are [own last frame, names].
        own_trials = np.array([self.counts @ silent, self.counts @ spoke])
        own_hits = np.array([(next_speech * silent).sum(axis=0), (next_speech * spoke).sum(axis=0)])

        shared_probabilities = (own_hits.sum(axis=1) + _PSEUDO_COUNT) / (own_trials.sum(axis=1) + 2 * _PSEUDO_COUNT)
        backoff: Floats = shared_probabilities[before.astype(int)]
        if self.dependence == "dependent" or (self.dependence == "independent" and self.shared):
            return backoff

        if self.dependence == "independent":
            hits = np.where(before, own_hits[1], own_hits[0])
            trials = np.where(before, own_trials[1], own_trials[0])
        else:
            hits = _sum_by_key(spoke, next_speech, before)
            trials = _sum_by_key(spoke, self.counts[:, None], before)
            if self.shared:
                hits = hits.mean(axis=1, keepdims=True)
        return np.asarray((hits + self.smoothing * backoff) / (trials + self.smoothing))

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        @cache
        def successors(key: bytes) -> _Successors:
            before = np.frombuffer(key, bool)
            seen = np.zeros(len(self.pairs), bool)
            if self.dependence == "dependent":
                seen = (self.pairs[:, 0] == before).all(axis=1)
            return _Successors(
                speaker_sets=self.pairs[seen, 1] > 0,
                cumulative_counts=np.append(0, self.counts[seen].cumsum()),
                probabilities=self._speech_probabilities(before[None])[0],
            )

        speaking = np.zeros(participants, bool)
        while True:
            speaker_sets, cumulative_counts, probabilities = successors(speaking.tobytes())
            outcome = draw_seen_outcome(cumulative_counts, self.smoothing, rng)
            speaking = rng.random(participants) < probabilities if outcome is None else speaker_sets[outcome]
            yield speaking


def _sum_by_key(keys: Counts, values: Counts, queries: Activity) -> Floats:
    """For each row of `queries`, sum the rows of `values` whose row of `keys` equals it."""
    distinct, inverse = distinct_rows(np.vstack([keys > 0, queries]))
    sums = np.zeros((len(distinct), values.shape[1]))
    np.add.at(sums, inverse[: len(keys)], values)
    return sums[inverse[len(keys) :]]
