"""How much a speaker takes part, when, and with whom. This goes with the role more than with the person."""

from collections.abc import Iterator

import numpy as np

from turnscope.core.spans import Spans
from turnscope.labelling.labeller import Array
from turnscope.labelling.people.profile.features import Feature, sum_by_speaker
from turnscope.labelling.people.profile.neighbours import Neighbours
from turnscope.labelling.sequences import Sequences

_MONOLOGUE_BRIDGE_SECONDS = 2.5
_MIN_MONOLOGUE_SECONDS = 20
_AFTER_MONOLOGUE_SECONDS = 6
_BEFORE_MONOLOGUE_SECONDS = 12
_SILENCE_SECONDS = 2
_TOLERANCE_SECONDS = 1e-3
_MIN_INTERRUPTION_SECONDS = 0.3

_TALK_PARTS = 10
_MONOLOGUE_PARTS = 5
_MARGIN_EDGES_SECONDS = np.array([0, 20, 60, 120, 240])
"""The edges of the windows at the start of the conversation, and mirrored, of those at its end."""
_HOST_START_SECONDS = 240
_HOST_END_SECONDS = 60

# The amounts that are shared out equally before shares are taken.
_PRIOR_PART_SECONDS = 10
_PRIOR_MARGIN_SECONDS = 5
_PRIOR_COUNT = 3

_SLICES = 100
"""Dominance is followed over this many equal slices of the conversation."""
_DOMINANCE_WINDOW = np.hanning(11)
_DOMINANCE_DAMPING = 0.25
"""The share of a usual slice's speech that is added to each slice's, so that nobody dominates a quiet one."""
_SKIPPED_SLICES = 5
"""The slices at the start in which a peak of dominance does not count."""
_PEAK_TIMES = np.linspace(0, 1, 6)
_PEAK_RANKS = np.linspace(0, 1, 4)
_TILT = 1e-9
"""A slope that is added to dominance, since a constant has no correlation."""
_NOMINAL_SPEAKERS = 4
"""Nobody follows themselves, so other pairs are likelier. That is corrected for as if so many spoke."""


def participation_features(talkspurts: Sequences, near: Neighbours) -> Iterator[Feature]:
    """All the features of participation. `near` is of the talkspurts."""
    monologues = Sequences(_monologues(spans) for spans in talkspurts.sets)
    timeline = _Timeline(talkspurts)
    dominance = _dominance(talkspurts, timeline)
    yield from _shares_over_time(talkspurts, monologues, timeline)
    yield from _shares_of_events(talkspurts, monologues, near)
    yield from _dominance_features(dominance)
    yield from _partner_features(talkspurts, near, timeline, dominance)


class _Timeline:
    """The time from the start of the first talkspurt to the end of the last."""

    def __init__(self, talkspurts: Sequences) -> None:
        self.start = talkspurts.starts.min()
        self.end = talkspurts.ends.max()

    def seconds_between(self, spans: Sequences, edges: Array) -> Array:
        """[speakers, windows]: the seconds of `spans` between successive `edges`."""
        rows = np.arange(len(spans.sets))
        return spans.own(rows, np.clip(edges, self.start, self.end)[:, None]).T.clip(0)

    def seconds_in_parts(self, spans: Sequences, parts: int) -> Array:
        """[speakers, parts]: the seconds of `spans` in each of so many equal parts."""
        return self.seconds_between(spans, np.linspace(self.start, self.end, parts + 1))


def _monologues(talkspurts: Spans) -> Spans:
    stretches = talkspurts.bridge(_MONOLOGUE_BRIDGE_SECONDS)
    return stretches.select(stretches.lengths > _MIN_MONOLOGUE_SECONDS)


def _shares(amounts: Array, prior: float) -> Array:
    """The square root of each speaker's share of [speakers, ...] `amounts`, less that of an equal share."""
    speakers = len(amounts)
    shares = (amounts + prior / speakers) / (amounts.sum(axis=0) + prior)
    return np.asarray(np.sqrt(shares) - speakers**-0.5)


def _shares_over_time(talkspurts: Sequences, monologues: Sequences, timeline: _Timeline) -> Iterator[Feature]:
    """Who speaks in each part of the conversation, and in its first and last minutes."""
    seconds = timeline.seconds_in_parts(talkspurts, _TALK_PARTS)
    yield Feature("talk_share_in_tenth_{}", _shares(seconds, _PRIOR_PART_SECONDS), range(1, _TALK_PARTS + 1))
    seconds = timeline.seconds_in_parts(monologues, _MONOLOGUE_PARTS)
    yield Feature("monologue_share_in_fifth_{}", _shares(seconds, _PRIOR_PART_SECONDS), range(1, _MONOLOGUE_PARTS + 1))

    seconds = timeline.seconds_between(talkspurts, timeline.start + _MARGIN_EDGES_SECONDS)
    yield Feature(
        "talk_share_until_{}s_after_start", _shares(seconds, _PRIOR_MARGIN_SECONDS), _MARGIN_EDGES_SECONDS[1:]
    )
    before_end = _MARGIN_EDGES_SECONDS[::-1]
    seconds = timeline.seconds_between(talkspurts, timeline.end - before_end)
    yield Feature("talk_share_from_{}s_before_end", _shares(seconds, _PRIOR_MARGIN_SECONDS), before_end[:-1])


