"""How a speaker times their speech and laughter. These habits go with the person more than with the role.

Speech is looked at on three scales: the segments as they were given, talkspurts, and turns.
"""

from collections.abc import Iterator

import numpy as np

from turnscope.labelling.people.profile.features import Feature, count_by_speaker, histogram, log_rate, sum_by_speaker
from turnscope.labelling.people.profile.neighbours import Neighbours
from turnscope.labelling.sequences import Sequences

# The centres of the histograms' bins, in seconds.
_SEGMENT_LENGTHS = np.geomspace(0.1, 5, 12)
_COARSE_LENGTHS = np.geomspace(0.15, 3, 5)
_FEEDBACK_LENGTHS = np.linspace(0.1, 0.8, 11)
_TALKSPURT_LENGTHS = _SEGMENT_LENGTHS[::2] * 2
_TURN_LENGTHS = np.geomspace(0.3, 30, 7)
_LAUGH_LENGTHS = _COARSE_LENGTHS * 2
_PAUSES_IN_TURN = np.geomspace(0.04, 2.5, 11)
_PAUSES_BEFORE_FEEDBACK = np.array([0.5, 1, 2, 4, 10, 25])
_PAUSES_BEFORE_TURN = np.array([1, 2, 4, 10, 25])
_START_OFFSETS = np.array([-2, -1, -0.5, -0.2, 0, 0.2, 0.45, 0.8, 1.5, 3])
_REPLY_OFFSETS = _START_OFFSETS[1::2]

_SHORT_PAUSE_SECONDS = 0.25
_MEDIUM_PAUSE_SECONDS = 2
_TURN_BRIDGE_SECONDS = 1.0
_LAUGH_MARGIN_SECONDS = 1
"""How far before and after a laugh the laugher's own speech is looked for."""
_MIN_OVERLAP_SECONDS = 0.05

# The exposure at the group's rate with which each speaker's rates are smoothed.
_PRIOR_SECONDS = 60
_PRIOR_OVERLAP_SECONDS = 10
_PRIOR_SEGMENT_SECONDS = 5
_PRIOR_SHARE_SECONDS = 1
_PRIOR_TURNS = 5
_PRIOR_LAUGHS = 4


def segment_features(segments: Sequences) -> Iterator[Feature]:
    """The lengths of segments, by their place in a turn and by the pauses around them."""
    near = Neighbours(segments)
    lengths = segments.lengths
    yield histogram("segment_length", segments, lengths, _SEGMENT_LENGTHS, near.is_substantive)
    yield histogram("feedback_length", segments, lengths, _FEEDBACK_LENGTHS, near.is_feedback)
    yield histogram("pause_in_turn", segments, near.pause_after, _PAUSES_IN_TURN, near.keeps_turn)
    yield histogram("opening_segment_length", segments, lengths, _COARSE_LENGTHS, near.is_opening)
    yield histogram("closing_segment_length", segments, lengths, _COARSE_LENGTHS, near.is_closing)
    for side, pauses in (("after", near.pause_before), ("before", near.pause_after)):
        is_short = pauses < _SHORT_PAUSE_SECONDS
        is_medium = ~is_short & (pauses < _MEDIUM_PAUSE_SECONDS)
        yield histogram(f"length_{side}_short_pause", segments, lengths, _COARSE_LENGTHS, is_short)
        yield histogram(f"length_{side}_medium_pause", segments, lengths, _COARSE_LENGTHS, is_medium)


def talkspurt_features(talkspurts: Sequences, near: Neighbours) -> Iterator[Feature]:
    """The lengths of talkspurts, and how soon they follow those of others or are followed by them."""
    yield histogram("talkspurt_length", talkspurts, talkspurts.lengths, _TALKSPURT_LENGTHS, near.is_substantive)
    yield histogram("feedback_offset", talkspurts, near.start_offset, _START_OFFSETS, near.is_feedback)
    yield histogram("opening_offset", talkspurts, near.start_offset, _START_OFFSETS, near.is_opening)
    yield histogram("closing_reply_offset", talkspurts, near.reply_offset, _REPLY_OFFSETS, near.is_closing)
    yield histogram("pause_before_feedback", talkspurts, near.pause_before, _PAUSES_BEFORE_FEEDBACK, near.is_feedback)


