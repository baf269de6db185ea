"""One track's clock against another's, from a line fitted to the lags between them.

Sound crosses a pair in two directions: from the first track's wearer to the second track, and back. It takes as long
both ways, so the true offset of the clocks lies midway between the two directions' lags.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.detection.alignment.lags import Lags
from turnscope.io.audio.clock import Clock

type Links = dict[tuple[int, int], Link]
"""The link of each pair of tracks that share sound, with the lower index first."""
type _Floats = NDArray[np.floating]

ROOM_CROSSING_SECONDS = 0.02
"""How long sound takes across a meeting room. A smaller shift cannot be told from distance."""

_LONGEST_ECHO_SECONDS = 1.0
_DIRECTION_SIGNS = np.array([1, -1])

# Evidence
_BEST_PROBES = 40
_CHANCE_SCORE = 4.5  # a probe's weight is its score beyond this
_LARGEST_WEIGHT = 6.0
_LEAST_TOTAL_WEIGHT = 5.0  # of a direction that counts
_FEWEST_AGREEING_PROBES = 3
_LEAST_AGREEING_FRACTION = 1 / 8
_LEAST_SPAN_SECONDS = 20

# Drift
_LARGEST_DRIFT = 4e-4
_MOST_DRIFT_STEPS = 400  # on each side of zero
_NO_DRIFT_BONUS = 1.3  # a slope can always join two talkers' lags, so it has to do clearly better than none
_DRIFT_STANDARD_ERRORS = 6
_FEWEST_DEGREES_OF_FREEDOM = 4
_TOLERANCE_PER_LEAST_SCATTER = 20
_SPAN_EPSILON = 1e-3
_SPREAD_EPSILON = 1e-9


@dataclass(frozen=True)
class Link:
    """What the shared sound of two tracks says about their clocks."""

    strength: float
    """How much evidence there is. It is zero for an echo, which says nothing about the start."""
    clock: Clock
    """The second track's clock against the first's."""


class _Probes(NamedTuple):
    """Each array is [directions, probes]."""

    times: _Floats
    """In seconds on the first track's clock."""
    offsets: _Floats
    """The second track's time less the first's, in seconds."""
    weights: _Floats

    def select(self, directions: NDArray[np.bool_]) -> _Probes:
        return _Probes(self.times[directions], self.offsets[directions], self.weights[directions])


class _Lines(NamedTuple):
    """Parallel lines through the probes' offsets."""

    intercepts: _Floats
    """Each direction's offset at time zero."""
    drift: float


def fit_links(lags: Lags) -> Links:
    """Link every pair of tracks whose lags agree well enough."""
    links = {}
    for first, second in combinations(range(len(lags.seconds)), 2):
        if link := _fit_link(lags, first, second):
            links[first, second] = link
    return links


def _fit_link(lags: Lags, first: int, second: int) -> Link | None:
    probes = _drop_outliers(_best_probes(lags, first, second), lags.tolerance)
    directions = _usable_directions(probes, lags.tolerance)
    usable = probes.select(directions)
    if not _is_widespread(usable, lags):
        return None
    intercepts, drift = _fit_lines(usable, lags.tolerance)
    if _is_echo(intercepts * _DIRECTION_SIGNS[directions], drift):
        return Link(0, Clock(drift=drift))
    strength = float(probes.weights.sum() * directions.sum() ** 2)
    return Link(strength, Clock(start=-float(intercepts.mean()) / (1 + drift), drift=drift))


def _best_probes(lags: Lags, first: int, second: int) -> _Probes:
    """The probes with the highest scores in each direction."""
    both_ways = ([first, second], [second, first])
    best = np.argsort(-lags.scores[both_ways], axis=1)[:, :_BEST_PROBES]
    delays = np.take_along_axis(lags.seconds[both_ways], best, axis=1)
    scores = np.take_along_axis(lags.scores[both_ways], best, axis=1)
    times = lags.times[best]
    times[1] += delays[1]  # the second track's probes are timed on its own clock
    weights = np.clip(scores - _CHANCE_SCORE, 0, _LARGEST_WEIGHT)
    return _Probes(times, delays * _DIRECTION_SIGNS[:, None], weights)


