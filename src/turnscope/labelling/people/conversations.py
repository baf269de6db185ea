"""The default labeller of whole conversations."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut, Labeller
from turnscope.labelling.people.discriminant import array_name, fit_discriminant, fit_scaling, laughter_variants
from turnscope.labelling.people.group import conversation_type
from turnscope.labelling.people.profile.profiles import Profiles, feature_names
from turnscope.labelling.results import Classification
from turnscope.labelling.training.calibration import inverse_temperature
from turnscope.labelling.training.selection import standardise

_SHRINKAGE = 0.5
_WINDOW_SECONDS = 60
_RANKS = (1, 2, 3)
_SHARING_NAMES = (
    *(f"talk_share_of_rank_{rank}" for rank in _RANKS),
    *(f"talk_share_of_rank_{rank}_by_minute" for rank in _RANKS),
    *(f"time_with_at_least_{count}_speaking" for count in _RANKS),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConversationLabeller(Labeller):
    """The base of the models for the task `conversation`, whose decision function is a logit for each class."""

    inverse_temperature: float = field(default=1.0, metadata={STORED_AS: "sharpness"})
    """The factor on the logits that calibrates the probabilities."""

    def configure(self, examples: Sequence[Example]) -> Self:
        """The model with the classes that occur in `examples`."""
        types = {conversation_type(example) for example in examples}
        return replace(self, classes=tuple(sorted(types - {""})))

    def targets(self, examples: Sequence[Example]) -> Array:
        """The index of each conversation's true class."""
        return np.array([self.classes.index(conversation_type(example)) for example in examples])

    def calibrate(self, held_out: HeldOut) -> Self:
        """The model with the temperature that suits the held-out logits."""
        logits = np.array([scores for _, scores in held_out])
        targets = self.targets([example for example, _ in held_out])

        def target_probabilities(factor: float) -> Array:
            return softmax(factor * logits)[np.arange(len(targets)), targets]

        return replace(self, inverse_temperature=inverse_temperature(target_probabilities))

    def predict(self, example: Example, scores: Array) -> Classification:
        probabilities = softmax(self.inverse_temperature * scores)
        best = probabilities.argmax()
        return Classification(example.talk.name, self.classes[best], round(float(probabilities[best]), 3))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ConversationDiscriminant(ConversationLabeller):
    """A linear discriminant of the speakers' mean habits, and of how the talk is shared among them."""

    kind = "conversation-discriminant"
    laughter: bool = True
    """Whether it uses laughter. It also has weights for input without."""

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The names of the features. Those of laughter are left out for input that says nothing about it."""
        habits = feature_names(laughter=self.laughter, participation=False)
        return (*(f"mean_{name}" for name in habits), *_SHARING_NAMES)

    def configure(self, examples: Sequence[Example]) -> Self:
        laughter = all(example.talk.laughter for example in examples)
        return replace(super().configure(examples), laughter=laughter)

    def fit(self, examples: Sequence[Example]) -> Self:
        targets = self.targets(examples)
        weights = np.ones(len(examples))
        arrays = {}
        for laughter in laughter_variants(self.laughter):
            values = np.array([_features(example, laughter) for example in examples])
            scaling = fit_scaling(values)
            inputs = standardise(values, scaling["mean"], scaling["spread"])[:, :-1]
            coefficients = fit_discriminant(inputs, targets, len(self.classes), weights, _SHRINKAGE)
            for name, array in {**scaling, "classes": coefficients}.items():
                arrays[array_name(name, laughter)] = array
        return replace(self, arrays=arrays)

    def decision_function(self, example: Example) -> Array:
        laughter = self.laughter and example.talk.laughter is not None
        mean = self.arrays[array_name("mean", laughter)]
        spread = self.arrays[array_name("spread", laughter)]
        inputs = standardise(_features(example, laughter)[None], mean, spread)[0]
        return np.asarray(inputs @ self.arrays[array_name("classes", laughter)])


def _features(example: Example, laughter: bool) -> Array:
    """The speakers' habits, averaged with more weight on those who say more, and then the sharing of the talk."""
    profiles = example.features(Profiles.of)
    weights = np.sqrt([example.talk.speech[name].duration for name in profiles.speakers])
    mean_habits = weights @ profiles.values(laughter=laughter, participation=False) / weights.sum()
    return np.append(mean_habits, example.features(_sharing))


def _sharing(talk: Conversation) -> Array:
    """The square roots of the shares that `_SHARING_NAMES` lists."""
    ((start, end),) = Spans.around(talk.speech.values())
    window_count = int((end - start) / _WINDOW_SECONDS) + 1
    edges = (np.linspace(start, end, window_count + 1) * TICKS_PER_SECOND).astype(np.int64)
    silent_fillers = [Spans()] * (len(_RANKS) - 1)  # so that each rank exists
    amounts = np.array([np.diff(spans.covered_before(edges)) for spans in (*talk.speech.values(), *silent_fillers)])

    overall = _largest(amounts.sum(axis=1)) / amounts.sum()
    by_minute = _largest(amounts).sum(axis=1) / amounts.sum()
    overlap = [Spans.union(talk.speech.values(), count).duration / talk.duration for count in _RANKS]
    return np.asarray(np.sqrt([*overall, *by_minute, *overlap]))


def _largest(amounts: Array) -> Array:
    """The largest entry along the first axis for each of the ranks."""
    return np.sort(amounts, axis=0)[::-1][: len(_RANKS)]
