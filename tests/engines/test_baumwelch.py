import itertools

import numpy as np
import pytest

from turnscope.engines.baumwelch import GaussianHMMs

FRAMES = 4
STATES = 3


@pytest.fixture
def sequences():
    return np.random.default_rng(0).normal(size=(30, FRAMES, 2))


@pytest.fixture
def models(sequences):
    return GaussianHMMs.fit(sequences, 2, STATES, np.random.default_rng(1), passes=1)


def test_the_forward_pass_sums_over_all_paths(sequences, models):
    squares = (sequences[0, :, None] - models.means[1]) ** 2 / models.variances[1]
    densities = (np.exp(-squares / 2) / np.sqrt(2 * np.pi * models.variances[1])).prod(axis=2)
    total = 0
    for path in itertools.product(range(STATES), repeat=FRAMES):
        prior = models.initial[1, path[0]] * models.transitions[1, path[:-1], path[1:]].prod()
        total += prior * densities[range(FRAMES), path].prod()
    assert models.log_likelihoods(sequences)[1, 0] == pytest.approx(np.log(total))


def test_each_step_of_training_raises_the_likelihood(sequences, models):
    for _ in range(5):
        before = models.log_likelihoods(sequences).sum(axis=1)
        models = models.reestimate(sequences)
        assert (models.log_likelihoods(sequences).sum(axis=1) > before).all()
