"""Picking and grouping the channels of a field recorder's file."""

from turnscope.io.audio.tracks import Tracks


def select_channels(tracks: Tracks, channels: str) -> Tracks:
    """One track for each group of `--channels`, such as `1,2,5+6`."""
    raise NotImplementedError
