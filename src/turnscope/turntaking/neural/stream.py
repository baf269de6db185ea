"""Running a causal network along a chronogram that may arrive in parts."""

from collections.abc import Iterator

import numpy as np

from turnscope.engines.network import Floats, Network
from turnscope.turntaking.base import Activity
from turnscope.turntaking.neural.history import MAX_BLOCK_FRAMES, History

_BLOCK_CELLS = 4096
"""Participants times frames that are run at a time, so that the work stays in the processor's cache."""
_MIN_BLOCK_FRAMES = 32


class Stream:
    """A network part of the way through a chronogram. It holds a summary of the past, and never the past itself."""

    def __init__(self, network: Network, participants: int) -> None:
        self._network = network
        self._history = History.start(participants)
        self._memory = network.start(participants)

    def run(self, speech: Activity, laughter: Activity | None) -> Iterator[tuple[slice, Floats]]:
        """Take the next frames, and yield each block of them with its [participants, frames, outputs]."""
        block_frames = int(np.clip(_BLOCK_CELLS // len(speech), _MIN_BLOCK_FRAMES, MAX_BLOCK_FRAMES))
        for first in range(0, speech.shape[1], block_frames):
            block = slice(first, first + block_frames)
            block_laughter = None if laughter is None else laughter[:, block]
            inputs, self._history = self._history.advance(speech[:, block], block_laughter)
            outputs, self._memory = self._network.run(inputs, self._memory)
            yield block, outputs
