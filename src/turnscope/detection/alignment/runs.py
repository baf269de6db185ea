"""Runs of hits at one lag: whose sound crosses in them, and the frame at which each gives way to the next."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import SILENCE
from turnscope.detection.alignment.envelopes import (
    CHANCE_DEVIATION,
    LOUD_RANGE_DB,
    Envelope,
    flux_at,
    rows_at,
    similarity,
)
from turnscope.detection.alignment.probing import HOP_FRAMES, PROBE_FRAMES, Hit

LARGEST_DRIFT = 5e-4
SURE_RUN_HITS = 12
"""A run of so many hits is hardly one repeated sound."""

_DENSE_FRACTION = 0.8
_LEAST_JUMP_FRAMES = 2.6
_NEIGHBOURING_HITS = 5  # whose median is the lag at a run's end
_QUIET_WEIGHT = 0.3
_STEEPEST_EVIDENCE = 1.5  # a slightly better match of a repeated sound must not pay for a jump
_USUAL_LOUD_FRAMES = 0.7 * PROBE_FRAMES

# Directions
_LEAD_DB = 2.0
_TAIL_FRAMES = 10
_PLAIN_LEAD_DB = 5.0
_DISTINCT_LEADS_DB = 17.0
_ALIKE_RATIO = 0.65
_MASKING_DB = 16.0
_LEAST_DIRECTION_SCORE = 4.0
_LEAST_DIRECTION_RATIO = 0.35
_LEAST_MASKED_RATIO = 0.1
_EPSILON = 1e-6


class Directions(NamedTuple):
    """Whose own sound is heard on the other track. Both are false if that cannot be told."""

    first: bool
    second: bool


class _Comparison(NamedTuple):
    """Two envelopes frame by frame, at a run's lag."""

    similarities: Signal
    is_loud: NDArray[np.bool_]
    first_levels: Signal
    second_levels: Signal


@dataclass(frozen=True, eq=False)
class Run:
    """Hits with no jump between them. Times and lags are in frames."""

    first: Envelope
    second: Envelope
    hits: list[Hit]

    @property
    def begin(self) -> int:
        return self.hits[0].time - HOP_FRAMES

    @property
    def end(self) -> int:
        return self.hits[-1].time + HOP_FRAMES

    @cached_property
    def first_lag(self) -> float:
        return _median_lag(self.hits[:_NEIGHBOURING_HITS])

    @cached_property
    def last_lag(self) -> float:
        return _median_lag(self.hits[-_NEIGHBOURING_HITS:])

    def continues(self, earlier: Run) -> bool:
        """Whether drift alone can lead from an earlier run's lag to this one's."""
        drifted = LARGEST_DRIFT * abs(self.hits[0].time - earlier.hits[-1].time)
        return abs(self.first_lag - earlier.last_lag) < _LEAST_JUMP_FRAMES + drifted

    @cached_property
    def usual_similarity(self) -> float:
        """About how similar its loud frames are."""
        return median(hit.score for hit in self.hits) * CHANCE_DEVIATION / sqrt(_USUAL_LOUD_FRAMES)

    def evidence(self, begin: int, end: int, usual_similarity: float) -> Signal:
        """Each frame's log likelihood ratio for a match at this lag. Loud sound ought to have one."""
        similarities, is_loud, _, _ = self._compare(begin, end)
        excess = np.where(is_loud, similarities - usual_similarity / 2, _QUIET_WEIGHT * similarities)
        return np.asarray(excess * min(usual_similarity / CHANCE_DEVIATION**2, _STEEPEST_EVIDENCE), np.float32)

    @cached_property
    def directions(self) -> Directions:
        """Sound is a track's own where that track is loud, and the louder against its peak.

        An echo is no louder than its origin, so at one lag it crosses one way only, and a shift both ways.
        """
        similarities, _, first, second = self._compare(self.begin, self.end)
        leads = first - second
        is_loud = np.maximum(first, second) > -LOUD_RANGE_DB
        is_leading = np.array([first > _lingering(second) + _LEAD_DB, second > _lingering(first) + _LEAD_DB])
        own = is_leading & is_loud & (similarities != 0)
        counts = own.sum(axis=1) + 1
        sums = own @ similarities
        means = sums / counts
        is_significant = means * np.sqrt(counts) / CHANCE_DEVIATION > _LEAST_DIRECTION_SCORE
        mean_leads = np.abs(own @ (similarities * leads)) / (np.abs(sums) + _EPSILON)
        # While both talk, a trace of the echo is found in the other's own sound, unless that is far louder.
        least_ratios = np.where(mean_leads > _MASKING_DB, _LEAST_MASKED_RATIO, _LEAST_DIRECTION_RATIO)
        is_heard = is_significant & (means >= least_ratios * means.max())
        if is_heard.all():
            # A loudspeaker scatters an echo's level to both sides of a lead of zero, and one side resembles it less.
            if mean_leads.sum() >= _DISTINCT_LEADS_DB or means.min() >= _ALIKE_RATIO * means.max():
                return Directions(True, True)
            is_heard[:] = False

        # Peaks mislead if one wearer says little, and gains if they differ, so neither may contradict the other.
        weights = np.maximum(similarities, 0) * is_loud
        lead = float(weights @ leads / (weights.sum() + _EPSILON)) + self.first.peak - self.second.peak
        least = 0 if is_heard.any() else _PLAIN_LEAD_DB
        return Directions(lead > least and not is_heard[1], lead < -least and not is_heard[0])

    def _compare(self, begin: int, end: int) -> _Comparison:
        frames = np.arange(begin, end, dtype=np.float64)
        others = frames + np.interp(frames, *self._course)
        return _Comparison(
            similarity(rows_at(self.first.flux, frames), flux_at(self.second.flux, others)),
            rows_at(self.first.is_loud, frames) | rows_at(self.second.is_loud, others),
            rows_at(self.first.levels, frames, SILENCE),
            rows_at(self.second.levels, others, SILENCE),
        )

    @cached_property
    def _course(self) -> tuple[list[float], list[float]]:
        """Times and lags to interpolate between, without the scatter of single hits."""
        batches = [
            self.hits[first : first + _NEIGHBOURING_HITS] for first in range(0, len(self.hits), _NEIGHBOURING_HITS)
        ]
        return [(batch[0].time + batch[-1].time) / 2 for batch in batches], [_median_lag(batch) for batch in batches]


