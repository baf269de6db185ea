"""Gaussian mixtures with diagonal covariances."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_TOLERANCE = 0.01
"""Training stops when the mean log likelihood of a row rises by less than this."""


class Mixture(NamedTuple):
    """The parameters of one mixture."""

    means: Array
    """[components, features]."""
    variances: Array
    """[components, features]."""
    weights: Array
    """[components], which sum to one."""


def fit_mixture(rows: Array, components: int, floor: float, rounds: int = 100) -> Mixture:
    """Fit a mixture by expectation maximisation, from a fixed seed.

    Args:
        rows: [examples, features].
        components: How many Gaussians it has.
        floor: What is added to each variance.
        rounds: The most iterations to run.
    """
    # scikit-learn is slow to import, and scoring does not need it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(
        components, covariance_type="diag", reg_covar=floor, tol=_TOLERANCE, max_iter=rounds, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows)
    return Mixture(model.means_, model.covariances_, model.weights_)


def component_scores(values: Array, means: Array, variances: Array, weights: Array) -> Array:
    """Return each component's log weight plus its log density, without the term in 2π that they all share.

    `values` is [..., features], and the result is [..., components].
    """
    precisions = 1 / variances
    scores: Array = values @ (means * precisions).T - np.square(values) @ (precisions / 2).T
    scores += np.log(weights) + (np.log(precisions) - np.square(means) * precisions).sum(axis=1) / 2
    return scores
