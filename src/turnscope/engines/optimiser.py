"""Gradient descent for the network."""

from collections.abc import Callable

import numpy as np

from turnscope.core.progress import tracked
from turnscope.engines.network import Floats, Network, Weights


def optimise(
    network: Network,
    gradients: Callable[[Network], Weights],
    steps: int,
    rate: float,
    orthogonal: bool = False,
    decay: float = 0.03,
) -> Network:
    """Adam with decoupled weight decay (Loshchilov and Hutter 2019). The rate rises briefly, then falls to zero.

    With `orthogonal`, the blocks' matrices move equally far in every direction of their mean gradient instead, as in
    the Muon optimiser, which needs fewer steps.
    """
    weights = {name: array.copy() for name, array in network.weights.items()}
    network = Network(weights)
    mean, square = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
    usual = np.inf
    for step in tracked("Training", range(1, steps + 1), steps):
        found = gradients(network)
        # A rare batch with a far larger gradient than usual would undo many steps.
        norm = float(np.sqrt(sum(np.vdot(array, array) for array in found.values()))) + 1e-12
        scale = min(1.0, 2 * usual / norm)
        usual = norm if step == 1 else 0.98 * usual + 0.02 * norm * scale
        size = rate * min(step / (0.03 * steps + 1), (steps - step + 1) / steps)
        for name, array in weights.items():
            mean[name] += 0.1 * (scale * found[name] - mean[name])
            if orthogonal and array.ndim == 3:
                change = _orthogonalised(mean[name] + 0.1 * scale * found[name])
            else:
                square[name] += 0.01 * (np.square(scale * found[name]) - square[name])
                change = mean[name] / (1 - 0.9**step) / (np.sqrt(square[name] / (1 - 0.99**step)) + 1e-9)
            array -= size * (change + decay * array * ("bias" not in name))
    return network


def _orthogonalised(matrices: Floats) -> Floats:
    """Singular values brought near one by Newton-Schulz steps, then scaled to the size of a step of Adam."""
    x = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + np.float32(1e-12))
    for _ in range(5):
        gram = x @ x.swapaxes(1, 2)
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return np.asarray(x * (0.25 * x.shape[1] ** 0.5), np.float32)
