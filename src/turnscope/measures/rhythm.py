"""The measures of a conversation's timing by which it is compared with human ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE, TICKS_PER_SECOND, ticks
from turnscope.measures.floor import Floor, floor
from turnscope.measures.timeline import Timeline

Values = NDArray[np.float64]

FEWEST_TRANSFERS = 5
_MUCH_OVERLAP = 10.0  # seconds
_PROMPT = 0.5  # seconds either side of a turn's end
_LAGS = np.arange(-15, 16)[:, None] * ticks(0.2)
_STEADYING = 5.0  # seconds of overlap, so that a short recording is not judged by one or two


def _signed_log(values: Values) -> Values:
    return np.arcsinh(values / 0.5)


def _log(values: Values) -> Values:
    return np.log(values + 0.05)


def _clipped_root(values: Values) -> Values:
    return np.sqrt(values + 0.01)


@dataclass(frozen=True)
class Measure:
    too_low: str
    too_high: str
    scale: Callable[[Values], Values]
    """Makes the spread among human conversations roughly even."""
    weight: float = 1.0
    """Less for what differs between kinds of human talk, of which the reference has few."""


MEASURES = {
    "slowest_response": Measure("replies come too early", "replies come too late", _signed_log),
    "fastest_response": Measure("replies come too early", "replies come too late", _signed_log),
    "least_response_spread": Measure("reply times are too regular", "reply times are too erratic", _log),
    "most_response_spread": Measure("reply times are too regular", "reply times are too erratic", _log),
    "prompt_responses": Measure("too few replies are prompt", "too many replies are prompt", np.sqrt),
    "coupling": Measure("starts do not follow others' stops", "starts follow others' stops too closely", _log),
    "misalignment": Measure(
        "talk is unusually well aligned", "talk would overlap less if it were moved in time", _clipped_root
    ),
    "overlap": Measure("there is too little overlap", "there is too much overlap", np.sqrt),
    "interruptions": Measure("there are too few interruptions", "there are too many interruptions", np.sqrt),
    "silence": Measure("there is too little silence", "there is too much silence", np.sqrt, 0.7),
    "talkspurt_length": Measure("talkspurts are too short", "talkspurts are too long", _log, 0.7),
    "talkspurt_spread": Measure("talkspurts are too alike in length", "talkspurts vary too much in length", _log),
}


@dataclass(frozen=True)
class Rhythm:
    speakers: int
    transfers: int
    short_pause: float
    """The length under which a fifth of speakers' own pauses lie: how finely the timings are cut."""
    abutting: float
    """The share of turns that start exactly where the last one ends, as subtitle cues do."""
    marks_overlap: bool
    values: dict[str, float]
    """NaN where the input cannot give a measure."""
    whose: dict[str, str]
    """The participant, for the measures that are one participant's."""

    @classmethod
    def of(cls, talk: Conversation) -> Rhythm:
        line = Timeline.of(talk, BRIDGE)
        turns, talkspurts = floor(line), talk.talkspurts()
        rows = [spans for spans in talkspurts.values() if spans]
        pauses = np.concatenate([[], *(spans.starts[1:] - spans.ends[:-1] for spans in rows)]) / TICKS_PER_SECOND
        short_pause = float(np.quantile(pauses, 0.2)) if len(pauses) else np.inf
        values, whose = dict.fromkeys(MEASURES, np.nan), dict[str, str]()
        if len(turns.transfers) >= FEWEST_TRANSFERS:
            responses, whose = _responses(turns, talk.participants)
            values |= responses
        # People who talk over each other all the time may never hand the floor over.
        if max(len(turns.transfers), len(line.overlap)) >= FEWEST_TRANSFERS or line.overlap.duration >= _MUCH_OVERLAP:
            lengths = (line.ends - line.starts) / TICKS_PER_SECOND
            values |= {
                "coupling": _coupling(rows, talk.observed),
                "silence": 1 - line.speech.duration / (talk.observed & line.speech.bridge(30)).duration,
                "talkspurt_length": float(np.median(lengths)),
                "talkspurt_spread": float(np.log(lengths + 0.1).std()),
            }
            if talk.marks_overlap:
                values |= {"overlap": _overlap(rows, line), "interruptions": _interruptions(line)}
                values["misalignment"], whose["misalignment"] = _misalignment(talkspurts, line)
        abutting = int((turns.offsets == 0).sum()) / max(len(turns.transfers), 1)
        return cls(len(rows), len(turns.transfers), short_pause, abutting, talk.marks_overlap, values, whose)


