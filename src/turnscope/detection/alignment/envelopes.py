"""What alignment compares: how the band levels of a track change from frame to frame, and where it is loud."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, LEVEL, SILENCE, UNIT, Spectra

ROOM_CROSSING_SECONDS = 0.02
"""How long sound takes across a meeting room. A smaller shift cannot be told from distance."""
NEGLIGIBLE_DRIFT_SECONDS = ROOM_CROSSING_SECONDS / 3
"""How much drift may add up to over the whole recording without being corrected."""
MAX_OFFSET_SECONDS = 150.0
"""How far apart recorders may have started."""
SHORTEST_ECHO_SECONDS = 0.025
LONGEST_ECHO_SECONDS = 1.0

PEAK_QUANTILE = 0.98
"""The fraction of a track's smoothed levels that lie below its peak."""
SMOOTHING_FRAMES = 9
LOUD_RANGE_DB = 15.0
"""A frame within this range of its track's peak is loud."""
DEAD_DB = -140.0
"""A frame below this level of full scale is digital silence."""
CHANCE_DEVIATION = 0.33
"""The standard deviation of a frame's similarity to unrelated sound, allowing for the overlap of frames."""
MEDIAN_TO_DEVIATION = 1.48
"""The standard deviation of normal noise over its median magnitude."""
PEAK_NEIGHBOURS = 3
"""How many lags on each side of a peak are used to interpolate it."""

_RISE_LIMITS_DB = (-6, 12)
_STEADY_DB = 1.0  # a flux of about this length or less is no change
_FFT_MULTIPLE = 128
_FARTHEST_DISCOUNT = 0.15
_PEAK_OFFSETS = np.linspace(-1, 1, 641)
_PEAK_DISTANCES = _PEAK_OFFSETS - np.arange(-PEAK_NEIGHBOURS, PEAK_NEIGHBOURS + 1)[:, None]
_LANCZOS = np.sinc(_PEAK_DISTANCES) * np.sinc(_PEAK_DISTANCES / (PEAK_NEIGHBOURS + 1))


@dataclass(frozen=True, eq=False)
class Envelope:
    """A track's sound, which may be heard through the other tracks of its group too."""

    flux: Signal
    """[frames, pairs of bands]: see `spectral_flux`."""
    is_loud: NDArray[np.bool_]
    """[frames]."""
    levels: Signal
    """[frames]: the track's own `relative_levels`."""
    peak: float
    """The track's own `peak_level`."""

    def __len__(self) -> int:
        return len(self.flux)


def is_echo_delay(seconds: float) -> bool:
    """Whether a line or a loudspeaker could make sound so late, and the width of a room could not."""
    return SHORTEST_ECHO_SECONDS < seconds < LONGEST_ECHO_SECONDS


def relative_levels(track: Spectra) -> Signal:
    """[frames]: a track's smoothed level in dB above its peak."""
    levels = _smoothed_levels(track)
    return np.where(levels > DEAD_DB, levels - np.quantile(levels, PEAK_QUANTILE), np.float32(SILENCE))


def peak_level(track: Spectra) -> float:
    """The level of a track's loud sounds, in dB of full scale."""
    return float(np.quantile(_smoothed_levels(track), PEAK_QUANTILE))


def _smoothed_levels(track: Spectra) -> Signal:
    return np.asarray(centred_mean(track[None, :, LEVEL] * np.float32(UNIT), SMOOTHING_FRAMES)[0])


def band_rises(track: Spectra) -> Signal:
    """[frames - 1, pairs of bands]: how far the level rose from each frame to the next, in dB."""
    pair_sums = track[:, :BANDS:2] + track[:, 1:BANDS:2].astype(np.float32)
    rises = np.diff(pair_sums, axis=0) * np.float32(UNIT / 2)
    return np.asarray(rises.clip(*_RISE_LIMITS_DB))


def spectral_flux(track: Spectra) -> Signal:
    """[frames, pairs of bands]: which bands rose more than the rest, as unit vectors, or zero in steady sound."""
    flux = np.pad(band_rises(track), ((1, 0), (0, 0)))
    flux -= flux.mean(axis=1, keepdims=True)
    flux /= np.sqrt(similarity(flux, flux) + np.float32(_STEADY_DB**2))[:, None]
    return flux


def similarity(first: Signal, second: Signal) -> Signal:
    """[frames]: the dot product of two fluxes in each frame."""
    return np.asarray(np.einsum("fb,fb->f", first, second))


def excerpt[T: np.generic](values: NDArray[T], start: int, length: int, fill: float = 0) -> NDArray[T]:
    """So many rows from `start`, with `fill` for those that lie outside."""
    if 0 <= start <= len(values) - length:
        return values[start : start + length]
    rows = np.full((length, *values.shape[1:]), fill, values.dtype)
    inside = values[max(start, 0) : max(start + length, 0)]
    first = max(-start, 0)
    rows[first : first + len(inside)] = inside
    return rows


def rows_at[T: np.generic](values: NDArray[T], frames: NDArray[np.floating[Any]], fill: float = 0) -> NDArray[T]:
    """The row nearest to each of `frames`, or `fill` where that is NaN or lies outside."""
    nearest = np.rint(frames)
    is_inside = (nearest >= 0) & (nearest < len(values))
    rows = values[np.where(is_inside, nearest, 0).astype(np.intp)]
    rows[~is_inside] = fill
    return rows


def flux_at(flux: Signal, frames: NDArray[np.floating[Any]]) -> Signal:
    """The flux between frames. Neighbours are all but unrelated, so their mix is scaled to keep its length."""
    earlier = np.floor(frames)
    angles = (np.nan_to_num(frames - earlier) * np.pi / 2).astype(np.float32)[:, None]
    return np.asarray(rows_at(flux, earlier) * np.cos(angles) + rows_at(flux, earlier + 1) * np.sin(angles))


def fft_size(frames: int) -> int:
    """A length of at least so many frames that transforms quickly."""
    multiple = max(_FFT_MULTIPLE, 1 << max(frames.bit_length() - 4, 0))
    return ceil(frames / multiple) * multiple


def nearness(margin: int) -> Signal:
    """A weight for each lag up to `margin` either way, so that of equal peaks in repeated sound the nearest wins."""
    return np.asarray(1 - _FARTHEST_DISCOUNT * np.sqrt(np.abs(np.linspace(-1, 1, 2 * margin + 1))), np.float32)


def interpolate_peak(around_peak: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    """How far each row's true peak lies from its middle value, in frames, by Lanczos interpolation."""
    return np.asarray(_PEAK_OFFSETS[(around_peak @ _LANCZOS).argmax(axis=-1)])
