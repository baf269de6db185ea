"""Recognising one sound field on two channels."""

from turnscope.detection.measuring import Measurements
from turnscope.io.audio.tracks import Tracks


def merge_stereo_mix(tracks: Tracks, measurements: Measurements) -> tuple[Tracks, list[str]]:
    """The tracks, or new ones in which a mix is one track, and notes."""
    return tracks, []
