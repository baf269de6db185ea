"""The level of a track's noise over time, from the pauses in which nothing else sounds.

The least level of some seconds will not do, because in lively talk that is speech or reverberation. A pause is known
by what no gain changes: it is steady, and its spectrum has the shape of the noise.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.decibels import moving_extreme
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import UNIT, Spectra
from turnscope.detection.calibration import FRAMES_PER_SECOND

TENTHS = 10
"""Levels are averaged over tenths of a second."""
TENTH_FRAMES = FRAMES_PER_SECOND // TENTHS
MUTED_DB = -135.0
"""A lower level is digital silence."""

_BANDS = slice(24)
"""Those that a telephone carries too."""
_BANDS_PER_GROUP = 3

# How far the groups of bands may differ, as a root mean square in dB
_STEADY_DB = 1.5
"""From those of a neighbouring tenth."""
_SHAPE_DB = 1.3
"""From the shape of the noise, in a pause."""
_DIP_SHAPE_DB = 3.0
"""From that shape in a dip, which is a pause too short for the reverberation to die away."""

_DIP_TENTHS = 31
"""A dip is the quietest of so many tenths."""
_PAUSE_REACH_TENTHS = 40
"""Dips are only used this far from any pause."""
_DIP_ERROR_DB = 5.0
_FEWEST_PAUSES = 5
_MEDIAN_PAUSES = 5
_PLATEAU_DB = 2.0


class Plateau(NamedTuple):
    """A run of pauses with one level of noise."""

    first: int
    """The tenth of its first pause."""
    last: int
    level: float


class Noise(NamedTuple):
    """One track's noise. Levels are in dB, from an arbitrary zero."""

    plateaus: list[Plateau]
    ceiling: Signal
    """[tenths]: the highest that the noise can be, given the quietest bands. It is infinite under a mute."""

    def interpolated(self) -> Signal:
        """[tenths]: the level of the plateaus, joined by straight lines."""
        if not self.plateaus:
            return np.zeros_like(self.ceiling)
        corners = [tenth for plateau in self.plateaus for tenth in (plateau.first, plateau.last)]
        levels = np.repeat([plateau.level for plateau in self.plateaus], 2)
        return np.asarray(np.interp(np.arange(len(self.ceiling)), corners, levels), np.float32)


def by_tenth(levels: NDArray[np.int16]) -> Signal:
    """[whole tenths, ...]: the mean of [frames, ...] levels, in dB."""
    whole = levels[: len(levels) - len(levels) % TENTH_FRAMES]
    totals = sum(whole[frame::TENTH_FRAMES] for frame in range(TENTH_FRAMES))
    return np.asarray(totals * np.float32(UNIT / TENTH_FRAMES))


def measure_noise(track: Spectra) -> Noise:
    """Find the pauses in one track's [frames, COLUMNS], and the plateaus that they make."""
    bands = by_tenth(track)[:, _BANDS].T
    groups = bands.reshape(-1, _BANDS_PER_GROUP, bands.shape[1]).mean(axis=1)
    is_unmuted = groups.min(axis=0) > MUTED_DB
    is_like_next = np.square(np.diff(groups)).mean(axis=0) < _STEADY_DB**2
    is_steady = is_unmuted & (np.append(is_like_next, False) | np.append(False, is_like_next))
    if is_steady.sum() < _FEWEST_PAUSES:
        return Noise([], np.full(len(is_steady), np.inf, np.float32))

    steady = groups[:, is_steady]
    over_shape = groups - np.median(steady - steady.mean(axis=0), axis=1, keepdims=True)
    level = over_shape.mean(axis=0)
    misfit = over_shape.std(axis=0)
    ceiling = np.where(is_unmuted, level - misfit, np.float32(np.inf))

    is_pause = is_steady & (misfit < _SHAPE_DB)
    pauses = np.flatnonzero(is_pause)
    if len(pauses) < _FEWEST_PAUSES:
        return Noise([], ceiling)

    # A dip is less exact, and only counts where it shows a change that no pause does.
    expected = np.interp(np.arange(len(level)), pauses, level[pauses])
    dip_level = ceiling - misfit
    is_dip = is_unmuted & (misfit < _DIP_SHAPE_DB) & (level == moving_extreme(np.minimum, level, _DIP_TENTHS))
    is_near_pause = np.convolve(is_pause, np.ones(2 * _PAUSE_REACH_TENTHS + 1), "same") > 0
    quiet = np.flatnonzero(is_pause | (is_dip & ~is_near_pause & (np.abs(dip_level - expected) > _DIP_ERROR_DB)))
    return Noise(_plateaus(quiet, np.where(is_pause, level, dip_level)[quiet]), ceiling)


def _plateaus(pauses: NDArray[np.intp], levels: Signal) -> list[Plateau]:
    """Group the pauses, after a running median. A plateau ends where the level leaves its mean so far."""
    padded = np.pad(levels, _MEDIAN_PAUSES // 2, mode="reflect")
    smooth = np.median(sliding_window_view(padded, _MEDIAN_PAUSES), axis=1)
    starts = [0]
    total = 0.0
    for index, level in enumerate(smooth.tolist()):
        if index and abs(level - total / (index - starts[-1])) > _PLATEAU_DB:
            starts.append(index)
            total = 0.0
        total += level
    return [
        Plateau(int(pauses[start]), int(pauses[end - 1]), float(smooth[start:end].mean()))
        for start, end in pairwise([*starts, len(pauses)])
    ]
