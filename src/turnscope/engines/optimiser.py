"""Gradient descent for the network."""

from collections.abc import Callable

import numpy as np

from turnscope.core.progress import tracked
from turnscope.engines.network import Floats, Network, Weights

_WARM_UP_SHARE = 0.03
"""The fraction of the steps over which the learning rate rises."""

_MOMENTUM_RATE = 0.1
"""How far the running mean of the gradient moves towards each new one: Adam's 1 - β₁."""
_SECOND_MOMENT_RATE = 0.01
"""The same for its square: Adam's 1 - β₂."""
_ADAM_EPSILON = 1e-9

_CLIP_RATIO = 2
"""A gradient's norm is held to this many times the running mean of the norms."""
_NORM_RATE = 0.02
"""How far that running mean moves towards each new norm."""
_NORM_EPSILON = 1e-12

_NEWTON_SCHULZ_STEPS = 5
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
"""Of the first, third and fifth powers of each singular value."""
_ADAM_STEP_RMS = 0.25
"""The root mean square that an orthogonal step is scaled to, so that one learning rate serves both kinds of step."""


def optimise(
    network: Network,
    gradients: Callable[[Network], Weights],
    steps: int,
    rate: float,
    orthogonal: bool = False,
    decay: float = 0.03,
) -> Network:
    """Train a copy of a network by Adam with decoupled weight decay (Loshchilov and Hutter 2019).

    Args:
        network: The weights to start from, which are left as they are.
        gradients: Gives the gradient of the loss on a new batch, for the current weights.
        steps: How many batches to take.
        rate: The learning rate. It is reached, nearly, after a short warm-up, and then falls linearly to zero.
        orthogonal: Move the blocks' matrices equally far in every direction of their mean gradient instead, as the
            Muon optimiser does. That needs fewer steps.
        decay: The weight decay, as a multiple of the learning rate. Biases have none.
    """
    weights = {name: array.copy() for name, array in network.weights.items()}
    network = Network(weights)
    moments = {name: _Moments(array) for name, array in weights.items()}
    clipper = _GradientClipper()
    for step in tracked("Training", range(1, steps + 1), steps):
        batch_gradients = gradients(network)
        scale = clipper.scale_for(batch_gradients)
        learning_rate = rate * _schedule(step, steps)
        for name, array in weights.items():
            is_block_matrix = array.ndim == 3
            if orthogonal and is_block_matrix:
                update = moments[name].orthogonal_update(batch_gradients[name], scale)
            else:
                update = moments[name].adam_update(batch_gradients[name], scale, step)
            if "bias" not in name:
                update = update + decay * array
            array -= learning_rate * update
    return network


def _schedule(step: int, steps: int) -> float:
    """Return the share of the learning rate that applies at a step, counting from 1."""
    rising = step / (_WARM_UP_SHARE * steps + 1)
    falling = (steps - step + 1) / steps
    return min(rising, falling)


class _GradientClipper:
    """Scales down the rare batch with a far larger gradient than usual, which would undo many steps."""

    def __init__(self) -> None:
        self._mean_norm: float | None = None

    def scale_for(self, gradients: Weights) -> float:
        """Return the factor, at most 1, to multiply these gradients by."""
        norm = float(np.sqrt(sum(np.vdot(array, array) for array in gradients.values()))) + _NORM_EPSILON
        if self._mean_norm is None:
            self._mean_norm = norm
            return 1.0
        scale = min(1.0, _CLIP_RATIO * self._mean_norm / norm)
        self._mean_norm = (1 - _NORM_RATE) * self._mean_norm + _NORM_RATE * norm * scale
        return scale


class _Moments:
    """The running means of one array's gradient and of its square. Each update takes in `scale * gradient`."""

    def __init__(self, array: Floats) -> None:
        self._first = np.zeros_like(array)
        self._second = np.zeros_like(array)

    def adam_update(self, gradient: Floats, scale: float, step: int) -> Floats:
        clipped = scale * gradient
        self._first += _MOMENTUM_RATE * (clipped - self._first)
        self._second += _SECOND_MOMENT_RATE * (np.square(clipped) - self._second)
        unbiased_first = self._first / (1 - (1 - _MOMENTUM_RATE) ** step)
        unbiased_second = self._second / (1 - (1 - _SECOND_MOMENT_RATE) ** step)
        return np.asarray(unbiased_first / (np.sqrt(unbiased_second) + _ADAM_EPSILON))

    def orthogonal_update(self, gradient: Floats, scale: float) -> Floats:
        self._first += _MOMENTUM_RATE * (scale * gradient - self._first)
        look_ahead = self._first + _MOMENTUM_RATE * scale * gradient
        return _orthogonalise(look_ahead)


def _orthogonalise(matrices: Floats) -> Floats:
    """Bring the singular values of each matrix near one, then scale it to the size of a step of Adam."""
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    matrices = matrices / (np.linalg.norm(matrices, axis=(1, 2), keepdims=True) + np.float32(_NORM_EPSILON))
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = matrices @ matrices.swapaxes(1, 2)
        matrices = linear * matrices + (quintic * gram @ gram + cubic * gram) @ matrices
    return np.asarray(matrices * (_ADAM_STEP_RMS * matrices.shape[1] ** 0.5), np.float32)