def joined(runs: Iterable[Run], longest_gap: float = np.inf) -> list[Run]:
    """With each run that continues the one before made part of it, unless they are more frames apart than that."""
    chains: list[list[Run]] = []
    for run in runs:
        if chains and run.continues(chains[-1][-1]) and run.begin - chains[-1][-1].end <= longest_gap:
            chains[-1].append(run)
        else:
            chains.append([run])
    return [
        Run(head.first, head.second, [hit for run in (head, *rest) for hit in run.hits]) if rest else head
        for head, *rest in chains
    ]


def without_detours(runs: list[Run]) -> list[Run]:
    """Without the one-way runs that leave a lag and come back to it, unless two equal jumps are the likelier cause.

    Detours that recur are a second path, such as a loudspeaker's. A short one between tracks that share little is a
    repeated sound.
    """
    detours = [
        run
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False)
        if after.continues(before) and not all(run.directions)
    ]
    if not detours:
        return runs
    # Each of two paths is a detour from the other, so the one with the most evidence stays.
    main = max(runs, key=lambda run: (all(run.directions), sum(hit.score for hit in run.hits)))
    detours = [run for run in detours if not _shares_lag(run, main)]
    is_sparse = sum(len(run.hits) for run in runs) * HOP_FRAMES < _DENSE_FRACTION * (runs[-1].end - runs[0].begin)

    def is_false(run: Run) -> bool:
        recurs = sum(abs(detour.first_lag - run.first_lag) < _LEAST_JUMP_FRAMES for detour in detours) > 1
        is_repeat = is_sparse and run in detours and len(run.hits) < SURE_RUN_HITS
        return is_repeat or (recurs and run is not main and not all(run.directions))

    return joined(run for run in runs if not is_false(run))


def _shares_lag(one: Run, other: Run) -> bool:
    earlier, later = sorted((one, other), key=lambda run: run.begin)
    return one is other or later.continues(earlier)


def boundaries(runs: list[Run]) -> list[int]:
    """The frame of the first envelope at which each run but the last ends."""
    return [_boundary(before, after) for before, after in pairwise(runs)]


def _boundary(before: Run, after: Run) -> int:
    """The most likely end of a run. What the second envelope lost after it matches neither run."""
    lost = lost_frames(before, after)
    low, high = sorted((before.hits[-1].time, after.hits[0].time - lost))
    low = low - PROBE_FRAMES
    high = high + PROBE_FRAMES
    usual = max(before.usual_similarity, after.usual_similarity)
    gains = before.evidence(low, high, usual) - after.evidence(low + lost, high + lost, usual)
    return low + 1 + int(gains.cumsum().argmax())


def lost_frames(before: Run, after: Run) -> int:
    """How much of the first envelope the second lacks between two runs."""
    return max(round(before.last_lag - after.first_lag), 0)


def _lingering(levels: Signal) -> Signal:
    """The highest of the latest levels. The reverberant tail of a sound is not the other track's own."""
    return np.asarray(sliding_window_view(np.pad(levels, (_TAIL_FRAMES - 1, 0), "edge"), _TAIL_FRAMES).max(axis=1))


def _median_lag(hits: list[Hit]) -> float:
    return median(hit.lag for hit in hits)
