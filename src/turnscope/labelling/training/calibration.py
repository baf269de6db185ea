"""Temperature scaling, which turns scores into calibrated probabilities."""

from collections.abc import Callable

import numpy as np

from turnscope.labelling.labeller import Array

_COARSE_RATIO = 4.0
_COARSE_STEPS = 9
_FINE_OCTAVES = (-1, -0.5, 0, 0.5, 1)
_PROBABILITY_FLOOR = 1e-4


def inverse_temperature(true_probabilities: Callable[[float], Array], highest: float = 64) -> float:
    """Search a coarse and then a fine grid for the factor on all scores that makes the true labels likeliest.

    The labels are smoothed a little, so that a few held-out successes do not make a model certain.

    Args:
        true_probabilities: Given a factor, the probability that each held-out example then has of its true label.
        highest: The top of the coarse grid.
    """

    def log_likelihood(factor: float) -> float:
        probabilities = true_probabilities(factor)
        smoothing = 1 / (len(probabilities) + 2)
        if_right = np.log(probabilities + _PROBABILITY_FLOOR)
        if_wrong = np.log(1 - probabilities + _PROBABILITY_FLOOR)
        return float(((1 - smoothing) * if_right + smoothing * if_wrong).sum())

    coarse = max((highest / _COARSE_RATIO**step for step in range(_COARSE_STEPS)), key=log_likelihood)
    return max((coarse * 2.0**octaves for octaves in _FINE_OCTAVES), key=log_likelihood)
