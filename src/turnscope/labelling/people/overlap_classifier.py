"""The type of a conversation by its degrees of overlap, its talkativity ranks, or both (Laskowski 2011, chapter 16)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.people import behaviour, constraints
from turnscope.labelling.people.behaviour import Family, Observed
from turnscope.labelling.people.conversations import ConversationLabeller
from turnscope.labelling.people.interaction import interaction
from turnscope.turntaking.base import Frames
from turnscope.turntaking.edo import EDO

_RANKS = 9
_MOST_PERMUTED = 7  # speakers; the quieter ones beyond keep their own ranks


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OverlapClassifier(ConversationLabeller):
    """The score is `1 - share` times that of the type's EDO model (16.6) plus `share` times that of equation 16.6."""

    kind = "conversation-overlap"
    share: float = 0.5
    cues: tuple[str, ...] = (
        "talkativity",
        "start",
        "continue",
        "start-over",
        "continue-over",
        "start-over-whom",
        "continue-over-whom",
    )
    estimate: str = "ising"
    fewest: float = 10.0

    def __post_init__(self) -> None:
        behaviour.check_features(self.cues)

    def _ranked(self, case: Example) -> Observed:
        """The features of the most talkative, in that order."""
        singles, pairs = behaviour.observe(case, self.cues, [Family()], self.estimate)
        order = np.argsort(-case.features(interaction, self.estimate, *Family()).talkativity, kind="stable")[:_RANKS]
        return Observed(singles[:, order], pairs[:, order][:, :, order])

    def fit(self, cases: Sequence[Example]) -> Self:
        truth, arrays = self.truth(cases), {}
        if self.share:
            seen = [
                (own := self._ranked(case), kind, np.arange(own.singles.shape[1]))
                for case, kind in zip(cases, truth, strict=True)
            ]
            arrays = behaviour.cumulants(seen, len(self.classes), _RANKS)
        counts = np.array([case.features(_overlap_counts) for case in cases])
        arrays["overlap"] = np.array([counts[truth == kind].sum(axis=0) for kind in range(len(self.classes))])
        return replace(self, arrays={**arrays, "prior": np.log(np.bincount(truth, minlength=len(self.classes)) + 0.1)})

    def decision_function(self, case: Example) -> Array:
        total = self.arrays["prior"] * 1.0
        if self.share < 1:
            scores = [
                EDO(counts=counts).score_frames(case.features(_frames)).sum() for counts in self.arrays["overlap"]
            ]
            total += (1 - self.share) * np.array(scores)
        if self.share:
            observed = self._ranked(case)
            singles, pairs = (
                behaviour.log_densities(values, behaviour.backed_off(self.arrays[name], self.fewest))
                for name, values in observed._asdict().items()
            )
            people = singles.shape[1]
            orders = constraints.every_order(*[min(people, _MOST_PERMUTED)] * 2)
            orders = np.hstack([orders, np.tile(np.arange(orders.shape[1], people), (len(orders), 1))])
            total += self.share * np.logaddexp.reduce(behaviour.group_scores(singles, pairs, orders), axis=1)
        return np.asarray(total)


def _frames(talk: Conversation) -> Frames:
    speaking = replace(talk, speech={name: spans for name, spans in talk.speech.items() if spans}, laughter=None)
    chronogram = speaking.chronogram(0.1, 0.2)
    return Frames(chronogram.participants, chronogram.speech, None, chronogram.times, chronogram.continues)


def _overlap_counts(talk: Conversation) -> Array:
    return EDO().fit_frames([_frames(talk)]).counts
