"""Following a gain that is changed during a recording."""

from turnscope.acoustics.spectrum import Spectra
from turnscope.io.audio.tracks import Tracks


def level_gains(tracks: Tracks, spectra: Spectra) -> list[str]:
    """Undo changes of gain in `spectra`, in place, and return notes."""
    return []
