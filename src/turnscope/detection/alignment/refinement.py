"""Correcting clocks to a fraction of a millisecond, from the lags of the direct sound between the waveforms."""

from itertools import islice
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import to_db
from turnscope.core.progress import tracked
from turnscope.detection.alignment.clocks import Clocks
from turnscope.detection.alignment.envelopes import MEDIAN_TO_DEVIATION, PEAK_QUANTILE
from turnscope.io.audio.clock import Clock, Stretch
from turnscope.io.audio.tracks import Tracks

type _Floats = NDArray[np.float64]

# Probes
_RATE = 4_000
_PROBE_SAMPLES = 2_048
_MOST_PROBES = 600
_HUM_BINS = 64  # below 125 Hz
_OVERSAMPLING = 2
_MAX_LAG = 480  # 60 ms, in oversampled samples
_WHITENING_EPSILON = 1e-12
_EPSILON = 1e-9

# Fitting
_CHANCE_SCORE = 4.5  # a delay's weight is its score beyond this
_FULL_WEIGHT_SCORE = 6.0
_RECEIVERS_PER_PROBE = 3
_TOLERANCES_SECONDS = np.geomspace(0.02, 3e-4, 14)
_PRIOR_WEIGHT = 0.003
_LEAST_DRIFT_SECONDS = 1e-3
_DRIFT_STANDARD_ERRORS = 4


class Delays(NamedTuple):
    """Each array has a value for each sound that crossed from one track to another."""

    times: _Floats
    sources: NDArray[np.intp]
    receivers: NDArray[np.intp]
    seconds: _Floats
    weights: _Floats


def waveform_delays(tracks: Tracks, order: list[int]) -> Delays:
    """The delays between tracks that are already within 60 ms, which are numbered by their place in `order`.

    This is cross-correlation with the phase transform (GCC-PHAT). In each probe only the loudest track is a source.
    """
    block_count = tracks.seconds * _RATE / _PROBE_SAMPLES
    stride = ceil(block_count / _MOST_PROBES)
    blocks = tracked("Aligning", tracks.blocks(_RATE, _PROBE_SAMPLES), block_count)
    probes = np.array([block[order] for block in islice(blocks, 0, None, stride)])

    window = np.hanning(_PROBE_SAMPLES).astype(np.float32)
    spectra = np.fft.rfft(probes * window, norm="ortho")[..., _HUM_BINS:]
    powers = np.square(np.abs(spectra)).sum(axis=2)
    levels = to_db(powers)
    sources = np.where(powers > 0, levels - np.quantile(levels, PEAK_QUANTILE, axis=0), -inf).argmax(axis=1)
    spectra /= np.abs(spectra) + np.float32(_WHITENING_EPSILON)

    seconds = np.zeros(levels.shape)
    scores = np.zeros(levels.shape)
    for probe, (whitened, source) in enumerate(zip(spectra, sources, strict=True)):
        cross_spectra = np.pad(whitened * whitened[source].conj(), ((0, 0), (_HUM_BINS, 0)))
        circular = np.fft.irfft(cross_spectra, _OVERSAMPLING * _PROBE_SAMPLES)
        correlation = np.abs(np.roll(circular, _MAX_LAG, axis=1)[:, : 2 * _MAX_LAG])
        deviation = MEDIAN_TO_DEVIATION * np.median(correlation, axis=1)
        seconds[probe] = (correlation.argmax(axis=1) - _MAX_LAG) / (_OVERSAMPLING * _RATE)
        scores[probe] = correlation.max(axis=1) / (deviation + _EPSILON)
        scores[probe, source] = 0

    is_among_best = (-scores).argsort(axis=1).argsort(axis=1) < _RECEIVERS_PER_PROBE
    found, receivers = np.nonzero(is_among_best & (scores > _CHANCE_SCORE))
    times = (found * stride + 0.5) * _PROBE_SAMPLES / _RATE
    weights = np.minimum((scores[found, receivers] - _CHANCE_SCORE) / _FULL_WEIGHT_SCORE, 1)
    return Delays(times, sources[found], receivers, seconds[found, receivers], weights)


