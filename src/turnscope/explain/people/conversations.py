"""The default labeller of whole conversations."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.explain.calibration import sharpness
from turnscope.explain.case import Case
from turnscope.explain.labeller import Array, HeldOut, Labeller
from turnscope.explain.people.discriminant import discriminants
from turnscope.explain.people.group import type_of
from turnscope.explain.people.profile import Profiles, scaling
from turnscope.explain.results import Classification
from turnscope.explain.selection import standardised
from turnscope.turntaking.numerics import softmax


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConversationLabeller(Labeller):
    """Its evidence is a log score for each class."""

    sharpness: float = 1.0

    def prepared(self, cases: Sequence[Case]) -> Self:
        return replace(self, classes=tuple(sorted({label for case in cases if (label := type_of(case))})))

    def truth(self, cases: Sequence[Case]) -> Array:
        return np.array([self.classes.index(type_of(case)) for case in cases])

    def tuned(self, held_out: HeldOut) -> Self:
        scores, truth = np.array([found for _, found in held_out]), self.truth([case for case, _ in held_out])
        return replace(self, sharpness=sharpness(lambda factor: softmax(factor * scores)[np.arange(len(truth)), truth]))

    def decide(self, case: Case, evidence: Array) -> Classification:
        chances = softmax(self.sharpness * evidence)
        return Classification(case.talk.name, self.classes[chances.argmax()], round(float(chances.max()), 3))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Conversations(ConversationLabeller):
    """A linear discriminant of the speakers' mean profile, and of how the talk is shared among them."""

    kind = "conversation-discriminant"
    laughter: bool = True

    def prepared(self, cases: Sequence[Case]) -> Self:
        return replace(super().prepared(cases), laughter=all(case.talk.laughter for case in cases))

    def fitted(self, cases: Sequence[Case]) -> Self:
        arrays: dict[str, Array] = {}
        for laughter in {False, self.laughter}:
            values = np.array([_values(case, laughter) for case in cases])
            inputs = standardised(values, **(own := scaling(values)))[:, :-1]
            own["classes"] = discriminants(inputs, self.truth(cases), len(self.classes), np.ones(len(cases)), 0.5)
            arrays |= {f"{name}{'_laughter' * laughter}": array for name, array in own.items()}
        return replace(self, arrays=arrays)

    def evidence(self, case: Case) -> Array:
        suffix = "_laughter" * (laughter := self.laughter and case.talk.laughter is not None)
        mean, spread, classes = (self.arrays[name + suffix] for name in ("mean", "spread", "classes"))
        return np.asarray(standardised(_values(case, laughter)[None], mean, spread)[0] @ classes)


def _values(case: Case, laughter: bool) -> Array:
    profiles = case.once(Profiles.of)
    weights = np.sqrt([case.talk.speech[name].duration for name in profiles.names])
    own = np.hstack([profiles.habits, profiles.laughter]) if laughter else profiles.habits
    return np.append(weights @ own / weights.sum(), case.once(_sharing))


def _sharing(talk: Conversation) -> Array:
    """The largest shares of talk, overall and within a minute, and how much is silence and overlap."""
    ((first, last),) = Spans.around(talk.speech.values())
    edges = (np.linspace(first, last, int((last - first) / 60) + 2) * 1e6).astype(np.int64)
    amounts = np.array([np.diff(spans.covered_before(edges)) for spans in (*talk.speech.values(), Spans(), Spans())])
    overall, local = -np.sort(-amounts.sum(axis=1))[:3], -np.sort(-amounts, axis=0)[:3].sum(axis=1)
    degrees = [Spans.union(talk.speech.values(), count).duration / talk.duration for count in (1, 2, 3)]
    return np.asarray(np.sqrt([*overall / amounts.sum(), *local / amounts.sum(), *degrees]))
