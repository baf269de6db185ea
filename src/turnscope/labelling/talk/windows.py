"""The overlapping windows in which hot spots are sought."""

from dataclasses import dataclass

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.labelling.sequences import Seconds

LENGTH = 60.0
OVERSAMPLING = 4


@dataclass(frozen=True, eq=False)
class Windows:
    edges: Ticks
    """[2, windows]: starts and ends."""

    @classmethod
    def of(cls, talk: Conversation, length: float = LENGTH) -> Windows:
        """A quarter of `length` apart, from the first observed instant. A shorter recording is one window."""
        if not (whole := talk.observed.extent):
            return cls(np.zeros((2, 0), np.int64))
        first, last, size = int(whole.starts[0]), int(whole.ends[0]), ticks(length)
        starts = np.arange(first, max(last - size, first) + 1, size // OVERSAMPLING)
        every = cls(np.array([starts, np.minimum(starts + size, last)]))
        return cls(every.edges[:, every.share(talk.observed) > 0])

    @property
    def seconds(self) -> Seconds:
        return self.edges / TICKS_PER_SECOND

    def share(self, spans: Spans) -> Seconds:
        """How much of each window `spans` fill."""
        before = spans.covered_before(self.edges)
        return np.asarray((before[1] - before[0]) / (self.edges[1] - self.edges[0]))

    def __len__(self) -> int:
        return len(self.edges[0])
