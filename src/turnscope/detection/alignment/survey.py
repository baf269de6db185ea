"""What a few probes tell: which tracks are plainly in step, and where the others may share sound."""

from collections.abc import Iterator
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.detection.alignment.envelopes import NEGLIGIBLE_DRIFT_SECONDS, ROOM_CROSSING_SECONDS
from turnscope.detection.alignment.lags import Lags

_CHANCE_SCORE = 4.5
_KNOWN_LAG_SCORE = 3.5
_SURE_SCORE = 6.0
_CONTRADICTING_SCORE = 7.0
_IN_STEP_SECONDS = 2.5 * ROOM_CROSSING_SECONDS
_WIDEST_RANGE_SECONDS = 0.025  # of one talker's lags; drift that turns round shows in nothing else
_FEWEST_AGREEING_PROBES = 3
_LEAST_AGREEING_FRACTION = 1 / 8
_LEAST_LOUD_SECONDS = 1.5  # of a probe in which tracks that are in step should be found so
_SURPRISING_PROBABILITY = 0.15
_DRIFT_STANDARD_ERRORS = 5
_LEAST_SCATTER_SECONDS = 1e-3
_SEEDS_PER_PAIR = 40


class Seed(NamedTuple):
    """One sound that two tracks may share, in seconds on each one's own clock."""

    first_time: float
    second_time: float
    score: float

    @property
    def lag(self) -> float:
        return self.second_time - self.first_time


class Candidate(NamedTuple):
    """Two tracks that may share sound."""

    strength: float
    first: int
    second: int
    seeds: list[Seed]


def sets_in_step(lags: Lags, lengths: list[float]) -> list[list[int]]:
    """Divide the tracks, of these lengths in seconds, into sets that are in step beyond doubt. The rest stay alone."""
    is_agreeing = (lags.scores > _CHANCE_SCORE) & (np.abs(lags.seconds) < _IN_STEP_SECONDS)
    sets = {track: [track] for track in range(len(lengths))}
    for first, second in combinations(range(len(lengths)), 2):
        if sets[first] is not sets[second] and _is_in_step(lags, is_agreeing, first, second):
            merged = sorted(sets[first] + sets[second])
            sets.update(dict.fromkeys(merged, merged))

    result = []
    for tracks in (tracks for first, tracks in sets.items() if first == tracks[0]):
        if len(tracks) == 1 or _is_in_doubt(lags, is_agreeing, tracks, lengths):
            result += [[track] for track in tracks]
        else:
            result.append(tracks)
    return result


def candidates(surveys: list[Lags]) -> list[Candidate]:
    """The pairs of tracks with a probe that stands out from chance, the strongest first."""
    found = []
    for first, second in combinations(range(len(surveys[0].scores)), 2):
        if seeds := [seed for lags in surveys for seed in _seeds(lags, first, second)]:
            strength = sum(seed.score - _CHANCE_SCORE for seed in seeds)
            found.append(Candidate(strength, first, second, _by_agreement(seeds)))
    return sorted(found, key=lambda candidate: -candidate.strength)


def _seeds(lags: Lags, first: int, second: int) -> Iterator[Seed]:
    for source, receiver in ((first, second), (second, first)):
        for probe in np.flatnonzero(lags.scores[source, receiver] > _SURE_SCORE):
            made = float(lags.times[probe] - lags.starts[source])
            heard = float(lags.times[probe] + lags.seconds[source, receiver, probe] - lags.starts[receiver])
            times = (made, heard) if source == first else (heard, made)
            yield Seed(*times, float(lags.scores[source, receiver, probe]))


def _by_agreement(seeds: list[Seed]) -> list[Seed]:
    """The best seed for each lag, first those at which the most probes agree."""
    clusters: list[list[Seed]] = []
    for seed in sorted(seeds, key=lambda seed: -seed.score):
        cluster = next((cluster for cluster in clusters if abs(cluster[0].lag - seed.lag) < _IN_STEP_SECONDS), None)
        if cluster:
            cluster.append(seed)
        else:
            clusters.append([seed])
    clusters.sort(key=lambda cluster: -sum(seed.score for seed in cluster))
    return [cluster[0] for cluster in clusters[:_SEEDS_PER_PAIR]]


