"""Putting all tracks on one clock."""

from copy import replace
from math import ceil

from turnscope.acoustics.spectrum import STEP, Spectra
from turnscope.detection.alignment.clocks import Timeline, coarse_timeline, settled
from turnscope.detection.alignment.groups import Recorder
from turnscope.detection.alignment.notes import clock_notes, length_notes
from turnscope.detection.alignment.references import stated_starts
from turnscope.detection.alignment.refinement import refine, waveform_delays
from turnscope.io.audio.tracks import Tracks


def align_tracks(tracks: Tracks, spectra: Spectra, mode: str) -> tuple[Tracks, list[str]]:
    """The very same tracks if none has to move, or else new ones, and notes. `mode` is `auto`, `on` or `off`."""
    if mode == "off" or len(tracks.names) == 1:
        return tracks, list(length_notes(tracks))

    # The tracks are numbered by name, so that their order decides nothing.
    order = sorted(range(len(tracks.names)), key=tracks.names.__getitem__)
    names = [tracks.names[row] for row in order]
    by_name = tracks.sources_by_name()
    sources = [by_name[name] for name in names]
    recorders = [
        Recorder(spectra[row, : ceil(source.seconds / STEP)], source.seconds, source.reader.path, start)
        for row, source, start in zip(order, sources, stated_starts(sources), strict=True)
    ]

    timeline = coarse_timeline(recorders, heed_echoes=mode == "auto")
    timeline = _refined(timeline, tracks, order, recorders)
    moved = _moved(tracks, order, timeline)
    return moved, list(clock_notes(moved, names, timeline))


def _refined(timeline: Timeline, tracks: Tracks, order: list[int], recorders: list[Recorder]) -> Timeline:
    """The audio is decoded again only if tracks that share sound have different clocks."""
    clocks = dict(timeline.clocks)
    uneven = [group for group in timeline.groups if len({clocks[track] for track in group}) > 1]
    if not uneven:
        return timeline
    delays = waveform_delays(_moved(tracks, order, timeline), order)
    for group in uneven:
        clocks |= refine(clocks, group, delays, [recorder.seconds for recorder in recorders])
    return replace(timeline, clocks=settled(clocks, timeline.groups, recorders))


def _moved(tracks: Tracks, order: list[int], timeline: Timeline) -> Tracks:
    clocks = [timeline.clocks[order.index(row)] for row in range(len(order))]
    return tracks.with_clocks(clocks) if any(clocks) else tracks
