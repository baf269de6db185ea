"""Each track's clock to a few milliseconds, from band envelopes and time references."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from turnscope.detection.alignment.envelopes import (
    MAX_OFFSET_SECONDS,
    NEGLIGIBLE_DRIFT_SECONDS,
    ROOM_CROSSING_SECONDS,
)
from turnscope.detection.alignment.groups import Echo, Grouping, Recorder, from_zero
from turnscope.detection.alignment.insertions import without_filler
from turnscope.detection.alignment.lags import envelope_lags
from turnscope.detection.alignment.survey import candidates, sets_in_step
from turnscope.io.audio.clock import Clock, Jump

type Clocks = dict[int, Clock]

_NEAR_OFFSET_SECONDS = 3.5
"""How far the first, cheap search goes."""
_REFERENCE_TOLERANCE_SECONDS = 2.0
"""Recorders without timecode state their start in whole seconds."""
_PACE_SAMPLES = 50
_SAME_PACE = 1e-7
_DRIFT_DECIMALS = 9


@dataclass(frozen=True)
class Timeline:
    """The clocks of all tracks against common time."""

    clocks: Clocks
    groups: list[list[int]]
    """The tracks that share sound, the largest set first. The first of each sets its pace."""
    stated: list[int]
    """The tracks that nothing but their time references placed."""
    echoes: list[Echo]


def coarse_timeline(recorders: list[Recorder], heed_echoes: bool) -> Timeline:
    """Find which tracks share sound and at which lags, and lay all of them on one timeline."""
    grouping = _find_groups(recorders, heed_echoes)
    groups = [_paced(without_filler(group), group.seconds) for group in grouping.groups]
    groups.sort(key=lambda clocks: (-len(clocks), min(clocks)))
    is_believed = all(_agrees_with_references(clocks, recorders) for clocks in groups)

    # The first group with a time reference lets the others' be used.
    clocks: Clocks = {}
    stated: list[int] = []
    for group in sorted(groups, key=lambda group: not (is_believed and _with_references(group, recorders))):
        known = _with_references(clocks, recorders)
        own = _with_references(group, recorders)
        group = _with_echo_drift(group, clocks, grouping.echoes)
        shift = 0.0
        if is_believed and known and own:
            (placed, placed_start) = known[0]
            (track, start) = own[0]
            shift = clocks[placed].start + start - placed_start - group[track].start
            stated += group
        elif clocks:
            placed, track = _likeliest_companions(clocks, group, recorders, grouping.echoes)
            shift = clocks[placed].start - group[track].start
        clocks |= {track: clock.delayed(shift) for track, clock in group.items()}
    members = [list(group) for group in groups]
    return Timeline(settled(clocks, members, recorders), members, stated, grouping.echoes)


def settled(clocks: Clocks, groups: list[list[int]], recorders: list[Recorder]) -> Clocks:
    """Undo what is too slight to correct, against the track that sets a group's pace or one of the same file."""
    result = dict(clocks)
    for group in groups:
        for index, track in enumerate(group):
            models = [group[0], *(other for other in group[:index] if recorders[other].file == recorders[track].file)]
            for model in (result[other] for other in models):
                if abs(model.start - result[track].start) <= ROOM_CROSSING_SECONDS:
                    result[track] = _started_with(model, result[track], recorders[track].seconds)
                    break
    return from_zero(result)


def _started_with(model: Clock, clock: Clock, seconds: float) -> Clock:
    """A clock with the model's start, or the model itself if they then hardly differ."""
    between = model.inverse().then(clock)
    if not between.jumps and abs(between.drift) * seconds <= NEGLIGIBLE_DRIFT_SECONDS:
        return model
    return Clock(model.start, clock.drift, clock.jumps)


def _find_groups(recorders: list[Recorder], heed_echoes: bool) -> Grouping:
    """Search near the files' starts, and unless they are all plainly in step, further off."""
    spectra = [recorder.spectra for recorder in recorders]
    lengths = [recorder.seconds for recorder in recorders]
    together = [0.0] * len(recorders)
    stated = [recorder.stated_start or 0.0 for recorder in recorders]

    near = envelope_lags(spectra, together, _NEAR_OFFSET_SECONDS)
    grouping = Grouping(recorders, sets_in_step(near, lengths), heed_echoes)
    if len(grouping.groups) > 1:
        guesses = [stated, together] if any(stated) else [together]
        grouping.add(candidates([near, *(envelope_lags(spectra, starts, MAX_OFFSET_SECONDS) for starts in guesses)]))
    return grouping


