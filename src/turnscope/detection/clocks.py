"""Finding when each recorder started and how its clock drifts, from the bleed between tracks."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.lags import Lags, envelope_lags, waveform_lags
from turnscope.io.audio.source import Clock
from turnscope.io.audio.tracks import Tracks

FARTHEST = 150.0
"""Seconds by which recorders may have started apart."""

_NEAR = 3.5
_FASTEST_DRIFT = 4e-4
_CHANCE, _CERTAIN = 4.5, 5.0  # a probe's score that counts for nothing, and the sum beyond it that makes a link
_AIR = 0.02  # seconds that sound takes across a meeting room; smaller shifts cannot be told from distance
_LONGEST_ECHO = 1.0
_STANDARD_ERRORS = 6
_MOST_PROBES, _MOST_DRIFTS = 40, 400


@dataclass(frozen=True)
class _Link:
    strength: float
    clock: Clock
    """The second track's against the first's."""


def find_clocks(tracks: Tracks, spectra: Spectra) -> list[Clock | None]:
    """Each track's clock, or None for one that shares no sound with any other.

    Envelopes find it to a few milliseconds, and then waveforms to a fraction of one.
    """
    if len(spectra) == 1:
        return [None]
    near = _links(envelope_lags(spectra, _NEAR))
    clocks, groups = _chained(near, len(spectra))
    if (groups > 1 or _matter(clocks, tracks)) and tracks.seconds > _NEAR:
        # Tracks that are plainly in step stay so, whatever sound may be repeated further off.
        together = {
            pair: _Link(np.inf, link.clock)
            for pair, link in near.items()
            if link.strength and not _matter([link.clock], tracks)
        }
        clocks, _ = _chained(_links(envelope_lags(spectra, FARTHEST)) | together, len(spectra))
    if _matter(clocks, tracks):
        remaining, _ = _chained(_links(waveform_lags(tracks.on(clocks))), len(spectra))
        clocks = [
            clock if clock is None or rest is None else rest.then(clock)
            for clock, rest in zip(clocks, remaining, strict=True)
        ]
    return [clock if clock is None or _matter([clock], tracks) else Clock() for clock in clocks]


def _matter(clocks: list[Clock | None], tracks: Tracks) -> bool:
    return any(abs(clock.start) > _AIR or abs(clock.drift) * tracks.seconds > _AIR / 3 for clock in clocks if clock)


def _links(lags: Lags) -> dict[tuple[int, int], _Link]:
    return {pair: link for pair in combinations(range(len(lags.seconds)), 2) if (link := _link(lags, *pair))}


def _chained(links: dict[tuple[int, int], _Link], tracks: int) -> tuple[list[Clock | None], int]:
    """Clocks along the strongest links, each group's against its first track, and the number of groups."""
    clocks: dict[int, Clock] = {}
    groups = 0
    while len(clocks) < tracks:
        outward = [pair for pair in links if (pair[0] in clocks) != (pair[1] in clocks)]
        if not outward:
            clocks[min(set(range(tracks)) - set(clocks))] = Clock()
            groups += 1
            continue
        first, second = pair = max(outward, key=lambda pair: links[pair].strength)
        clock = links[pair].clock
        if first in clocks:
            clocks[second] = clocks[first].then(clock)
        else:
            inverse = Clock(start=-clock.start * (1 + clock.drift), drift=1 / (1 + clock.drift) - 1)
            clocks[first] = clocks[second].then(inverse)
    return [clocks[track] if any(track in pair for pair in links) else None for track in range(tracks)], groups


def _link(lags: Lags, first: int, second: int) -> _Link | None:
    """Fit a line to the lags in each direction. Sound takes as long both ways, so the clock lies midway between."""
    ways = ([first, second], [second, first])
    best = np.argsort(-lags.scores[ways], axis=1)[:, :_MOST_PROBES]
    late, scores = (np.take_along_axis(values[ways], best, axis=1) for values in (lags.seconds, lags.scores))
    ahead = late * np.array([[1.0], [-1.0]])  # the second track's time less the first's
    times = lags.times[best] + np.array([[0], [1]]) * late
    weights = _agreeing(times, ahead, np.clip(scores - _CHANCE, 0, _CERTAIN + 1), lags.tolerance)
    heard = weights.sum(axis=1) > _CERTAIN
    if heard.all() and not -_AIR < -np.diff(_lines(times, ahead, weights, lags.tolerance)[0])[0] < 2 * _LONGEST_ECHO:
        heard[weights.sum(axis=1).argmin()] = False
    # One ringtone or one clip that is played on both sides makes no link.
    moments = times[heard][weights[heard] > 0]
    if len(moments) < max(min(3, best.shape[1]), best.shape[1] / 8) or np.ptp(moments) < min(
        20, np.ptp(lags.times) / 2
    ):
        return None
    offsets, drift = _lines(times[heard], ahead[heard], weights[heard], lags.tolerance)
    # The echo of a call also comes late. It is no shift as long as no sound arrives before it is made.
    delays = offsets * np.array([1, -1])[heard]
    is_echo = delays.min() > -_AIR and (delays.sum() > 2 * _AIR or not heard.all()) and delays.max() < _LONGEST_ECHO
    if is_echo and (not drift or delays.max() > 2 * _AIR):
        return _Link(0, Clock(drift=drift))
    return _Link(
        float(weights.sum() * heard.sum() ** 2), Clock(start=-float(offsets.mean()) / (1 + drift), drift=drift)
    )


def _agreeing(
    times: NDArray[np.floating], ahead: NDArray[np.floating], weights: NDArray[np.floating], tolerance: float
) -> NDArray[np.floating]:
    """The weights of the probes that lie on each direction's best line, and zero for the others."""
    span = float(np.ptp(times[0])) + 1e-3
    most = min(int(_FASTEST_DRIFT * span / tolerance), _MOST_DRIFTS)
    drifts = np.arange(-most, most + 1) * tolerance / span
    offsets = ahead - drifts[:, None, None] * times
    together = np.abs(offsets[..., None] - offsets[..., None, :]) < tolerance
    support = np.einsum("dwpq,wq->dwp", together, weights)
    # A slope can always join two talkers' lags, so it has to do clearly better than none.
    best = (support.max(axis=2).sum(axis=1) * np.where(drifts, 1, 1.3)).argmax()
    return np.asarray(weights * together[best, [0, 1], support[best].argmax(axis=1)])


def _lines(
    times: NDArray[np.floating], ahead: NDArray[np.floating], weights: NDArray[np.floating], tolerance: float
) -> tuple[NDArray[np.floating], float]:
    """Each direction's offset at time zero, and their common slope if it stands out from the scatter."""
    total = weights.sum(axis=1, keepdims=True)
    middle, mean = ((weights * values).sum(axis=1, keepdims=True) / total for values in (times, ahead))
    spread = float((weights * (times - middle) ** 2).sum()) + 1e-9
    slope = float((weights * (times - middle) * (ahead - mean)).sum()) / spread
    freedom = np.count_nonzero(weights) - len(weights) - 1
    scatter = (weights * (ahead - mean - slope * (times - middle)) ** 2).sum() + (tolerance / 20) ** 2 * total.sum()
    drift = slope if freedom > 3 and slope**2 * spread * freedom > _STANDARD_ERRORS**2 * scatter else 0.0
    return (mean - drift * middle)[:, 0], drift
