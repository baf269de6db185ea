"""One envelope's clock against another's, from lines fitted to the runs of their lag."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import SILENCE, STEP
from turnscope.detection.alignment.envelopes import (
    LOUD_RANGE_DB,
    NEGLIGIBLE_DRIFT_SECONDS,
    SHORTEST_ECHO_SECONDS,
    Envelope,
    excerpt,
    is_echo_delay,
)
from turnscope.detection.alignment.probing import HOP_FRAMES, PROBE_FRAMES, Hit
from turnscope.detection.alignment.runs import Directions, Run, boundaries, joined, without_detours
from turnscope.detection.alignment.tracking import find_runs
from turnscope.io.audio.clock import Clock, Stretch

type _Floats = NDArray[np.float64]

_LEAST_SPAN_SECONDS = 20
_LEAST_AGREEING_FRACTION = 1 / 8
_FEWEST_ROUND_TRIPS = 3

# Drift
_DRIFT_STANDARD_ERRORS = 5
_LEAST_SCATTER_SECONDS = 1e-3
_LEAST_BEND_SECONDS = 0.01  # by which a change of drift has to move the line
_BEND_STANDARD_ERRORS = 10
_SHORTEST_PACE_SECONDS = 30
_BEND_PLACES = 200
_MOST_BENDS = 40
_CROSSING_PRIOR = 0.5  # keeps the time to cross the room near zero if only one side talks


@dataclass(frozen=True)
class Link:
    """What the shared sound of two envelopes says about their clocks."""

    clock: Clock
    """The second's clock against the first's."""
    directions: Directions
    """Both are true only if sound crosses both ways at one lag, which no echo does."""
    round_trip: float = 0.0
    """For sound that is late both ways, the sum of the delays in seconds. `clock` then follows one direction."""


def find_link(first: Envelope, second: Envelope, seeds: list[tuple[float, float]]) -> Link | None:
    """Link two envelopes if they share much sound. Each seed is a time in seconds on each at which they may."""
    runs = find_runs(first, second, seeds)
    if not runs or not _is_widespread(runs):
        return None
    if any(all(run.directions) for run in runs):
        return Link(_fit_clock(without_detours(runs)), Directions(True, True))

    there, back = ([run for run in runs if _sign(run) == sign] for sign in (1, -1))
    main = max(there, back, key=lambda runs: sum(hit.score for run in runs for hit in run.hits))
    directions = Directions(any(run.directions.first for run in main), any(run.directions.second for run in main))
    round_trip = _round_trip(runs)
    if round_trip:
        runs = joined(main)
        directions = Directions(main is there, main is back)
    elif all(any(any(run.directions) for run in side) for side in (there, back)):
        directions = Directions(True, True)  # a jump fell between one's talk and the other's
    return Link(_fit_clock(without_detours(runs)), directions, round_trip)


def _sign(run: Run) -> int:
    """1 if the sound of a one-way run is the first's, and -1 if the second's. In doubt it is whose has it earlier."""
    is_first = run.directions.first if any(run.directions) else run.first_lag > 0
    return 1 if is_first else -1


def _is_widespread(runs: list[Run]) -> bool:
    """Whether enough probes agree, over enough time. One ringtone or clip that plays on both sides makes no link."""
    shorter = min(len(runs[0].first), len(runs[0].second))
    hits = sum(len(run.hits) for run in runs)
    span = runs[-1].hits[-1].time - runs[0].hits[0].time
    is_dense = hits * HOP_FRAMES >= _LEAST_AGREEING_FRACTION * shorter
    return is_dense and span >= min(_LEAST_SPAN_SECONDS / STEP, shorter / 3)


def _round_trip(runs: list[Run]) -> float:
    """The usual step of the lag where the direction changes, if that is the work of two echoes, and otherwise zero."""
    steps = [
        (before.last_lag - after.first_lag) * _sign(before) * STEP
        for before, after in pairwise(runs)
        if _sign(before) != _sign(after)
    ]
    seconds = float(np.median(steps)) if steps else 0.0
    is_recurring = sum(abs(step - seconds) < SHORTEST_ECHO_SECONDS for step in steps) >= _FEWEST_ROUND_TRIPS
    is_late_both_ways = all(is_echo_delay(run.first_lag * _sign(run) * STEP) for run in runs)
    return seconds if (is_recurring or is_late_both_ways) and is_echo_delay(seconds / 2) else 0.0


def _fit_clock(runs: list[Run]) -> Clock:
    """Fit lags that jump between the runs, and whose slope bends only where it plainly has to."""
    hits = [hit for run in runs for hit in run.hits]
    times = np.array([hit.time for hit in hits]) * STEP
    lags = np.array([hit.lag for hit in hits]) * STEP
    weights = np.array([hit.score for hit in hits])
    weights /= np.sqrt(np.mean(weights**2))
    intercepts = np.eye(len(runs)).repeat([len(run.hits) for run in runs], axis=0)

    # Sound takes time to cross the room, which moves the lag to the side of whoever talks.
    talkers = np.array([_talker(run, hit) for run in runs for hit in run.hits])
    design = np.column_stack([intercepts, talkers]) * weights[:, None]
    design = np.vstack([design, np.append(np.zeros(len(runs)), _CROSSING_PRIOR)])
    targets = np.append(lags * weights, 0)

    bends: list[float] = []
    while len(bends) < _MOST_BENDS and (bend := _next_bend(design, targets, times, weights, bends)) is not None:
        bends = _relocated(design, targets, times, weights, [*bends, bend])
    solution = np.linalg.lstsq(np.hstack([design, _hinges(times, weights, bends)]), targets)[0]
    offsets, slopes = solution[: len(runs)], solution[len(runs) + 1 :]

    jump_times = np.maximum.accumulate(boundaries(runs) or [inf]) * STEP
    edges = sorted({*jump_times.tolist(), *(bend for bend in bends if bend), inf})
    stretches = []
    for begin, end in pairwise([-inf, *edges]):
        is_active = np.array(bends) < end
        drift = float(slopes[is_active].sum())
        offset = float(offsets[jump_times.searchsorted(end)] - (slopes * bends)[is_active].sum())
        stretches.append(Stretch(begin, end, -offset / (1 + drift), drift))
    return Clock.joining(stretches)


def _talker(run: Run, hit: Hit) -> float:
    """From 1 if all loud sound of a probe is the first track's, to -1 if it is the second's."""
    start = hit.time - HOP_FRAMES
    first = excerpt(run.first.levels, start, PROBE_FRAMES, SILENCE)
    second = excerpt(run.second.levels, start + round(hit.lag), PROBE_FRAMES, SILENCE)
    signs = np.sign(first - second)[np.maximum(first, second) > -LOUD_RANGE_DB]
    return float(signs.sum()) / (len(signs) + 1)


def _hinges(times: _Floats, weights: _Floats, bends: list[float]) -> _Floats:
    """[hits + 1, bends]: the weighted time since each bend. The last row is the prior's."""
    return np.pad(np.maximum(times[:, None] - np.array(bends), 0) * weights[:, None], ((0, 1), (0, 0)))


