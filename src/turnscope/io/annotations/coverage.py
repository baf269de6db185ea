"""How spans lie over other spans, and finding a class that only sums up the speakers, as a classifier's `SPEECH` does.

A lecturer may cover all that the listeners say, but mostly talks alone. A summary is seldom alone: it starts and
stops with whoever speaks.
"""

from collections.abc import Mapping

import numpy as np

from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND

SUMS_UP = "it marks whenever anyone speaks"
"""Why a summary is left out."""

_NAMES_OF_SUMMARIES = frozenset({"speech", "vad", "voice", "sounding"})
"""In lower case. Such a name lowers the bar, since a classifier's outputs agree only roughly with each other."""
_MIN_SHARE_IF_NAMED = 0.5
_MIN_SHARE = 0.75
"""Of a summary's time that lies within the speakers', and of theirs that lies within the summary's."""
_MIN_SPANS = 3
_EDGE_TOLERANCE_SECONDS = 0.15
_MIN_SHARED_EDGES = 0.5
"""An interpreter also talks whenever the others do, but starts and stops later."""
MAX_OVERLAP_OF_SPEAKERS = 0.35
"""Someone who takes turns shares at most this fraction of their time with the others."""
_SAMPLED_SPANS = 64


def share_within(inner: Spans, outer: Spans) -> float:
    """Return the fraction of the time of `inner` that lies within `outer`, or 0 if it has none."""
    return (inner & outer).duration / inner.duration if inner else 0.0


def share_of_edges(spans: Spans, others: list[Spans], tolerance: float) -> float:
    """Return the fraction of the starts and ends of `spans` within `tolerance` seconds of one in `others`."""
    if not spans or not others:
        return 0.0
    reach = round(tolerance * TICKS_PER_SECOND)
    shared = 0
    for edges, theirs in ((spans.starts, [s.starts for s in others]), (spans.ends, [s.ends for s in others])):
        known = np.sort(np.concatenate(theirs))
        is_near = known.searchsorted(edges + reach, "right") > known.searchsorted(edges - reach)
        shared += int(is_near.sum())
    return shared / (2 * len(spans))


def shares_of_overlap(speakers: list[Spans]) -> list[float]:
    """Return for each speaker the fraction of their time in which another speaks too."""
    if not speakers or not Spans.overlap(speakers):
        return [0.0] * len(speakers)
    overlap = Spans.union(speakers, at_least=2)
    return [share_within(spans, overlap) for spans in speakers]


def take_turns(speakers: list[Spans]) -> bool:
    """Whether there are several speakers, and two of them mostly have their time to themselves."""
    shares = shares_of_overlap([spans for spans in speakers if spans])
    return sum(share <= MAX_OVERLAP_OF_SPEAKERS for share in shares) > 1


def find_summary(speech: Mapping[str, Spans]) -> str | None:
    """Return the name of the class that marks whenever any of the others speaks, if there is one."""
    if len(speech) < 2:
        return None
    for name, spans in speech.items():
        if name.casefold() in _NAMES_OF_SUMMARIES and _coincide(spans, _others(speech, name), _MIN_SHARE_IF_NAMED):
            return name
    if len(speech) == 2:
        return None

    first, second, *_ = sorted(speech, key=lambda name: speech[name].duration, reverse=True)
    spans = speech[first]
    if len(spans) < _MIN_SPANS or not _may_cover(spans, speech[second]):
        return None
    others = _others(speech, first)
    if not _coincide(spans, others, _MIN_SHARE) or not take_turns([other & spans for other in others]):
        return None
    return first if share_of_edges(spans, others, _EDGE_TOLERANCE_SECONDS) >= _MIN_SHARED_EDGES else None


def _others(speech: Mapping[str, Spans], name: str) -> list[Spans]:
    return [spans for other, spans in speech.items() if other != name]


def _coincide(spans: Spans, others: list[Spans], min_share: float) -> bool:
    anyone = Spans.union(others)
    return min(share_within(spans, anyone), share_within(anyone, spans)) >= min_share


def _may_cover(outer: Spans, inner: Spans) -> bool:
    """Whether most of a sample of `inner` lies within `outer`. This clears an ordinary recording of any length."""
    step = len(inner) // _SAMPLED_SPANS + 1
    middles = (inner.starts[::step] + inner.ends[::step]) // 2
    is_inside = outer.starts.searchsorted(middles) > outer.ends.searchsorted(middles)
    return 2 * int(np.count_nonzero(is_inside)) > len(middles)
