"""Everyone's talkspurts in one sorted list, with who speaks alone when."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks

type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Talkspurts in order of their starts. Times are ticks."""

    starts: Ticks
    ends: Ticks
    speakers: Indices
    """Each talkspurt's speaker, as an index into the conversation's participants."""
    observed: Spans

    @classmethod
    def of(cls, talk: Conversation, bridge: float) -> Timeline:
        """The timeline of a conversation, once each speaker's gaps of under `bridge` seconds are closed."""
        talkspurts = talk.talkspurts(bridge).values()
        starts = np.concatenate([spans.starts for spans in talkspurts])
        ends = np.concatenate([spans.ends for spans in talkspurts])
        who = np.repeat(np.arange(len(talkspurts)), [len(spans) for spans in talkspurts])
        order = np.lexsort((ends, starts))
        return cls(starts[order], ends[order], who[order], talk.observed)

    @cached_property
    def lengths(self) -> Ticks:
        """The length of each talkspurt."""
        return self.ends - self.starts

    @cached_property
    def region(self) -> Indices:
        """The observed region that holds each talkspurt. Nothing is measured from one region to the next."""
        return np.searchsorted(self.observed.starts, self.starts, side="right")

    @cached_property
    def speech(self) -> Spans:
        """The time in which anyone speaks."""
        return Spans.from_ticks(self.starts, self.ends)

    @cached_property
    def overlap(self) -> Spans:
        """The time in which two or more speak."""
        # With starts and ends sorted apart, two talkspurts are open from start `i + 1` until end `i`.
        return Spans.from_ticks(self.starts[1:], np.sort(self.ends)[:-1])

    @cached_property
    def solos(self) -> Indices:
        """The talkspurts whose speaker is alone at some moment. Their starts and their ends both ascend."""
        overlapped = self.overlap.covered_before(self.ends) - self.overlap.covered_before(self.starts)
        return np.flatnonzero(overlapped < self.lengths)

    def latest_earlier_end(self, among: Mask) -> Ticks:
        """For each talkspurt, the latest end of those `among` them that start strictly earlier, or else 0."""
        latest_ends = np.maximum.accumulate(np.append(0, np.where(among, self.ends, 0)))
        return latest_ends[np.searchsorted(self.starts, self.starts)]
