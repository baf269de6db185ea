"""Everyone's talkspurts in one sorted list, with who speaks alone when."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Talkspurts in order of start. Times are ticks, and `who` indexes the conversation's participants."""

    starts: Ticks
    ends: Ticks
    who: Indices
    observed: Spans

    @classmethod
    def of(cls, talk: Conversation, bridge: float) -> Timeline:
        rows = talk.talkspurts(bridge).values()
        starts, ends = (
            np.concatenate([row.starts for row in rows]),
            np.concatenate([row.ends for row in rows]),
        )
        who = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        order = np.lexsort((ends, starts))
        return cls(starts[order], ends[order], who[order], talk.observed)

    @cached_property
    def region(self) -> Indices:
        """The observed region that holds each talkspurt. Nothing is measured from one region to the next."""
        return np.searchsorted(self.observed.starts, self.starts, side="right")

    @cached_property
    def speech(self) -> Spans:
        """When anyone speaks."""
        return Spans.from_ticks(self.starts, self.ends)

    @cached_property
    def overlap(self) -> Spans:
        """When two or more speak: from each start until the end before it in sorted order."""
        return Spans.from_ticks(self.starts[1:], np.sort(self.ends)[:-1])

    @cached_property
    def solos(self) -> Indices:
        """The talkspurts whose speaker is alone at some moment. Their starts and their ends both ascend."""
        overlapped = self.overlap.covered_before(self.ends) - self.overlap.covered_before(self.starts)
        return np.flatnonzero(overlapped < self.ends - self.starts)

    def reach(self, among: Flags) -> Ticks:
        """For each talkspurt, the latest end of those `among` them that start strictly earlier (or 0)."""
        latest = np.maximum.accumulate(np.append(0, np.where(among, self.ends, 0)))
        return latest[np.searchsorted(self.starts, self.starts)]
