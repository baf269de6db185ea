"""Telling what one recorder inserted from what all the others lost. Their lags are the same in both cases."""

from collections.abc import Iterator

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

_PLACE_SECONDS = 6.0
"""How far a jump may be found from its true place."""
_SIZE_SECONDS = 0.07
"""How far two measurements of its size may differ."""
_FILLER_DB = -100.0
_MOST_SILENCES = 2  # nearby; a gate makes many, of every length
_LEAST_REPEAT_SIMILARITY = 0.5
_SHORTEST_REPEAT_SECONDS = 0.2
_MOST_LOUD_SECONDS = 0.3


def without_filler(group: Group) -> dict[int, Clock]:
    """The group's clocks, with each stretch taken out that only one track has and that holds nothing new."""
    clocks = group.clocks
    while insertion := next(_insertions(clocks, group.recorders), None):
        track, time, gaps = insertion
        seconds = next(iter(gaps.values())).seconds
        clocks = {
            other: _closed(clock, time, seconds, gaps.get(other), inserted=other == track)
            for other, clock in clocks.items()
        }
    return clocks


def _insertions(clocks: dict[int, Clock], recorders: list[Recorder]) -> Iterator[tuple[int, float, dict[int, Jump]]]:
    """Each track that alone ran through a gap in the others, the time of its filler, and those gaps."""
    for gap in [jump for clock in clocks.values() for jump in clock.jumps if jump.seconds > 0]:
        gaps = {track: jump for track, clock in clocks.items() for jump in clock.jumps if _is_same(jump, gap)}
        middle = gap.time + gap.seconds / 2
        own_times = {track: float(clock.own_times(np.array([middle]))[0]) for track, clock in clocks.items()}
        running = [track for track in clocks if track not in gaps and 0 < own_times[track] < recorders[track].seconds]
        if len(running) != 1:
            continue
        (track,) = running
        own_time = own_times[track] - gap.seconds / 2
        filler = _filler(recorders[track].spectra, own_time, gap.seconds, is_outvoted=len(gaps) > 1)
        if filler is not None:
            yield track, gap.time + filler - own_time, gaps


def _is_same(one: Jump, other: Jump) -> bool:
    is_near = abs(one.time - other.time) < _PLACE_SECONDS
    return is_near and one.seconds > 0 and abs(one.seconds - other.seconds) < _SIZE_SECONDS


def _filler(track: Spectra, time: float, seconds: float, is_outvoted: bool) -> float | None:
    """Where a track has filler of this length at about this time of its own, if it has."""
    first = max(round((time - _PLACE_SECONDS - seconds) / STEP), 0)
    nearby = track[first : round((time + _PLACE_SECONDS + 2 * seconds) / STEP)]
    silences = Spans.from_frames(nearby[:, LEVEL] < _FILLER_DB / UNIT, STEP).pad(STEP)
    matching = [start + first * STEP for start, end in silences if abs(end - start - seconds) < _SIZE_SECONDS]
    if matching and len(silences) <= _MOST_SILENCES:
        return min(matching, key=lambda start: abs(start - time))

    start, length = round(time / STEP), round(seconds / STEP)
    if seconds >= _SHORTEST_REPEAT_SECONDS:
        flux = spectral_flux(nearby)
        frames = np.arange(2 * length) + float(start - first)
        repeats = similarity(flux_at(flux, frames), flux_at(flux, frames - seconds / STEP))
        if repeats.sum() > _LEAST_REPEAT_SIMILARITY * length + np.sqrt(length):
            return time
    if not is_outvoted:
        return None
    is_loud = excerpt(relative_levels(track), start, length, -np.inf) > -LOUD_RANGE_DB
    return time if is_loud.sum() * STEP < _MOST_LOUD_SECONDS else None


def _closed(clock: Clock, time: float, seconds: float, gap: Jump | None, inserted: bool) -> Clock:
    """A clock once so many seconds are taken out of the timeline, along with its own gap there."""
    if clock.start > time and gap is None and not inserted:
        return clock.delayed(-min(seconds, clock.start - time))
    closing = gap.time if gap else time
    jumps = []
    for jump in clock.jumps:
        moved = max(jump.time - seconds, closing) if jump.time > closing else jump.time
        jumps.append(Jump(moved, 0.0 if jump is gap else jump.seconds, jump.drift))
    if inserted:
        drift = next(stretch.drift for stretch in clock.stretches() if stretch.end > time)
        jumps.append(Jump(time, -seconds * (1 + drift), drift))
    return Clock.joining(Clock(clock.start, clock.drift, tuple(sorted(jumps, key=lambda jump: jump.time))).stretches())