def _is_in_step(lags: Lags, is_agreeing: NDArray[np.bool_], first: int, second: int) -> bool:
    """Sound takes as long both ways, so the offset of two clocks lies midway between the two directions' lags."""
    there = lags.seconds[first, second, is_agreeing[first, second]]
    back = -lags.seconds[second, first, is_agreeing[second, first]]
    probes = len(lags.times)
    if len(there) + len(back) < max(min(_FEWEST_AGREEING_PROBES, probes), probes * _LEAST_AGREEING_FRACTION):
        return False
    offsets = [float(np.median(direction)) for direction in (there, back) if len(direction)]
    return abs(sum(offsets) / len(offsets)) <= ROOM_CROSSING_SECONDS


def _is_in_doubt(lags: Lags, is_agreeing: NDArray[np.bool_], tracks: list[int], lengths: list[float]) -> bool:
    """Whether some probe found another lag, a track was lost sight of for a while, or one drifts."""
    among = np.ix_(tracks, tracks)
    is_agreeing = is_agreeing[among]
    # A word that is repeated may beat the true lag, but does not hide it.
    scores = lags.scores[among]
    is_found = is_agreeing | (lags.scores_in_step[among] > np.maximum(_KNOWN_LAG_SCORE, scores / 2))
    if ((scores > _CONTRADICTING_SCORE) & ~is_found & ~is_found.swapaxes(0, 1)).any():
        return True
    is_loud = lags.loud_seconds[tracks].sum(axis=0) > _LEAST_LOUD_SECONDS
    is_confirmed = is_found.any(axis=0) | is_found.any(axis=1)
    next_longest = sorted(lengths[track] for track in tracks)[-2]
    for row, track in enumerate(tracks):
        is_shared = lags.times < min(lengths[track], next_longest)
        confirmations = is_confirmed[row, is_loud & is_shared].tolist()
        # A jump changes a track's length, and its effect lasts to the end.
        is_odd_length = sum(abs(lengths[other] - lengths[track]) < _IN_STEP_SECONDS for other in tracks) == 1
        if _has_surprising_gap(confirmations) or (is_odd_length and not all(confirmations[-1:])):
            return True
    delays = lags.seconds[among]
    is_sure = is_agreeing & (scores > _SURE_SCORE)
    ranges = delays.max(axis=2, where=is_sure, initial=-1) - delays.min(axis=2, where=is_sure, initial=1)
    return bool(ranges.max() > _WIDEST_RANGE_SECONDS) or _drifts(lags.times, delays, is_agreeing, max(lengths))


def _has_surprising_gap(is_confirmed: list[bool]) -> bool:
    """Whether some run of probes that found nothing is longer than the others' misses would let one expect."""
    runs = [(confirmed, len(list(run))) for confirmed, run in groupby(is_confirmed)]
    for index, (confirmed, length) in enumerate(runs):
        if not confirmed:
            miss_rate = (is_confirmed.count(False) - length + 1) / (len(is_confirmed) - length + 2)
            places = 1 if index in (0, len(runs) - 1) else len(is_confirmed)
            if miss_rate**length * places < _SURPRISING_PROBABILITY:
                return True
    return False


def _drifts(
    times: NDArray[np.floating], delays: NDArray[np.floating], is_agreeing: NDArray[np.bool_], seconds: float
) -> bool:
    """Whether any pair's lags have a slope that matters and stands out. Each direction has its own intercept."""
    counts = is_agreeing.sum(axis=2)

    def centred(values: NDArray[np.floating]) -> NDArray[np.floating]:
        means = (values * is_agreeing).sum(axis=2) / np.maximum(counts, 1)
        return np.asarray((values - means[..., None]) * is_agreeing)

    times = centred(times)
    delays = centred(delays)
    spreads, products, squares = (values.sum(axis=2) for values in (times**2, times * delays, delays**2))
    spreads = spreads + spreads.T + 1
    slopes = (products - products.T) / spreads
    degrees_of_freedom = counts + counts.T - 3
    scatter = (squares + squares.T - slopes**2 * spreads) / np.maximum(degrees_of_freedom, 1)
    stands_out = slopes**2 * spreads > _DRIFT_STANDARD_ERRORS**2 * (scatter + _LEAST_SCATTER_SECONDS**2)
    matters = np.abs(slopes) * seconds > NEGLIGIBLE_DRIFT_SECONDS
    return bool((stands_out & matters & (degrees_of_freedom > 0)).any())
