"""Two recordings, or two sets of them, side by side, with bootstrap intervals for their differences."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND
from turnscope.engines.bootstrap import RESAMPLES, percentile_interval, resample
from turnscope.measures.floor import Floor, floor
from turnscope.measures.intervals import intervals
from turnscope.measures.pooling import MedianSample, RatioSample, Units, Values, pooled_median, pooled_ratio
from turnscope.measures.rhythm import Rhythm
from turnscope.measures.timeline import Timeline
from turnscope.turntaking.base import TurnTakingModel
from turnscope.turntaking.likeness import Peers
from turnscope.turntaking.registry import DEFAULT, ModelLike, turn_taking_model

if TYPE_CHECKING:
    import pandas as pd

_ENOUGH_RECORDINGS = 5
"""A side with fewer recordings is resampled by stretches of them."""
_WHOLE_RECORDING_MEASURES = ("speakers", "human_likeness")
_FEWEST_USABLE_RESAMPLES = 0.95 * RESAMPLES
"""A measure gets no interval if fewer resamples than this give it a value on both sides."""
_DECIMALS = 6


class Compared(Result, frozen=True):
    """One measure on both sides.

    The lengths and `floor_transfer_offset` are medians in seconds, the shares and `transfers_in_overlap` are
    fractions, and the rates are per minute of observed time.
    """

    name: str
    """The measure's name, which docs/measures.md defines."""
    a: float | None
    """Its value on the first side, in the measure's unit, or None if that side cannot give it."""
    b: float | None
    """The same for the second side."""
    difference: float | None
    """`b` minus `a`, in the measure's unit."""
    interval: tuple[float, float] | None
    """The 95% bootstrap interval of the difference, or None where resampling says nothing about it."""


class Side(Result, frozen=True):
    """What one side of a comparison holds."""

    recordings: int
    """The number of recordings."""
    duration: float
    """Their observed time together, in seconds."""
    resampled: str
    """The bootstrap's units: `recordings`, or `stretches` of them where there are fewer than five."""


class Comparison(Result, frozen=True):
    """The measures of two sides and their differences, as `compare` returns them.

    Examples:
        >>> brisk = ts.Conversation({"A": [(0, 3), (6.4, 9)], "B": [(3.2, 6.2)]})
        >>> slow = ts.Conversation({"A": [(0, 3), (8, 11)], "B": [(4, 7)]})
        >>> result = ts.compare(brisk, slow)
        >>> result.b
        Side(recordings=1, duration=11.0, resampled='stretches')
        >>> result.measures[0].name, result.measures[0].difference
        ('floor_transfer_offset', 0.8)
    """

    measures: list[Compared]
    """Each measure on both sides."""
    a: Side
    """What the first side holds."""
    b: Side
    """What the second side holds."""
    model: str
    """The kind of turn-taking model that gave the perplexity."""

    def to_pandas(self) -> pd.DataFrame:
        """The measures as a data frame. This needs pandas.

        Returns:
            A row for each measure, with its `name`, `a`, `b`, `difference`, and the interval's `low` and `high`.
        """
        rows = []
        for measure in self.measures:
            low, high = measure.interval or (None, None)
            rows.append([measure.name, measure.a, measure.b, measure.difference, low, high])
        return Table(["name", "a", "b", "difference", "low", "high"], rows).to_pandas()


def compare(
    a: Conversation | Iterable[Conversation],
    b: Conversation | Iterable[Conversation],
    *,
    bridge: float = BRIDGE_SECONDS,
    model: ModelLike = DEFAULT,
) -> Comparison:
    """Compare the turn-taking of two conversations, or of two sets of them.

    Each measure is pooled over a side's recordings. A side with five or more is resampled by recording, and a smaller
    one by stretches of about 30 s. The same input always gives the same intervals.

    Args:
        a: The first side's conversation or conversations.
        b: The second side's.
        bridge: Gaps in one participant's speech that are shorter than this many seconds are closed first.
        model: The turn-taking model for the perplexity, or its name or file.

    Returns:
        Each measure on both sides, with `b` minus `a` and the 95% bootstrap interval of that difference.

    Raises:
        InputError: If a side has no recording.

    Examples:
        >>> brisk = ts.Conversation({"A": [(0, 3), (6.4, 9)], "B": [(3.2, 6.2)]})
        >>> slow = ts.Conversation({"A": [(0, 3), (8, 11)], "B": [(4, 7)]})
        >>> measures = {measure.name: measure for measure in ts.compare(brisk, slow).measures}
        >>> measures["gap_length"].a, measures["gap_length"].b
        (0.2, 1.0)
    """
    turn_taking = turn_taking_model(model)
    side_a, estimates_a = _measure_side(a, bridge, turn_taking, seed=0)
    side_b, estimates_b = _measure_side(b, bridge, turn_taking, seed=1)
    measures = [_compare_estimates(name, estimates_a[name], estimates_b[name]) for name in estimates_a]
    return Comparison(measures, side_a, side_b, turn_taking.kind)


