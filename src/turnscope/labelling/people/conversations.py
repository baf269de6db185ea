"""The default labeller of whole conversations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut, Labeller
from turnscope.labelling.people.discriminant import discriminants
from turnscope.labelling.people.group import type_of
from turnscope.labelling.people.profile import Profiles, scaling
from turnscope.labelling.results import Classification
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import standardise


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConversationLabeller(Labeller):
    """Its evidence is a log score for each class."""

    inverse_temperature: float = field(default=1.0, metadata={STORED_AS: "sharpness"})

    def configure(self, cases: Sequence[Example]) -> Self:
        return replace(self, classes=tuple(sorted({label for case in cases if (label := type_of(case))})))

    def truth(self, cases: Sequence[Example]) -> Array:
        return np.array([self.classes.index(type_of(case)) for case in cases])

    def calibrate(self, held_out: HeldOut) -> Self:
        scores, truth = np.array([found for _, found in held_out]), self.truth([case for case, _ in held_out])
        return replace(
            self,
            inverse_temperature=inverse_temperature(
                lambda factor: softmax(factor * scores)[np.arange(len(truth)), truth]
            ),
        )

    def predict(self, case: Example, evidence: Array) -> Classification:
        chances = softmax(self.inverse_temperature * evidence)
        return Classification(case.talk.name, self.classes[chances.argmax()], round(float(chances.max()), 3))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConversationDiscriminant(ConversationLabeller):
    """A linear discriminant of the speakers' mean profile, and of how the talk is shared among them."""

    kind = "conversation-discriminant"
    laughter: bool = True

    def configure(self, cases: Sequence[Example]) -> Self:
        return replace(super().configure(cases), laughter=all(case.talk.laughter for case in cases))

    def fit(self, cases: Sequence[Example]) -> Self:
        arrays: dict[str, Array] = {}
        for laughter in {False, self.laughter}:
            values = np.array([_values(case, laughter) for case in cases])
            inputs = standardise(values, **(own := scaling(values)))[:, :-1]
            own["classes"] = discriminants(inputs, self.truth(cases), len(self.classes), np.ones(len(cases)), 0.5)
            arrays |= {f"{name}{'_laughter' * laughter}": array for name, array in own.items()}
        return replace(self, arrays=arrays)

    def decision_function(self, case: Example) -> Array:
        suffix = "_laughter" * (laughter := self.laughter and case.talk.laughter is not None)
        mean, spread, classes = (self.arrays[name + suffix] for name in ("mean", "spread", "classes"))
        return np.asarray(standardise(_values(case, laughter)[None], mean, spread)[0] @ classes)


def _values(case: Example, laughter: bool) -> Array:
    profiles = case.features(Profiles.of)
    weights = np.sqrt([case.talk.speech[name].duration for name in profiles.names])
    own = np.hstack([profiles.habits, profiles.laughter]) if laughter else profiles.habits
    return np.append(weights @ own / weights.sum(), case.features(_sharing))


def _sharing(talk: Conversation) -> Array:
    """The largest shares of talk, overall and within a minute, and how much is silence and overlap."""
    ((first, last),) = Spans.around(talk.speech.values())
    edges = (np.linspace(first, last, int((last - first) / 60) + 2) * 1e6).astype(np.int64)
    amounts = np.array([np.diff(spans.covered_before(edges)) for spans in (*talk.speech.values(), Spans(), Spans())])
    overall, local = -np.sort(-amounts.sum(axis=1))[:3], -np.sort(-amounts, axis=0)[:3].sum(axis=1)
    degrees = [Spans.union(talk.speech.values(), count).duration / talk.duration for count in (1, 2, 3)]
    return np.asarray(np.sqrt([*overall / amounts.sum(), *local / amounts.sum(), *degrees]))
