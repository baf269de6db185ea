"""The features of an utterance that come from timing alone (Laskowski 2011, section 15.4.4)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows, Seconds, Sequences

INTERACTION_NAMES = (
    "duration",
    "own_silence_before",
    "own_silence_after",
    "joint_silence_before",
    "joint_silence_after",
    "overlapping_participants",
    "overlapping_utterances",
    "overlap_duration",
    "others_active_at_start",
    "others_active_at_end",
    "others_active_shortly_before",
    "others_active_shortly_after",
    "overlap_duration_from_start",
    "overlap_duration_to_end",
)
LAUGHTER_NAMES = ("own_any", "own_share", "own_before", "own_after", "others_during", "others_after")

_UTTERANCE_PAUSE_SECONDS = 0.5
_VICINITY_SECONDS = 5.0
_LONGEST_SILENCE_SECONDS = 3600.0
_NEVER_SECONDS = 1e9
_LAUGHTER_CONTEXT_SECONDS = 2
_SHORTEST_SECONDS = 0.05


class Place(NamedTuple):
    """Where an utterance lies: its participant's row, and its times in seconds."""

    row: int
    start: float
    end: float


class _Neighbour(NamedTuple):
    """How one participant's utterances lie around each of some places.

    The arrays with two rows have one for the start of each place, and one for its end.
    """

    overlapping: Rows
    """How many of them overlap the place."""
    active: Array
    """[2, places]: whether one runs through that edge."""
    distance: Seconds
    """[2, places]: how far outward from that edge the nearest lies that is wholly outside."""
    reach: Seconds
    """[2, places]: how far inward the one reaches that runs through that edge, or 0."""


def utterances(talk: Conversation) -> list[Spans]:
    """Each participant's speech and laughter, with short pauses closed."""
    laughter = talk.laughter or {}
    vocal = [speech | laughter.get(name, Spans()) for name, speech in talk.speech.items()]
    return [spans.bridge(_UTTERANCE_PAUSE_SECONDS) for spans in vocal]


def interaction_features(talk: Conversation, places: Sequence[Place]) -> Array:
    """[places, `INTERACTION_NAMES`]: the thesis's features other than laughter, each as log(1 + x)."""
    rows, starts, ends = _as_arrays(places)
    sequences = Sequences(utterances(talk))
    count = len(places)
    own_silence = np.zeros((2, count))
    joint_silence = np.full((2, count), _LONGEST_SILENCE_SECONDS)
    reach = np.zeros((2, count))
    sums: defaultdict[str, Array] = defaultdict(lambda: np.zeros(count))
    for row, spans in enumerate(sequences.sets):
        neighbour = _neighbour(spans, starts, ends)
        is_own = rows == row
        silence = np.where(neighbour.active, 0, neighbour.distance)
        own_silence[:, is_own] = silence[:, is_own]
        joint_silence = np.minimum(joint_silence, silence)
        reach = np.maximum(reach, np.where(is_own, 0, neighbour.reach))
        terms = {
            "overlapping_participants": neighbour.overlapping > 0,
            "overlapping_utterances": neighbour.overlapping,
            "overlap_duration": sequences.own(np.full(count, row), np.array([starts, ends]))[0],
            "others_active_at_start": neighbour.active[0],
            "others_active_at_end": neighbour.active[1],
            "others_active_shortly_before": neighbour.distance[0] < _VICINITY_SECONDS,
            "others_active_shortly_after": neighbour.distance[1] < _VICINITY_SECONDS,
        }
        for name, values in terms.items():
            sums[name] += np.where(is_own, 0, values)
    columns = {
        "duration": ends - starts,
        "own_silence_before": own_silence[0],
        "own_silence_after": own_silence[1],
        "joint_silence_before": joint_silence[0],
        "joint_silence_after": joint_silence[1],
        **sums,
        "overlap_duration_from_start": reach[0],
        "overlap_duration_to_end": reach[1],
    }
    return np.asarray(np.log1p(np.maximum([columns[name] for name in INTERACTION_NAMES], 0)).T)


def laughter_features(talk: Conversation, places: Sequence[Place]) -> Array:
    """[places, `LAUGHTER_NAMES`]: the speaker's and the others' laughter in and around each utterance."""
    rows, starts, ends = _as_arrays(places)
    laughs = Sequences((talk.laughter or {}).get(name, Spans()) for name in talk.speech)
    edges = np.array([starts - _LAUGHTER_CONTEXT_SECONDS, starts, ends, ends + _LAUGHTER_CONTEXT_SECONDS])
    own = laughs.own(rows, edges)
    own_before, own_during, own_after = own
    _, others_during, others_after = np.log1p((laughs.everyone(edges) - own).clip(0))
    columns = {
        "own_any": own_during > _SHORTEST_SECONDS,
        "own_share": own_during / np.maximum(ends - starts, _SHORTEST_SECONDS),
        "own_before": own_before,
        "own_after": own_after,
        "others_during": others_during,
        "others_after": others_after,
    }
    return np.array([columns[name] for name in LAUGHTER_NAMES]).T


def _neighbour(spans: Spans, starts: Seconds, ends: Seconds) -> _Neighbour:
    # An empty utterance long before and one long after give every place a neighbour on both sides.
    long_ago = [-2 * _LONGEST_SILENCE_SECONDS]
    onsets = np.concatenate([long_ago, spans.starts / TICKS_PER_SECOND, [_NEVER_SECONDS]])
    offsets = np.concatenate([long_ago, spans.ends / TICKS_PER_SECOND, [_NEVER_SECONDS]])
    first = offsets.searchsorted(starts, "right")
    stop = onsets.searchsorted(ends)
    active = np.array([onsets[first] < starts, offsets[stop - 1] > ends])
    distance = np.minimum([starts - offsets[first - 1], onsets[stop] - ends], _LONGEST_SILENCE_SECONDS)
    reach = np.where(active, [offsets[first] - starts, ends - onsets[stop - 1]], 0)
    return _Neighbour(stop - first, active, distance, reach)


def _as_arrays(places: Sequence[Place]) -> tuple[Rows, Seconds, Seconds]:
    rows, starts, ends = np.reshape(places, (-1, len(Place._fields))).T
    return rows.astype(np.int64), starts, ends
