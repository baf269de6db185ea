"""Fitting a clock to runs: lines with an offset for each run, whose common slope bends only where it plainly has to."""

from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import SILENCE, STEP
from turnscope.detection.alignment.envelopes import (
    LOUD_RANGE_DB,
    NEGLIGIBLE_DRIFT_SECONDS,
    ROOM_CROSSING_SECONDS,
    excerpt,
)
from turnscope.detection.alignment.probing import HOP_FRAMES, PROBE_FRAMES, Hit
from turnscope.detection.alignment.runs import LARGEST_DRIFT, Run, boundaries
from turnscope.io.audio.clock import Clock, Stretch

type _Floats = NDArray[np.floating]

_DRIFT_STANDARD_ERRORS = 5
_BEND_STANDARD_ERRORS = 10
_LEAST_SCATTER_SECONDS = 1e-3
_LEAST_BEND_SECONDS = 0.015  # by which a change of drift has to move the line
_SHORTEST_PACE_SECONDS = 30
_BEND_PLACES = 200
_MOST_BENDS = 12
_CROSSING_PRIOR = 0.5  # keeps the time to cross the room near zero if only one side talks
_EPSILON = 1e-3


def fit_clock(runs: list[Run]) -> Clock:
    """The second envelope's clock against the first's."""
    regression = _Regression.of(runs)
    bends = regression.find_bends()
    solution = np.linalg.lstsq(regression.design_with(bends), regression.targets)[0]
    offsets = solution[: len(runs)]
    slopes = solution[len(runs) + 1 :]

    jump_times = np.maximum.accumulate(boundaries(runs) or [inf]) * STEP
    edges = sorted({*jump_times.tolist(), *bends[1:], inf})
    stretches = []
    for begin, end in pairwise([-inf, *edges]):
        is_active = np.array(bends) < end
        drift = float(slopes[is_active].sum())
        offset = float(offsets[jump_times.searchsorted(end)] - (slopes * bends)[is_active].sum())
        stretches.append(Stretch(begin, end, -offset / (1 + drift), drift))
    return Clock.joining(stretches)


class _Bend(NamedTuple):
    time: float
    seconds: float
    """The range over which it moves the line."""
    standard_errors: float


@dataclass(frozen=True)
class _Regression:
    """Weighted least squares with a row for each hit, and a last one for the prior. Times and lags are in seconds."""

    times: _Floats
    weights: _Floats
    design: _Floats
    """A column for each run's offset, and one for the time to cross the room."""
    targets: _Floats

    @classmethod
    def of(cls, runs: list[Run]) -> _Regression:
        times, lags, scores = np.array([hit for run in runs for hit in run.hits]).T
        weights = scores / np.sqrt(np.mean(scores**2))
        offsets = np.eye(len(runs)).repeat([len(run.hits) for run in runs], axis=0)
        # Sound takes time to cross the room, which moves the lag to the side of whoever talks.
        talkers = [_talker(run, hit) for run in runs for hit in run.hits]
        prior = np.append(np.zeros(len(runs)), _CROSSING_PRIOR)
        design = np.vstack([np.column_stack([offsets, talkers]) * weights[:, None], prior])
        return cls(times * STEP, weights, design, np.append(lags * STEP * weights, 0))

    def design_with(self, bends: list[float]) -> _Floats:
        return np.hstack([self.design, self._hinges(np.array(bends))])

    def find_bends(self) -> list[float]:
        """The times at which the slope changes. The first is zero, for plain drift, unless there is none."""
        bends = [0.0]
        while len(bends) < _MOST_BENDS and (bend := self._next_bend(bends)):
            if bend.seconds < _LEAST_BEND_SECONDS or bend.standard_errors < _BEND_STANDARD_ERRORS:
                break
            bends.append(bend.time)
            # The older ones were placed without the newest.
            for index in range(1, len(bends) - 1):
                if moved := self._next_bend(bends[:index] + bends[index + 1 :]):
                    bends[index] = moved.time
        drift = self._best_of(np.zeros(1), [])
        # A track that hears one talker early on and another later has a slope that is no drift.
        least = NEGLIGIBLE_DRIFT_SECONDS if drift.standard_errors > _BEND_STANDARD_ERRORS else ROOM_CROSSING_SECONDS
        is_possible = drift.seconds < LARGEST_DRIFT * np.ptp(self.times)
        is_drifting = is_possible and drift.seconds > least and drift.standard_errors > _DRIFT_STANDARD_ERRORS
        return bends if is_drifting or len(bends) > 1 else []

    def _next_bend(self, bends: list[float]) -> _Bend | None:
        places = np.linspace(self.times.min(), self.times.max(), _BEND_PLACES)
        distances = np.abs(places[:, None] - [places[0], places[-1], *bends]).min(axis=1)
        options = places[distances > _SHORTEST_PACE_SECONDS]
        return self._best_of(options, bends) if len(options) else None

    def _best_of(self, options: _Floats, bends: list[float]) -> _Bend:
        """The one more bend that most lessens the squared error."""
        basis = np.linalg.qr(self.design_with(bends))[0]
        residuals = self.targets - basis @ (basis.T @ self.targets)
        columns = self._hinges(options)
        columns -= basis @ (basis.T @ columns)
        changes = columns * (residuals @ columns / (np.square(columns).sum(axis=0) + _EPSILON))
        gains = np.square(changes).sum(axis=0)
        best = gains.argmax()
        degrees_of_freedom = max(len(residuals) - basis.shape[1] - 1, 1)
        scatter = (residuals @ residuals - gains[best]) / degrees_of_freedom + _LEAST_SCATTER_SECONDS**2
        seconds = float(np.ptp(changes[:-1, best] / self.weights))
        return _Bend(float(options[best]), seconds, float(np.sqrt(gains[best] / scatter)))

    def _hinges(self, bends: _Floats) -> _Floats:
        """[rows, bends]: the weighted time since each bend."""
        return np.pad(np.maximum(self.times[:, None] - bends, 0) * self.weights[:, None], ((0, 1), (0, 0)))


def _talker(run: Run, hit: Hit) -> float:
    """From 1 if all loud sound of a probe is the first track's, to -1 if it is the second's."""
    start = hit.time - HOP_FRAMES
    first = excerpt(run.first.levels, start, PROBE_FRAMES, SILENCE)
    second = excerpt(run.second.levels, start + round(hit.lag), PROBE_FRAMES, SILENCE)
    signs = np.sign(first - second)[np.maximum(first, second) > -LOUD_RANGE_DB]
    return float(signs.sum()) / (len(signs) + 1)
