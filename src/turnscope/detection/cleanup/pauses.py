"""The level of a track's noise over time, from the pauses in which nothing else sounds.

The least level of some seconds will not do, because in lively talk that is speech or reverberation. A pause is known
by what no gain changes: it is steady, and its spectrum has the shape of the noise.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import UNIT, Spectra
from turnscope.detection.calibration import FRAMES_PER_SECOND

TENTHS = 10
"""Levels are averaged over tenths of a second."""
TENTH_FRAMES = FRAMES_PER_SECOND // TENTHS
MUTED_DB = -135.0
"""A lower level is digital silence."""
QUANTISATION_DB = -109.0
"""A band's noise under this may be partly that of 16-bit samples."""

_BANDS = slice(24)
"""Those that a telephone carries too."""
_BANDS_PER_GROUP = 3

# How far the groups of bands may differ, as a root mean square in dB
_STEADY_DB = 1.5
"""From those of a neighbouring tenth."""
_SHAPE_DB = 1.3
"""From the shape of the noise, in a pause."""

_MOST_EXAMPLES = 100
_PAUSE_REACH_TENTHS = 40
_FEWEST_RESHAPED_PAUSES = 15
_FEWEST_PAUSES = 5
_MEDIAN_PAUSES = 5
_PLATEAU_DB = 2.0
_LONGEST_SOUND_TENTHS = 15
_LOUDEST_SOUND_DB = 10.0

# How far the mean bands of a plateau may differ from those of the longest, as a root mean square in dB
_NOISE_WANDER_DB = 0.4
_PAUSE_SCATTER_DB = 1.75
"""For single pauses. It falls with the square root of their number."""
_CLEARLY_QUIETER_DB = 5.0
_QUIETER_LENIENCE = 2.0
"""No sound makes a pause quieter, so a quieter plateau may differ so many times as much."""
_FEWEST_PLATEAU_PAUSES = 2
_CERTAIN_PAUSES = 60
"""A plateau of so many is noise, even if its shape has changed."""


class Plateau(NamedTuple):
    """A run of pauses with one level of noise."""

    first: int
    """The tenth of its first pause."""
    last: int
    level: float


class Noise(NamedTuple):
    """One track's noise. Levels are in dB, as the mean of its bands."""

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

    misfit = _misfit(groups, is_steady)
    is_pause = is_steady & (misfit < _SHAPE_DB)

    # A gain that is turned far down uncovers the recorder's own noise, so that part may have a second shape.
    is_far = is_steady & (np.convolve(is_pause, np.ones(2 * _PAUSE_REACH_TENTHS + 1), "same") == 0)
    if is_far.sum() >= _FEWEST_RESHAPED_PAUSES:
        misfit = np.minimum(misfit, _misfit(groups, is_far))
        is_pause |= is_far & (misfit < _SHAPE_DB)

    level = groups.mean(axis=0)
    ceiling = np.where(is_unmuted, level - misfit, np.float32(np.inf))
    pauses = np.flatnonzero(is_pause)
    if len(pauses) < _FEWEST_PAUSES:
        return Noise([], ceiling)
    levels = _running_median(level[pauses])
    is_noise = _is_noise(bands[:, pauses], _runs(levels))
    pauses = pauses[is_noise]
    levels = levels[is_noise]
    plateaus = [Plateau(int(pauses[run][0]), int(pauses[run][-1]), float(levels[run].mean())) for run in _runs(levels)]
    return Noise(_without_sounds(plateaus), ceiling)


def _misfit(groups: Signal, is_example: NDArray[np.bool_]) -> Signal:
    """For [groups, tenths]: how far each tenth's shape is from the examples' commonest, as an RMS in dB."""
    shapes = groups - groups.mean(axis=0)
    examples = shapes[:, is_example][:, :: is_example.sum() // _MOST_EXAMPLES + 1]
    are_alike = np.square(examples[:, :, None] - examples[:, None]).mean(axis=0) < _SHAPE_DB**2
    commonest = examples[:, are_alike[are_alike.sum(axis=1).argmax()]].mean(axis=1, keepdims=True)
    return np.asarray((shapes - commonest).std(axis=0))


def _running_median(levels: Signal) -> Signal:
    padded = np.pad(levels, _MEDIAN_PAUSES // 2, mode="reflect")
    return np.asarray(np.median(sliding_window_view(padded, _MEDIAN_PAUSES), axis=1))


def _runs(levels: Signal) -> list[slice]:
    """Group consecutive levels. A run ends where the level leaves its mean so far."""
    starts = [0]
    total = 0.0
    for index, level in enumerate(levels.tolist()):
        if index and abs(level - total / (index - starts[-1])) > _PLATEAU_DB:
            starts.append(index)
            total = 0.0
        total += level
    return [slice(start, end) for start, end in pairwise([*starts, len(levels)])]


def _is_noise(bands: Signal, runs: list[slice]) -> NDArray[np.bool_]:
    """For [bands, pauses]: whether each pause's run has the spectral shape of the longest run.

    A breath or a hiss can pass for noise in one tenth, but not in the mean of several.
    """
    counts = np.array([run.stop - run.start for run in runs])
    means = np.array([bands[:, run].mean(axis=1) for run in runs])
    longest = counts.argmax()
    misfits = (means - means[longest]).var(axis=1)
    tolerances = _NOISE_WANDER_DB**2 + _PAUSE_SCATTER_DB**2 * (1 / counts + 1 / counts[longest])
    levels = means.mean(axis=1)
    tolerances[levels < levels[longest] - _CLEARLY_QUIETER_DB] *= _QUIETER_LENIENCE**2
    is_alike = (misfits < tolerances) & (counts >= min(_FEWEST_PLATEAU_PAUSES, counts[longest]))
    is_reshaped = (np.minimum(levels, levels[longest]) < QUANTISATION_DB) & (counts >= _FEWEST_RESHAPED_PAUSES)
    return np.repeat(is_alike | is_reshaped | (counts >= _CERTAIN_PAUSES), counts)


def _without_sounds(plateaus: list[Plateau]) -> list[Plateau]:
    """Leave out each plateau that is one brief sound, a little louder than the plateaus beside it."""
    kept = []
    for index, plateau in enumerate(plateaus):
        beside = [*plateaus[max(index - 1, 0) : index], *plateaus[index + 1 : index + 2]]
        rise = plateau.level - max((other.level for other in beside), default=plateau.level)
        if plateau.last - plateau.first >= _LONGEST_SOUND_TENTHS or not 0 < rise < _LOUDEST_SOUND_DB:
            kept.append(plateau)
    return kept
