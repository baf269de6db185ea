"""Each track's clock: to a few milliseconds from envelopes, and then to a fraction of one from waveforms."""

from typing import NamedTuple

import numpy as np

from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.alignment.lags import envelope_lags, waveform_lags
from turnscope.detection.alignment.links import ROOM_CROSSING_SECONDS, Link, Links, fit_links
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.tracks import Tracks

type Clocks = list[Clock | None]
"""Each track's clock, or None for a track that shares no sound with any other."""

MAX_OFFSET_SECONDS = 150.0
"""How far apart recorders may have started."""

_NEAR_OFFSET_SECONDS = 3.5
"""How far the first, cheap search goes."""
_NEGLIGIBLE_DRIFT_SECONDS = ROOM_CROSSING_SECONDS / 3
"""How much drift may add up to over the whole recording without being corrected."""


class _Chain(NamedTuple):
    clocks: Clocks
    groups: int
    """The number of groups of tracks that no link joins to each other."""


def coarse_clocks(spectra: Spectra, seconds: float) -> Clocks:
    """Find the clocks of a recording of that length from its band envelopes."""
    tracks = len(spectra)
    if tracks == 1:
        return [None]
    near_links = fit_links(envelope_lags(spectra, _NEAR_OFFSET_SECONDS))
    clocks, groups = _chain(near_links, tracks)
    all_in_step = groups == 1 and not any(_needs_correction(clock, seconds) for clock in clocks)
    if all_in_step or seconds <= _NEAR_OFFSET_SECONDS:
        return clocks

    links = fit_links(envelope_lags(spectra, MAX_OFFSET_SECONDS))
    # Tracks that are plainly in step stay so, whatever sound may be repeated further off.
    for pair, link in near_links.items():
        if link.strength and not _needs_correction(link.clock, seconds):
            links[pair] = Link(np.inf, link.clock)
    return _chain(links, tracks).clocks


def refine_clocks(tracks: Tracks, coarse: Clocks) -> Clocks:
    """Refine coarse clocks on the waveforms, and reset those that are too slight to correct.

    The audio is decoded again only if some track needs correction.
    """
    clocks = list(coarse)
    if any(_needs_correction(clock, tracks.seconds) for clock in coarse):
        links = fit_links(waveform_lags(tracks.with_clocks(coarse)))
        residuals = _chain(links, len(coarse)).clocks
        for track, (clock, residual) in enumerate(zip(coarse, residuals, strict=True)):
            if clock is not None and residual is not None:
                clocks[track] = residual.then(clock)
    return [clock if clock is None or _needs_correction(clock, tracks.seconds) else Clock() for clock in clocks]


def _needs_correction(clock: Clock | None, seconds: float) -> bool:
    if clock is None:
        return False
    return abs(clock.start) > ROOM_CROSSING_SECONDS or abs(clock.drift) * seconds > _NEGLIGIBLE_DRIFT_SECONDS


def _chain(links: Links, tracks: int) -> _Chain:
    """Compose clocks along a maximum spanning forest of the links, each group's against its first track."""
    clocks: dict[int, Clock] = {}
    groups = 0
    while len(clocks) < tracks:
        frontier = [(first, second) for first, second in links if (first in clocks) != (second in clocks)]
        if not frontier:
            root = min(set(range(tracks)) - set(clocks))
            clocks[root] = Clock()
            groups += 1
            continue
        first, second = max(frontier, key=lambda pair: links[pair].strength)
        clock = links[first, second].clock
        if first in clocks:
            clocks[second] = clocks[first].then(clock)
        else:
            clocks[first] = clocks[second].then(clock.inverse())
    linked = {track for pair in links for track in pair}
    return _Chain([clocks[track] if track in linked else None for track in range(tracks)], groups)
