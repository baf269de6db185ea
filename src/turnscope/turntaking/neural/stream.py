"""Running a causal network along a chronogram that may arrive in parts."""

from collections.abc import Iterator

import numpy as np

from turnscope.engines.network import Floats, Network
from turnscope.turntaking.neural.history import LONGEST_BLOCK, Flags, History

_BLOCK_CELLS = 4096  # participants times frames at a time, so that the work stays in the processor's cache


class Stream:
    """It holds a summary of the past, and never the past itself."""

    def __init__(self, network: Network, participants: int) -> None:
        self._network, self._history, self._memory = network, History.start(participants), network.start(participants)

    def run(self, speech: Flags, laughter: Flags | None) -> Iterator[tuple[slice, Floats]]:
        """For each block of the next frames, which they are and the network's outputs."""
        block = int(np.clip(_BLOCK_CELLS // len(speech), 32, LONGEST_BLOCK))
        for first in range(0, speech.shape[1], block):
            some = slice(first, first + block)
            inputs, self._history = self._history.advance(
                speech[:, some], None if laughter is None else laughter[:, some]
            )
            outputs, self._memory = self._network.run(inputs, self._memory)
            yield some, outputs
