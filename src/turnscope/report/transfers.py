"""The histogram of floor transfers, beside that of human conversations of like size and segmentation."""

from typing import NamedTuple

from turnscope.core.conversation import Conversation
from turnscope.measures.results import Stats
from turnscope.measures.rhythm import Rhythm
from turnscope.turntaking.likeness import Peers


class Bin(NamedTuple):
    """One bin of floor-transfer offsets."""

    low: float | None
    """Its lower edge in seconds, or None for the first bin, which holds everything below the scale."""
    high: float | None
    """Its upper edge in seconds, or None for the last bin, which holds everything above the scale."""
    transfers: int
    """The number of this conversation's transfers in it."""
    share: float
    """Their fraction of all its transfers."""
    human_share: float
    """The same fraction in like human conversations."""


def transfer_bins(talk: Conversation, stats: Stats) -> list[Bin]:
    """The bins of the conversation's `offset_histogram` in order, with an open one at either end."""
    histogram = stats.offset_histogram
    lows = [None, *histogram.edges]
    highs = [*histogram.edges, None]
    counts = [histogram.below, *histogram.counts, histogram.above]
    total = max(sum(counts), 1)
    shares = [count / total for count in counts]
    human_shares = Peers(Rhythm.of(talk)).offsets().tolist()
    return list(map(Bin, lows, highs, counts, shares, human_shares, strict=True))
