"""Labelling a group as a whole by the behaviour and membership models (Laskowski 2011, section 17.5)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import factorial
from typing import NamedTuple, Self

import numpy as np

from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Array, HeldOut
from turnscope.labelling.people import behaviour
from turnscope.labelling.people.behaviour import FEATURES, Framing, LabelledObservation, LogDensities, Observation
from turnscope.labelling.people.constraints import Quota, assign_optimally, permutations
from turnscope.labelling.people.group import UNLABELLED, GroupLabeller, conversation_type
from turnscope.labelling.results import Classification
from turnscope.labelling.sequences import Rows
from turnscope.labelling.training.scoring import accuracy, recording_confusion
from turnscope.models.modelfile import Arrays

_SMOOTHING_CANDIDATES = (3.0, 1.0, 10.0, 0.3, 30.0)
"""Of candidates that do equally well, the earliest is taken."""
_MAX_LABELLINGS = 50_000
_PRIOR_COUNT = 0.1


class BehaviourScores(NamedTuple):
    """What scoring one recording takes. The densities wait for `predict`, since they depend on the smoothing."""

    observation: Observation
    arrays: Arrays


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BehaviourClassifier(GroupLabeller):
    """Finds the likeliest labelling, marginalised over the types of conversation in the labels (equation 17.2).

    It tries every allowed labelling if there are up to 50,000. Otherwise it starts from the best one without the pairs'
    features, and changes a label or swaps two for as long as that helps.

    Its arrays are the cumulants `singles` and `pairs`, and the log priors of the labels in each type of conversation
    (`members`) and of the `types`.
    """

    kind = "participants-behaviour"
    cues: tuple[str, ...] = FEATURES
    """The interaction features that it uses."""
    framings: tuple[Framing, ...] = field(default=(Framing(),), metadata={STORED_AS: "families"})
    """The framings, under each of which it measures all of `cues`."""
    estimate: str = "ising"
    """How the features are estimated, as in `interaction`."""
    types: tuple[str, ...] = ()
    """The labels of whole conversations. An empty one stands for none."""
    smoothing: float = 3.0
    """The weight of the less specific cumulants, in examples."""

    def __post_init__(self) -> None:
        super().__post_init__()
        behaviour.check_features(self.cues)

    def configure(self, examples: Sequence[Example]) -> Self:
        types = {conversation_type(example) for example in examples}
        return replace(super().configure(examples), types=tuple(sorted(types)))

    def _observe(self, example: Example) -> Observation:
        return behaviour.observe(example, self.cues, self.framings, self.estimate)

    def fit(self, examples: Sequence[Example]) -> Self:
        conversations = []
        type_counts = np.zeros(len(self.types))
        label_counts = np.full((len(self.types), len(self.classes)), _PRIOR_COUNT)
        for example in examples:
            type_index = self.types.index(conversation_type(example)) if len(self.types) > 1 else 0
            targets = self.targets(example)
            conversations.append(LabelledObservation(self._observe(example), type_index, targets))
            type_counts[type_index] += 1
            np.add.at(label_counts[type_index], targets[targets != UNLABELLED], 1)
        arrays = behaviour.fit_cumulants(conversations, len(self.types), len(self.classes))
        arrays["members"] = _log_frequencies(label_counts)
        arrays["types"] = _log_frequencies(type_counts + _PRIOR_COUNT)
        return replace(self, arrays=arrays)

    def decision_function(self, example: Example) -> BehaviourScores:
        return BehaviourScores(self._observe(example), self.arrays)

    def calibrate(self, held_out: HeldOut) -> Self:
        """The model with the smoothing that labels the held-out speakers most accurately."""
        candidates = [replace(self, smoothing=weight) for weight in _SMOOTHING_CANDIDATES]
        return max(candidates, key=lambda model: model._accuracy(held_out))

    def _accuracy(self, held_out: HeldOut) -> float:
        counts = [
            recording_confusion(self.task, self.classes, example, self.predict(example, scores))
            for example, scores in held_out
        ]
        return float(accuracy(np.sum(counts, axis=0)))

    def predict(self, example: Example, scores: BehaviourScores) -> Classification:
        smooth = partial(behaviour.interpolate, weight=self.smoothing)
        densities = behaviour.log_densities(scores.observation, scores.arrays, smooth)
        with_membership = densities.singles + scores.arrays["members"][:, None]  # equation 17.19
        search = _Search(LogDensities(with_membership, densities.pairs), scores.arrays["types"], self.quotas)
        return self._classification(example, search.run())


class _Search:
    """The search for the best labelling of one group."""

    def __init__(self, densities: LogDensities, type_log_priors: Array, quotas: Sequence[Quota]) -> None:
        self.densities = densities
        self.type_log_priors = type_log_priors
        self.quotas = quotas
        self.limits = np.array([quota.limit for quota in quotas])
        self.is_required = np.array([quota.required for quota in quotas])

    def run(self) -> Rows:
        """Each speaker's label."""
        speaker_count = self.densities.singles.shape[1]
        class_count = len(self.quotas)
        if class_count**speaker_count <= _MAX_LABELLINGS:
            candidates = np.indices((class_count,) * speaker_count).reshape(speaker_count, -1).T
        elif self.limits.sum() == speaker_count and factorial(speaker_count) <= _MAX_LABELLINGS:
            labels = np.repeat(np.arange(class_count), self.limits)
            candidates = labels[permutations(speaker_count, speaker_count)]
        else:
            starts = [assign_optimally(of_type, self.quotas) for of_type in self.densities.singles]
            candidates = np.array([self._climb(labels) for labels in starts])
        return self._best(candidates)

    def _climb(self, labels: Rows) -> Rows:
        """The local optimum that single changes and swaps lead to from `labels`."""
        while True:
            better = self._best(_neighbours(labels, len(self.quotas)))
            if (better == labels).all():
                return labels
            labels = better

    def _best(self, labellings: Rows) -> Rows:
        """The likeliest of those [labellings, speakers] that break the quotas least."""
        counts = (labellings[..., None] == np.arange(len(self.quotas))).sum(axis=1)
        surplus = np.maximum(counts - self.limits, 0)
        shortfall = self.is_required * np.maximum(self.limits - counts, 0)
        violations = (surplus + shortfall).sum(axis=1)
        labellings = labellings[violations == violations.min()]
        by_type = self.densities.of_labellings(labellings) + self.type_log_priors[:, None]
        return np.asarray(labellings[np.logaddexp.reduce(by_type, axis=0).argmax()])


def _neighbours(labels: Rows, class_count: int) -> Rows:
    """The labelling itself, those with one label changed, and those with two swapped."""
    speaker_count = len(labels)
    changed = np.where(np.eye(speaker_count, dtype=bool), np.arange(class_count)[:, None, None], labels)
    firsts, seconds = np.triu_indices(speaker_count, 1)
    swapped = np.tile(labels, (len(firsts), 1))
    rows = np.arange(len(firsts))
    swapped[rows, firsts] = labels[seconds]
    swapped[rows, seconds] = labels[firsts]
    return np.vstack([labels, changed.reshape(-1, speaker_count), swapped])


def _log_frequencies(counts: Array) -> Array:
    return np.asarray(np.log(counts / counts.sum(axis=-1, keepdims=True)))
