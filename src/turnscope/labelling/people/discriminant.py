"""Gaussian classes with one shared covariance, drawn towards a sphere so that a few examples are enough."""

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows

_PULL = 0.8  # examples' worth, of each class's mean towards everyone's


def discriminants(values: Array, classes: Rows, count: int, weights: Array, shrinkage: float) -> Array:
    """[features + 1, classes]: the weights of each class's log density, and its constant. `values` are centred."""
    members = (classes[:, None] == np.arange(count)) * weights[:, None]
    means = members.T @ values / (members.sum(axis=0) + _PULL)[:, None]
    residuals = (values - means[classes]) * np.sqrt(weights)[:, None]
    within = residuals.T @ residuals / (len(values) - len(set(classes.tolist())) + 1)
    sphere = 1.5 * max(np.trace(within), 0.2 * np.square(values).sum() / len(values), 1e-3) / len(within)
    slopes = np.linalg.solve((1 - shrinkage) * within + shrinkage * sphere * np.eye(len(within)), means.T)
    return np.vstack([slopes, -(means.T * slopes).sum(axis=0) / 2])
