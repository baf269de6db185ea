import numpy as np
import pytest
from scipy import stats

from turnscope.engines.bootstrap import CONFIDENCE, RESAMPLES, bootstrap_interval, percentile_interval, resample


def mean_of(values):
    return lambda counts: counts @ values / len(values)


def test_each_resample_draws_as_many_units_as_there_are_with_replacement():
    counts = resample(10)
    assert counts.shape == (RESAMPLES, 10)
    assert (counts.sum(axis=1) == 10).all()
    assert counts.mean(axis=0) == pytest.approx(1, abs=0.1)
    assert (counts == 0).mean() == pytest.approx(0.9**10, abs=0.02)


def test_the_seed_decides_the_draws():
    assert np.array_equal(resample(5, seed=3, resamples=20), resample(5, seed=3, resamples=20))
    assert not np.array_equal(resample(5, seed=3, resamples=20), resample(5, seed=4, resamples=20))


def test_the_interval_leaves_out_equal_tails_of_the_stated_size():
    low, high = percentile_interval(np.linspace(0, 1, 1001))
    assert high - low == pytest.approx(CONFIDENCE)
    assert low == pytest.approx(1 - high)


def test_one_unit_gives_an_interval_of_no_width():
    assert bootstrap_interval(mean_of(np.array([4.0])), 1) == (4, 4)


def test_it_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=60)
    theirs = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap_interval(mean_of(values), len(values)) == pytest.approx(tuple(theirs), abs=0.03)


def test_intervals_hold_the_true_mean_about_as_often_as_they_claim():
    samples = np.random.default_rng(0).normal(size=(1000, 50))
    intervals = [bootstrap_interval(mean_of(values), 50, seed, resamples=300) for seed, values in enumerate(samples)]
    assert np.mean([low < 0 < high for low, high in intervals]) == pytest.approx(CONFIDENCE, abs=0.03)
