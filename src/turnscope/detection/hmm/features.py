"""Each track's features in the thesis's frames: cepstra, and those that suppress crosstalk (sections 11.5 to 11.7)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np

from turnscope.acoustics import cepstra, correlation
from turnscope.acoustics.framing import framed
from turnscope.acoustics.spectrum import LEVEL, RATE, Signal
from turnscope.core.progress import tracked
from turnscope.detection.base import Recording
from turnscope.detection.calibration import Calibration
from turnscope.detection.hmm.labels import distance_ratios

COLUMNS = {"cepstra": list(range(39)), "nled": [39, 40], "xmin": [41], "xave": [42]}
"""Log-energy and 12 cepstra with two orders of differences; the least and greatest normalised log-energy difference;
and the least and the mean cross-correlation maximum over the other track's power."""

_DEPTH = 60.0  # dB below a track's loud frames at which digital silence is put


@dataclass(frozen=True, eq=False)
class Features:
    values: Signal
    """[tracks, frames, 43]."""

    @property
    def energy(self) -> Signal:
        """[tracks, frames] in dB of each wearer's speech."""
        return self.values[..., 0]

    def guesses(self, rule: str) -> np.ndarray:
        """[tracks, frames]: where the source seems nearer to this microphone than to every other (`xmin`, equation
        9.18), or than to their geometric mean (`xave`, 9.22)."""
        return self.values[..., COLUMNS[rule][0]] > 0


def features(recording: Recording, step: float) -> Features:
    """Frames are twice as long as their step. The thesis assumes equal gains; here they are first made equal."""
    calibration, frames = recording.calibration, ceil(recording.tracks.seconds / step)
    scale = np.asarray(10 ** (-_gains(calibration)[:, None] / 20), np.float32)

    def measured(rate: int, size: int, function: Callable[[Signal], Signal]) -> list[Signal]:
        blocks = tracked("Measuring", recording.tracks.blocks(rate, 8 * rate), recording.tracks.seconds / 8)
        return list(
            map(function, framed((block[recording.kept] * scale for block in blocks), size, round(step * rate)))
        )

    static = np.concatenate(measured(RATE, 2 * round(step * RATE), cepstra.cepstra), axis=1)[:, :frames]
    static[..., 0] = np.maximum(static[..., 0], np.percentile(static[..., 0], 99) - _DEPTH)
    static[..., 1:] -= static[..., 1:].mean(axis=1, keepdims=True)
    maxima = np.concatenate(measured(correlation.LOW_RATE, correlation.WINDOW, correlation.correlation_peaks))
    ratios = distance_ratios(maxima[np.minimum(np.arange(static.shape[1]), len(maxima) - 1)])
    return Features(np.concatenate([cepstra.with_differences(static), _nled(static[..., 0]), ratios], axis=2))


def _gains(calibration: Calibration) -> Signal:
    """The level that a wearer's voice has, or would have, on each track.

    Leakage is about the same both ways, so its asymmetry is the difference of gains. For a wearer who never speaks
    that comes out too low by half of what their track lacks in separation from the others.
    """
    leak, separation = calibration.leak[..., LEVEL], calibration.separation.max(axis=1)
    offsets = ((leak - leak.T) / 2).mean(axis=0) + (separation.max() - separation) / 2
    return np.asarray(offsets + (calibration.peak - offsets).max())


def _nled(energy: Signal) -> Signal:
    """Equations 11.5 and 11.6, after Boakye and Stolcke (2006). A lone track is compared with silence."""
    over_floor = energy - np.percentile(energy, 1, axis=1, keepdims=True).astype(np.float32)
    others = [np.delete(over_floor, track, axis=0) if len(energy) > 1 else 0 * energy for track in range(len(energy))]
    return np.asarray(
        over_floor[..., None] - [np.column_stack([rest.max(axis=0), rest.min(axis=0)]) for rest in others]
    )
