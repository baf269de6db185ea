"""Logistic probabilities and regression, without overflow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    probabilities: NDArray[Any] = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


def log_bernoulli(logits: NDArray[Any], outcomes: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The log probability of each outcome, where `logits` are those of its being true."""
    against = np.where(outcomes, -logits, logits)
    return -(np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))).astype(np.float64)


def logistic_regression(
    inputs: NDArray[Any], hits: NDArray[Any], trials: NDArray[Any], prior: NDArray[Any], precision: float
) -> NDArray[np.float64]:
    """The likeliest weights under a Gaussian prior, by reweighted least squares with the step halved as needed."""

    def loss(weights: NDArray[np.float64]) -> float:
        logits = inputs @ weights
        return float(
            trials @ np.logaddexp(0, logits) - hits @ logits + precision / 2 * np.square(weights - prior).sum()
        )

    weights = prior.astype(np.float64)
    for _ in range(100):
        chances = sigmoid(inputs @ weights)
        slope = inputs.T @ (trials * chances - hits) + precision * (weights - prior)
        curvature = inputs.T * (trials * chances * (1 - chances)) @ inputs + precision * np.eye(len(weights))
        change, now = np.linalg.solve(curvature, slope), loss(weights)
        while np.abs(change).max() > 1e-7 and loss(weights - change) > now:
            change /= 2
        weights -= change
        if np.abs(change).max() <= 1e-7:
            break
    return weights


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis."""
    powers: NDArray[Any] = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
