"""The type of a conversation by its degrees of overlap, its talkativity ranks, or both (Laskowski 2011, chapter 16)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array
from turnscope.labelling.people import behaviour
from turnscope.labelling.people.behaviour import Framing, LabelledObservation, Observation
from turnscope.labelling.people.constraints import permutations
from turnscope.labelling.people.conversations import ConversationLabeller
from turnscope.labelling.people.interaction import interaction, speaker_frames
from turnscope.turntaking.markov.edo import EDO

_RANKS = 9
"""How many of the most talkative speakers the behaviour model describes."""
_MAX_PERMUTED_SPEAKERS = 7
"""The quieter speakers beyond these keep their own ranks."""
_PRIOR_COUNT = 0.1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OverlapClassifier(ConversationLabeller):
    """Interpolates the log likelihoods of two models of each type of conversation (section 16.8).

    One is an extended degree-of-overlap (EDO) model, to which all participants are alike (section 16.6). The other is
    the behaviour model, with ranks of talkativity for labels (section 16.7).

    Its arrays are the EDO counts (`overlap`), the log `prior`, and the cumulants `singles` and `pairs`.
    """

    kind = "conversation-overlap"
    share: float = 0.5
    """The weight of the behaviour model, from 0 to 1. The EDO model has the rest."""
    cues: tuple[str, ...] = (
        "talkativity",
        "start",
        "continue",
        "start-over",
        "continue-over",
        "start-over-whom",
        "continue-over-whom",
    )
    """The interaction features that the behaviour model uses."""
    estimate: str = "ising"
    """How the features are estimated, as in `interaction`."""
    cutoff: float = field(default=10.0, metadata={STORED_AS: "fewest"})
    """A rank with no more examples than this backs off to the model of all ranks."""

    def __post_init__(self) -> None:
        behaviour.check_features(self.cues)

    def _observe_by_rank(self, example: Example) -> Observation:
        """The features of the most talkative speakers, in that order."""
        singles, pairs = behaviour.observe(example, self.cues, [Framing()], self.estimate)
        talkativity = example.features(interaction, self.estimate, *Framing()).talkativity
        order = np.argsort(-talkativity, kind="stable")[:_RANKS]
        return Observation(singles[:, order], pairs[:, order][:, :, order])

    def fit(self, examples: Sequence[Example]) -> Self:
        targets = self.targets(examples)
        arrays = self._fit_behaviour(examples, targets) if self.share else {}
        counts = np.array([example.features(_overlap_counts) for example in examples])
        arrays["overlap"] = np.array([counts[targets == index].sum(axis=0) for index in range(len(self.classes))])
        arrays["prior"] = np.log(np.bincount(targets, minlength=len(self.classes)) + _PRIOR_COUNT)
        return replace(self, arrays=arrays)

    def _fit_behaviour(self, examples: Sequence[Example], targets: Array) -> dict[str, Array]:
        conversations = []
        for example, target in zip(examples, targets, strict=True):
            observation = self._observe_by_rank(example)
            ranks = np.arange(observation.singles.shape[1])
            conversations.append(LabelledObservation(observation, target, ranks))
        return behaviour.fit_cumulants(conversations, len(self.classes), _RANKS)

    def decision_function(self, example: Example) -> Array:
        logits = self.arrays["prior"].astype(float)
        if self.share < 1:
            logits += (1 - self.share) * self._overlap_log_likelihoods(example)
        if self.share:
            logits += self.share * self._behaviour_log_likelihoods(example)
        return logits

    def _overlap_log_likelihoods(self, example: Example) -> Array:
        frames = example.features(speaker_frames)
        return np.array([EDO(counts=counts).score_frames(frames).sum() for counts in self.arrays["overlap"]])

    def _behaviour_log_likelihoods(self, example: Example) -> Array:
        """For each type, the likelihood summed over the ways to give ranks to the speakers (equation 16.6)."""
        smooth = partial(behaviour.back_off, cutoff=self.cutoff)
        densities = behaviour.log_densities(self._observe_by_rank(example), self.arrays, smooth)
        speaker_count = densities.singles.shape[1]
        permuted_count = min(speaker_count, _MAX_PERMUTED_SPEAKERS)
        permuted = permutations(permuted_count, permuted_count)
        fixed = np.tile(np.arange(permuted_count, speaker_count), (len(permuted), 1))
        return np.asarray(np.logaddexp.reduce(densities.of_labellings(np.hstack([permuted, fixed])), axis=1))


def _overlap_counts(talk: Conversation) -> Array:
    return EDO().fit_frames([speaker_frames(talk)]).counts
