"""Pauses, gaps, between-overlaps and within-overlaps (Heldner and Edlund 2010), for any number of speakers.

Each silence and each overlap is classed by who last spoke alone before it and who next speaks alone after it.
One that lacks such a speaker on either side, within its observed region, belongs to no class.
"""

from dataclasses import dataclass

import numpy as np

from turnscope.core.spans import Spans
from turnscope.measures.timeline import Timeline


@dataclass(frozen=True)
class Intervals:
    """A conversation's silences and overlaps, by whether the speaker changes across them."""

    pauses: Spans
    """Silences after which the same speaker goes on."""
    gaps: Spans
    """Silences after which someone else speaks."""
    within_overlaps: Spans
    """Overlaps after which the same speaker goes on."""
    between_overlaps: Spans
    """Overlaps after which someone else speaks."""


def intervals(timeline: Timeline) -> Intervals:
    """Class every silence and overlap."""
    pauses, gaps = _split_by_speaker_change(timeline, timeline.observed - timeline.speech)
    within_overlaps, between_overlaps = _split_by_speaker_change(timeline, timeline.overlap)
    return Intervals(pauses, gaps, within_overlaps, between_overlaps)


def _split_by_speaker_change(timeline: Timeline, spans: Spans) -> tuple[Spans, Spans]:
    """Those of `spans` with the same lone speaker on both sides, and those with different ones."""
    solos = timeline.solos
    if not len(solos):
        return Spans(), Spans()

    # Solo talkspurts come in the order of their lone moments, so the lone time elapsed finds each neighbour.
    alone = timeline.speech - timeline.overlap
    elapsed = alone.covered_before(spans.starts)
    before = np.searchsorted(alone.covered_before(timeline.starts[solos]), elapsed, side="left") - 1
    after = np.searchsorted(alone.covered_before(timeline.ends[solos]), elapsed, side="right")
    preceding = solos.take(before, mode="clip")
    following = solos.take(after, mode="clip")

    flanked = (before >= 0) & (after < len(solos))
    flanked &= timeline.region[preceding] == timeline.region[following]
    same_speaker = timeline.speakers[preceding] == timeline.speakers[following]
    return spans.select(flanked & same_speaker), spans.select(flanked & ~same_speaker)
