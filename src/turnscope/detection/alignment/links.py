"""What the runs of two envelopes' lag say: whether they share sound, whose it is, and whether it is late both ways."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from turnscope.acoustics.spectrum import STEP
from turnscope.detection.alignment.envelopes import (
    SHORTEST_ECHO_SECONDS,
    Envelope,
    is_echo_delay,
)
from turnscope.detection.alignment.lines import fit_clock
from turnscope.detection.alignment.probing import HOP_FRAMES
from turnscope.detection.alignment.runs import Directions, Run, joined, without_detours
from turnscope.detection.alignment.tracking import find_runs
from turnscope.io.audio.clock import Clock

_LEAST_SPAN_SECONDS = 20
_LEAST_AGREEING_FRACTION = 1 / 8
_FEWEST_ROUND_TRIPS = 3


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
        return Link(fit_clock(without_detours(runs)), Directions(True, True))

    there, back = ([run for run in runs if _sign(run) == sign] for sign in (1, -1))
    main = max(there, back, key=lambda runs: sum(hit.score for run in runs for hit in run.hits))
    directions = Directions(any(run.directions.first for run in main), any(run.directions.second for run in main))
    round_trip = _round_trip(runs)
    if round_trip:
        runs = joined(main)
        directions = Directions(main is there, main is back)
    elif all(any(any(run.directions) for run in side) for side in (there, back)):
        directions = Directions(True, True)  # a jump fell between one's talk and the other's
    return Link(fit_clock(without_detours(runs)), directions, round_trip)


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
