"""The measures of a conversation's timing by which it is compared with human conversations.

docs/measures.md defines them under "Human-likeness".
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND, ticks
from turnscope.measures.floor import Floor, floor
from turnscope.measures.timeline import Timeline

type Values = NDArray[np.float64]

FEWEST_TRANSFERS = 5
"""Response times are not judged on fewer floor transfers than this."""
_ENOUGH_OVERLAP_SECONDS = 10.0
"""With this much overlap, the measures that need no floor transfer are taken all the same."""

_SHORT_PAUSE_QUANTILE = 0.2
_QUARTILES = [0.25, 0.5, 0.75]
_PROMPT_SECONDS = 0.5
"""A response is prompt within this time of the turn's end."""
_ANTICIPATION = ticks(0.1)
"""For `coupling`, a start this long before someone's stop still follows from it."""
_BREAK_SECONDS = 30
"""A silence this long is a break in the conversation, and does not count as silence within it."""
_LENGTH_OFFSET_SECONDS = 0.1
"""Added to talkspurts' lengths before their logarithm is taken."""
_LONG_TALKSPURT = ticks(1.0)
_LEAST_CHANCE_OVERLAP = 1e-6
"""Keeps `overlap` finite where only one person speaks."""

_LAGS = np.arange(-ticks(3.0), ticks(3.0) + 1, ticks(0.2))[:, None]
_LEAST_SHARE_TO_SHIFT = 0.1
"""`misalignment` tries the lags only on those who speak for more than this share of the time with speech."""
_OVERLAP_SMOOTHING_SECONDS = 5.0
"""Added to the overlap that chance would give, so that a short recording is not judged by one or two overlaps."""

_LINEAR_WITHIN_SECONDS = 0.5
_LOG_OFFSET = 0.05
_ROOT_OFFSET = 0.01
_GENRE_DEPENDENT_WEIGHT = 0.7


def _signed_log(values: Values) -> Values:
    return np.arcsinh(values / _LINEAR_WITHIN_SECONDS)


def _offset_log(values: Values) -> Values:
    return np.log(values + _LOG_OFFSET)


def _offset_root(values: Values) -> Values:
    return np.sqrt(values + _ROOT_OFFSET)


@dataclass(frozen=True)
class Measure:
    """How one measure is compared with human conversations, and how a deviation is worded."""

    too_low: str
    too_high: str
    scale: Callable[[Values], Values]
    """A transform that makes the spread among human conversations roughly even."""
    weight: float = 1.0
    """It is lower for a measure that differs between genres of human talk, of which the reference has few."""


MEASURES = {
    "slowest_response": Measure("replies come too early", "replies come too late", _signed_log),
    "fastest_response": Measure("replies come too early", "replies come too late", _signed_log),
    "least_response_spread": Measure("reply times are too regular", "reply times are too erratic", _offset_log),
    "most_response_spread": Measure("reply times are too regular", "reply times are too erratic", _offset_log),
    "prompt_responses": Measure("too few replies are prompt", "too many replies are prompt", np.sqrt),
    "coupling": Measure("starts do not follow others' stops", "starts follow others' stops too closely", _offset_log),
    "misalignment": Measure(
        "talk is unusually well aligned", "talk would overlap less if it were moved in time", _offset_root
    ),
    "overlap": Measure("there is too little overlap", "there is too much overlap", np.sqrt),
    "interruptions": Measure("there are too few interruptions", "there are too many interruptions", np.sqrt),
    "silence": Measure("there is too little silence", "there is too much silence", np.sqrt, _GENRE_DEPENDENT_WEIGHT),
    "talkspurt_length": Measure(
        "talkspurts are too short", "talkspurts are too long", _offset_log, _GENRE_DEPENDENT_WEIGHT
    ),
    "talkspurt_spread": Measure(
        "talkspurts are too alike in length", "talkspurts vary too much in length", _offset_log
    ),
}


