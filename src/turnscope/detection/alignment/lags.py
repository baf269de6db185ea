"""How late one track picks up another's loud sounds, in short probes all along a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, LEVEL, STEP, UNIT, Spectra
from turnscope.detection.alignment.envelopes import (
    DEAD_DB,
    LOUD_RANGE_DB,
    MEDIAN_TO_DEVIATION,
    PEAK_NEIGHBOURS,
    PEAK_QUANTILE,
    SMOOTHING_FRAMES,
    band_rises,
    excerpt,
    fft_size,
    interpolate_peak,
    nearness,
)

_PROBE_FRAMES = 640  # 100 ppm of drift smears a probe by about a millisecond
_EDGE_PROBE_FRAMES = 200
_MOST_PROBES = 40
_LEAST_MARGIN_FRAMES = 100
_DITHER_DB = 0.1
_SPREAD_LAGS = 500  # about so many lags on each side are enough to estimate chance correlation
_EPSILON = 1e-6
_NEIGHBOURHOOD = np.arange(-PEAK_NEIGHBOURS, PEAK_NEIGHBOURS + 1)


@dataclass(frozen=True, eq=False)
class Lags:
    """The delay from each source track to each receiver track, in each probe."""

    times: NDArray[np.float64]
    """[probes]: the middle of each probe in seconds, in order."""
    seconds: Signal
    """[sources, receivers, probes]: the lag at which the two correlate best."""
    scores: Signal
    """[sources, receivers, probes]: by how many standard deviations that lag beats the others."""
    scores_in_step: Signal
    """The same for a lag of about zero."""
    loud_seconds: NDArray[np.floating]
    """[sources, probes]: how much sound the lags rest on."""
    starts: Sequence[float]
    """When each track was taken to start. Its own time is less than `times` by this."""


def envelope_lags(tracks: Sequence[Spectra], starts: Sequence[float], max_lag: float) -> Lags:
    """Correlate the changes of band levels, for lags of up to `max_lag` seconds either way from the given starts."""
    firsts = [round(start / STEP) for start in starts]
    ends = [first + len(track) for first, track in zip(firsts, tracks, strict=True)]
    length = min(_PROBE_FRAMES, max(ends))
    probe_starts, probe_lengths = _place_probes(ends, length)
    margin = max(min(round(max_lag / STEP), max(ends)), _LEAST_MARGIN_FRAMES)
    size = fft_size(length + 2 * margin)
    is_source = _dominant_frames(tracks, firsts, probe_starts, length) & (np.arange(length) < probe_lengths[:, None])
    preference = nearness(margin)[PEAK_NEIGHBOURS:-PEAK_NEIGHBOURS]

    # Silence is replaced by noise, so that chance correlation is the same at every lag.
    dither = np.random.default_rng(0).random((len(tracks), BANDS // 2, length + 2 * margin), np.float32)
    dither = (dither - 0.5) * np.float32(_DITHER_DB)

    seconds = np.zeros((len(tracks), len(tracks), len(probe_starts)), np.float32)
    scores = np.zeros_like(seconds)
    scores_in_step = np.zeros_like(seconds)
    for probe, start in enumerate(probe_starts):
        flux = _dithered_flux(tracks, [start - margin - first for first in firsts], dither)
        source_flux = flux[..., margin : margin + length] * is_source[:, probe, None]
        receivers = np.fft.rfft(flux, size, norm="ortho")
        sources = np.fft.rfft(source_flux, size, norm="ortho").conj()
        for track in np.flatnonzero(is_source[:, probe].any(axis=1)):
            correlation = np.fft.irfft((sources[track] * receivers).sum(axis=1), norm="ortho")[:, : 2 * margin + 1]
            best = (correlation[:, PEAK_NEIGHBOURS:-PEAK_NEIGHBOURS] * preference).argmax(axis=1) + PEAK_NEIGHBOURS
            around_best = np.take_along_axis(correlation, best[:, None] + _NEIGHBOURHOOD, axis=1)
            some_lags = correlation[:, :: margin // _SPREAD_LAGS + 1]
            deviation = MEDIAN_TO_DEVIATION * np.median(np.abs(some_lags), axis=1)
            seconds[track, :, probe] = (best - margin + interpolate_peak(around_best)) * STEP
            scores[track, :, probe] = around_best[:, PEAK_NEIGHBOURS] / (deviation + _EPSILON)
            scores_in_step[track, :, probe] = correlation[:, margin - 1 : margin + 2].max(axis=1) / (
                deviation + _EPSILON
            )
            scores[track, track, probe] = scores_in_step[track, track, probe] = 0
    times = (probe_starts + probe_lengths / 2) * STEP
    return Lags(
        times, seconds, scores, scores_in_step, is_source.sum(axis=2) * STEP, [first * STEP for first in firsts]
    )


def _place_probes(ends: Sequence[int], length: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first frames and lengths of evenly spread probes, and of two short ones that catch a jump near an end."""
    count = min(ceil(max(ends) / length), _MOST_PROBES)
    starts = np.linspace(0, max(ends) - length, count).astype(int)
    lengths = np.full(count, length)
    if min(ends) > length:
        starts = np.append(starts, [0, min(ends) - _EDGE_PROBE_FRAMES])
        lengths = np.append(lengths, [_EDGE_PROBE_FRAMES] * 2)
    order = np.argsort(starts + lengths / 2)
    return starts[order], lengths[order]


def _dominant_frames(
    tracks: Sequence[Spectra], firsts: Sequence[int], starts: NDArray[np.intp], length: int
) -> NDArray[np.bool_]:
    """[tracks, probes, frames]: where a track is loud, and within 1 dB of the loudest against their own peaks.

    Where another track is louder the sound is theirs, and would put the lag on the wrong side of zero.
    """
    silence = np.iinfo(np.int16).min
    stored = np.array(
        [
            np.concatenate([excerpt(track[:, LEVEL], start - first, length, silence) for start in starts])
            for track, first in zip(tracks, firsts, strict=True)
        ]
    )
    levels = centred_mean(stored * np.float32(UNIT), SMOOTHING_FRAMES)
    levels -= np.quantile(levels, PEAK_QUANTILE, axis=1, keepdims=True)
    levels[stored <= DEAD_DB / UNIT] = -np.inf
    is_dominant = (levels > -LOUD_RANGE_DB) & (levels > levels.max(axis=0) - 1)
    return np.asarray(is_dominant.reshape(len(tracks), -1, length))


def _dithered_flux(tracks: Sequence[Spectra], starts: Sequence[int], dither: Signal) -> Signal:
    """[tracks, pairs of bands, frames] from each track's start: which bands rose more than the rest, as unit vectors.

    The result has the shape of `dither`, which alone fills the frames outside the recording.
    """
    flux = dither.copy()
    for track, start, track_flux in zip(tracks, starts, flux, strict=True):
        rises = band_rises(track[max(start - 1, 0) : max(start + dither.shape[2], 0)])
        first = max(1 - start, 0)
        track_flux[:, first : first + len(rises)] += rises.T
    flux -= flux.mean(axis=1, keepdims=True)
    return np.asarray(flux / np.sqrt(np.square(flux).sum(axis=1, keepdims=True)))
