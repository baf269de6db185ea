"""Small Gaussian hidden Markov models over sequences of one length, trained and scored many at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

_VARIANCE_FLOOR = 0.01
_PSEUDO_COUNT = 1e-3
_RANDOM_TRANSITION_SHARE = 0.2
"""Before training, this much of each state's probability is spread at random. The rest is on its self-loop."""
_LOG_DENSITY_FLOOR = -300
"""Relative to the frame's best state, so that no density underflows to zero."""


class _ForwardPass(NamedTuple):
    log_likelihoods: Floats
    """[models, sequences]."""
    filtered: Floats
    """[frames, models, states, sequences]: each state's probability, given the frames up to that one."""
    densities: Floats
    """Of the same shape: the emission densities, over the likelihood of the frame given the earlier ones."""


@dataclass(frozen=True, eq=False)
class GaussianHMMs:
    """Several fully connected models, with one diagonal Gaussian in each state."""

    initial: Floats
    """[models, states] probabilities."""
    transitions: Floats
    """[models, source states, target states] probabilities."""
    means: Floats
    """[models, states, features]."""
    variances: Floats
    """[models, states, features]."""

    @classmethod
    def fit(
        cls, sequences: Floats, models: int, states: int, rng: np.random.Generator, passes: int = 12
    ) -> GaussianHMMs:
        """Train by Baum-Welch re-estimation, each model from its own random start.

        Args:
            sequences: [sequences, frames, features], of about unit variance.
            models: How many models to train.
            states: How many states each has.
            rng: The source of the random starts.
            passes: How many times to re-estimate.
        """
        frames = sequences.reshape(-1, sequences.shape[2])
        random_transitions = rng.dirichlet(np.ones(states), (models, states))
        transitions = (1 - _RANDOM_TRANSITION_SHARE) * np.eye(states) + _RANDOM_TRANSITION_SHARE * random_transitions
        random_frames = frames[rng.integers(len(frames), size=(models, states))]
        means = random_frames / 2 + frames.mean(axis=0) / 2
        hmms = cls(np.full((models, states), 1 / states), transitions, means, np.ones_like(means))
        for _ in range(passes):
            hmms = hmms.reestimate(sequences)
        return hmms

    def log_likelihoods(self, sequences: Floats) -> Floats:
        """Return the [models, sequences] natural log likelihoods of [sequences, frames, features]."""
        return self._forward(sequences).log_likelihoods

    def reestimate(self, sequences: Floats) -> GaussianHMMs:
        """Return the models after one step of expectation maximisation."""
        posteriors, transition_counts = self._forward_backward(sequences)
        flat_posteriors = posteriors.reshape(len(posteriors), -1, len(sequences))
        moments = (flat_posteriors @ _sufficient_statistics(sequences)).sum(axis=0)
        moments = moments.reshape(*self.initial.shape, -1)
        occupancy = moments[..., :1] + _PSEUDO_COUNT
        means, mean_squares = np.split(moments[..., 1:] / occupancy, 2, axis=2)
        return GaussianHMMs(
            initial=_normalise(posteriors[0].sum(axis=2) + _PSEUDO_COUNT),
            transitions=_normalise(transition_counts),
            means=means,
            variances=np.maximum(mean_squares - means**2, _VARIANCE_FLOOR),
        )

    def _log_densities(self, sequences: Floats) -> Floats:
        """Return the [frames, models, states, sequences] log emission densities, from one matrix product."""
        precisions = 1 / self.variances
        constants = -(np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=2, keepdims=True) / 2
        coefficients = np.concatenate([constants, self.means * precisions, -precisions / 2], axis=2)
        flat = coefficients.reshape(-1, coefficients.shape[2]) @ _sufficient_statistics(sequences).swapaxes(1, 2)
        return flat.reshape(len(flat), *self.initial.shape, len(sequences))

    def _forward(self, sequences: Floats) -> _ForwardPass:
        """Run the forward algorithm, rescaling at each frame."""
        log_densities = self._log_densities(sequences)
        peaks = log_densities.max(axis=2, keepdims=True)
        densities = np.exp(np.maximum(log_densities - peaks, _LOG_DENSITY_FLOOR))
        filtered = np.empty_like(densities)
        log_likelihoods = peaks.sum(axis=0)
        predicted = self.initial[..., None]
        for frame, density in enumerate(densities):
            scale = (predicted * density).sum(axis=1, keepdims=True)
            density /= scale
            filtered[frame] = predicted * density
            predicted = self.transitions.swapaxes(1, 2) @ filtered[frame]
            log_likelihoods += np.log(scale)
        return _ForwardPass(log_likelihoods[:, 0], filtered, densities)

    def _forward_backward(self, sequences: Floats) -> tuple[Floats, Floats]:
        """Return the [frames, models, states, sequences] state posteriors, and the expected transition counts."""
        forward = self._forward(sequences)
        posteriors = forward.filtered  # turned into posteriors in place, from the last frame back
        backward = np.ones_like(posteriors[0])
        transition_counts = np.full_like(self.transitions, _PSEUDO_COUNT)
        for frame in range(len(posteriors) - 1, 0, -1):
            evidence_ahead = forward.densities[frame] * backward
            backward = self.transitions @ evidence_ahead
            transition_counts += posteriors[frame - 1] @ evidence_ahead.swapaxes(1, 2) * self.transitions
            posteriors[frame - 1] *= backward
        return posteriors, transition_counts


def _sufficient_statistics(sequences: Floats) -> Floats:
    """Return [frames, sequences, terms], where the terms are one, the features and their squares."""
    frames = sequences.swapaxes(0, 1)
    return np.concatenate([np.ones_like(frames[..., :1]), frames, frames**2], axis=2)


def _normalise(counts: Floats) -> Floats:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))
