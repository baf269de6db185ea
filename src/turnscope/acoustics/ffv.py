"""The fundamental frequency variation (FFV) spectrum and its filterbank (Laskowski 2011, sections 9.5 and 9.6).

Each frame's left and right halves give a magnitude spectrum. A point of the FFV spectrum is their cosine similarity
once one of them is dilated, so its peak says how fast the pitch moves, without the pitch ever being estimated.

Speaker-change models were fitted to exactly these values, so any change here needs new model files.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.core.compiled import compiled

SIZE = 512
"""The length of a frame in samples (32 ms), and the number of points in the whole FFV spectrum."""
HOP = 128
"""The distance between frames in samples."""
STEP = HOP / RATE
"""The same in seconds: 8 ms."""
MARGIN = (SIZE - HOP) // 2 + 1
"""The samples that a run of frames needs before its first hop, including one for pre-emphasis."""
OVERHANG = SIZE - HOP + 1
"""The samples that a run of frames needs beyond its hops, on both sides together."""

CENTRE = SIZE // 2
"""The point that stands for a steady pitch."""
OCTAVES_PER_SECOND = 4 / SIZE / STEP
"""The distance between neighbouring points. The whole spectrum runs from -2 to 2 octaves in 8 ms."""

_FILTER_RANGES = {
    "octave_down": range(117, 140),
    "falling_fast": range(245, 252),
    "falling": range(249, 256),
    "flat": range(254, 259),
    "rising": range(257, 264),
    "rising_fast": range(261, 268),
    "octave_up": range(373, 396),
}
"""The points under each filter."""
_RECTANGULAR_FILTERS = ("octave_down", "octave_up")

FILTERS = tuple(_FILTER_RANGES)
"""The names of the filterbank's outputs."""
POINTS = tuple(sorted(set().union(*_FILTER_RANGES.values())))
"""The points that lie under any filter. Only these need computing for the filterbank."""

_PRE_EMPHASIS = np.float32(0.97)
_OUTER_EDGE_SAMPLES = 144
_INNER_EDGE_SAMPLES = 176
_SEPARATION_SAMPLES = 224
"""The distance between the peaks of the left and the right window."""

_SLOPE_RADIUS = 17
"""How many points `estimate_slopes` searches on either side of the centre: about 8 octaves per second."""
_SLOPE_POINTS = tuple(range(CENTRE - _SLOPE_RADIUS, CENTRE + _SLOPE_RADIUS + 1))
_CURVATURE_FLOOR = 1e-9

_BINS = SIZE // 2 + 1
_BIN_WEIGHTS = np.sqrt(np.r_[0.5, np.ones(_BINS - 2), 0.5]).astype(np.float32)
"""The equations sum over negative frequencies too, where every bin but the first and the last has a mirror image."""
_LEFT = 0
_RIGHT = 1
_LANES = 64
"""How many frames lie side by side in the inner loops, which the compiler turns into vector instructions."""


def _half_windows() -> Signal:
    """The left and right window (section 9.5.4). Each has a Hamming outer edge and a Hann inner edge."""
    outer_edge = 0.54 - 0.46 * np.cos(np.pi * np.arange(_OUTER_EDGE_SAMPLES) / _OUTER_EDGE_SAMPLES)
    inner_edge = 0.5 + 0.5 * np.cos(np.pi * np.arange(_INNER_EDGE_SAMPLES) / _INNER_EDGE_SAMPLES)
    left = np.concatenate([outer_edge, inner_edge])
    left = np.pad(left, (0, SIZE - len(left)))
    return np.array([left, left[::-1]], np.float32)


def _filterbank() -> Signal:
    """The five trapezoids around the centre and the two rectangles an octave away (section 9.6)."""
    weights = np.zeros((SIZE, len(FILTERS)))
    for column, (name, points) in enumerate(_FILTER_RANGES.items()):
        weights[points, column] = 1
        if name not in _RECTANGULAR_FILTERS:
            weights[[points[0], points[-1]], column] = 0.5
    return np.asarray(weights[list(POINTS)] / weights.sum(axis=0), np.float32)


WINDOWS = _half_windows()
"""[2, SIZE]: the left and the right window, with peaks of 1."""
FILTERBANK = _filterbank()
"""[POINTS, FILTERS]: weights that add up to 1 for each filter."""


def pre_emphasise(frames: Signal) -> Signal:
    """Turn [..., SIZE + 1] samples into [..., SIZE] pre-emphasised ones."""
    return frames[..., 1:] - _PRE_EMPHASIS * frames[..., :-1]


def frames_in(samples: Signal) -> Signal:
    """Cut `frames * HOP + OVERHANG` samples of one track into [frames, SIZE] pre-emphasised ones."""
    return pre_emphasise(sliding_window_view(samples, SIZE + 1)[::HOP])


def spectrum(frames: Signal, points: tuple[int, ...] = POINTS) -> Signal:
    """Compute the FFV spectrum (equations 9.46 to 9.49).

    Args:
        frames: [frames, SIZE] pre-emphasised samples.
        points: Where to evaluate it. Point `r` stands for `(r - CENTRE) * OCTAVES_PER_SECOND` octaves per second.

    Returns:
        [frames, points] cosine similarities from 0 to 1. Digital silence gives zeros.
    """
    magnitudes = np.abs(np.fft.rfft(frames * WINDOWS[:, None], norm="ortho"))
    dilations = _dilations(points)
    similarities = np.empty((len(frames), len(points)), np.float32)
    _compare_halves(magnitudes, _BIN_WEIGHTS, dilations.lower_bins, dilations.weights, dilations.rising, similarities)
    return similarities