def _paced(clocks: Clocks, seconds: float) -> Clocks:
    """The clocks at the pace of the track that the others drift least against, or of equals the earliest.

    That track comes first.
    """
    times = np.linspace(0, seconds, _PACE_SAMPLES)
    drifts = {}
    for track, clock in clocks.items():
        _, ends, _, paces = np.array(clock.stretches()).T
        drifts[track] = paces[ends.searchsorted(times)]
    distances = {
        track: sum(np.abs(drift - other).mean() for other in drifts.values()) for track, drift in drifts.items()
    }
    central = [track for track in clocks if distances[track] <= min(distances.values()) + _SAME_PACE]

    def rank(track: int) -> tuple[int, float, int]:
        start = clocks[track].start
        companions = sum(abs(clock.start - start) <= ROOM_CROSSING_SECONDS for clock in clocks.values())
        return -companions, start // ROOM_CROSSING_SECONDS, track

    keeper = min(central, key=rank)
    pace = Clock(0.0, clocks[keeper].drift, tuple(Jump(jump.time, 0.0, jump.drift) for jump in clocks[keeper].jumps))
    return {track: _straightened(pace.inverse().then(clocks[track]), seconds) for track in [keeper, *clocks]}


def _straightened(clock: Clock, seconds: float) -> Clock:
    """Without the changes of drift that hardly matter, as where two estimates of one change nearly cancel."""
    times = np.array([clock.start, *(jump.time for jump in clock.jumps), max(seconds, clock.start + 1)])
    gains = np.append(0, np.cumsum(np.diff(times) * [stretch.drift for stretch in clock.stretches()]))
    times, unique = np.unique(times, return_index=True)
    gains = gains[unique]
    while len(times) > 2:
        chords = gains[:-2] + (gains[2:] - gains[:-2]) * (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
        bends = np.abs(gains[1:-1] - chords)
        if bends.min() > NEGLIGIBLE_DRIFT_SECONDS:
            break
        times, gains = np.delete([times, gains], bends.argmin() + 1, axis=1)
    # Rounding must not leave a trace of drift, for which a track would be resampled.
    drifts = (np.diff(gains) / np.diff(times)).round(_DRIFT_DECIMALS) + 0.0
    jumps = [
        Jump(jump.time, jump.seconds, float(drifts[times[1:-1].searchsorted(jump.time, "right")]))
        for jump in clock.jumps
        if jump.seconds or jump.time in times
    ]
    return Clock(clock.start, float(drifts[0]), tuple(jumps))


def _with_references(clocks: Clocks, recorders: list[Recorder]) -> list[tuple[int, float]]:
    return [(track, start) for track in clocks if (start := recorders[track].stated_start) is not None]


def _agrees_with_references(clocks: Clocks, recorders: list[Recorder]) -> bool:
    errors = [start - clocks[track].start for track, start in _with_references(clocks, recorders)]
    return all(abs(one - other) <= _REFERENCE_TOLERANCE_SECONDS for one, other in combinations(errors, 2))


def _with_echo_drift(group: Clocks, placed: Clocks, echoes: list[Echo]) -> Clocks:
    """A group at the pace of the tracks placed so far, if an echo shows how it drifts against them."""
    for first, second, drift in echoes:
        for known, track, between in ((first, second, drift), (second, first, 1 / (1 + drift) - 1)):
            if drift and known in placed and track in group:
                pace = Clock(drift=(1 + placed[known].drift) * (1 + between) / (1 + group[track].drift) - 1)
                return {member: pace.then(clock) for member, clock in group.items()}
    return group


def _likeliest_companions(
    placed: Clocks, group: Clocks, recorders: list[Recorder], echoes: list[Echo]
) -> tuple[int, int]:
    """A track that is placed and one of a group without shared sound, which are likeliest to have started together."""
    echoing = {frozenset(echo[:2]) for echo in echoes}
    starts = Counter(clock.start for clock in placed.values())

    def rank(pair: tuple[int, int]) -> tuple[bool, bool, float, int]:
        known, other = (recorders[track] for track in pair)
        difference = abs(known.seconds - other.seconds) // ROOM_CROSSING_SECONDS
        return (
            known.file != other.file,
            frozenset(pair) not in echoing,
            min(difference, 1),
            -starts[placed[pair[0]].start],
        )

    return min(((known, track) for known in placed for track in group), key=rank)
