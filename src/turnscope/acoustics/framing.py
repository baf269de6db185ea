"""Cutting a stream of samples into overlapping windows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Signal = NDArray[np.float32]
"""Samples, or features of them, in single precision."""


def framed(blocks: Iterable[Signal], size: int, hop: int, repeat: int = 0) -> Iterator[Signal]:
    """Cut a stream into windows. Window `i` is centred on the `hop` samples from `i * hop`.

    Args:
        blocks: Consecutive [tracks, samples] blocks of any lengths. There is silence before and after them.
        size: The length of a window in samples.
        hop: The distance between windows in samples.
        repeat: How many preceding windows each batch begins with, for features that compare neighbours.

    Yields:
        Batches of [tracks, frames, size] samples, as read-only views.
    """
    margin = (size - hop) // 2
    history = margin + repeat * hop  # the samples that precede a batch's first new hop
    pending = None
    for block in blocks:
        pending = np.pad(block, ((0, 0), (history, 0))) if pending is None else np.hstack([pending, block])
        count = (pending.shape[1] - size) // hop + 1
        if count > repeat:
            yield _windows(pending, size, hop)
            pending = pending[:, (count - repeat) * hop :]
    if pending is not None and pending.shape[1] > history:
        # Just enough silence to complete the window of the last sample's hop.
        padded = np.pad(pending, ((0, 0), (0, size - margin - 1)))
        yield _windows(padded, size, hop)


def _windows(samples: Signal, size: int, hop: int) -> Signal:
    return sliding_window_view(samples, size, axis=1)[:, ::hop]