def estimate_slopes(frames: Signal) -> Signal:
    """Find where the FFV spectrum peaks, between its points too.

    The standard windows cannot resolve a low voice's harmonics, and pre-emphasis favours the high harmonics, which are
    the most smeared. So this takes frames that are twice as long, and halves their sample rate.

    Args:
        frames: [frames, 2 * SIZE] samples without pre-emphasis.

    Returns:
        [frames] rates of pitch change in octaves per second. Digital silence gives zero.
    """
    downsampled = frames[:, ::2] + frames[:, 1::2]
    similarities = spectrum(downsampled, _SLOPE_POINTS)
    peak = similarities[:, 1:-1].argmax(axis=1) + 1

    # The vertex of the parabola through the peak and its two neighbours.
    rows = np.arange(len(peak))
    left = similarities[rows, peak - 1]
    top = similarities[rows, peak]
    right = similarities[rows, peak + 1]
    curvature = np.maximum(4 * top - 2 * left - 2 * right, _CURVATURE_FLOOR)
    vertex = peak + np.clip((right - left) / curvature, -1, 1)

    points_from_centre = np.where(top > 0, vertex - _SLOPE_RADIUS, 0)
    # At half the rate, the same change of pitch takes twice as long.
    return np.asarray(points_from_centre * OCTAVES_PER_SECOND / 2, np.float32)


class _Dilations(NamedTuple):
    """How to dilate a magnitude spectrum for each point, by linear interpolation (equations 9.46 and 9.47)."""

    lower_bins: NDArray[np.uint32]
    """[points, bins]: the bin just below the frequency to read."""
    weights: Signal
    """[points, bins, 2]: the weights of that bin and of the next, times `_BIN_WEIGHTS`."""
    rising: NDArray[np.bool_]
    """[points]: whether the point stands for a rise, for which the left half is dilated rather than the right."""


@cache
def _dilations(points: tuple[int, ...]) -> _Dilations:
    offsets = np.array(points) - CENTRE
    octaves = np.abs(offsets) * OCTAVES_PER_SECOND * _SEPARATION_SAMPLES / RATE
    positions = np.outer(2**-octaves, np.arange(_BINS))
    lower_bins = np.minimum(positions.astype(np.uint32), _BINS - 2)
    weights = np.stack([1 - positions + lower_bins, positions - lower_bins], axis=2) * _BIN_WEIGHTS[:, None]
    return _Dilations(lower_bins, weights.astype(np.float32), rising=offsets >= 0)


@compiled
def _compare_halves(
    magnitudes: Signal,
    bin_weights: Signal,
    lower_bins: NDArray[np.uint32],
    weights: Signal,
    rising: NDArray[np.bool_],
    out: Signal,
) -> None:
    """Fill [frames, points] `out` with the similarities of [2, frames, bins] magnitudes (equation 9.49)."""
    # The buffers are allocated once and hold `_LANES` frames along their last axis.
    raw = np.zeros((2, _BINS, _LANES), np.float32)
    weighted = np.zeros((2, _BINS, _LANES), np.float32)
    energies = np.empty((2, _LANES), np.float32)
    products = np.empty(_LANES, np.float32)
    dilated_energies = np.empty(_LANES, np.float32)

    for first in range(0, len(out), _LANES):
        count = min(_LANES, len(out) - first)

        # Transpose this batch of frames into the lanes, and sum each half's energy.
        energies[:] = 0
        for side in range(2):
            for bin_ in range(_BINS):
                for lane in range(count):
                    raw[side, bin_, lane] = magnitudes[side, first + lane, bin_]
                for lane in range(count):
                    value = raw[side, bin_, lane] * bin_weights[bin_]
                    weighted[side, bin_, lane] = value
                    energies[side, lane] += value * value

        for point in range(len(rising)):
            fixed_side = _RIGHT if rising[point] else _LEFT
            dilated_side = 1 - fixed_side
            fixed = weighted[fixed_side]
            source = raw[dilated_side]

            # Dilation leaves bin 0 where it is.
            for lane in range(count):
                value = weighted[dilated_side, 0, lane]
                products[lane] = fixed[0, lane] * value
                dilated_energies[lane] = value * value

            # The other bins are taken two at a time, which halves the memory traffic to the sums.
            for odd in range(1, _BINS, 2):
                even = odd + 1
                odd_lower = lower_bins[point, odd]
                even_lower = lower_bins[point, even]
                odd_lower_weight = weights[point, odd, 0]
                odd_upper_weight = weights[point, odd, 1]
                even_lower_weight = weights[point, even, 0]
                even_upper_weight = weights[point, even, 1]
                for lane in range(count):
                    odd_value = odd_lower_weight * source[odd_lower, lane]
                    odd_value += odd_upper_weight * source[odd_lower + 1, lane]
                    even_value = even_lower_weight * source[even_lower, lane]
                    even_value += even_upper_weight * source[even_lower + 1, lane]
                    products[lane] += odd_value * fixed[odd, lane] + even_value * fixed[even, lane]
                    dilated_energies[lane] += odd_value * odd_value + even_value * even_value

            for lane in range(count):
                norm = np.sqrt(energies[fixed_side, lane]) * np.sqrt(dilated_energies[lane])
                out[first + lane, point] = products[lane] / norm if norm > 0 else 0