def refine(clocks: Clocks, group: list[int], delays: Delays, lengths: list[float]) -> Clocks:
    """Correct the clocks of one group of tracks with these lengths. Its first track keeps its start and its pace.

    Each delay is the receiver's error less the source's, plus the time that sound takes between the two either way.
    """
    is_inside = np.isin(delays.sources, group) & np.isin(delays.receivers, group)
    times, sources, receivers, lags, weights = Delays._make(values[is_inside] for values in delays)
    errors = {track: _Errors(clocks[track], lengths[track], is_keeper=track == group[0]) for track in group}

    blocks = []
    for track, error in errors.items():
        signs = (receivers == track).astype(float) - (sources == track)
        blocks.append(error.basis(times) * signs[:, None])
    pairs = np.minimum(sources, receivers) * len(clocks) + np.maximum(sources, receivers)
    crossings = pairs[:, None] == np.unique(pairs)
    solution, deviations = _robust_fit(np.hstack([*blocks, crossings]), lags, weights)

    splits = np.cumsum([block.shape[1] for block in blocks])
    parts = zip(errors.items(), np.split(solution, splits), np.split(deviations, splits), strict=False)
    return {track: error.corrected(values, spread) for (track, error), values, spread in parts}


class _Errors:
    """How late a track's sound may still be: by an offset between each two jumps, and by a slope for each pace."""

    def __init__(self, clock: Clock, seconds: float, is_keeper: bool) -> None:
        self._stretches = clock.stretches()
        self._end = clock.end(seconds)
        self._is_keeper = is_keeper
        self._steps = np.array([jump.time for jump in clock.jumps if jump.seconds])
        bends = [
            jump.time for jump, before in zip(clock.jumps, self._stretches, strict=False) if jump.drift != before.drift
        ]
        self._paces = np.array([clock.start, *bends, max([self._end, *bends]) + 1])

    def basis(self, times: _Floats) -> _Floats:
        """[times, unknowns]: how much each unknown adds to the error. A slope's is its rise over its whole pace."""
        offsets = self._steps.searchsorted(times)[:, None] == np.arange(len(self._steps) + 1)
        if self._is_keeper:
            return np.asarray(offsets[:, 1:], np.float64)
        rises = ((times[:, None] - self._paces[:-1]) / np.diff(self._paces)).clip(0, 1) - 0.5
        return np.hstack([offsets, rises])

    def corrected(self, values: _Floats, deviations: _Floats) -> Clock:
        """The clock without these errors. A drift that may well be none becomes none, which saves resampling."""
        stretches = []
        for stretch in self._stretches:
            middle = (max(stretch.begin, stretch.start) + min(stretch.end, self._end)) / 2
            own = stretch.own(middle + float(self.basis(np.array([middle]))[0] @ values))
            drift = stretch.drift
            if not self._is_keeper:
                pace = int(self._paces[1:-1].searchsorted(middle))
                span = float(np.diff(self._paces)[pace])
                unknown = len(self._steps) + 1 + pace
                drift = (1 + drift) * (1 + float(values[unknown]) / span) - 1
                if abs(drift) * span < max(_LEAST_DRIFT_SECONDS, _DRIFT_STANDARD_ERRORS * deviations[unknown]):
                    drift = 0.0
            stretches.append(Stretch(stretch.begin, stretch.end, middle - own / (1 + drift), drift))
        return Clock.joining(stretches)


def _robust_fit(design: _Floats, targets: _Floats, weights: _Floats) -> tuple[_Floats, _Floats]:
    """Ridge regression that heeds ever less what lies off the fit, such as reflections. Also gives standard errors."""
    solution = np.zeros(design.shape[1])
    prior = _PRIOR_WEIGHT * np.eye(design.shape[1])
    for tolerance in _TOLERANCES_SECONDS:
        closeness = 1 / (1 + np.square((targets - design @ solution) / tolerance)) ** 2
        weighted = design.T * (weights * closeness)
        precision = weighted @ design + prior
        solution = np.linalg.solve(precision, weighted @ targets)
    return solution, _TOLERANCES_SECONDS[-1] * np.sqrt(np.diagonal(np.linalg.inv(precision)))
