"""Telling what one recorder inserted from what all the others lost. Their lags are the same in both cases."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnscope.acoustics.spectrum import LEVEL, STEP, UNIT, Spectra
from turnscope.core.spans import Spans
from turnscope.detection.alignment.envelopes import (
    LOUD_RANGE_DB,
    excerpt,
    flux_at,
    relative_levels,
    similarity,
    spectral_flux,
)
from turnscope.detection.alignment.groups import Group, Recorder
from turnscope.io.audio.clock import Clock, Jump

_PLACE_SECONDS = 10.0
"""How far a jump may be found from its true place."""
_SIZE_SECONDS = 0.07
"""How far two measurements of its size may differ."""
_FILLER_DB = -100.0
_MOST_SILENCES = 3  # nearby; a gate makes many, of every length
_LEAST_REPEAT_SIMILARITY = 0.5
_SHORTEST_REPEAT_SECONDS = 0.2
_LONGEST_REPEAT_SECONDS = 10.0
_MOST_LOUD_SECONDS = 0.3


class _Insertion(NamedTuple):
    track: int
    time: float
    seconds: float
    gaps: dict[int, Jump]
    """What the other tracks seemed to have lost."""


def without_filler(group: Group) -> dict[int, Clock]:
    """The group's clocks, with each stretch taken out that only one track has and that holds nothing new."""
    clocks = group.clocks
    while insertion := next(_insertions(clocks, group.recorders), None):
        track, time, seconds, gaps = insertion
        clocks = {
            other: _closed(clock, time, seconds, gaps.get(other), inserted=other == track)
            for other, clock in clocks.items()
        }
    return clocks


def _insertions(clocks: dict[int, Clock], recorders: list[Recorder]) -> Iterator[_Insertion]:
    """Each stretch of filler on a track that alone ran through a gap in the others."""
    for gap in [jump for clock in clocks.values() for jump in clock.jumps if jump.seconds > 0]:
        middle = np.array([gap.time + gap.seconds / 2])
        own_times = {track: float(clock.own_times(middle)[0]) - gap.seconds / 2 for track, clock in clocks.items()}
        running = {
            track for track, clock in clocks.items() if clock.start < gap.time < clock.end(recorders[track].seconds)
        }
        nearby = {track: jump for track, clock in clocks.items() if (jump := _likest_gap(clock, gap))}
        for track in running:
            gaps = {other: jump for other, jump in nearby.items() if other != track}
            same = [jump for jump in gaps.values() if abs(jump.seconds - gap.seconds) < _SIZE_SECONDS]
            if not same or np.isnan(own_times[track]) or running - gaps.keys() != {track}:
                continue
            # Where little is heard, two jumps of a track may have been taken for one.
            spectra = recorders[track].spectra
            time = own_times[track]
            filler = _silence(spectra, time, gap.seconds)
            if filler is None and len(same) == len(gaps) and _holds_nothing_new(spectra, time, gap.seconds, len(same)):
                filler = time
            if filler is not None:
                yield _Insertion(track, gap.time + filler - time, gap.seconds, gaps)


def _likest_gap(clock: Clock, gap: Jump) -> Jump | None:
    nearby = [jump for jump in clock.jumps if jump.seconds > 0 and abs(jump.time - gap.time) < _PLACE_SECONDS]
    return min(nearby, key=lambda jump: abs(jump.seconds - gap.seconds), default=None)


def _silence(track: Spectra, time: float, seconds: float) -> float | None:
    """Where a track has digital silence of this length at about this time of its own, if it has."""
    first = max(round((time - _PLACE_SECONDS) / STEP), 0)
    nearby = track[first : round((time + seconds + _PLACE_SECONDS) / STEP), LEVEL]
    silences = Spans.from_frames(nearby < _FILLER_DB / UNIT, STEP).pad(STEP)
    matching = [start + first * STEP for start, end in silences if abs(end - start - seconds) < _SIZE_SECONDS]
    if len(silences) > _MOST_SILENCES:
        return None
    return min(matching, key=lambda start: abs(start - time), default=None)


def _holds_nothing_new(track: Spectra, time: float, seconds: float, witnesses: int) -> bool:
    """Whether a stretch is a repeat, or else is quiet and missing from several other tracks."""
    start = round(time / STEP)
    length = round(seconds / STEP)
    if _SHORTEST_REPEAT_SECONDS <= seconds <= _LONGEST_REPEAT_SECONDS:
        flux = spectral_flux(excerpt(track, start - length, 3 * length))
        frames = np.arange(length, 3 * length, dtype=np.float64)
        repeats = similarity(flux_at(flux, frames), flux_at(flux, frames - seconds / STEP))
        if repeats.sum() > _LEAST_REPEAT_SIMILARITY * length + np.sqrt(length):
            return True
    is_loud = excerpt(relative_levels(track), start, length, -np.inf) > -LOUD_RANGE_DB
    return bool(witnesses > 1 and is_loud.sum() * STEP < _MOST_LOUD_SECONDS)


def _closed(clock: Clock, time: float, seconds: float, gap: Jump | None, inserted: bool) -> Clock:
    """A clock once so many seconds are taken out of the timeline, along with its own gap there."""
    if clock.start > time and gap is None and not inserted:
        return clock.delayed(-min(seconds, clock.start - time))
    closing = gap.time if gap else time
    jumps = []
    for jump in clock.jumps:
        moved = max(jump.time - seconds, closing) if jump.time > closing else jump.time
        rest = jump.seconds - seconds if jump is gap else jump.seconds
        jumps.append(Jump(moved, 0.0 if jump is gap and abs(rest) < _SIZE_SECONDS else rest, jump.drift))
    if inserted:
        drift = next(stretch.drift for stretch in clock.stretches() if stretch.end > time)
        jumps.append(Jump(time, -seconds * (1 + drift), drift))
    return Clock.joining(Clock(clock.start, clock.drift, tuple(sorted(jumps, key=lambda jump: jump.time))).stretches())
