"""The overlapping windows in which hot spots are sought (Laskowski 2011, section 15.5.1)."""

from dataclasses import dataclass

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.labelling.sequences import Seconds

WINDOW_SECONDS = 60.0
"""The usual length of a window, in seconds."""
_STEPS_PER_WINDOW = 4


@dataclass(frozen=True, eq=False)
class Windows:
    """The windows of one recording, in order of time."""

    edges: Ticks
    """[2, windows]: their starts and ends."""

    @classmethod
    def of(cls, talk: Conversation, length: float = WINDOW_SECONDS) -> Windows:
        """Windows of `length` seconds, a quarter of that apart, from the first observed instant.

        A shorter recording is one window. Windows in which nothing was observed are left out.
        """
        extent = talk.observed.extent
        if not extent:
            return cls(np.zeros((2, 0), np.int64))
        first = int(extent.starts[0])
        last = int(extent.ends[0])
        size = ticks(length)
        starts = np.arange(first, max(last - size, first) + 1, size // _STEPS_PER_WINDOW)
        windows = cls(np.array([starts, np.minimum(starts + size, last)]))
        return cls(windows.edges[:, windows.share(talk.observed) > 0])

    @property
    def seconds(self) -> Seconds:
        """[2, windows]: their starts and ends, in seconds."""
        return self.edges / TICKS_PER_SECOND

    def share(self, spans: Spans) -> Seconds:
        """The fraction of each window that `spans` fill."""
        starts, ends = self.edges
        covered_at_start, covered_at_end = spans.covered_before(self.edges)
        return np.asarray((covered_at_end - covered_at_start) / (ends - starts))

    def __len__(self) -> int:
        return len(self.edges[0])
