"""The records inside `Stats`. Their field names are JSON keys, and docs/measures.md defines the terms."""

import numpy as np

from turnscope.core.results import Result
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND

DECIMALS = 6
"""Sums of seconds are rounded to the microsecond, which is how exactly times are held."""

_QUANTILES = np.array([0.5, 0.9, 0.99])


class Summary(Result, frozen=True):
    """How many durations there were, and how they are spread. Percentiles interpolate linearly."""

    count: int
    """The number of durations. If it is 0, the other fields are None."""
    mean: float | None = None
    """Their mean, in seconds."""
    median: float | None = None
    """Their median, in seconds."""
    p90: float | None = None
    """Their 90th percentile, in seconds."""
    p99: float | None = None
    """Their 99th percentile, in seconds."""

    @classmethod
    def of(cls, durations: Ticks) -> Summary:
        """Summarise durations that are given in microseconds."""
        count = len(durations)
        if not count:
            return cls(0)
        mean = int(durations.sum()) / count
        # This is `np.quantile` without its overhead, which is most of its time on short arrays.
        percentiles = np.interp(_QUANTILES * (count - 1), np.arange(count), np.sort(durations))
        seconds = [round(value) / TICKS_PER_SECOND for value in (mean, *percentiles.tolist())]
        return cls(count, *seconds)

    @classmethod
    def of_spans(cls, spans: Spans) -> Summary:
        """Summarise the lengths of spans."""
        return cls.of(spans.ends - spans.starts)


class Histogram(Result, frozen=True):
    """How many values lie in each bin, and how many lie beyond the bins."""

    edges: list[float]
    """The edges of the bins, in seconds. There is one more edge than there are bins."""
    counts: list[int]
    """`counts[i]` values lie from `edges[i]` up to, but not including, `edges[i + 1]`."""
    below: int
    """The number of values below the first edge."""
    above: int
    """The number of values at or above the last edge."""


class ParticipantStats(Result, frozen=True, kw_only=True):
    """One participant's statistics. Those of overlap or of laughter are None where the input cannot show it."""

    name: str
    """The participant's name."""
    speech_seconds: float
    """The total length of their talkspurts, in seconds."""
    talk_share: float | None
    """`speech_seconds` as a fraction of everyone's total, or None if nobody speaks."""
    talkspurts: int
    """The number of their talkspurts."""
    turns: int
    """The number of their turns."""
    longest_monologue: float
    """The longest stretch of one turn in which they are never silent for 5 s, in seconds."""
    short_feedback: int
    """The number of their talkspurts of at most 1 s that lie outside their turns."""
    overlaps_started: int | None
    """The number of their talkspurts, feedback included, that begin while someone who began earlier is speaking."""
    overlaps_won: int | None
    """How many of those outlast everyone who was speaking. Short feedback counts on neither side."""
    overlaps_lost: int | None
    """How many of those do not. Short feedback counts on neither side."""
    times_interrupted: int | None
    """The number of others' talkspurts that begin during one of theirs. Short feedback counts on neither side."""
    response_time: Summary
    """The offsets with which they take the floor, in seconds. An offset is negative in overlap."""
    time_to_stop: Summary | None
    """How long they speak on when someone takes the floor from them in overlap, in seconds."""
    laughter_seconds: float | None
    """The total length of their laughs, in seconds."""
    laughs: int | None
    """The number of their laughs."""


class Turn(Result, frozen=True, gc=False):
    """A stretch in which one participant holds the floor."""

    participant: str
    """The name of the floor's holder."""
    start: float
    """The start of the turn's first talkspurt, in seconds."""
    end: float
    """The end of its last talkspurt, in seconds."""


class Transfer(Result, frozen=True, gc=False):
    """The floor passes from one participant to another."""

    time: float
    """The end of the old turn, in seconds."""
    speaker: str
    """The name of the participant who gives the floor up."""
    next: str
    """The name of the participant who takes it."""
    offset: float
    """The new turn's start minus the old turn's end, in seconds. It is negative in overlap."""


class Follows(Result, frozen=True):
    """How often the floor passes from one participant to another."""

    speaker: str
    """The name of the participant who gives the floor up."""
    next: str
    """The name of the participant who takes it."""
    count: int
    """The number of such transfers."""


class Degrees(Result, frozen=True):
    """The time of one behaviour, by how many people show it at once (Laskowski 2011, section 12.5.2)."""

    behaviour: str
    """`speech`, `laughter`, `either`, or `both` for laughed speech."""
    participant_seconds: float
    """The seconds summed over participants, so that a second with two of them counts twice."""
    seconds: float
    """The seconds with at least one participant."""
    one: float
    """The seconds with exactly one."""
    two: float
    """The seconds with exactly two."""
    three: float
    """The seconds with exactly three."""
    four_or_more: float
    """The seconds with four or more."""


class DegreeTransition(Result, frozen=True):
    """A change in the number of active people from one frame to the next (Laskowski 2011, section 12.5.3).

    In `before`, `both` and `after`, 3 stands for three or more.
    """

    behaviour: str
    """`speech` or `laughter`."""
    step: float
    """The frame step, in seconds."""
    before: int
    """The number of people who are active in the first frame."""
    both: int
    """The number who are active in both frames."""
    after: int
    """The number who are active in the second frame."""
    count: int
    """The number of such pairs of frames."""
    probability: float
    """`count` as a fraction of all the pairs with the same `before`."""