def rate_features(segments: Sequences, talkspurts: Sequences, near: Neighbours) -> Iterator[Feature]:
    """How often a speaker gives feedback, takes a turn, pauses and overlaps. `near` is of the talkspurts."""
    speaking_seconds = sum_by_speaker(talkspurts, talkspurts.lengths)
    total_seconds = np.full(len(speaking_seconds), speaking_seconds.sum())
    listening_seconds = total_seconds - speaking_seconds
    feedback = sum_by_speaker(talkspurts, near.is_feedback)
    overlapping_feedback = sum_by_speaker(talkspurts, near.is_feedback & (near.start_offset < 0))
    openings = sum_by_speaker(talkspurts, near.is_opening)
    yield log_rate("feedback_rate", feedback, listening_seconds, _PRIOR_SECONDS)
    yield log_rate("overlapping_feedback_rate", overlapping_feedback, listening_seconds, _PRIOR_SECONDS)
    yield log_rate("opening_rate", openings, listening_seconds, _PRIOR_SECONDS)

    turns = sum_by_speaker(talkspurts, near.opens_turn)
    yield log_rate("feedback_per_turn", feedback, turns, _PRIOR_TURNS)
    yield log_rate("pauses_per_turn", sum_by_speaker(talkspurts, near.keeps_turn), turns, _PRIOR_TURNS)

    speech_of_others = talkspurts.everyone(np.array([talkspurts.starts, talkspurts.ends]))[0] - talkspurts.lengths
    overlap_seconds = sum_by_speaker(talkspurts, speech_of_others.clip(0) * near.is_substantive)
    yield log_rate("overlap_rate", overlap_seconds, speaking_seconds, _PRIOR_OVERLAP_SECONDS)
    yield log_rate("segment_rate", count_by_speaker(segments), speaking_seconds, _PRIOR_SEGMENT_SECONDS)
    yield log_rate("talkativity", speaking_seconds, total_seconds, _PRIOR_SHARE_SECONDS)


def turn_features(segments: Sequences) -> Iterator[Feature]:
    """The lengths and timing of turns, which here are stretches of speech without a long pause."""
    turns = Sequences(spans.bridge(_TURN_BRIDGE_SECONDS) for spans in segments.sets)
    near = Neighbours(turns)
    yield histogram("turn_length", turns, turns.lengths, _TURN_LENGTHS, near.is_substantive)
    yield histogram("turn_offset", turns, near.start_offset, _START_OFFSETS, near.is_substantive)
    yield histogram("turn_reply_offset", turns, near.reply_offset, _REPLY_OFFSETS, near.is_substantive)
    yield histogram("pause_before_turn", turns, near.pause_before, _PAUSES_BEFORE_TURN, near.is_substantive)


def laughter_features(talkspurts: Sequences, laughs: Sequences) -> Iterator[Feature]:
    """How long and how often a speaker laughs, how near to their own speech, and whether with others."""
    edges = np.array(
        [laughs.starts - _LAUGH_MARGIN_SECONDS, laughs.starts, laughs.ends, laughs.ends + _LAUGH_MARGIN_SECONDS]
    )
    speaks_before, speaks_during, speaks_after = talkspurts.own(laughs.rows, edges) > _MIN_OVERLAP_SECONDS
    is_shared = laughs.everyone(edges)[1] > laughs.lengths + _MIN_OVERLAP_SECONDS
    yield histogram("laugh_length", laughs, laughs.lengths, _LAUGH_LENGTHS, ~speaks_during)

    counts = count_by_speaker(laughs)
    yield log_rate("laughs_after_speaking", sum_by_speaker(laughs, speaks_before), counts, _PRIOR_LAUGHS)
    yield log_rate("laughs_while_speaking", sum_by_speaker(laughs, speaks_during), counts, _PRIOR_LAUGHS)
    yield log_rate("laughs_before_speaking", sum_by_speaker(laughs, speaks_after), counts, _PRIOR_LAUGHS)
    yield log_rate("laughs_with_others", sum_by_speaker(laughs, is_shared), counts, _PRIOR_LAUGHS)
    yield Feature("laugh_rate", np.log((counts + 0.5) / (talkspurts.lengths.sum() + _PRIOR_SECONDS)))
    yield Feature("laughs_relative_to_group", np.log((counts + 1) / (counts.mean() + 1)))

    near_own_speech = sum_by_speaker(laughs, speaks_before | speaks_during | speaks_after)
    speaking_seconds = sum_by_speaker(talkspurts, talkspurts.lengths)
    yield log_rate("laugh_rate_near_own_speech", near_own_speech, speaking_seconds, _PRIOR_SECONDS)
