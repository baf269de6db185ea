"""The default detector: one small network, shared by all tracks, that judges what the bleed does not explain."""

import numpy as np

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.spectrum import STEP, Signal, Spectra
from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE
from turnscope.detection.base import Activity, Detector, Recording
from turnscope.detection.calibration import Calibration
from turnscope.detection.inputs import INPUTS, TAIL_FRAMES, network_inputs
from turnscope.detection.training.learning import probabilities
from turnscope.engines.network import Network
from turnscope.models.network import NetworkModel

_BLOCK_FRAMES = 1_600
_TICK = STEP / 2
# Chosen on the development scenes in `benchmarks/`. Each pair is where a span ends, and what it must reach to count.
_VOCAL, _LAUGHING, _DOUBTFUL = (0.35, 0.7), (0.4, 0.95), (0.1, 0.3)
_VOCAL_ALONE = 0.2, 0.5  # without other tracks, a doubtful voice cannot be given to the wrong person
_SHORTEST_LAUGH, _LAUGH_BRIDGE = 0.25, 0.3


class NeuralDetector(Detector, NetworkModel):
    kind = "detection-neural"

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        weights = self.network.weights
        if not self.network.two_way or (len(weights["in"]), len(weights["out_bias"])) != (INPUTS, 3):
            raise InputError("the network's weights are not those of a detector")

    def find(self, recording: Recording) -> list[Activity]:
        alone = len(recording.kept) == 1
        return [activity(track, alone) for track in self.beliefs(recording.spectra, recording.calibration)]

    def beliefs(self, spectra: Spectra, calibration: Calibration) -> Signal:
        """[tracks, 2, frames]: the probabilities of speech and of laughter."""
        tracks, frames, _ = spectra.shape
        found, reach = np.empty((tracks, 2, frames), np.float32), self.network.reach + TAIL_FRAMES
        for first in tracked("Detecting", range(0, frames, _BLOCK_FRAMES), frames / _BLOCK_FRAMES):
            before = min(reach, first)
            inputs = network_inputs(spectra, calibration, first - before, first + _BLOCK_FRAMES + reach)
            outputs, _ = self.network.run(inputs, self.network.start(tracks))
            believed = probabilities(outputs[:, before : before + _BLOCK_FRAMES])
            found[..., first : first + _BLOCK_FRAMES] = believed[..., 1:].swapaxes(1, 2)
        return found


def activity(beliefs: Signal, alone: bool = False) -> Activity:
    """From one track's beliefs. Edges fall between frames, to 10 ms."""
    speech, laughter = centred_mean(beliefs.repeat(2, axis=1), 3)
    edge, peak = _VOCAL_ALONE if alone else _VOCAL
    vocal = _spans(speech + laughter, edge, peak)
    steady = centred_mean(np.array([laughter, speech + laughter]), 15)
    laughs = (_spans(steady[0] / np.maximum(steady[1], 0.5), *_LAUGHING) & vocal).bridge(_LAUGH_BRIDGE)
    laughs = laughs.select(laughs.lengths >= _SHORTEST_LAUGH)
    # What is left beside a laugh is speech only if it sounds so by itself.
    spoken = (vocal.bridge(BRIDGE) - laughs).touching(Spans.from_frames(speech > peak, _TICK))
    return Activity(spoken, laughs, _spans(speech + laughter, *_DOUBTFUL))


def _spans(belief: Signal, edge: float, peak: float) -> Spans:
    return Spans.from_frames(belief > edge, _TICK).touching(Spans.from_frames(belief > peak, _TICK))
