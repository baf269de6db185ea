"""The context features that differ from one segment to the next: its place in the talk, and the activity around it."""

import numpy as np

from turnscope.labelling.talk.features.columns import Columns, closeness, log_duration, tile_activity, tile_columns
from turnscope.labelling.talk.features.layers import Layers
from turnscope.labelling.talk.segments import Segments

_AT_EDGE_SECONDS = 0.08  # reaches the middle of a span's first or last segment, and no other
_SPEECH_TILES = (-3, -1.5, -0.7, -0.3, -0.05, 0.05, 0.3, 0.7, 1.5, 3)
_LAUGHTER_TILES = (-8, -4, -2, -1, -0.3, -0.05, 0.05, 0.3, 1, 2, 3, 4.5, 6.5, 10)


def segment_columns(layers: Layers, segments: Segments) -> Columns:
    """One value for each segment, measured from its middle."""
    rows = segments.rows
    times = segments.middles
    distances = {
        "start": times - layers.speech.starts[segments.spans],
        "end": layers.speech.ends[segments.spans] - times,
    }
    for edge, distance in distances.items():
        yield f"segment.distance_to_span_{edge}", log_duration(distance)
        yield f"segment.is_at_span_{edge}", distance < _AT_EDGE_SECONDS
        yield f"segment.closeness_to_span_{edge}", closeness(distance)
    for unit, bridged in layers.bridged.items():
        enclosing = bridged.latest_span(rows, times)
        yield f"segment.distance_to_{unit}_start", log_duration(times - bridged.starts[enclosing])
        yield f"segment.distance_to_{unit}_end", log_duration(bridged.ends[enclosing] - times)

    speech = tile_activity(layers.speech, rows, times, _SPEECH_TILES)
    yield from tile_columns("segment.others_speech", _SPEECH_TILES, speech.others * 2 - 0.5)
    laughter = tile_activity(layers.laughter, rows, times, _LAUGHTER_TILES)
    yield from tile_columns("segment.own_laughter", _LAUGHTER_TILES, 2 * laughter.own)
    yield from tile_columns("segment.others_laughter", _LAUGHTER_TILES, np.sqrt(laughter.others))
