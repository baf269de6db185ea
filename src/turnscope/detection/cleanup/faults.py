"""Dead and clipped tracks."""

from turnscope.detection.measuring import Measurements
from turnscope.io.audio.tracks import Tracks


def fault_notes(tracks: Tracks, measurements: Measurements) -> list[str]:
    return []
