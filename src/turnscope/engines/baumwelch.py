"""Small Gaussian hidden Markov models over sequences of one length, many at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_VARIANCE_FLOOR = 0.01
_PSEUDO_COUNT = 1e-3


@dataclass(frozen=True, eq=False)
class GaussianHMMs:
    """Fully linked, with one diagonal Gaussian in each state. The first axis of each array is the model."""

    initial: Floats
    transitions: Floats
    means: Floats
    variances: Floats

    @classmethod
    def fit(
        cls, sequences: Floats, models: int, states: int, rng: np.random.Generator, passes: int = 12
    ) -> GaussianHMMs:
        """By Baum-Welch on [sequences, frames, features] of about unit variance, each model from a random start."""
        rows = sequences.reshape(-1, sequences.shape[2])
        staying = 0.8 * np.eye(states) + 0.2 * rng.dirichlet(np.ones(states), (models, states))
        means = rows[rng.integers(len(rows), size=(models, states))] / 2 + rows.mean(axis=0) / 2
        found = cls(np.full((models, states), 1 / states), staying, means, np.ones_like(means))
        for _ in range(passes):
            found = found.improved(sequences)
        return found

    def log_likelihoods(self, sequences: Floats) -> Floats:
        """[models, sequences]."""
        return self._forward(sequences)[0]

    def improved(self, sequences: Floats) -> GaussianHMMs:
        """One step of expectation maximisation."""
        _, occupancy, densities = self._forward(sequences)
        after, moves = np.ones_like(occupancy[0]), np.full_like(self.transitions, _PSEUDO_COUNT)
        for frame in range(len(occupancy) - 1, 0, -1):
            ahead = densities[frame] * after
            after = self.transitions @ ahead
            moves += occupancy[frame - 1] @ ahead.swapaxes(1, 2) * self.transitions
            occupancy[frame - 1] *= after
        moments = (occupancy.reshape(len(occupancy), -1, len(sequences)) @ _terms(sequences)).sum(axis=0)
        moments = moments.reshape(*self.initial.shape, -1)
        means, squares = np.split(moments[..., 1:] / (moments[..., :1] + _PSEUDO_COUNT), 2, axis=2)
        initial = occupancy[0].sum(axis=2) + _PSEUDO_COUNT
        initial, moves = (counts / counts.sum(axis=-1, keepdims=True) for counts in (initial, moves))
        return GaussianHMMs(initial, moves, means, np.maximum(squares - means**2, _VARIANCE_FLOOR))

    def _forward(self, sequences: Floats) -> tuple[Floats, Floats, Floats]:
        """Log likelihoods; and as [frames, models, states, sequences], filtered probabilities and scaled densities."""
        precisions = 1 / self.variances
        constants = -(np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=2, keepdims=True) / 2
        forms = np.concatenate([constants, self.means * precisions, -precisions / 2], axis=2)
        scores = forms.reshape(-1, forms.shape[2]) @ _terms(sequences).swapaxes(1, 2)
        scores = scores.reshape(len(scores), *self.initial.shape, len(sequences))
        top = scores.max(axis=2, keepdims=True)
        densities, filtered, total = np.exp(np.maximum(scores - top, -300)), np.empty_like(scores), top.sum(axis=0)
        expected = self.initial[..., None]
        for frame, density in enumerate(densities):
            scale = (expected * density).sum(axis=1, keepdims=True)
            density /= scale
            filtered[frame] = expected * density
            expected, total = self.transitions.swapaxes(1, 2) @ filtered[frame], total + np.log(scale)
        return total[:, 0], filtered, densities


def _terms(sequences: Floats) -> Floats:
    """[frames, sequences, terms]: one, the features and their squares."""
    frames = sequences.swapaxes(0, 1)
    return np.concatenate([np.ones_like(frames[..., :1]), frames, frames**2], axis=2)
