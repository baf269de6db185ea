"""Each track's cepstra, and the features that suppress crosstalk (Laskowski 2011, sections 11.5 to 11.7)."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics import cepstra, correlation
from turnscope.acoustics.framing import Signal, framed
from turnscope.acoustics.spectrum import LEVEL, RATE
from turnscope.core.progress import tracked
from turnscope.detection.base import Recording
from turnscope.detection.calibration import Calibration
from turnscope.detection.hmm.labels import distance_ratios

COLUMNS = {
    "cepstra": range(39),  # log-energy and 12 cepstral coefficients, with their first and second differences
    "nled": range(39, 41),  # the least and the greatest normalised log-energy difference from another track
    "xmin": range(41, 42),  # the least log ratio of a cross-correlation maximum to the other track's power
    "xave": range(42, 43),  # the mean of those log ratios
}
"""The columns of each group of features."""
FEATURE_COUNT = sum(map(len, COLUMNS.values()))
ENERGY = 0
"""The column of the log-energy, which is in dB relative to the wearer's speech."""

_BLOCK_SECONDS = 8
_LOUD_PERCENTILE = 99
_FLOOR_PERCENTILE = 1
_DYNAMIC_RANGE_DB = 60.0
"""Anything further below the loud frames, such as digital silence, is raised to that level."""


@dataclass(frozen=True, eq=False)
class Features:
    """The features of some tracks."""

    values: Signal
    """[tracks, frames, FEATURE_COUNT], as `COLUMNS` describes."""

    @property
    def energy(self) -> Signal:
        """[tracks, frames] levels in dB relative to each wearer's speech."""
        return self.values[..., ENERGY]

    def initial_labels(self, rule: str) -> NDArray[np.bool_]:
        """[tracks, frames]: where each wearer seems to speak, without any model.

        That is where the source seems nearer to this microphone than to every other (`xmin`, equation 9.18), or nearer
        than the geometric mean of its distances to the others (`xave`, equation 9.22).
        """
        (column,) = COLUMNS[rule]
        return self.values[..., column] > 0


def extract_features(recording: Recording, step: float) -> Features:
    """Measure the kept tracks every `step` seconds. The thesis assumes equal gains, so they are first made equal."""
    static = _static_features(recording, step)
    ratios = _correlation_features(recording, step, frame_count=static.shape[1])
    return Features(np.concatenate([cepstra.with_deltas(static), _nled(static[..., ENERGY]), ratios], axis=2))


def _static_features(recording: Recording, step: float) -> Signal:
    """[tracks, frames, 13]: log-energy and mean-normalised cepstra, in frames twice as long as their step."""
    frame_count = ceil(recording.tracks.seconds / step)
    batches = _equalised_windows(recording, step, RATE, size=2 * round(step * RATE))
    static = np.concatenate([cepstra.cepstra(windows) for windows in batches], axis=1)[:, :frame_count]
    energy = static[..., ENERGY]
    energy[:] = np.maximum(energy, np.percentile(energy, _LOUD_PERCENTILE) - _DYNAMIC_RANGE_DB)
    coefficients = static[..., ENERGY + 1 :]
    coefficients -= coefficients.mean(axis=1, keepdims=True)
    return static


def _correlation_features(recording: Recording, step: float, frame_count: int) -> Signal:
    """[tracks, frame_count, 2]: `xmin` and `xave`."""
    batches = _equalised_windows(recording, step, correlation.LOW_RATE, size=correlation.WINDOW)
    maxima = np.concatenate([correlation.correlation_peaks(windows) for windows in batches])
    # The step is rounded to whole samples at another rate, so frames may be lacking. The last one stands in for them.
    frames = np.minimum(np.arange(frame_count), len(maxima) - 1)
    return distance_ratios(maxima[frames])


def _equalised_windows(recording: Recording, step: float, rate: int, size: int) -> Iterator[Signal]:
    """Batches of [kept tracks, frames, size] samples at `rate` Hz, scaled to put each wearer's speech at 0 dB."""
    gains = np.asarray(10 ** (-_speech_levels(recording.calibration)[:, None] / 20), np.float32)
    tracks = recording.tracks
    blocks = tracked("Measuring", tracks.blocks(rate, _BLOCK_SECONDS * rate), tracks.seconds / _BLOCK_SECONDS)
    equalised = (block[recording.kept] * gains for block in blocks)
    return framed(equalised, size, round(step * rate))


def _speech_levels(calibration: Calibration) -> Signal:
    """[tracks]: the level in dB that the wearer's voice has, or would have, on each track.

    Leakage is about the same in both directions, so its asymmetry is the difference of the gains. For a wearer who
    never speaks, that comes out too low by half of what their track lacks in separation from the others.
    """
    leak = calibration.leak[..., LEVEL]
    separation = calibration.separation.max(axis=1)
    asymmetry = ((leak - leak.T) / 2).mean(axis=0)
    relative_gains = asymmetry + (separation.max() - separation) / 2
    return np.asarray(relative_gains + (calibration.peak - relative_gains).max())


def _nled(energy: Signal) -> Signal:
    """[tracks, frames, 2]: the least and the greatest normalised log-energy difference, in dB.

    These are equations 11.5 and 11.6, after Boakye and Stolcke (2006). A lone track is compared with silence.
    """
    floors = np.percentile(energy, _FLOOR_PERCENTILE, axis=1, keepdims=True).astype(np.float32)
    above_floor = energy - floors
    extremes = []
    for track in range(len(energy)):
        others = np.delete(above_floor, track, axis=0) if len(energy) > 1 else np.zeros_like(energy)
        extremes.append(np.column_stack([others.max(axis=0), others.min(axis=0)]))
    return np.asarray(above_floor[..., None] - extremes)
