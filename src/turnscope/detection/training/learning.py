"""Teaching the detection network from labelled tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import Signal
from turnscope.engines.network import Network, Weights
from turnscope.engines.optimiser import optimise

NOT_LAUGHTER, UNKNOWN = 3, 4
"""Labels beyond those of `Behaviour`, for what is only partly known."""
_ALLOWED = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]], np.float32)
FRAMES_PER_STEP = 5_000


@dataclass(frozen=True, eq=False)
class Piece:
    inputs: Signal
    """[tracks, frames, INPUTS]."""
    labels: NDArray[np.int8]
    """[tracks, 2 * frames]: one for each 10 ms."""

    def slope(self, outputs: Signal) -> Signal:
        """Of the loss, which rewards the behaviours that each label allows."""
        believed = probabilities(outputs)
        halves = [believed * _ALLOWED[self.labels[:, half::2]] for half in (0, 1)]
        wanted = sum(half / (half @ np.ones((3, 1), np.float32)) for half in halves) / 2
        # Slopes near zero would turn into subnormal numbers, which are many times slower.
        return np.asarray((believed - wanted).round(5), np.float32)


def probabilities(outputs: Signal) -> Signal:
    """Of silence, speech and laughter."""
    top = reduce(np.maximum, np.split(outputs, 3, axis=-1))  # many times faster than a maximum along so short an axis
    odds = np.exp(np.maximum(outputs - top, -40))
    return np.asarray(odds / (odds @ np.ones((3, 1), np.float32)))


def learn(network: Network, pieces: Iterator[Piece], steps: int, rate: float) -> Network:

    def gradients(current: Network) -> Weights:
        total: Weights = {}
        frames = 0
        while frames < FRAMES_PER_STEP:
            piece = next(pieces)
            found = current.gradients(piece.inputs, piece.slope)
            total = {name: array + total.get(name, 0) for name, array in found.items()}
            frames += piece.labels.size // 2
        return total

    return optimise(network, gradients, steps, rate, orthogonal=True)