class _Value(NamedTuple):
    """A measure's value, with the participant if it is one participant's."""

    value: float
    participant: str | None = None


@dataclass(frozen=True)
class Rhythm:
    """A conversation's `MEASURES`, with the size and segmentation style by which like conversations are found."""

    speakers: int
    """The number of participants who speak."""
    transfers: int
    """The number of floor transfers."""
    short_pause: float
    """The seconds under which a fifth of the speakers' own pauses lie, which says how finely the timings are cut."""
    abutting: float
    """The share of turns that start exactly where the last one ends, as subtitle cues do."""
    marks_overlap: bool
    """Whether the source can show two people speaking at once."""
    values: dict[str, float]
    """Each of `MEASURES` in order, as NaN where the input cannot give it."""
    participants: dict[str, str]
    """The participant, for the measures that are one participant's."""

    @classmethod
    def of(cls, talk: Conversation) -> Rhythm:
        """Measure a conversation."""
        timeline = Timeline.of(talk, BRIDGE_SECONDS)
        turns = floor(timeline)
        talkspurts = {name: spans for name, spans in talk.talkspurts().items() if spans}
        transfers = len(turns.transfers)

        measured = dict.fromkeys(MEASURES, _Value(np.nan))
        if transfers >= FEWEST_TRANSFERS:
            measured |= _response_measures(turns, talk.participants)
        # People who talk over each other all the time may never hand the floor over.
        much_overlap = len(timeline.overlap) >= FEWEST_TRANSFERS or timeline.overlap.duration >= _ENOUGH_OVERLAP_SECONDS
        if transfers >= FEWEST_TRANSFERS or much_overlap:
            measured |= _talkspurt_measures(talkspurts, timeline)
            if talk.marks_overlap:
                measured |= _overlap_measures(talkspurts, timeline)
        return cls(
            speakers=len(talkspurts),
            transfers=transfers,
            short_pause=_short_pause(talkspurts),
            abutting=int((turns.offsets == 0).sum()) / max(transfers, 1),
            marks_overlap=talk.marks_overlap,
            values={name: value for name, (value, _) in measured.items()},
            participants={name: participant for name, (_, participant) in measured.items() if participant is not None},
        )


def _short_pause(talkspurts: Mapping[str, Spans]) -> float:
    pauses = [spans.starts[1:] - spans.ends[:-1] for spans in talkspurts.values() if len(spans) > 1]
    if not pauses:
        return np.inf
    return float(np.quantile(np.concatenate(pauses) / TICKS_PER_SECOND, _SHORT_PAUSE_QUANTILE))


def _response_measures(turns: Floor, names: tuple[str, ...]) -> dict[str, _Value]:
    """Response times are taken person by person, so that one machine among people is not averaged away.

    A person needs five of the transfers, and a tenth of them. If nobody has that many, everyone's are pooled.
    """
    offsets = turns.offsets / TICKS_PER_SECOND
    takers = turns.takers
    frequent_takers = np.flatnonzero(np.bincount(takers) >= max(FEWEST_TRANSFERS, len(takers) / 10))
    responses: dict[str | None, Values] = {names[person]: offsets[takers == person] for person in frequent_takers}
    if not responses:
        responses = {None: offsets}

    medians = []
    spreads = []
    for participant, response_times in responses.items():
        lower_quartile, median, upper_quartile = np.quantile(response_times, _QUARTILES).tolist()
        medians.append(_Value(median, participant))
        spreads.append(_Value(upper_quartile - lower_quartile, participant))

    def by_value(candidate: _Value) -> float:
        return candidate.value

    return {
        "slowest_response": max(medians, key=by_value),
        "fastest_response": min(medians, key=by_value),
        "least_response_spread": min(spreads, key=by_value),
        "most_response_spread": max(spreads, key=by_value),
        "prompt_responses": _Value(float((np.abs(offsets) <= _PROMPT_SECONDS).mean())),
    }


