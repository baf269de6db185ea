"""Each track's clock: to a few milliseconds from envelopes, and then to a fraction of one from waveforms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from turnscope.acoustics.spectrum import STEP, Spectra
from turnscope.detection.alignment.envelopes import Levels, heard_across, similarity, spectral_flux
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


def coarse_clocks(spectra: Spectra, seconds: float, files: Sequence[object]) -> Clocks:
    """Find the clocks of a recording of that length from its band envelopes. `files` has each track's file."""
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
    for (first, second), link in links.items():
        if _is_echo(spectra[first], spectra[second], link.clock, files[first] == files[second]):
            links[first, second] = Link(0, Clock(drift=link.clock.drift))
    return _chain(links, tracks).clocks


def _is_echo(first: Spectra, second: Spectra, clock: Clock, is_one_file: bool) -> bool:
    """Whether an echo could explain the second track's start against the first's."""
    if abs(clock.start) <= ROOM_CROSSING_SECONDS:
        return False
    frames = np.arange(len(first))
    others = np.rint((frames - clock.start / STEP) * (1 + clock.drift)).astype(int)
    is_shared = (others >= 0) & (others < len(second))
    frames, others = frames[is_shared], others[is_shared]
    first_levels, second_levels = Levels.of(first), Levels.of(second)
    similarities = similarity(spectral_flux(first)[frames], spectral_flux(second)[others])
    there, back = heard_across(similarities, first_levels.relative[frames], second_levels.relative[others])
    if there and back:
        return False
    is_first_source = there or (not back and first_levels.peak > second_levels.peak)
    delay = -clock.start if is_first_source else clock.start
    return is_one_file or 0 < delay < 1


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
