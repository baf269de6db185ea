"""The default detector: one small network, shared by all tracks, that classifies what the bleed does not explain."""

from functools import reduce

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import Spectra
from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.detection.base import Activity, Detector, Recording
from turnscope.detection.calibration import Calibration
from turnscope.detection.features import FEATURE_NAMES, HISTORY_FRAMES, network_inputs
from turnscope.detection.segmentation import segment
from turnscope.engines.network import Network
from turnscope.models.network import NetworkModel

CLASS_COUNT = 3
"""The network's outputs are the logits of silence, speech and laughter."""

_BLOCK_FRAMES = 1_600
_LOWEST_LOGIT = -40


class NeuralDetector(Detector, NetworkModel):
    """The detection network, as shipped or as `train_laughter` adapts it. `save` makes a file for `--detector`."""

    kind = "detection-neural"

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        inputs = len(network.weights["in"])
        outputs = len(network.weights["out_bias"])
        if not network.two_way or inputs != len(FEATURE_NAMES) or outputs != CLASS_COUNT:
            raise InputError("the network's weights are not those of a detector")

    def find(self, recording: Recording) -> list[Activity]:
        posteriors = self.posteriors(recording.spectra, recording.calibration)
        return [segment(track, is_only_track=len(posteriors) == 1) for track in posteriors]

    def posteriors(self, spectra: Spectra, calibration: Calibration) -> Signal:
        """[tracks, 2, frames]: the posteriors of speech and of laughter."""
        tracks, frames, _ = spectra.shape
        posteriors = np.empty((tracks, 2, frames), np.float32)
        # Each block is run with all the context that its outputs depend on, so the blocks leave no seams.
        context = self.network.receptive_field + HISTORY_FRAMES
        for first in tracked("Detecting", range(0, frames, _BLOCK_FRAMES), frames / _BLOCK_FRAMES):
            last = first + _BLOCK_FRAMES
            context_before = min(context, first)
            inputs = network_inputs(spectra, calibration, first - context_before, last + context)
            logits, _ = self.network.run(inputs, self.network.start(tracks))
            block = class_posteriors(logits[:, context_before : context_before + _BLOCK_FRAMES])
            posteriors[..., first:last] = block[..., 1:].swapaxes(1, 2)
        return posteriors


def class_posteriors(logits: Signal) -> Signal:
    """The softmax over the last axis, which holds silence, speech and laughter."""
    largest = reduce(np.maximum, np.split(logits, CLASS_COUNT, axis=-1))  # far faster than `max` on so short an axis
    return normalise(np.exp(np.maximum(logits - largest, _LOWEST_LOGIT)))


def normalise(weights: Signal) -> Signal:
    """Scale the classes' weights to a sum of one. A matrix product is far faster than `sum` on so short an axis."""
    return np.asarray(weights / (weights @ np.ones((CLASS_COUNT, 1), np.float32)))
