"""Turning scores into chances that hold."""

from collections.abc import Callable

import numpy as np

from turnscope.labelling.labeller import Array


def inverse_temperature(chances: Callable[[float], Array], highest: float = 64) -> float:
    """The factor on all scores under which the true labels' `chances` are highest.

    Each truth is doubted a little, so that a few held-out successes do not make a model certain.
    """

    def merit(factor: float) -> float:
        found = chances(factor)
        doubt = 1 / (len(found) + 2)
        return float(((1 - doubt) * np.log(found + 1e-4) + doubt * np.log(1 - found + 1e-4)).sum())

    rough = max((highest / 4.0**step for step in range(9)), key=merit)
    return max((rough * 2.0**step for step in (-1, -0.5, 0, 0.5, 1)), key=merit)
