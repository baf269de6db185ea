"""Trains the causal detection network, on the offline one's scenes: python -m training.live_detection"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from training.detection import examples, pieces
from training.shipping import ship
from turnscope.core.chronogram import Behaviour
from turnscope.detection.inputs import INPUTS, network_inputs
from turnscope.detection.training.learning import NOT_LAUGHTER, Piece, learn
from turnscope.engines.network import Network
from turnscope.engines.regression import sigmoid
from turnscope.live.streaming_detector import DELAYS, StreamingNetwork, calibration_after

WIDTH, BLOCKS = 64, 7
STAGES = ((7_000, 0.003), (9_000, 0.0018), (2_400, 0.0008))
PIECE = 250
WEIGHTS = np.r_[np.full(DELAYS - 1, 0.1), 1].astype(np.float32)
"""The last word on a frame matters most."""


@dataclass(frozen=True, eq=False)
class LivePiece(Piece):
    def slope(self, outputs: np.ndarray) -> np.ndarray:
        halves = self.labels.reshape(len(self.labels), -1, 2)
        past = np.arange(halves.shape[1])[:, None] - np.arange(DELAYS)
        spoken, known = (halves == Behaviour.SPEECH).mean(axis=2, dtype=np.float32), (halves < NOT_LAUGHTER).all(axis=2)
        return ((sigmoid(outputs) - spoken[:, past]) * (known[:, past] & (past >= 0)) * WEIGHTS).round(5)


def cut(spectra: np.ndarray, labels: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[LivePiece]:
    """Calibrated on what came before the piece and a little of it: staler than in use, where it is 2 s old at most."""
    size = min(PIECE, spectra.shape[1])
    for start in ((spectra.shape[1] - size) * rng.random(count) ** 0.6).astype(int):
        calibration = calibration_after(spectra[:, : start + rng.integers(20, 150)], rng.choice([0.005, 0.005, 0.02]))
        yield LivePiece(
            network_inputs(spectra, calibration, start, start + size), labels[:, 2 * start : 2 * (start + size)]
        )


def main() -> None:
    rng = np.random.default_rng(0)
    stream, network = pieces(examples(), rng, cut), Network.random(INPUTS, WIDTH, BLOCKS, DELAYS, rng)
    for steps, rate in STAGES:
        network = learn(network, stream, steps, rate)
    ship("live-detector", StreamingNetwork(network))


if __name__ == "__main__":
    main()
