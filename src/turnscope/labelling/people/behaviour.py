"""The behaviour model: a Gaussian for each interaction feature, by label and by pair (Laskowski 2011, 17.5.3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from turnscope.core.errors import InputError, listed, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.people.interaction import PAIRS, SINGLES, interaction
from turnscope.labelling.sequences import Rows

FEATURES = SINGLES + PAIRS


class Family(NamedTuple):
    """One way to frame a conversation."""

    step: float = 0.1
    bridge: float = 0.0
    layer: str = "speech"


class Observed(NamedTuple):
    singles: Array
    """[features, speakers]"""
    pairs: Array
    """[features, speakers, speakers]"""


def check_features(features: Sequence[str]) -> None:
    if unknown := [one for one in features if one not in FEATURES]:
        raise InputError(f"there is no cue {quoted(unknown[0])}, only {listed(list(FEATURES), 9)}")


def observe(case: Example, features: Sequence[str], families: Sequence[Family], estimate: str) -> Observed:
    found = [case.features(interaction, estimate, *family) for family in families]
    people = len(found[0].names)
    singles, pairs = (
        [one.feature(name) for one in found for name in features if name in kind] for kind in (SINGLES, PAIRS)
    )
    return Observed(np.reshape(singles, (-1, people)), np.reshape(pairs, (-1, people, people)))


def cumulants(seen: Sequence[tuple[Observed, int, Rows]], types: int, classes: int) -> dict[str, Array]:
    """Equations 17.5 and 17.6, from each one's features, type and labels: [3, features, type, label(, label)]."""
    singles, pairs = (
        np.zeros((3, len(seen[0][0].singles), types, classes)),
        np.zeros((3, len(seen[0][0].pairs), types, classes, classes)),
    )
    for observed, kind, labels in seen:
        members, apart = (labels[:, None] == np.arange(classes)) * 1.0, 1 - np.eye(len(labels))
        for power in range(3):
            singles[power, :, kind] += observed.singles**power @ members
            pairs[power, :, kind] += members.T @ (np.nan_to_num(observed.pairs) ** power * apart) @ members
    return {"singles": singles, "pairs": pairs}


def smoothed(sums: Array, weight: float) -> Array:
    """Equations 17.17 and 17.18. Each less specific cumulant adds `weight` examples' worth, or less if it has few."""
    total = sums.copy()
    for number in range(1, 2 ** (sums.ndim - 2)):
        broad = sums.sum(axis=tuple(axis for axis in range(2, sums.ndim) if number >> (axis - 2) & 1), keepdims=True)
        total += broad * weight / (broad[0] + weight) / number.bit_count()
    return total


def backed_off(sums: Array, fewest: float) -> Array:
    """Section 16.7.4: a label with no more than `fewest` examples takes everyone's cumulants."""
    return np.where(sums[0] > max(fewest, 1), sums, sums.sum(axis=tuple(range(2, sums.ndim)), keepdims=True))


def log_densities(values: Array, sums: Array) -> Array:
    """[type, speaker(, speaker), label(, label)], summed over the features. A missing value scores 0."""
    labels = sums.ndim - 3
    count = np.maximum(sums[0], 1e-9)
    mean = sums[1] / count
    variance = np.maximum(sums[2] / count - mean**2, 0)
    variance = variance + 0.01 * variance.mean(axis=tuple(range(1, variance.ndim)), keepdims=True) + 1e-12
    mean, variance = (np.expand_dims(array, tuple(range(2, 2 + labels))) for array in (mean, variance))
    values = np.expand_dims(values, (1, *range(-labels, 0)))
    return np.asarray(np.nansum(-(np.square(values - mean) / variance + np.log(variance)) / 2, axis=0))


def group_scores(singles: Array, pairs: Array, groups: Rows) -> Array:
    """[type, groups]: equation 16.13 for each of [groups, speakers] labellings."""
    total = sum(singles[:, person, column] for person, column in enumerate(groups.T))
    for one, other in zip(*np.triu_indices(groups.shape[1], 1), strict=True):
        total += (pairs[:, one, other] + pairs[:, other, one].swapaxes(1, 2))[:, groups[:, one], groups[:, other]]
    return np.asarray(total)