def _measure_side(
    given: Conversation | Iterable[Conversation], bridge: float, model: TurnTakingModel, seed: int
) -> tuple[Side, dict[str, Values]]:
    """Describe a side, and give for each measure its value followed by its resampled values."""
    talks = [given] if isinstance(given, Conversation) else list(given)
    if not talks:
        raise InputError("each side of a comparison needs at least one recording")
    by_recording = len(talks) >= _ENOUGH_RECORDINGS
    duration = round(sum(talk.duration for talk in talks), _DECIMALS)
    side = Side(len(talks), duration, "recordings" if by_recording else "stretches")

    estimates = _pool([_sample(talk, by_recording, bridge, model) for talk in talks], seed)
    estimates["perplexity"] = np.exp(estimates["perplexity"])
    if not by_recording:
        # Stretches say nothing of how these would vary from one recording to another.
        for name in _WHOLE_RECORDING_MEASURES:
            estimates[name][1:] = np.nan
    return side, estimates


class _Samples(NamedTuple):
    """What one recording adds to each measure."""

    unit_count: int
    medians: dict[str, MedianSample]
    ratios: dict[str, RatioSample]


def _pool(recordings: Sequence[_Samples], seed: int) -> dict[str, Values]:
    unit_count = sum(recording.unit_count for recording in recordings)
    weights = np.vstack([np.ones(unit_count), resample(unit_count, seed)])
    estimates = {}
    for name in recordings[0].medians:
        estimates[name] = pooled_median([recording.medians[name] for recording in recordings], weights)
    for name in recordings[0].ratios:
        estimates[name] = pooled_ratio([recording.ratios[name] for recording in recordings], weights)
    return estimates


def _sample(talk: Conversation, by_recording: bool, bridge: float, model: TurnTakingModel) -> _Samples:
    units = Units.of(talk.observed, by_recording)
    timeline = Timeline.of(talk, bridge)
    turns = floor(timeline)
    return _Samples(units.count, _medians(units, timeline, turns), _ratios(units, talk, timeline, turns, model))


def _medians(units: Units, timeline: Timeline, turns: Floor) -> dict[str, MedianSample]:
    def durations(starts: Ticks, lengths: Ticks) -> MedianSample:
        return MedianSample(lengths / TICKS_PER_SECOND, units.index(starts), units.count)

    def lengths_of(spans: Spans) -> MedianSample:
        return durations(spans.starts, spans.ends - spans.starts)

    silences = intervals(timeline)
    return {
        "floor_transfer_offset": durations(turns.starts[turns.transfers], turns.offsets),
        "turn_length": durations(turns.starts, turns.ends - turns.starts),
        "talkspurt_length": durations(timeline.starts, timeline.lengths),
        "gap_length": lengths_of(silences.gaps),
        "pause_length": lengths_of(silences.pauses),
        "overlap_length": lengths_of(timeline.overlap),
    }


def _ratios(
    units: Units, talk: Conversation, timeline: Timeline, turns: Floor, model: TurnTakingModel
) -> dict[str, RatioSample]:
    """The ratio for `perplexity` is its logarithm."""
    observed = units.seconds(talk.observed)
    minutes = observed / 60
    spoken = units.seconds(timeline.speech)
    # A recording that cannot give a measure adds nothing to its numerator or its denominator.
    unknown = RatioSample(np.zeros(units.count), np.zeros(units.count))

    def per_recording(value: float | None) -> RatioSample:
        shares = np.full(units.count, 1 / units.count)
        return unknown if value is None else RatioSample(shares * value, shares)

    overlap_share = transfers_in_overlap = laughter_rate = unknown
    if talk.marks_overlap:
        transfers = turns.starts[turns.transfers]
        overlap_share = RatioSample(units.seconds(timeline.overlap), spoken)
        transfers_in_overlap = RatioSample(units.total(transfers[turns.offsets < 0]), units.total(transfers))
    if talk.laughter is not None:
        laughter_rate = RatioSample(sum(map(units.seconds, talk.laughter.values()), np.zeros(units.count)), minutes)

    rhythm = Rhythm.of(talk)
    frame_times, log_probabilities = model.score(talk)
    frames = (frame_times * TICKS_PER_SECOND).astype(np.int64)
    surprisal = -log_probabilities / max(rhythm.speakers, 1)
    return {
        "speakers": per_recording(rhythm.speakers),
        "silence_share": RatioSample(observed - spoken, observed),
        "overlap_share": overlap_share,
        "laughter_seconds_per_minute": laughter_rate,
        "turns_per_minute": RatioSample(units.total(turns.starts), minutes),
        "short_feedback_per_minute": RatioSample(units.total(timeline.starts[turns.feedback]), minutes),
        "transfers_in_overlap": transfers_in_overlap,
        "perplexity": RatioSample(units.total(frames, surprisal), units.total(frames)),
        "human_likeness": per_recording(Peers(rhythm).likeness()[0]),
    }


def _compare_estimates(name: str, a: Values, b: Values) -> Compared:
    """Each side gives its value first, and then its resampled values."""
    differences = b - a
    difference = _rounded(differences[0])
    resampled = differences[1:]
    usable = resampled[~np.isnan(resampled)]
    interval = None
    if difference is not None and len(usable) >= _FEWEST_USABLE_RESAMPLES:
        low, high = np.round(percentile_interval(usable), _DECIMALS).tolist()
        # Resampled medians are rounded to levels, so their interval could just miss the exact difference.
        interval = (min(low, difference), max(high, difference))
    return Compared(name, _rounded(a[0]), _rounded(b[0]), difference, interval)


def _rounded(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), _DECIMALS)
