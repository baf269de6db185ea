"""The context features that all the segments of one span of speech share."""

from typing import NamedTuple

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows, Seconds, Sequences
from turnscope.labelling.talk.features.columns import (
    FAR_SECONDS,
    Columns,
    closeness,
    log_duration,
    tile_activity,
    tile_columns,
)
from turnscope.labelling.talk.features.layers import Layers

_RAMP_SECONDS = (0.6, 1.5)
_RAMP_MIDDLE = 1.5  # in multiples of the above
_LENGTH_BIN_SECONDS = 0.08
_LENGTH_BIN_CENTRES = np.arange(_LENGTH_BIN_SECONDS, 0.7, _LENGTH_BIN_SECONDS)
_TILES_BEFORE = (-24, -10, -5, -2.5, -1.2, -0.6, -0.25, 0)
_TILES_AFTER = tuple(-offset for offset in reversed(_TILES_BEFORE))
_NEIGHBOUR_TILE_SCALE = 0.6
_WIDE_TILES = (-120, -30, -10, 10, 30, 120)
_LAUGHTER_GAIN = 4
_LAUGHED_SPEECH_GAIN = 20


class _Landmark(NamedTuple):
    """For each span, the nearest edge of another participant's speech in one direction."""

    distance: Seconds
    length: Array
    """The `log_duration` of the span that it is an edge of, or 0 if it is far off."""
    participant: Rows
    """Whose it is, or -1 if it is far off."""


def span_columns(layers: Layers) -> Columns:
    """One value for each span of speech."""
    speech = layers.speech
    yield from _length_columns(speech.lengths)
    yield from _own_neighbour_columns(speech)
    for unit, bridged in layers.bridged.items():
        enclosing = bridged.latest_span(speech.rows, speech.starts)
        yield f"span.distance_to_{unit}_start", log_duration(speech.starts - bridged.starts[enclosing])
        yield f"span.distance_to_{unit}_end", log_duration(bridged.ends[enclosing] - speech.ends)

    landmarks = _speech_landmarks(speech)
    yield from _landmark_columns(landmarks)
    previous_starter = landmarks["others_start_before_start"].participant
    previous_ender = landmarks["others_end_before_start"].participant
    next_starter = landmarks["others_start_after_end"].participant
    next_ender = landmarks["others_end_after_end"].participant
    yield "span.previous_starter_starts_next", previous_starter == next_starter
    yield "span.previous_ender_starts_next", previous_ender == next_starter
    yield "span.previous_ender_ends_next", previous_ender == next_ender
    yield from _landmark_columns(_remark_landmarks(speech, layers.remarks))

    yield from _snapshot_columns(speech, {"previous_starter": previous_starter, "next_starter": next_starter})
    yield from _overlap_columns(layers)
    yield from _wide_columns(layers)


def _length_columns(lengths: Seconds) -> Columns:
    """The span's length, and finer codes for short lengths, which tell the kinds of feedback apart."""
    yield "span.length", log_duration(lengths)
    for scale in _RAMP_SECONDS:
        yield f"span.length_ramp[{scale:g}]", np.clip(lengths / scale - _RAMP_MIDDLE, -1, 1)
    for centre in _LENGTH_BIN_CENTRES:
        triangle = np.maximum(1 - np.abs(lengths - centre) / _LENGTH_BIN_SECONDS, 0)
        yield f"span.length_near[{centre:g}]", triangle * 2


def _own_neighbour_columns(speech: Sequences) -> Columns:
    """The speaker's two pauses on either side of the span, and the lengths of their adjacent spans."""
    same_speaker = np.diff(speech.rows) == 0
    pauses = np.where(same_speaker, speech.starts[1:] - speech.ends[:-1], FAR_SECONDS)
    padding = [FAR_SECONDS, FAR_SECONDS]
    pauses = np.concatenate([padding, pauses, padding])
    sides = {
        "before": (pauses[1:-2], pauses[:-3], np.roll(speech.lengths, 1)),
        "after": (pauses[2:-1], pauses[3:], np.roll(speech.lengths, -1)),
    }
    for side, (pause, second_pause, length) in sides.items():
        has_neighbour = pause < FAR_SECONDS
        yield f"span.own_pause_{side}", log_duration(pause)
        yield f"span.closeness_to_own_span_{side}", closeness(pause)
        yield f"span.second_own_pause_{side}", log_duration(np.where(has_neighbour, second_pause, FAR_SECONDS))
        yield f"span.length_of_own_span_{side}", np.where(has_neighbour, log_duration(length), 0)


