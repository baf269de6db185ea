"""Logistic probabilities and regression, without overflow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MAX_NEWTON_STEPS = 100
_TOLERANCE = 1e-7
"""Fitting stops when no weight moves further than this."""


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    """Turn logits into probabilities."""
    probabilities: NDArray[Any] = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Turn logits into probabilities that sum to one along the last axis."""
    powers: NDArray[Any] = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def log_bernoulli(logits: NDArray[Any], outcomes: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the natural log probability of each outcome, where `logits` are those of its being true."""
    logits_against = np.where(outcomes, -logits, logits)
    softplus = np.maximum(logits_against, 0) + np.log1p(np.exp(-np.abs(logits_against)))
    return -np.asarray(softplus, np.float64)


def logistic_regression(
    inputs: NDArray[Any], hits: NDArray[Any], trials: NDArray[Any], prior: NDArray[Any], precision: float
) -> NDArray[np.float64]:
    """Find the most probable weights under a Gaussian prior, by Newton's method with the step halved as needed.

    Args:
        inputs: [rows, features]. For a bias, include a column of ones.
        hits: How often each row's outcome was true.
        trials: How often each row was seen.
        prior: The prior's mean, for each feature. The search starts there.
        precision: The inverse of the prior's variance.

    Returns:
        A weight for each feature.
    """

    def loss(weights: NDArray[np.float64]) -> float:
        logits = inputs @ weights
        cross_entropy = trials @ np.logaddexp(0, logits) - hits @ logits
        return float(cross_entropy + precision / 2 * np.square(weights - prior).sum())

    weights = prior.astype(np.float64)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = sigmoid(inputs @ weights)
        gradient = inputs.T @ (trials * probabilities - hits) + precision * (weights - prior)
        variances = trials * probabilities * (1 - probabilities)
        hessian = inputs.T * variances @ inputs + precision * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        current_loss = loss(weights)
        while np.abs(step).max() > _TOLERANCE and loss(weights - step) > current_loss:
            step /= 2
        weights -= step
        if np.abs(step).max() <= _TOLERANCE:
            break
    return weights
