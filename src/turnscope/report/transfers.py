"""The histogram of floor transfers, beside that of human conversations of like size and segmentation."""

from typing import NamedTuple

from turnscope.measures.rhythm import Rhythm
from turnscope.report.findings import Findings
from turnscope.turntaking.likeness import Peers


class Bin(NamedTuple):
    low: float | None
    high: float | None
    """None for the two bins that hold everything beyond the scale."""
    transfers: int
    share: float
    human: float


def transfer_bins(findings: Findings) -> list[Bin]:
    histogram = findings.stats.offset_histogram
    counts, edges = [histogram.below, *histogram.counts, histogram.above], [None, *histogram.edges, None]
    human, total = Peers(Rhythm.of(findings.conversation)).offsets().tolist(), max(sum(counts), 1)
    return [Bin(edges[n], edges[n + 1], count, count / total, human[n]) for n, count in enumerate(counts)]
