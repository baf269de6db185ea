"""The behaviour model: a Gaussian for each interaction feature, by label and by pair (Laskowski 2011, section 17.5.3).

The model is held as cumulants: the count, the sum and the sum of squares of each feature. Those of one participant's
features have the shape [3, features, types of conversation, labels], and those of pairs have a second axis of labels.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.people.interaction import PAIR_FEATURES, SINGLE_FEATURES, interaction
from turnscope.labelling.sequences import Rows
from turnscope.models.modelfile import Arrays

FEATURES = SINGLE_FEATURES + PAIR_FEATURES

_POWERS = 3
_TYPE_AXIS = 2
"""The axis of the cumulants after which the axes of labels follow."""
_MIN_COUNT = 1e-9
_VARIANCE_FLOOR_SHARE = 0.01
"""The share of a feature's mean variance that is added to each of its variances."""
_MIN_VARIANCE = 1e-12


class Framing(NamedTuple):
    """One way to frame a conversation, which gives one family of features. The fields are those of `interaction`."""

    step: float = 0.1
    bridge: float = 0.0
    layer: str = "speech"


class Observation(NamedTuple):
    """The interaction features of one conversation."""

    singles: Array
    """[features, speakers]"""
    pairs: Array
    """[features, speakers, speakers]"""


class LabelledObservation(NamedTuple):
    """One conversation to learn from."""

    observation: Observation
    conversation_type: int
    labels: Rows
    """Each speaker's class. A negative one counts for no class."""


class LogDensities(NamedTuple):
    """The log density of one conversation's features under each label, summed over the features."""

    singles: Array
    """[types, speakers, labels]"""
    pairs: Array
    """[types, speakers, speakers, labels, labels]"""

    def of_labellings(self, labellings: Rows) -> Array:
        """[types, labellings]: the log density of each of the [labellings, speakers] (equation 16.13)."""
        total = sum(self.singles[:, speaker, labels] for speaker, labels in enumerate(labellings.T))
        for first, second in zip(*np.triu_indices(labellings.shape[1], 1), strict=True):
            both_ways = self.pairs[:, first, second] + self.pairs[:, second, first].swapaxes(1, 2)
            total += both_ways[:, labellings[:, first], labellings[:, second]]
        return np.asarray(total)


def check_features(features: Sequence[str]) -> None:
    """Raise `InputError` if one of `features` does not exist."""
    for name in features:
        if name not in FEATURES:
            raise InputError(f"there is no cue {quoted(name)}, only {listed(list(FEATURES), len(FEATURES))}")


def observe(example: Example, features: Sequence[str], framings: Sequence[Framing], estimate: str) -> Observation:
    """The named features under each framing in turn."""
    interactions = [example.features(interaction, estimate, *framing) for framing in framings]
    singles = [family.feature(name) for family in interactions for name in features if name in SINGLE_FEATURES]
    pairs = [family.feature(name) for family in interactions for name in features if name in PAIR_FEATURES]
    speaker_count = len(interactions[0].names)
    return Observation(np.reshape(singles, (-1, speaker_count)), np.reshape(pairs, (-1, speaker_count, speaker_count)))


def fit_cumulants(conversations: Sequence[LabelledObservation], type_count: int, class_count: int) -> dict[str, Array]:
    """The cumulants of `singles` and of `pairs` (equations 17.5 and 17.6)."""
    first = conversations[0].observation
    singles = np.zeros((_POWERS, len(first.singles), type_count, class_count))
    pairs = np.zeros((_POWERS, len(first.pairs), type_count, class_count, class_count))
    for observation, conversation_type, labels in conversations:
        one_hot = (labels[:, None] == np.arange(class_count)).astype(float)
        off_diagonal = 1 - np.eye(len(labels))
        pair_values = np.nan_to_num(observation.pairs)
        for power in range(_POWERS):
            singles[power, :, conversation_type] += observation.singles**power @ one_hot
            pairs[power, :, conversation_type] += one_hot.T @ (pair_values**power * off_diagonal) @ one_hot
    return {"singles": singles, "pairs": pairs}


def interpolate(cumulants: Array, weight: float) -> Array:
    """The cumulants, interpolated with those that ignore the type or labels (equations 17.17 and 17.18).

    Each less specific cumulant adds `weight` examples' worth, divided by the number of axes that it ignores, or less
    if it has few examples itself.
    """
    axes = range(_TYPE_AXIS, cumulants.ndim)
    total = cumulants.copy()
    for subset in range(1, 2 ** len(axes)):
        ignored = tuple(axis for bit, axis in enumerate(axes) if subset & (1 << bit))
        pooled = cumulants.sum(axis=ignored, keepdims=True)
        total += pooled * weight / (pooled[0] + weight) / len(ignored)
    return total


def back_off(cumulants: Array, cutoff: float) -> Array:
    """The cumulants, with everyone's for a label that has no more than `cutoff` examples (section 16.7.4)."""
    pooled = cumulants.sum(axis=tuple(range(_TYPE_AXIS, cumulants.ndim)), keepdims=True)
    return np.where(cumulants[0] > max(cutoff, 1), cumulants, pooled)


def log_densities(observation: Observation, cumulants: Arrays, smooth: Callable[[Array], Array]) -> LogDensities:
    """Score a conversation under the result of `fit_cumulants`, after `smooth` has been applied to each array."""
    return LogDensities(
        singles=_gaussian_log_densities(observation.singles, smooth(cumulants["singles"])),
        pairs=_gaussian_log_densities(observation.pairs, smooth(cumulants["pairs"])),
    )


def _gaussian_log_densities(values: Array, cumulants: Array) -> Array:
    """One array of `LogDensities`, but for a constant. A missing value scores 0."""
    counts = np.maximum(cumulants[0], _MIN_COUNT)
    means = cumulants[1] / counts
    variances = np.maximum(cumulants[2] / counts - means**2, 0)
    mean_variances = variances.mean(axis=tuple(range(1, variances.ndim)), keepdims=True)
    variances = variances + _VARIANCE_FLOOR_SHARE * mean_variances + _MIN_VARIANCE

    # All three are broadcast to [features, types, speakers..., labels...].
    arity = values.ndim - 1
    speaker_axes = tuple(range(2, 2 + arity))
    means = np.expand_dims(means, speaker_axes)
    variances = np.expand_dims(variances, speaker_axes)
    values = np.expand_dims(values, (1, *range(-arity, 0)))
    return np.asarray(np.nansum(-(np.square(values - means) / variances + np.log(variances)) / 2, axis=0))
