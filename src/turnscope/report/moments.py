"""The moments worth hearing again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.results import HotSpot
from turnscope.report.findings import Findings
from turnscope.report.wording import capped_probability, hedge_for

_MOST_PER_KIND = 6
_LEAST_HOT_SPOT_PROBABILITY = 0.5
_MOST_MAIN_SPEAKERS = 3
_MAIN_SPEAKER_SHARE = 0.1
"""A main speaker of a hot spot speaks for more than this share of it."""
_LAUGH_LEAD_IN_SECONDS = 4.0
"""A laugh's moment starts this much earlier, to take in what caused it."""


class Moment(NamedTuple):
    """A stretch of the conversation that the report points to. Times are seconds."""

    start: float
    end: float
    description: str
    participants: list[str]
    confidence: float | None = None
    """For a guess, the probability with which it is worded."""


def moments(findings: Findings) -> dict[str, list[Moment]]:
    """The moments under each heading that has any, in order of time."""
    by_heading = {
        "Hot spots": sorted(hot_spots(findings)),
        "Shared laughs": sorted(_biggest_laughs(findings.conversation)),
        "Attempts to amuse": sorted(_likeliest_jokes(findings)),
        "Surprising turns": sorted(_surprises(findings)),
    }
    return {heading: listed for heading, listed in by_heading.items() if listed}


def hot_spots(findings: Findings) -> list[Moment]:
    """The likeliest hot spots that do not overlap, the likeliest first."""
    validation = findings.explanation.reliability.get("hotspots")
    spots = []
    for window in _best_disjoint_windows(findings.explanation.hotspots or []):
        confidence = capped_probability(window.p, validation, "hot spot")
        if hedge := hedge_for(confidence):
            speakers = _main_speakers(findings.conversation, window)
            spots.append(Moment(window.start, window.end, f"{hedge} a hot spot", speakers, confidence))
    return spots


def _best_disjoint_windows(windows: list[HotSpot]) -> list[HotSpot]:
    """Greedy non-maximum suppression."""
    chosen: list[HotSpot] = []
    for window in sorted(windows, key=lambda window: -window.p):
        if window.p < _LEAST_HOT_SPOT_PROBABILITY or len(chosen) == _MOST_PER_KIND:
            break
        if all(window.start >= other.end or window.end <= other.start for other in chosen):
            chosen.append(window)
    return chosen


def _main_speakers(talk: Conversation, spot: HotSpot) -> list[str]:
    window = Spans([(spot.start, spot.end)])
    seconds = {name: (spans & window).duration for name, spans in talk.speech.items()}
    most_talkative = sorted(seconds, key=lambda name: -seconds[name])[:_MOST_MAIN_SPEAKERS]
    return [name for name in most_talkative if seconds[name] > _MAIN_SPEAKER_SHARE * window.duration]


def shared_laughs(talk: Conversation) -> Spans:
    """The stretches of unbroken laughter in which two or more laugh at once."""
    laughter = (talk.laughter or {}).values()
    return Spans.union(laughter).touching(Spans.union(laughter, at_least=2))


def _biggest_laughs(talk: Conversation) -> Iterator[Moment]:
    """The shared laughs with the most laughter, summed over participants."""
    islands = shared_laughs(talk)
    if not islands or not talk.laughter:
        return
    laughter_by_island = {
        name: bouts.covered_before(islands.ends) - bouts.covered_before(islands.starts)
        for name, bouts in talk.laughter.items()
    }
    totals = np.sum(list(laughter_by_island.values()), axis=0)
    ((recording_start, _),) = talk.observed.extent
    times = list(islands)
    for island in np.argsort(-totals, kind="stable")[:_MOST_PER_KIND]:
        start, end = times[island]
        laughers = [name for name, amounts in laughter_by_island.items() if amounts[island]]
        lead_in = max(recording_start, start - _LAUGH_LEAD_IN_SECONDS)
        yield Moment(lead_in, end, f"{len(laughers)} laugh together", laughers)


def _likeliest_jokes(findings: Findings) -> Iterator[Moment]:
    jokes = sorted(findings.explanation.humour or (), key=lambda joke: -(joke.p or 0))
    for joke in jokes[:_MOST_PER_KIND]:
        if hedge := hedge_for(joke.p or 0):
            yield Moment(joke.start, joke.end, f"{hedge} a joke", [joke.participant], joke.p)


def _surprises(findings: Findings) -> Iterator[Moment]:
    for surprise in findings.turn_taking.moments:
        yield Moment(surprise.start, surprise.end, "unexpected timing", surprise.participants)