def _talkspurt_measures(talkspurts: Mapping[str, Spans], timeline: Timeline) -> dict[str, _Value]:
    lengths = timeline.lengths / TICKS_PER_SECOND
    without_breaks = timeline.observed & timeline.speech.bridge(_BREAK_SECONDS)
    return {
        "coupling": _Value(_coupling(talkspurts, timeline.observed)),
        "silence": _Value(1 - timeline.speech.duration / without_breaks.duration),
        "talkspurt_length": _Value(float(np.median(lengths))),
        "talkspurt_spread": _Value(float(np.log(lengths + _LENGTH_OFFSET_SECONDS).std())),
    }


def _overlap_measures(talkspurts: Mapping[str, Spans], timeline: Timeline) -> dict[str, _Value]:
    return {
        "overlap": _Value(_relative_overlap(talkspurts, timeline)),
        "interruptions": _Value(_interruption_share(timeline)),
        "misalignment": _misalignment(talkspurts, timeline),
    }


def _coupling(talkspurts: Mapping[str, Spans], observed: Spans) -> float:
    """How many times more often than by chance people start just as someone else stops, with add-one smoothing."""
    actual = 1.0
    expected = 1.0
    for name, spans in talkspurts.items():
        others_ends = [other.ends for other_name, other in talkspurts.items() if other_name != name]
        stops = np.concatenate(others_ends) if others_ends else np.zeros(0, np.int64)
        openings = Spans.from_ticks(stops - _ANTICIPATION, stops + ticks(_PROMPT_SECONDS))
        starts_in_opening = openings.covered_before(spans.starts + 1) > openings.covered_before(spans.starts)
        silent = observed - spans
        actual += np.count_nonzero(starts_in_opening)
        expected += len(spans) * (openings & silent).duration / max(silent.duration, 1)
    return actual / expected


def _relative_overlap(talkspurts: Mapping[str, Spans], timeline: Timeline) -> float:
    """Time in overlap, as a fraction of what the same shares of talk would give if people spoke independently."""
    duration = timeline.observed.duration
    p_nobody = 1.0
    p_one = 0.0
    for spans in talkspurts.values():
        share = spans.duration / duration
        p_one = p_one * (1 - share) + p_nobody * share
        p_nobody *= 1 - share
    return timeline.overlap.duration / duration / max(1 - p_nobody - p_one, _LEAST_CHANCE_OVERLAP)


def _misalignment(talkspurts: Mapping[str, Spans], timeline: Timeline) -> _Value:
    """The most that moving one person by up to 3 s would lessen their overlap, as a fraction of overlap by chance.

    People fit their talk to what they hear, so no other placing does much better than the real one.
    """
    gains = []
    for name, spans in talkspurts.items():
        if spans.duration <= _LEAST_SHARE_TO_SHIFT * timeline.speech.duration:
            continue
        others = (timeline.speech - spans) | timeline.overlap
        overlapped = others.covered_before(spans.ends + _LAGS) - others.covered_before(spans.starts + _LAGS)
        overlap_by_lag = overlapped.sum(axis=1) / TICKS_PER_SECOND
        unshifted = overlap_by_lag[len(_LAGS) // 2]
        by_chance = spans.duration * others.duration / timeline.observed.duration
        gain = (unshifted - overlap_by_lag.min()) / (by_chance + _OVERLAP_SMOOTHING_SECONDS)
        gains.append(_Value(float(gain), name))
    return max(gains, default=_Value(0.0, ""))


def _interruption_share(timeline: Timeline) -> float:
    """The share of talkspurts over a second long that begin while someone else has over a second to go."""
    long = timeline.lengths > _LONG_TALKSPURT
    interrupting = long & (timeline.latest_earlier_end(long) > timeline.starts + _LONG_TALKSPURT)
    return int(interrupting.sum()) / max(int(long.sum()), 1)