def _speech_landmarks(speech: Sequences) -> dict[str, _Landmark]:
    """The nearest starts and ends of other participants' spans (after Laskowski 2011, section 8.3)."""
    edges = {"start": speech.starts, "end": speech.ends}
    landmarks = {}
    for own_edge, times in edges.items():
        for their_edge, their_times in edges.items():
            before, after = _nearest_landmarks(speech, their_times, speech.rows, times)
            landmarks[f"others_{their_edge}_before_{own_edge}"] = before
            landmarks[f"others_{their_edge}_after_{own_edge}"] = after
    return landmarks


def _remark_landmarks(speech: Sequences, remarks: Sequences) -> dict[str, _Landmark]:
    """Where other participants' remarks end around the span's start, and start around its end."""
    before_start, after_start = _nearest_landmarks(remarks, remarks.ends, speech.rows, speech.starts)
    before_end, after_end = _nearest_landmarks(remarks, remarks.starts, speech.rows, speech.ends)
    return {
        "others_remark_end_before_start": before_start,
        "others_remark_end_after_start": after_start,
        "others_remark_start_before_end": before_end,
        "others_remark_start_after_end": after_end,
    }


def _nearest_landmarks(sequences: Sequences, edges: Seconds, rows: Rows, times: Seconds) -> list[_Landmark]:
    """The landmarks before and after `times`, among the `edges` of anyone but `rows`."""
    # Each array gets a last element for the index -1, which stands for no span.
    padded_edges = np.append(edges, 0)
    lengths = log_duration(np.append(sequences.lengths, 0))
    owners = np.append(sequences.rows, -1)
    landmarks = []
    for spans in sequences.others_nearest(edges, rows, times):
        distance = np.where(spans < 0, FAR_SECONDS, np.abs(padded_edges[spans] - times))
        near = distance < FAR_SECONDS
        landmarks.append(_Landmark(distance, np.where(near, lengths[spans], 0), np.where(near, owners[spans], -1)))
    return landmarks


def _landmark_columns(landmarks: dict[str, _Landmark]) -> Columns:
    for name, landmark in landmarks.items():
        yield f"span.{name}.distance", log_duration(landmark.distance)
        yield f"span.{name}.length", landmark.length


def _snapshot_columns(speech: Sequences, neighbours: dict[str, Rows]) -> Columns:
    """Speech before the span and after it: the speaker's, everyone else's, and more coarsely each neighbour's."""
    for edge, times, tiles in (("start", speech.starts, _TILES_BEFORE), ("end", speech.ends, _TILES_AFTER)):
        activity = tile_activity(speech, speech.rows, times, tiles)
        yield from tile_columns(f"span.own_speech_from_{edge}", tiles, _centred(activity.own))
        yield from tile_columns(f"span.others_speech_from_{edge}", tiles, _centred(activity.others))
        coarse_tiles = tuple(offset * _NEIGHBOUR_TILE_SCALE for offset in tiles[::2])
        offsets = np.array(coarse_tiles)[:, None]
        for who, rows in neighbours.items():
            shares = speech.own(rows, times + offsets) / np.diff(offsets, axis=0)
            yield from tile_columns(f"span.{who}_speech_from_{edge}", coarse_tiles, _centred(shares))


def _overlap_columns(layers: Layers) -> Columns:
    """What else sounds during the span, as a share of its length."""
    speech = layers.speech
    edges = np.array([speech.starts, speech.ends])
    (own_speech,) = speech.own(speech.rows, edges)
    (all_speech,) = speech.everyone(edges)
    (own_laughter,) = layers.laughter.own(speech.rows, edges)
    (all_laughter,) = layers.laughter.everyone(edges)
    yield "span.others_speech_during", np.maximum(all_speech - own_speech, 0) / speech.lengths
    yield "span.others_laughter_during", np.maximum(all_laughter - own_laughter, 0) / speech.lengths
    yield "span.own_laughter_during", own_laughter / speech.lengths


def _wide_columns(layers: Layers) -> Columns:
    """Activity in the minutes around the span's middle. The gains bring the rarer behaviours to a like scale."""
    speech = layers.speech
    middles = (speech.starts + speech.ends) / 2
    for behaviour, sequences, gain in (
        ("speech", speech, 1),
        ("laughter", layers.laughter, _LAUGHTER_GAIN),
        ("laughed_speech", layers.laughed_speech, _LAUGHED_SPEECH_GAIN),
    ):
        activity = tile_activity(sequences, speech.rows, middles, _WIDE_TILES)
        for who, values in (("own", activity.own), ("others", activity.others)):
            name = f"span.{who}_{behaviour}_from_middle"
            yield from tile_columns(name, _WIDE_TILES, _centred(np.sqrt(values * gain)))


def _centred(shares: Array) -> Array:
    """Map 0 to -1, and 1 to 1."""
    return np.asarray(shares * 2 - 1)
