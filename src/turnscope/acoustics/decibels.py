"""Small operations on [tracks, frames] powers."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def to_db(power: Floats) -> Floats:
    """Digital silence comes out at -140 dB."""
    return np.asarray(10 * np.log10(power + 1e-14))


def from_db(level: Floats | float) -> Floats:
    return np.asarray(10 ** (level / 10), dtype=np.float32)


def centred_mean(values: NDArray[Any], frames: int) -> NDArray[np.float32]:
    """Over an odd number of frames along each track. The edge frames repeat."""
    padded = np.pad(values.astype(np.float32), ((0, 0), (frames // 2, frames // 2)), mode="edge")
    return np.asarray(sum(padded[:, shift : shift + values.shape[1]] for shift in range(frames)) / frames)


def running(extreme: np.ufunc, values: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    """`np.minimum` or `np.maximum` over an odd number of rows around each row. The edges are mirrored."""
    padded = np.pad(values, [(width // 2, width // 2)] + [(0, 0)] * (values.ndim - 1), mode="reflect")
    return np.asarray(reduce(extreme, (padded[shift : shift + len(values)] for shift in range(width))))
