"""Training a detection network on labelled excerpts of tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.calibration import Calibration
from turnscope.detection.features import network_inputs
from turnscope.detection.neural import class_posteriors, normalise
from turnscope.engines.network import Network, Weights
from turnscope.engines.optimiser import optimise

type Labels = NDArray[np.int8]
"""[tracks, half frames]: for each 10 ms a `Behaviour`, or one of the two labels for what is only partly known."""

NOT_LAUGHTER = 3
UNKNOWN = 4
LABELS_PER_FRAME = 2
EXCERPT_FRAMES = 250
BATCH_FRAMES = 5_000
"""How many frames, over all tracks, each optimiser step sees at least."""
GRADIENT_DECIMALS = 5
"""Gradients are rounded, since those near zero would turn into subnormal numbers, which are many times slower."""

_ALLOWED_CLASSES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], np.float32)
"""For each label, whether it allows silence, speech and laughter."""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A few seconds of all tracks, as one training example."""

    inputs: Signal
    """[tracks, frames, features]."""
    labels: Labels

    @classmethod
    def cut(cls, spectra: Spectra, calibration: Calibration, labels: Labels, first: int) -> Self:
        """The excerpt of a recording that begins at that frame."""
        last = first + EXCERPT_FRAMES
        inputs = network_inputs(spectra, calibration, first, last)
        return cls(inputs, labels[:, LABELS_PER_FRAME * first : LABELS_PER_FRAME * last])

    def loss_gradient(self, logits: Signal) -> Signal:
        """The gradient, with respect to the logits, of minus the log probability of the classes that labels allow."""
        posteriors = class_posteriors(logits)
        first_half = normalise(posteriors * _ALLOWED_CLASSES[self.labels[:, 0::2]])
        second_half = normalise(posteriors * _ALLOWED_CLASSES[self.labels[:, 1::2]])
        targets = (first_half + second_half) / 2
        return np.asarray((posteriors - targets).round(GRADIENT_DECIMALS), np.float32)


def train_network(network: Network, excerpts: Iterator[Excerpt], steps: int, learning_rate: float) -> Network:
    """Train a copy of the network for so many optimiser steps on an endless stream of excerpts."""

    def batch_gradients(current: Network) -> Weights:
        total: Weights = {}
        frames = 0
        while frames < BATCH_FRAMES:
            excerpt = next(excerpts)
            gradients = current.gradients(excerpt.inputs, excerpt.loss_gradient)
            total = {name: gradient + total.get(name, 0) for name, gradient in gradients.items()}
            frames += excerpt.labels.size // LABELS_PER_FRAME
        return total

    return optimise(network, batch_gradients, steps, learning_rate, orthogonal=True)