def _shares_of_events(talkspurts: Sequences, monologues: Sequences, near: Neighbours) -> Iterator[Feature]:
    """Who takes the floor: at all, after a silence, and around someone else's monologue."""
    starts = talkspurts.starts
    ends = talkspurts.ends
    speech_before = talkspurts.everyone(np.array([starts - _SILENCE_SECONDS, starts - _TOLERANCE_SECONDS]))[0]
    breaks_silence = speech_before < _TOLERANCE_SECONDS

    edges = np.array([starts - _AFTER_MONOLOGUE_SECONDS, starts, ends, ends + _BEFORE_MONOLOGUE_SECONDS])
    follows_monologue, during_monologue, precedes_monologue = monologues.everyone(edges) > 0
    is_listener = monologues.own(talkspurts.rows, edges[[0, -1]])[0] <= 0
    listener_opens = near.is_opening & is_listener & ~during_monologue

    amounts = {
        "talk_share": talkspurts.lengths,
        "opening_share": near.is_opening,
        "feedback_share": near.is_feedback,
        "start_after_silence_share": breaks_silence,
        "opening_after_silence_share": breaks_silence & near.is_opening,
        "interruption_share": near.is_opening & (near.start_offset < -_MIN_INTERRUPTION_SECONDS),
        "feedback_during_monologue_share": near.is_feedback & is_listener & during_monologue,
        "opening_after_monologue_share": listener_opens & follows_monologue,
        "opening_before_monologue_share": listener_opens & precedes_monologue,
    }
    for name, amount in amounts.items():
        yield Feature(name, _shares(sum_by_speaker(talkspurts, amount), _PRIOR_COUNT))


def _dominance(talkspurts: Sequences, timeline: _Timeline) -> Array:
    """[speakers, slices]: each speaker's smoothed share of the speech."""
    seconds = timeline.seconds_in_parts(talkspurts, _SLICES)
    smoothed = np.apply_along_axis(np.convolve, 1, seconds, _DOMINANCE_WINDOW, "same")
    totals = smoothed.sum(axis=0)
    smoothed /= totals + totals.mean() * _DOMINANCE_DAMPING
    return smoothed


def _dominance_features(dominance: Array) -> Iterator[Feature]:
    """Each speaker's stretch of greatest dominance: how great it is, when it comes, and after how many others'."""
    yield Feature("highest_dominance", dominance.max(axis=1))
    yield Feature("time_dominant", (dominance > 0.5).mean(axis=1))
    yield Feature("lowest_dominance", dominance.min(axis=1))

    peaks = dominance[:, _SKIPPED_SLICES:].argmax(axis=1)
    yield _soft_one_hot("dominance_peak_time", peaks / (_SLICES - _SKIPPED_SLICES), _PEAK_TIMES)
    earlier_peaks = (peaks[:, None] > peaks).sum(axis=1)
    yield _soft_one_hot("dominance_peak_rank", earlier_peaks / max(len(peaks) - 1, 1), _PEAK_RANKS)


def _soft_one_hot(name: str, fractions: Array, centres: Array) -> Feature:
    """Each fraction, split between the two nearest of `centres`, which lie evenly from 0 to 1."""
    distances = np.abs(fractions[:, None] - centres) * (len(centres) - 1)
    return Feature(name + "_{:.2g}", np.maximum(1 - distances, 0), centres)


def _partner_features(
    talkspurts: Sequences, near: Neighbours, timeline: _Timeline, dominance: Array
) -> Iterator[Feature]:
    """How a speaker relates to their likeliest partner, and to the host, who opens and closes the conversation."""
    at_start = timeline.seconds_between(talkspurts, timeline.start + np.array([0, _HOST_START_SECONDS]))[:, 0]
    at_end = timeline.seconds_between(talkspurts, timeline.end - np.array([_HOST_END_SECONDS, 0]))[:, 0]
    host_weights = _shares(at_start, _PRIOR_MARGIN_SECONDS) + _shares(at_end, _PRIOR_MARGIN_SECONDS)

    affinity = _affinity(talkspurts, near)
    yield Feature("highest_affinity", affinity.max(axis=1))
    yield Feature("affinity_with_host", affinity @ host_weights)

    ramp = np.arange(_SLICES)
    # The ramp is a last row so that `corrcoef` gives a matrix for a single speaker too.
    correlations = np.corrcoef(np.vstack([dominance + _TILT * ramp, ramp]))[:-1, :-1]
    yield Feature("dominance_correlation_with_host", correlations @ host_weights)


def _affinity(talkspurts: Sequences, near: Neighbours) -> Array:
    """[speakers, speakers]: the log ratio of how often two speak in succession to how often they would by chance."""
    speakers = len(talkspurts.sets)
    successions = np.zeros((speakers, speakers + 1))  # the last column takes those that follow nobody
    np.add.at(successions, (talkspurts.rows, near.previous_speaker), 1)
    observed = successions[:, :-1] + successions[:, :-1].T
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / (observed.sum() + 1)
    expected = expected * _NOMINAL_SPEAKERS / (_NOMINAL_SPEAKERS - 1)
    log_ratios = np.log((observed + _PRIOR_COUNT) / (expected + _PRIOR_COUNT))
    np.fill_diagonal(log_ratios, 0)
    return np.asarray(log_ratios)
