import numpy as np
import pytest

import turnscope as ts
from turnscope.engines.bootstrap import resample
from turnscope.measures.pooling import MedianSample, RatioSample, Units, pooled_median, pooled_ratio


def test_stretches_share_the_observed_time_equally():
    observed = ts.Spans([(10, 110), (500, 700)])
    assert Units.of(observed, whole=False).seconds(observed).tolist() == [30] * 10
    assert Units.of(observed, whole=True).seconds(observed).tolist() == [300]


def test_a_ratio_is_one_of_sums_and_unknown_without_a_denominator():
    samples = [RatioSample(np.array([1.0, 2]), np.array([2.0, 8])), RatioSample(np.zeros(1), np.zeros(1))]
    weights = np.array([[1.0, 1, 1], [2, 1, 0], [0, 0, 3]])
    assert pooled_ratio(samples, weights) == pytest.approx([3 / 10, 4 / 12, np.nan], nan_ok=True)


def test_a_resampled_median_is_that_of_the_values_repeated_as_their_units_are_drawn():
    rng = np.random.default_rng(0)
    values = rng.normal(size=40)
    units = rng.integers(3, size=40)
    samples = [MedianSample(values[:25], units[:25], 3), MedianSample(values[25:], units[25:], 3)]
    weights = np.vstack([np.ones(6), resample(6, resamples=50)])
    pooled_units = np.concatenate([units[:25], units[25:] + 3])
    expected = [np.median(np.repeat(values, counts[pooled_units])) for counts in weights.astype(int)]
    assert pooled_median(samples, weights) == pytest.approx(expected)
