"""Following the lag between two envelopes all along them. Times and lags are in frames.

Every match of some sound is grown into a run. The runs that explain the most with the fewest jumps make a path, which
sound that is merely repeated does not join. What the path leaves unexplained is searched, until nothing more is found.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise
from operator import methodcaller

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import STEP
from turnscope.detection.alignment.envelopes import MAX_OFFSET_SECONDS, Envelope
from turnscope.detection.alignment.probing import HOP_FRAMES, PROBE_FRAMES, Hit, Prober
from turnscope.detection.alignment.runs import SURE_RUN_HITS, Run, joined, lost_frames

_NEAR_MARGIN = round(6 / STEP)
_FAR_MARGIN = round(MAX_OFFSET_SECONDS / STEP)
_FARTHEST_MARGIN = round(1_800 / STEP)
_SAME_LAG = 2

# In probes
_MISSES_TO_STOP = 6
_LONGEST_HOLE = 2
_LEAST_RUN = 3  # of the first that is found
_THOROUGH_DISTANCE = 8
_MOST_ROUNDS = 12

# Paths
_JUMP_COST = 7.0  # the negative log probability of a short jump at one frame and of one size
_SIZE_COST = 5.0
_SHORT_JUMP_FRAMES = 50
_PREDECESSORS = 12


def find_runs(first: Envelope, second: Envelope, seeds: list[tuple[float, float]]) -> list[Run]:
    """The best path's runs in order. Each seed is a time in seconds on each envelope at which they may share sound."""
    tracker = _Tracker(first, second)
    for first_time, second_time in seeds:
        tracker.grow_near(round(first_time / STEP / HOP_FRAMES) * HOP_FRAMES, (second_time - first_time) / STEP)
    tracker.grow_from_end()
    least_hits = min(_LEAST_RUN, min(len(first), len(second)) // PROBE_FRAMES + 1)
    if not any(len(run.hits) >= least_hits for run in tracker.runs):
        return []

    usual_similarity = max(tracker.runs, key=lambda run: sum(hit.score for hit in run.hits)).usual_similarity
    candidates: list[_Candidate] = []
    path: list[Run] = []
    for _ in range(_MOST_ROUNDS):
        if len(candidates) == len(tracker.runs):
            break
        candidates += [_Candidate.of(run, usual_similarity) for run in tracker.runs[len(candidates) :]]
        path = _best_path(candidates)
        tracker.search_around(path)
    return joined(path)


class _Tracker:
    """Collects runs, true or not."""

    def __init__(self, first: Envelope, second: Envelope) -> None:
        self.runs: list[Run] = []
        self._first = first
        self._second = second
        self._prober = Prober(first, second)
        self._lags: defaultdict[int, list[float]] = defaultdict(list)
        self._explained: set[int] = set()  # by long runs that are newer than the last path
        self._searched: set[tuple[int, int, int]] = set()

    def grow_near(self, time: int, lag: float) -> None:
        """Grow a run from a longer probe, whose sound may lie to either side."""
        for step in (0, -1, 1, -2, 2):
            self._grow(time + step * HOP_FRAMES, lag)

    def grow_from_end(self) -> None:
        """Recorders are often stopped together, however long one of them paused."""
        lag = len(self._second) - len(self._first)
        last = len(self._first) // HOP_FRAMES * HOP_FRAMES
        for time in range(last, max(last - _THOROUGH_DISTANCE * HOP_FRAMES, 0), -PROBE_FRAMES):
            for found in self._prober.search(time, lag - _NEAR_MARGIN, lag + _NEAR_MARGIN):
                self._grow(time, found)

    def search_around(self, path: list[Run]) -> None:
        """Search the probes between the path's long runs, and before and after them."""
        self._explained.clear()
        sure = [run for run in joined(path, _MISSES_TO_STOP * HOP_FRAMES) if len(run.hits) >= SURE_RUN_HITS]
        for before, after in pairwise([None, *sure, None]):
            self._search_between(before, after, path)

    def _search_between(self, before: Run | None, after: Run | None, path: list[Run]) -> None:
        begin = before.hits[-1].time if before else -HOP_FRAMES
        end = after.hits[0].time if after else len(self._first) + HOP_FRAMES
        inside = [run for run in path if begin < run.hits[0].time < end]
        lags = [*([before.last_lag] if before else []), *([after.first_lag] if after else [])]
        lags += [run.first_lag for run in inside]
        is_unbroken = before is not None and after is not None and after.continues(before)
        sure_edges = [edge for edge, run in ((begin, before), (end, after)) if run and not is_unbroken]
        edges = np.array([begin, end, *(run.hits[place].time for run in inside for place in (0, -1))])
        # What the long runs match of the second envelope is taken.
        earliest = begin + before.last_lag - PROBE_FRAMES if before else 0
        latest = end + after.first_lag + PROBE_FRAMES if after else len(self._second)

        for time in range(begin + HOP_FRAMES, end, HOP_FRAMES):
            is_near = np.abs(edges - time).min() < _THOROUGH_DISTANCE * HOP_FRAMES
            margin = max([_NEAR_MARGIN * is_near, *(_margin(abs(edge - time) // HOP_FRAMES) for edge in sure_edges)])
            if not margin or time in self._explained or not self._prober.is_loud(time, lags[0]):
                continue
            for reach in sorted({_NEAR_MARGIN, margin}):
                lowest = round(max(min(lags) - reach, earliest - time))
                highest = round(min(max(lags) + reach, latest - time))
                key = (time, lowest // HOP_FRAMES, highest // HOP_FRAMES)
                if highest - lowest > HOP_FRAMES and key not in self._searched:
                    self._searched.add(key)
                    for lag in self._prober.search(time, lowest, highest):
                        self._grow(time, lag)

    def _grow(self, time: int, lag: float) -> None:
        if self._is_known(time, lag) or not (seed := self._prober.check(time, lag)):
            return
        hits = [*reversed(list(self._follow(seed, -HOP_FRAMES))), seed, *self._follow(seed, HOP_FRAMES)]
        for hit in hits:
            self._lags[hit.time].append(hit.lag)
        if len(hits) >= SURE_RUN_HITS:
            self._explained.update(hit.time for hit in hits)
        holes = np.flatnonzero(np.diff([hit.time for hit in hits]) > _LONGEST_HOLE * HOP_FRAMES) + 1
        self.runs += [Run(self._first, self._second, hits[begin:end]) for begin, end in pairwise([0, *holes, None])]

    def _follow(self, seed: Hit, step: int) -> Iterator[Hit]:
        """The hits in one direction, until the lag is lost or meets a run that is known."""
        lag = seed.lag
        misses = 0
        for time in range(seed.time + step, len(self._first) + step if step > 0 else -1, step):
            if misses == _MISSES_TO_STOP or self._is_known(time, lag):
                return
            if hit := self._prober.check(time, lag):
                lag += (hit.lag - lag) / 3  # one stray hit must not lead it off
                misses = 0
                yield hit
            else:
                misses += self._prober.is_loud(time, lag)

    def _is_known(self, time: int, lag: float) -> bool:
        return any(abs(known - lag) <= _SAME_LAG for known in self._lags[time])


def _margin(distance: int) -> int:
    """How far to search a probe that is so many from a long run. Wide searches are costly, and so grow rare."""
    if distance.bit_count() == 1:
        return _FARTHEST_MARGIN if distance > _THOROUGH_DISTANCE else _FAR_MARGIN
    return _NEAR_MARGIN if distance % _THOROUGH_DISTANCE == 0 else 0


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A run, and its evidence summed up to each frame from `begin`."""

    run: Run
    begin: int
    totals: NDArray[np.float64]

    @classmethod
    def of(cls, run: Run, usual_similarity: float) -> _Candidate:
        begin = run.begin - HOP_FRAMES
        evidence = run.evidence(begin, run.end + HOP_FRAMES, usual_similarity)
        return cls(run, begin, np.append(0, evidence.cumsum(dtype=np.float64)))

    @property
    def end(self) -> int:
        return self.begin + len(self.totals)


@dataclass(frozen=True, eq=False)
class _Path:
    """The best way into a candidate."""

    last: _Candidate
    entry: int
    scores: NDArray[np.float64]
    """Its best score if it has ended by each frame from `entry`."""
    before: _Path | None

    def score_at(self, frame: int) -> float:
        return float(self.scores[min(frame - self.entry, len(self.scores) - 1)]) if frame >= self.entry else -np.inf

    @classmethod
    def into(cls, candidate: _Candidate, earlier: list[_Path]) -> _Path:
        peak = int((candidate.totals - np.minimum.accumulate(candidate.totals)).argmax())
        totals = candidate.totals[: peak + 1]
        best_entry = int(totals.argmin())
        score = -float(totals[best_entry])
        entry = best_entry
        before = None
        for path in earlier:
            lost, cost = _transition(path.last.run, candidate.run)
            # Positions in `totals` from which the path can have ended in time.
            shift = path.entry + lost - candidate.begin
            first = max(shift, 0)
            last = min(max(shift + len(path.scores), best_entry + 1), len(totals))
            if first >= last:
                continue
            options = path.scores[np.minimum(np.arange(first, last) - shift, len(path.scores) - 1)] - totals[first:last]
            if options.max() - cost > score:
                score = float(options.max()) - cost
                entry = first + int(options.argmax())
                before = path
        return cls(candidate, candidate.begin + entry, np.maximum.accumulate(score + candidate.totals[entry:]), before)


def _transition(before: Run, after: Run) -> tuple[int, float]:
    """The frames that lie between two runs at least, and the cost of going from one to the other."""
    if after.continues(before):
        return 0, 0.0
    size = abs(after.first_lag - before.last_lag)
    return lost_frames(before, after), _JUMP_COST + _SIZE_COST * float(np.log1p(size / _SHORT_JUMP_FRAMES))


def _best_path(candidates: list[_Candidate]) -> list[Run]:
    """The runs of the best path by dynamic programming, each with only the hits that lie in its turn."""
    candidates = sorted(candidates, key=lambda candidate: candidate.end)
    ends = np.array([candidate.end for candidate in candidates])
    paths: list[_Path] = []
    best = None
    for candidate in candidates:
        nearest = min(int(ends.searchsorted(candidate.begin)), len(paths))
        # Those that end closest to its beginning, and those that have done best by its first hits.
        closest = paths[max(nearest - _PREDECESSORS, 0) : nearest + _PREDECESSORS]
        frame = candidate.begin + 2 * PROBE_FRAMES
        earlier = [
            *closest,
            *nlargest(_PREDECESSORS, paths[nearest + _PREDECESSORS :], key=methodcaller("score_at", frame)),
        ]
        paths.append(_Path.into(candidate, [*earlier, best] if best else earlier))
        if best is None or paths[-1].scores[-1] > best.scores[-1]:
            best = paths[-1]

    runs: list[Run] = []
    end = int(ends[-1])
    while best:
        run = best.last.run
        if hits := [hit for hit in run.hits if best.entry - HOP_FRAMES < hit.time < end + HOP_FRAMES]:
            runs.append(Run(run.first, run.second, hits))
        end = best.entry - (_transition(best.before.last.run, run)[0] if best.before else 0)
        best = best.before
    return runs[::-1]
