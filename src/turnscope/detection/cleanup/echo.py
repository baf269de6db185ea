"""Leakage that arrives late."""

from turnscope.acoustics.spectrum import Spectra
from turnscope.io.audio.tracks import Tracks


def remove_echo(tracks: Tracks, spectra: Spectra) -> list[str]:
    """Take echoes out of `spectra`, in place, and return notes."""
    return []
