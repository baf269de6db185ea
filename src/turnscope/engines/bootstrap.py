"""The percentile bootstrap (Efron 1979), over whatever units are independent: recordings, or stretches of them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 2000
CONFIDENCE = 0.95
_TAILS = [0.025, 0.975]

type Counts = NDArray[np.float64]
"""[resamples, units]: how often each unit was drawn."""


def resample(units: int, seed: int = 0, resamples: int = RESAMPLES) -> Counts:
    """Draw as many units as there are, with replacement, `resamples` times. The same seed gives the same draws."""
    rng = np.random.default_rng(seed)
    return rng.multinomial(units, np.full(units, 1 / units), resamples).astype(np.float64)


def percentile_interval(estimates: ArrayLike) -> tuple[float, float]:
    """Return the ends of the central 95% of a statistic's resampled values."""
    low, high = np.quantile(np.asarray(estimates), _TAILS).tolist()
    return low, high


def bootstrap_interval(
    statistic: Callable[[Counts], ArrayLike], units: int, seed: int = 0, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """Return the 95% confidence interval of a statistic.

    Args:
        statistic: Gives one value for each row of the counts, with each unit weighted by its count.
        units: How many independent units there are.
        seed: The seed of the draws.
        resamples: How many rows of counts to draw.
    """
    return percentile_interval(statistic(resample(units, seed, resamples)))
