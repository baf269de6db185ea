"""Putting all tracks on one clock."""

from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.alignment.clocks import coarse_clocks, refine_clocks
from turnscope.detection.alignment.notes import clock_notes
from turnscope.io.audio.tracks import Tracks


def align_tracks(tracks: Tracks, spectra: Spectra, mode: str) -> tuple[Tracks, list[str]]:
    """The very same tracks if none has to move, or else new ones, and notes. `mode` is `auto`, `on` or `off`."""
    if mode == "off":
        return tracks, []
    files = [source.reader.path for source in tracks.sources_by_name().values()]
    clocks = refine_clocks(tracks, coarse_clocks(spectra, tracks.seconds, files))
    moved = tracks.with_clocks(clocks) if any(clocks) else tracks
    return moved, list(clock_notes(moved, clocks))
