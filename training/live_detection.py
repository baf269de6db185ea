"""Trains the causal detection network, on the offline one's scenes: python -m training.live_detection"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from training.detection import AugmentedScene, excerpt_stream, make_examples
from training.shipping import ship
from turnscope.core.chronogram import Behaviour
from turnscope.detection.calibration import PEAK_FRACTION
from turnscope.detection.features import FEATURE_NAMES
from turnscope.detection.training.learning import (
    EXCERPT_FRAMES,
    GRADIENT_DECIMALS,
    LABELS_PER_FRAME,
    NOT_LAUGHTER,
    Excerpt,
    train_network,
)
from turnscope.engines.network import Network
from turnscope.engines.regression import sigmoid
from turnscope.live.streaming_detector import DELAYS, StreamingNetwork, calibrate_on_past

WIDTH = 64
BLOCKS = 7
SCHEDULE = ((7_000, 0.003), (9_000, 0.0018), (2_400, 0.0008))
"""The steps and the learning rate of each stage."""

_DELAY_WEIGHTS = np.append(np.full(DELAYS - 1, 0.1), 1).astype(np.float32)
"""The last decision on a frame matters most."""
_PEAK_FRACTIONS = [PEAK_FRACTION, PEAK_FRACTION, 0.02]
_START_EXPONENT = 0.6
"""An exponent below one favours late starts, which have more past to calibrate on."""
_CALIBRATED_FRAMES = (20, 150)
"""How much of an excerpt its calibration has seen."""


@dataclass(frozen=True, eq=False)
class LiveExcerpt(Excerpt):
    """An excerpt whose targets are speech in each frame and in the frames just before it."""

    def loss_gradient(self, logits: np.ndarray) -> np.ndarray:
        """The gradient of the weighted binary cross-entropy, over the frames whose labels are known."""
        frame_labels = self.labels.reshape(len(self.labels), -1, LABELS_PER_FRAME)
        speech = (frame_labels == Behaviour.SPEECH).mean(axis=2, dtype=np.float32)
        is_known = (frame_labels < NOT_LAUGHTER).all(axis=2)
        target_frames = np.arange(frame_labels.shape[1])[:, None] - np.arange(DELAYS)
        mask = is_known[:, target_frames] & (target_frames >= 0)
        errors = sigmoid(logits) - speech[:, target_frames]
        return (errors * mask * _DELAY_WEIGHTS).round(GRADIENT_DECIMALS)


def cut_live_excerpts(scene: AugmentedScene, rng: np.random.Generator) -> Iterator[LiveExcerpt]:
    """Random excerpts, each calibrated on what came before it and on its beginning.

    That is staler than in use, where a calibration is 2 s old at most.
    """
    latest_start = max(scene.spectra.shape[1] - EXCERPT_FRAMES, 0)
    starts = (latest_start * rng.random(scene.excerpt_count) ** _START_EXPONENT).astype(int)
    for start in starts:
        past = scene.spectra[:, : start + rng.integers(*_CALIBRATED_FRAMES)]
        calibration = calibrate_on_past(past, rng.choice(_PEAK_FRACTIONS))
        yield LiveExcerpt.cut(scene.spectra, calibration, scene.labels, start)


def main() -> None:
    rng = np.random.default_rng(0)
    excerpts = excerpt_stream(make_examples(), rng, cut_live_excerpts)
    network = Network.random(len(FEATURE_NAMES), WIDTH, BLOCKS, DELAYS, rng)
    for steps, learning_rate in SCHEDULE:
        network = train_network(network, excerpts, steps, learning_rate)
    ship("live-detector", StreamingNetwork(network))


if __name__ == "__main__":
    main()
