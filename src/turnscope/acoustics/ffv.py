"""The fundamental frequency variation spectrum and its filterbank (Laskowski 2011, sections 9.5 and 9.6).

Each frame's left and right halves give a magnitude spectrum. Point `r` of the FFV spectrum is their cosine similarity
once one is dilated, so its peak says how fast the pitch moves, without the pitch ever being found.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.core.compiled import compiled

SIZE, HOP = 512, 128
STEP = HOP / RATE
CENTRE = SIZE // 2
"""The point of no change."""
OCTAVES_PER_SECOND = 4 / SIZE / 0.008
"""Between neighbouring points."""
PRE_EMPHASIS = 0.97
MARGIN, OVERHANG = (SIZE - HOP) // 2 + 1, SIZE - HOP + 1
"""Samples that a run of frames needs before its first step, and beyond its steps in all."""

FILTERS = ("octave_down", "falling_fast", "falling", "flat", "rising", "rising_fast", "octave_up")
POINTS = (*range(117, 140), *range(245, 268), *range(373, 396))
"""Those under a filter."""

_OUTER, _INNER, _APART = 144, 176, 224  # samples: each window's two edges, and between their peaks
_SLOPE_POINTS = tuple(range(CENTRE - 17, CENTRE + 18))
_BINS = CENTRE + 1
_UNMIRRORED = np.sqrt(np.r_[0.5, np.ones(_BINS - 2), 0.5]).astype(np.float32)  # the other bins have negative twins
_LANES = 64  # frames side by side in the inner loop


def _windows() -> Signal:
    left = np.zeros(SIZE)
    left[:_OUTER] = 0.54 - 0.46 * np.cos(np.pi * np.arange(_OUTER) / _OUTER)
    left[_OUTER : _OUTER + _INNER] = 0.5 + 0.5 * np.cos(np.pi * np.arange(_INNER) / _INNER)
    return np.array([left, left[::-1]], np.float32)


def _filterbank() -> Signal:
    bank = np.zeros((SIZE, len(FILTERS)))
    edges = ((117, 139), (245, 251), (249, 255), (254, 258), (257, 263), (261, 267), (373, 395))
    for column, (first, last) in enumerate(edges):
        bank[first : last + 1, column] = 1
        if 0 < column < 6:
            bank[[first, last], column] = 0.5
    return np.asarray(bank[list(POINTS)] / bank.sum(axis=0), np.float32)


WINDOWS, FILTERBANK = _windows(), _filterbank()


@cache
def _dilations(points: tuple[int, ...]) -> tuple[NDArray[np.uint32], Signal, NDArray[np.bool_]]:
    """For each point and bin, the bin below the dilated frequency and the weights of it and of the next; and for
    each point, whether it stands for a rise."""
    offsets = np.array(points) - CENTRE
    places = np.outer(2 ** (-np.abs(offsets) * OCTAVES_PER_SECOND * _APART / RATE), np.arange(_BINS))
    below = np.minimum(places.astype(np.uint32), _BINS - 2)
    weights = np.stack([1 - places + below, places - below], axis=2) * _UNMIRRORED[:, None]
    return below, weights.astype(np.float32), offsets >= 0


def emphasised(frames: Signal) -> Signal:
    """[frames, SIZE] from [frames, SIZE + 1] samples."""
    return frames[..., 1:] - np.float32(PRE_EMPHASIS) * frames[..., :-1]


def frames_in(samples: Signal) -> Signal:
    """The pre-emphasised frames of some steps' samples with their `OVERHANG`."""
    return emphasised(np.lib.stride_tricks.sliding_window_view(samples, SIZE + 1)[::HOP])


def spectrum(frames: Signal, points: tuple[int, ...] = POINTS) -> Signal:
    """[frames, points] for [frames, SIZE] pre-emphasised samples (equations 9.46 to 9.49). Silence gives zeros."""
    found = np.empty((len(frames), len(points)), np.float32)
    _similarities(np.abs(np.fft.rfft(frames * WINDOWS[:, None], norm="ortho")), _UNMIRRORED, *_dilations(points), found)
    return found


@compiled
def _similarities(
    sides: Signal,
    unmirrored: Signal,
    below: NDArray[np.uint32],
    weights: Signal,
    rising: NDArray[np.bool_],
    found: Signal,
) -> None:
    lanes, plain = np.zeros((2, _BINS, _LANES), np.float32), np.zeros((2, _BINS, _LANES), np.float32)
    sums = np.empty((4, _LANES), np.float32)  # each plain spectrum's energy, the product, and the dilated one's energy
    for first in range(0, len(found), _LANES):
        count = min(_LANES, len(found) - first)
        sums[:] = 0
        for side in range(2):
            for bin_ in range(_BINS):
                for lane in range(count):
                    lanes[side, bin_, lane] = sides[side, first + lane, bin_]
                for lane in range(count):
                    plain[side, bin_, lane] = value = lanes[side, bin_, lane] * unmirrored[bin_]
                    sums[side, lane] += value * value
        for point in range(len(rising)):
            other = int(rising[point])
            dilated, fixed, w, rows = lanes[1 - other], plain[other], weights[point], below[point]
            sums[2:] = 0
            # Bin 0 is done alone, and the rest two at a time, which halves the traffic to the sums.
            for lane in range(count):
                sums[2, lane], sums[3, lane] = (
                    fixed[0, lane] * plain[1 - other, 0, lane],
                    plain[1 - other, 0, lane] ** 2,
                )
            for bin_ in range(1, _BINS, 2):
                row, next_row = rows[bin_], rows[bin_ + 1]
                a, b, c, d = w[bin_, 0], w[bin_, 1], w[bin_ + 1, 0], w[bin_ + 1, 1]
                for lane in range(count):
                    one = a * dilated[row, lane] + b * dilated[row + 1, lane]
                    two = c * dilated[next_row, lane] + d * dilated[next_row + 1, lane]
                    sums[2, lane] += one * fixed[bin_, lane] + two * fixed[bin_ + 1, lane]
                    sums[3, lane] += one * one + two * two
            for lane in range(count):
                norm = np.sqrt(sums[other, lane]) * np.sqrt(sums[3, lane])
                found[first + lane, point] = sums[2, lane] / norm if norm > 0 else 0


def slopes(frames: Signal) -> Signal:
    """In octaves per second: where the FFV spectrum of [frames, 2 * SIZE] samples peaks, between points too.

    The standard windows cannot resolve a low voice's harmonics, and pre-emphasis favours the high ones, which are
    the most smeared. So this takes frames twice as long, at half the rate, as they are.
    """
    central = spectrum(frames[:, ::2] + frames[:, 1::2], _SLOPE_POINTS)
    peak = central[:, 1:-1].argmax(axis=1) + 1
    before, at, after = (central[np.arange(len(peak)), peak + shift] for shift in (-1, 0, 1))
    between = np.clip((after - before) / np.maximum(4 * at - 2 * before - 2 * after, 1e-9), -1, 1)
    return np.asarray(np.where(at > 0, peak + between - central.shape[1] // 2, 0) * OCTAVES_PER_SECOND / 2, np.float32)
