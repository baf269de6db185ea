"""Conversions to and from decibels, and sliding filters for smoothing levels."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]

_POWER_FLOOR = 1e-14


def to_db(power: Floats) -> Floats:
    """Convert powers of any shape to dB. Digital silence comes out at -140 dB."""
    return np.asarray(10 * np.log10(power + _POWER_FLOOR))


def from_db(level: Floats | float) -> Floats:
    """Convert levels in dB, of any shape, to powers in single precision."""
    return np.asarray(10 ** (level / 10), dtype=np.float32)


def amplitude_gain(decibels: float) -> np.float32:
    """The factor by which to multiply samples to raise their level by so many dB."""
    return np.float32(10 ** (decibels / 20))


def centred_mean(values: NDArray[Any], frames: int) -> NDArray[np.float32]:
    """The moving average of [tracks, frames] values over an odd number of `frames`. The edge frames are repeated."""
    radius = frames // 2
    length = values.shape[1]
    padded = np.pad(values.astype(np.float32), ((0, 0), (radius, radius)), mode="edge")
    total = sum(padded[:, shift : shift + length] for shift in range(frames))
    return np.asarray(total / frames)


def moving_extreme(extreme: np.ufunc, values: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    """The moving `np.minimum` or `np.maximum` of [rows, ...] values over an odd `width`. The edges are mirrored."""
    radius = width // 2
    padding = [(radius, radius)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, padding, mode="reflect")
    shifted = (padded[shift : shift + len(values)] for shift in range(width))
    return np.asarray(reduce(extreme, shifted))
