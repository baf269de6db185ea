"""Merging tracks that share sound into groups, each on a timeline that holds whatever any of them recorded."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, SILENCE, STEP, Spectra
from turnscope.detection.alignment.envelopes import (
    LOUD_RANGE_DB,
    ROOM_CROSSING_SECONDS,
    SHORTEST_ECHO_SECONDS,
    Envelope,
    flux_at,
    is_echo_delay,
    peak_level,
    relative_levels,
    rows_at,
    similarity,
    spectral_flux,
)
from turnscope.detection.alignment.links import Link, find_link
from turnscope.detection.alignment.survey import Candidate
from turnscope.io.audio.clock import Clock, Jump

_ATTEMPTS = 2
"""How many pairs of their tracks are tried before two groups are left apart."""
_SEEDING_PAIRS = 4
_LEAST_FLUX = 0.5


class Recorder(NamedTuple):
    """What is known of a track before any sound is compared."""

    spectra: Spectra
    """[frames, COLUMNS], up to its own end."""
    seconds: float
    file: object
    """The same for the tracks of one file or array."""
    stated_start: float | None
    """By its time reference, in seconds after the earliest of those."""


class Echo(NamedTuple):
    """Two tracks whose shared sound says nothing about their starts."""

    first: int
    second: int
    drift: float
    """The second's against the first's."""


@dataclass(frozen=True, eq=False)
class Group:
    """Tracks whose clocks are known against one timeline, which begins with the earliest of them."""

    recorders: list[Recorder]
    """Of all tracks, in the group or not."""
    clocks: dict[int, Clock]

    @cached_property
    def seconds(self) -> float:
        return max(clock.end(self.recorders[track].seconds) for track, clock in self.clocks.items())

    def envelope(self, track: int) -> Envelope:
        """All that the group hears, with the levels of one of its tracks."""
        return Envelope(*self._sound, self._levels(track), peak_level(self.recorders[track].spectra))

    def time_of(self, track: int, own_time: float) -> float:
        """When a moment of one of its tracks lies on the timeline."""
        return self.clocks[track].end(max(own_time, STEP))

    @cached_property
    def _sound(self) -> tuple[Signal, NDArray[np.bool_]]:
        flux = np.zeros((ceil(self.seconds / STEP), BANDS // 2), np.float32)
        is_loud = np.zeros(len(flux), np.bool_)
        for track, clock in self.clocks.items():
            own_flux = spectral_flux(self.recorders[track].spectra)
            if clock:
                own_flux = flux_at(own_flux, self._own_frames(track))
            flux[: len(own_flux)] += own_flux
            is_loud |= self._levels(track) > -LOUD_RANGE_DB
        if len(self.clocks) > 1:
            flux /= np.maximum(np.sqrt(similarity(flux, flux)), _LEAST_FLUX)[:, None]
        return flux, is_loud

    def _levels(self, track: int) -> Signal:
        return rows_at(relative_levels(self.recorders[track].spectra), self._own_frames(track), SILENCE)

    def _own_frames(self, track: int) -> NDArray[np.float64]:
        return self.clocks[track].own_times(np.arange(ceil(self.seconds / STEP)) * STEP) / STEP


class Grouping:
    """The groups so far, which grow along the strongest links first."""

    def __init__(self, recorders: list[Recorder], sets_in_step: list[list[int]], heed_echoes: bool) -> None:
        self.groups = [Group(recorders, dict.fromkeys(tracks, Clock())) for tracks in sets_in_step]
        self.echoes: list[Echo] = []
        self._recorders = recorders
        self._heed_echoes = heed_echoes

    def add(self, candidates: list[Candidate]) -> None:
        """Merge groups, first those that share the most in all. A group hears more than any one of its tracks."""
        attempts: Counter[tuple[Group, Group]] = Counter()
        while options := self._options(candidates, attempts):
            key = max(options, key=lambda key: sum(pair.strength for pair in options[key]))
            pair = options[key][attempts[key]]
            attempts[key] += 1
            first = self._group_of(pair.first)
            second = self._group_of(pair.second)
            seeds = _seeds(first, second, options[key])
            link = find_link(first.envelope(pair.first), second.envelope(pair.second), seeds)
            if link and (clock := self._clock_of(link, pair)) is not None:
                self.groups = [group for group in self.groups if group not in key] + [_merged(first, second, clock)]
                attempts = Counter({tried: count for tried, count in attempts.items() if not set(tried) & set(key)})

    def _options(
        self, candidates: list[Candidate], attempts: Counter[tuple[Group, Group]]
    ) -> dict[tuple[Group, Group], list[Candidate]]:
        """The pairs of tracks between each two groups that may still be tried."""
        places = {track: place for place, group in enumerate(self.groups) for track in group.clocks}
        between = defaultdict(list)
        for pair in candidates:
            one, other = sorted((places[pair.first], places[pair.second]))
            if one != other:
                between[self.groups[one], self.groups[other]].append(pair)
        return {key: pairs for key, pairs in between.items() if attempts[key] < min(len(pairs), _ATTEMPTS)}

    def _group_of(self, track: int) -> Group:
        return next(group for group in self.groups if track in group.clocks)

    def _clock_of(self, link: Link, pair: Candidate) -> Clock | None:
        """The clock by which to merge two groups. If an echo explains the link, that is noted instead."""
        if all(link.directions):
            return link.clock
        first = self._recorders[pair.first]
        second = self._recorders[pair.second]
        first_clock = self._group_of(pair.first).clocks[pair.first]
        second_clock = self._group_of(pair.second).clocks[pair.second]
        between = first_clock.inverse().then(link.clock).then(second_clock)
        shift = -between.start
        if first.stated_start is not None and second.stated_start is not None:
            stated_shift = shift + second.stated_start - first.stated_start
            shift = min(shift, stated_shift, key=abs)

        # If it is unclear whose the sound is, it is taken to be whose has it earlier.
        sign = 1 if link.directions.first or (not link.directions.second and shift > 0) else -1
        midway = link.clock.delayed(sign * link.round_trip / 2)
        if not self._heed_echoes:
            return midway
        delays = sign * (shift - np.cumsum([0, *(jump.seconds for jump in between.jumps)]))
        drift = between.drift if abs(between.drift) * second.seconds > ROOM_CROSSING_SECONDS else 0.0

        # Only an arrival before the sound is made, or drift, shows that the channels of one file have two clocks.
        is_early = any(link.directions) and delays.min() < -ROOM_CROSSING_SECONDS
        is_one_clock = first.file == second.file and not drift and not is_early
        is_late = delays.max() > SHORTEST_ECHO_SECONDS or delays.min() < -ROOM_CROSSING_SECONDS
        if (is_one_clock and is_late) or all(map(is_echo_delay, delays)):
            self.echoes.append(Echo(pair.first, pair.second, drift))
            return None
        if is_echo_delay(delays[0]):  # the jumps are real, but the delay before them is an echo's
            return link.clock.delayed(shift)
        return midway


def _seeds(first: Group, second: Group, pairs: list[Candidate]) -> list[tuple[float, float]]:
    """The times on each group's timeline of the sounds that their strongest pairs of tracks may share."""
    seeds = []
    for pair in pairs[:_SEEDING_PAIRS]:
        for seed in pair.seeds:
            times = [(pair.first, seed.first_time), (pair.second, seed.second_time)]
            in_first, in_second = times if pair.first in first.clocks else times[::-1]
            seeds.append((first.time_of(*in_first), second.time_of(*in_second)))
    return seeds


def _merged(first: Group, second: Group, link: Clock) -> Group:
    """Join two groups. Where the second has sound that the first has not, the first is taken to have lost it."""
    first_jumps = []
    second_jumps = []
    opened = 0.0
    for jump in link.jumps:
        gap = max(-jump.seconds, 0) / (1 + jump.drift)
        first_jumps.append(Jump(jump.time + opened, gap))
        second_jumps.append(Jump(jump.time + opened, max(jump.seconds, 0), jump.drift))
        opened += gap
    timelines = Clock(jumps=tuple(first_jumps)), Clock(link.start, link.drift, tuple(second_jumps))

    clocks = {}
    for group, timeline in zip((first, second), timelines, strict=True):
        for track, clock in group.clocks.items():
            clocks[track] = timeline.then(clock).trimmed(group.recorders[track].seconds)
    return Group(first.recorders, from_zero(clocks))


def from_zero(clocks: dict[int, Clock]) -> dict[int, Clock]:
    """The same clocks, against a time that starts with the earliest of them."""
    earliest = min(clock.start for clock in clocks.values())
    return {track: clock.delayed(-earliest) for track, clock in sorted(clocks.items())}
