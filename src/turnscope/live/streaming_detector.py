"""Causal speech detection: offline's measurements, a network that cannot look ahead, and a rolling calibration."""

from dataclasses import replace

import numpy as np

from turnscope.acoustics.spectrum import COLUMNS, HOP, LEVEL, UNIT, WINDOW, Signal, Spectra, measure_windows
from turnscope.detection.calibration import SECOND, Calibration, calibrate
from turnscope.detection.inputs import TAIL_FRAMES, network_inputs
from turnscope.engines.network import Network
from turnscope.engines.regression import sigmoid
from turnscope.models.network import NetworkModel
from turnscope.models.registry import shipped_model

CHUNK = 4
"""Frames that are always processed together, so that how the audio arrives cannot change the arithmetic."""
DELAYS = 11
"""At each frame the network says whether there was speech in it, and in each of the ten before it."""
MEMORY = 120 * SECOND
"""Frames that calibration looks back on."""
_SURPRISE = 6.0  # dB


class StreamingNetwork(NetworkModel):
    """The causal network of the streaming detector."""

    kind = "live-detector"


def shipped_network() -> Network:
    return shipped_model("live-detector", StreamingNetwork).network


def calibration_after(past: Spectra, share: float = 0.005) -> Calibration:
    """With the noise floors as they are at the end."""
    found = calibrate(past, share)
    return replace(found, floors=found.floors[:, -1:])


class StreamingDetector:
    def __init__(self, tracks: int) -> None:
        self._network = shipped_network()
        self._memory = self._network.start(tracks)
        self._samples = np.zeros((tracks, HOP + HOP // 2), np.float32)
        self._spectra, self._held = np.zeros((tracks, MEMORY + 10 * SECOND, COLUMNS), np.int16), 0
        self._calibration: Calibration | None = None
        self._calibrated = 0
        self.frames = 0

    @property
    def wanted(self) -> int:
        """How many more samples make a chunk."""
        return CHUNK * HOP + WINDOW - self._samples.shape[1]

    def hear(self, samples: Signal) -> Signal:
        """From `wanted` samples of each track, [tracks, CHUNK, DELAYS] probabilities."""
        samples = np.hstack([self._samples, samples])
        self._samples = samples[:, CHUNK * HOP :]
        if self._held + CHUNK > self._spectra.shape[1]:
            self._spectra[:, :MEMORY], self._held = self._spectra[:, self._held - MEMORY : self._held].copy(), MEMORY
        windows = np.lib.stride_tricks.sliding_window_view(samples, WINDOW, axis=1)[:, ::HOP]
        self._spectra[:, self._held : self._held + CHUNK] = measure_windows(windows)
        self._held += CHUNK
        self.frames += CHUNK

        judged = CHUNK
        if self._calibration is None or self._is_stale(self._calibration):
            self._calibration = calibration_after(self._spectra[:, max(0, self._held - MEMORY) : self._held])
            # The network would take a jump in its inputs for a sound, so it hears all that it remembers again.
            self._calibrated, self._memory = self.frames, self._network.start(len(samples))
            judged += self._network.reach
        recent = self._spectra[:, max(0, self._held - judged - TAIL_FRAMES) : self._held]
        inputs = network_inputs(recent, self._calibration, 0, recent.shape[1])[:, -judged:]
        outputs, self._memory = self._network.run(np.ascontiguousarray(inputs), self._memory)
        return sigmoid(outputs[:, -CHUNK:])

    def _is_stale(self, calibration: Calibration) -> bool:
        """Often at first, when there is most to learn, and soon after a track is far louder than it has been."""
        age, levels = self.frames - self._calibrated, self._spectra[:, self._held - CHUNK : self._held, LEVEL] * UNIT
        surprised = age >= SECOND // 3 and (levels.mean(axis=1) > calibration.peak + _SURPRISE).any()
        return bool(surprised) or age >= min(self.frames // 12, 2 * SECOND)
