"""Cutting a stream of samples into overlapping windows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float32]


def framed(blocks: Iterable[Signal], size: int, hop: int, repeat: int = 0) -> Iterator[Signal]:
    """[tracks, frames, size] windows of consecutive [tracks, samples] blocks. Each is centred on its `hop` samples.

    Each batch begins with the `repeat` windows before it. Beyond both ends there is silence.
    """
    before, held = (size - hop) // 2, None
    for block in blocks:
        held = np.pad(block, ((0, 0), (before + repeat * hop, 0))) if held is None else np.hstack([held, block])
        if (count := (held.shape[1] - size) // hop + 1) > repeat:
            yield np.lib.stride_tricks.sliding_window_view(held, size, axis=1)[:, ::hop]
            held = held[:, (count - repeat) * hop :]
    if held is not None and held.shape[1] > before + repeat * hop:
        yield np.lib.stride_tricks.sliding_window_view(np.pad(held, ((0, 0), (0, size - before - 1))), size, axis=1)[
            :, ::hop
        ]