def _next_bend(design: _Floats, targets: _Floats, times: _Floats, weights: _Floats, bends: list[float]) -> float | None:
    """The time at which one more change of slope helps most, if it is significant. A bend at zero is plain drift."""
    places = np.linspace(times[0] + _SHORTEST_PACE_SECONDS, times[-1] - _SHORTEST_PACE_SECONDS, _BEND_PLACES)
    is_free = np.abs(places[:, None] - np.array(bends)).min(axis=1, initial=inf) > _SHORTEST_PACE_SECONDS
    options = places[is_free & (places[0] < places[-1])].tolist() + ([] if 0.0 in bends else [0.0])
    if not options:
        return None
    basis = np.linalg.qr(np.hstack([design, _hinges(times, weights, bends)]))[0]
    residuals = targets - basis @ (basis.T @ targets)
    columns = _hinges(times, weights, options)
    columns -= basis @ (basis.T @ columns)
    slopes = residuals @ columns / (np.square(columns).sum(axis=0) + _LEAST_SCATTER_SECONDS)
    changes = columns * slopes
    gains = np.square(changes).sum(axis=0)
    degrees_of_freedom = max(len(targets) - basis.shape[1] - 1, 1)
    scatter = (residuals @ residuals - gains) / degrees_of_freedom + _LEAST_SCATTER_SECONDS**2

    # Plain drift comes first, if there is any.
    if options[-1] == 0:
        matters = abs(slopes[-1]) * np.ptp(times) > NEGLIGIBLE_DRIFT_SECONDS
        if matters and gains[-1] > _DRIFT_STANDARD_ERRORS**2 * scatter[-1]:
            return 0.0
    best = int(gains.argmax())
    matters = np.ptp(changes[:-1, best] / weights) > _LEAST_BEND_SECONDS
    return options[best] if matters and gains[best] > _BEND_STANDARD_ERRORS**2 * scatter[best] else None


def _relocated(design: _Floats, targets: _Floats, times: _Floats, weights: _Floats, bends: list[float]) -> list[float]:
    """With each older bend moved to its best place beside the others, since it was chosen without the newest."""
    bends = list(bends)
    for index in range(len(bends) - 1):
        moved = _next_bend(design, targets, times, weights, bends[:index] + bends[index + 1 :])
        if moved is not None:
            bends[index] = moved
    return bends