def _drop_outliers(probes: _Probes, tolerance: float) -> _Probes:
    """Give zero weight to the probes that lie off each direction's best line, found by trying a grid of drifts."""
    span = float(np.ptp(probes.times[0])) + _SPAN_EPSILON
    steps = min(int(_LARGEST_DRIFT * span / tolerance), _MOST_DRIFT_STEPS)
    drifts = np.arange(-steps, steps + 1) * tolerance / span
    # The axes are drift, direction, the probe that a line goes through, and the probe that may lie on it.
    intercepts = probes.offsets - drifts[:, None, None] * probes.times
    on_line = np.abs(intercepts[..., None] - intercepts[..., None, :]) < tolerance
    support = np.einsum("dwpq,wq->dwp", on_line, probes.weights)
    support_by_drift = support.max(axis=2).sum(axis=1) * np.where(drifts, 1, _NO_DRIFT_BONUS)
    best_drift = support_by_drift.argmax()
    is_inlier = on_line[best_drift, [0, 1], support[best_drift].argmax(axis=1)]
    return _Probes(probes.times, probes.offsets, probes.weights * is_inlier)


def _usable_directions(probes: _Probes, tolerance: float) -> NDArray[np.bool_]:
    """Which directions have enough weight. If together they imply an impossible round trip, only the stronger."""
    totals = probes.weights.sum(axis=1)
    usable = totals > _LEAST_TOTAL_WEIGHT
    if usable.all():
        there, back = _fit_lines(probes, tolerance).intercepts
        if not -ROOM_CROSSING_SECONDS < there - back < 2 * _LONGEST_ECHO_SECONDS:
            usable[totals.argmin()] = False
    return np.asarray(usable)


def _is_widespread(probes: _Probes, lags: Lags) -> bool:
    """Whether enough probes agree, over enough time. One ringtone or clip that plays on both sides makes no link."""
    probe_count = probes.times.shape[1]
    agreeing_times = probes.times[probes.weights > 0]
    fewest = max(min(_FEWEST_AGREEING_PROBES, probe_count), probe_count * _LEAST_AGREEING_FRACTION)
    if len(agreeing_times) < fewest:
        return False
    return bool(np.ptp(agreeing_times) >= min(_LEAST_SPAN_SECONDS, np.ptp(lags.times) / 2))


def _is_echo(delays: _Floats, drift: float) -> bool:
    """Whether the delays, in one direction or both, could be the echo of a call and so are no shift of the clock.

    An echo also comes late. What sets a shift apart is that in one direction sound arrives before it is made.
    """
    is_causal = delays.min() > -ROOM_CROSSING_SECONDS
    is_one_way_or_late = len(delays) == 1 or delays.sum() > 2 * ROOM_CROSSING_SECONDS
    is_short = delays.max() < _LONGEST_ECHO_SECONDS
    is_only_drift = drift and delays.max() <= 2 * ROOM_CROSSING_SECONDS
    return bool(is_causal and is_one_way_or_late and is_short and not is_only_drift)


def _fit_lines(probes: _Probes, tolerance: float) -> _Lines:
    """Fit by weighted least squares. The common slope counts as drift only if it stands out from the scatter."""
    times, offsets, weights = probes
    total_weights = weights.sum(axis=1, keepdims=True)
    mean_times = (weights * times).sum(axis=1, keepdims=True) / total_weights
    mean_offsets = (weights * offsets).sum(axis=1, keepdims=True) / total_weights
    centred_times = times - mean_times
    centred_offsets = offsets - mean_offsets

    spread = float((weights * centred_times**2).sum()) + _SPREAD_EPSILON
    slope = float((weights * centred_times * centred_offsets).sum()) / spread
    least_scatter = (tolerance / _TOLERANCE_PER_LEAST_SCATTER) ** 2 * total_weights.sum()
    scatter = (weights * (centred_offsets - slope * centred_times) ** 2).sum() + least_scatter
    degrees_of_freedom = np.count_nonzero(weights) - len(weights) - 1
    is_significant = slope**2 * spread * degrees_of_freedom > _DRIFT_STANDARD_ERRORS**2 * scatter
    drift = slope if degrees_of_freedom >= _FEWEST_DEGREES_OF_FREEDOM and is_significant else 0.0
    return _Lines((mean_offsets - drift * mean_times)[:, 0], drift)