def _responses(turns: Floor, names: tuple[str, ...]) -> tuple[dict[str, float], dict[str, str]]:
    """Person by person, so that one machine among people is not averaged away."""
    offsets, takers = turns.offsets / TICKS_PER_SECOND, turns.who[turns.transfers]
    enough = np.flatnonzero(np.bincount(takers) >= max(FEWEST_TRANSFERS, len(takers) / 10))
    groups = {names[person]: offsets[takers == person] for person in enough} or {"": offsets}
    low, medians, high = np.array([np.quantile(own, [0.25, 0.5, 0.75]) for own in groups.values()]).T
    picks = {
        "slowest_response": (medians, medians.argmax()),
        "fastest_response": (medians, medians.argmin()),
        "least_response_spread": (high - low, (high - low).argmin()),
        "most_response_spread": (high - low, (high - low).argmax()),
    }
    values = {name: float(series[at]) for name, (series, at) in picks.items()}
    values["prompt_responses"] = float((np.abs(offsets) <= _PROMPT).mean())
    return values, {name: list(groups)[at] for name, (_, at) in picks.items() if len(enough)}


def _coupling(rows: list[Spans], observed: Spans) -> float:
    """How many times more often than by chance people start just as someone else stops."""
    near = expected = 1.0
    for own in rows:
        stops = np.concatenate([other.ends for other in rows if other is not own] or [own.ends[:0]])
        openings = Spans.from_ticks(stops - ticks(0.1), stops + ticks(_PROMPT))
        silent = observed - own
        near += np.count_nonzero(openings.covered_before(own.starts + 1) - openings.covered_before(own.starts))
        expected += len(own) * (openings & silent).duration / max(silent.duration, 1)
    return near / expected


def _overlap(rows: list[Spans], line: Timeline) -> float:
    """Time in overlap, as a fraction of what the same talkspurts would give at random."""
    shares = np.array([spans.duration for spans in rows]) / line.observed.duration
    nobody, one = 1.0, 0.0
    for share in shares.tolist():
        nobody, one = nobody * (1 - share), one * (1 - share) + nobody * share
    return line.overlap.duration / line.observed.duration / max(1 - nobody - one, 1e-6)


def _misalignment(talkspurts: Mapping[str, Spans], line: Timeline) -> tuple[float, str]:
    """The most that moving one person by up to 3 s would lessen their overlap, as a fraction of overlap at random.

    People fit their talk to what they hear, so no other placing does much better than the real one.
    """
    gains = {}
    for name, own in talkspurts.items():
        if own.duration > 0.1 * line.speech.duration:
            others = line.speech - own | line.overlap
            moved = others.covered_before(own.ends + _LAGS) - others.covered_before(own.starts + _LAGS)
            overlaps = moved.sum(axis=1) / TICKS_PER_SECOND
            at_random = own.duration * others.duration / line.observed.duration
            gains[name] = (overlaps[len(_LAGS) // 2] - overlaps.min()) / (at_random + _STEADYING)
    return max(((float(gain), name) for name, gain in gains.items()), default=(0.0, ""))


def _interruptions(line: Timeline) -> float:
    """The share of talkspurts over a second long that begin while someone else has over a second to go."""
    long = line.ends - line.starts > ticks(1)
    return int((long & (line.reach(long) > line.starts + ticks(1))).sum()) / max(int(long.sum()), 1)
