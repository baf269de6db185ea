"""Causal speech detection: the offline features, a network that cannot look ahead, and a rolling calibration."""

import copy

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import COLUMNS, HOP, LEVEL, UNIT, WINDOW, Spectra, measure_windows
from turnscope.detection.calibration import FRAMES_PER_SECOND, PEAK_FRACTION, Calibration, calibrate
from turnscope.detection.features import HISTORY_FRAMES, network_inputs
from turnscope.engines.regression import sigmoid
from turnscope.live.echo import FITTED_FRAMES, EchoSuppressor
from turnscope.models.network import NetworkModel
from turnscope.models.registry import shipped_model

CHUNK_FRAMES = 4
"""How many frames are always processed together, so that how the audio arrives cannot change the arithmetic."""
DELAYS = 11
"""At each frame the network says whether there was speech in it, and in each of the ten frames before it."""
CALIBRATION_FRAMES = 120 * FRAMES_PER_SECOND
"""How far calibration looks back."""

_SPARE_FRAMES = 10 * FRAMES_PER_SECOND
"""Room in the buffer of spectra beyond that, so that they seldom have to be moved."""
_LONGEST_CALIBRATION_AGE_FRAMES = 2 * FRAMES_PER_SECOND
_STREAM_LENGTH_PER_CALIBRATION_AGE = 12
"""Early on, when there is most to learn, a calibration lasts only a twelfth of the stream so far."""
_SURPRISE_DB = 6.0
"""A track that is this far above its peak makes the calibration stale, once that has reached the age below."""
_SHORTEST_SURPRISED_AGE_FRAMES = FRAMES_PER_SECOND // 3
_UNNOTICED_ECHO_FRAMES = 8 * FRAMES_PER_SECOND
"""How far back an echo is taken out when it is first found."""


class StreamingNetwork(NetworkModel):
    """The causal network of the streaming detector."""

    kind = "live-detector"


def calibrate_on_past(past: Spectra, peak_fraction: float = PEAK_FRACTION) -> Calibration:
    """A calibration for the frames that follow `past`, with the noise floors as they are at its end."""
    calibration = calibrate(past, peak_fraction)
    return copy.replace(calibration, noise_floors=calibration.noise_floors[:, -1:])


class _History:
    """The latest frames of a stream's spectra."""

    def __init__(self, tracks: int, kept_frames: int) -> None:
        self._spectra = np.zeros((tracks, kept_frames + _SPARE_FRAMES, COLUMNS), np.int16)
        self._kept_frames = kept_frames
        self._end = 0

    def append(self, spectra: Spectra) -> None:
        frames = spectra.shape[1]
        if self._end + frames > self._spectra.shape[1]:
            self._spectra[:, : self._kept_frames] = self.latest(self._kept_frames).copy()
            self._end = self._kept_frames
        self._spectra[:, self._end : self._end + frames] = spectra
        self._end += frames

    def latest(self, frames: int) -> Spectra:
        """A view of the last so many frames, or of all that are kept if there are fewer."""
        return self._spectra[:, max(0, self._end - min(frames, self._kept_frames)) : self._end]


class StreamingDetector:
    """Gives posteriors of speech for 16 kHz audio, a chunk at a time, in constant memory."""

    def __init__(self, tracks: int) -> None:
        self.frames = 0
        """How many frames have been processed."""
        self._network = shipped_model("live-detector", StreamingNetwork).network
        self._network_state = self._network.start(tracks)
        # Silence before the stream: half a hop centres the first window, and one more makes its predecessor.
        self._samples = np.zeros((tracks, HOP + HOP // 2), np.float32)
        self._recorded = _History(tracks, FITTED_FRAMES)
        self._cleaned = _History(tracks, CALIBRATION_FRAMES)
        """The spectra without echoes, which are all that calibration and the network see."""
        self._echoes = EchoSuppressor(tracks)
        self._calibration: Calibration | None = None
        self._calibrated_at = 0

    @property
    def samples_needed(self) -> int:
        """How many samples of each track the next call of `process` takes."""
        return CHUNK_FRAMES * HOP + WINDOW - self._samples.shape[1]

    def process(self, samples: Signal) -> Signal:
        """From [tracks, samples_needed] samples, the [tracks, CHUNK_FRAMES, DELAYS] posteriors of speech."""
        is_echo_new = self._append(self._measure(samples))
        frames_to_run = CHUNK_FRAMES
        if self._calibration is None or is_echo_new or self._is_stale(self._calibration):
            self._calibration = calibrate_on_past(self._cleaned.latest(CALIBRATION_FRAMES))
            self._calibrated_at = self.frames
            # The network would take a jump in its inputs for a sound, so its whole receptive field is run again.
            self._network_state = self._network.start(len(samples))
            frames_to_run += self._network.receptive_field
        spectra = self._cleaned.latest(frames_to_run + HISTORY_FRAMES)
        inputs = network_inputs(spectra, self._calibration, 0, spectra.shape[1])[:, -frames_to_run:]
        logits, self._network_state = self._network.run(np.ascontiguousarray(inputs), self._network_state)
        return sigmoid(logits[:, -CHUNK_FRAMES:])

    def _measure(self, new_samples: Signal) -> Spectra:
        """The spectra of one chunk."""
        samples = np.hstack([self._samples, new_samples])
        self._samples = samples[:, CHUNK_FRAMES * HOP :]
        return measure_windows(np.lib.stride_tricks.sliding_window_view(samples, WINDOW, axis=1)[:, ::HOP])

    def _append(self, chunk: Spectra) -> bool:
        """Keep a chunk's spectra, with and without echoes, and say whether an echo has just been found."""
        self.frames += CHUNK_FRAMES
        self._recorded.append(chunk)
        self._cleaned.append(chunk)
        if self._calibration is None or len(chunk) == 1:
            return False
        past = self._recorded.latest(FITTED_FRAMES)
        is_echo_new = self._echoes.update(past, CHUNK_FRAMES, self._calibration.peak)
        # A new echo has been there for a while, and calibration must not take it for the track's own sound.
        latest = self._cleaned.latest(_UNNOTICED_ECHO_FRAMES if is_echo_new else CHUNK_FRAMES)
        latest[:] = self._echoes.clean(past, latest.shape[1], self.frames)
        return is_echo_new

    def _is_stale(self, calibration: Calibration) -> bool:
        age = self.frames - self._calibrated_at
        if age >= min(self.frames // _STREAM_LENGTH_PER_CALIBRATION_AGE, _LONGEST_CALIBRATION_AGE_FRAMES):
            return True
        if age < _SHORTEST_SURPRISED_AGE_FRAMES:
            return False
        levels = self._cleaned.latest(CHUNK_FRAMES)[..., LEVEL] * UNIT
        return bool((levels.mean(axis=1) > calibration.peak + _SURPRISE_DB).any())
