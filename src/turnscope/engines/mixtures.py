"""Gaussian mixtures with diagonal covariances."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def fit_mixture(rows: Array, components: int, floor: float, rounds: int = 100) -> tuple[Array, Array, Array]:
    """Means, variances and weights, by expectation maximisation. `floor` is added to each variance."""
    import warnings

    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(
        components, covariance_type="diag", reg_covar=floor, tol=0.01, max_iter=rounds, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(rows)
    return model.means_, model.covariances_, model.weights_


def component_scores(values: Array, means: Array, variances: Array, weights: Array) -> Array:
    """[..., components] log weighted densities of [..., features], but for a constant."""
    precisions = 1 / variances
    scores: Array = values @ (means * precisions).T - np.square(values) @ (precisions / 2).T
    scores += np.log(weights) + (np.log(precisions) - np.square(means) * precisions).sum(axis=1) / 2
    return scores
