"""The context features of a whole speaker or recording: how each person talks, and how finely the input is segmented.

The small factors and offsets bring each feature to a range of about -1 to 1.
"""

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Seconds, Sequences
from turnscope.labelling.talk.features.columns import FAR_SECONDS, LOG_FLOOR_SECONDS, Columns, log_duration
from turnscope.labelling.talk.features.layers import BRIEF_SECONDS, Layers

_PRIOR_SPANS = 5
"""A speaker's mean is drawn towards everyone's as if by this many spans."""
_PRIOR_SECONDS = 60
"""Added to the recording's length, so that a very short one gives no extreme shares."""
_EPSILON = 1e-9
_ISOLATING_PAUSE_SECONDS = 1
_LONGEST_PAUSE_IN_TURN_SECONDS = 2
_TINY_SPAN_SECONDS = 0.3
_TINY_PAUSE_SECONDS = 0.2
_BRIDGING_PROBES_SECONDS = (0.19, 0.29, 0.49)
"""Input whose pauses were closed up to 0.2, 0.3 or 0.5 s has none below these lengths."""
_LAUGHTER_GAIN = 6
_MOST_SPEAKERS = 9
_TYPICAL_LOG_SPEAKERS = 1.6


def style_columns(talk: Conversation, layers: Layers) -> Columns:
    """One value for each span of speech."""
    speech = layers.speech
    same_speaker = np.diff(speech.rows, append=-1) == 0
    pauses = np.where(same_speaker, np.roll(speech.starts, -1) - speech.ends, FAR_SECONDS)
    laughter_shares = _time_shares(talk, layers.laughter)

    yield from _speaker_columns(talk, speech, pauses)
    yield "speaker.laughter_share", np.sqrt(laughter_shares)[speech.rows] * _LAUGHTER_GAIN
    for name, value in _recording_features(talk, layers, pauses, laughter_shares).items():
        yield f"recording.{name}", np.full(len(speech.rows), value)


def _speaker_columns(talk: Conversation, speech: Sequences, pauses: Seconds) -> Columns:
    """How each span's speaker talks. `pauses` are those that follow each span."""
    lengths = speech.lengths
    log_lengths = np.log(lengths + LOG_FLOOR_SECONDS)
    shorter_pause = np.minimum(pauses, np.roll(pauses, 1))
    # A brief span with silence on both sides is most often feedback.
    isolated = (lengths < BRIEF_SECONDS) & (shorter_pause > _ISOLATING_PAUSE_SECONDS)
    in_turn = pauses < _LONGEST_PAUSE_IN_TURN_SECONDS
    every_span = np.ones(len(lengths), bool)

    relative_length = log_lengths - _speaker_means(speech, log_lengths, isolated)
    yield "span.length_against_own_isolated", np.clip(relative_length, -1, 1) * 2
    yield "speaker.speech_share", np.sqrt(_time_shares(talk, speech))[speech.rows] * 4 - 2
    yield "speaker.isolated_span_share", _speaker_means(speech, isolated, every_span) * 4 - 1

    def against_everyone(values: Array, among: Array) -> Array:
        return (_speaker_means(speech, values, among) - _mean(values, among)) * 4

    yield "speaker.relative_span_length", against_everyone(log_duration(lengths), ~isolated)
    yield "speaker.relative_pause_length", against_everyone(log_duration(pauses), in_turn)
    yield "speaker.relative_tiny_span_share", against_everyone(lengths < _TINY_SPAN_SECONDS, ~isolated) * 2
    yield "speaker.relative_tiny_pause_share", against_everyone(pauses < _TINY_PAUSE_SECONDS, in_turn) * 2
    yield "speaker.relative_isolated_length", against_everyone(log_lengths, isolated)


def _recording_features(
    talk: Conversation, layers: Layers, pauses: Seconds, laughter_shares: Array
) -> dict[str, float]:
    """The recording's segmentation style, and what it can show."""
    speech = layers.speech
    in_turn = pauses < _LONGEST_PAUSE_IN_TURN_SECONDS
    features = {"mean_span_length": _mean(log_duration(speech.lengths), np.ones(len(pauses), bool)) * 2}
    for probe in _BRIDGING_PROBES_SECONDS:
        features[f"share_of_pauses_under[{probe:g}]"] = _mean(pauses < probe, in_turn) * 3 - 1
    speakers = np.clip(len(np.unique(speech.rows)), 2, _MOST_SPEAKERS)
    return features | {
        "laughter_share": np.sqrt(laughter_shares.sum()) * 3,
        "marks_laughter": float(talk.laughter is not None),
        "marks_laughed_speech": float(layers.marks_laughed_speech),
        "marks_overlap": float(talk.marks_overlap),
        "speakers": np.log(speakers) - _TYPICAL_LOG_SPEAKERS,
    }


def _time_shares(talk: Conversation, sequences: Sequences) -> Array:
    """The share of the recording for which each participant is active."""
    return np.bincount(sequences.rows, sequences.lengths, len(sequences.sets)) / (talk.duration + _PRIOR_SECONDS)


def _mean(values: Array, among: Array) -> float:
    """The mean of the values where `among` is true, or zero if it never is."""
    weights = among.astype(np.float64)
    return float(values @ weights / (weights.sum() + _EPSILON))


def _speaker_means(speech: Sequences, values: Array, among: Array) -> Array:
    """For each span, its speaker's mean of the values where `among` is true, drawn towards everyone's."""
    participants = len(speech.sets)
    sums = np.bincount(speech.rows, np.where(among, values, 0), participants)
    counts = np.bincount(speech.rows, among, participants)
    means = (sums + _PRIOR_SPANS * _mean(values, among)) / (counts + _PRIOR_SPANS)
    return np.asarray(means[speech.rows])
