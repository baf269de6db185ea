"""How late one track picks up another's loud sounds, in short probes all along a recording."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean, to_db
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import BANDS, LEVEL, STEP, UNIT, Spectra
from turnscope.core.progress import tracked
from turnscope.io.audio.tracks import Tracks

_PEAK_QUANTILE = 0.98
_MEDIAN_TO_DEVIATION = 1.48  # the standard deviation of normal noise over its median magnitude

# Envelopes
_PROBE_FRAMES = 640  # 100 ppm of drift smears a probe by about a millisecond
_MOST_ENVELOPE_PROBES = 40
_LEAST_MARGIN_FRAMES = 100
_FFT_MULTIPLE = 512
_SMOOTHING_FRAMES = 9
_LOUD_RANGE_DB = 15.0
_DITHER_DB = 0.1
_RISE_LIMITS_DB = (-6, 12)
_SPREAD_LAGS = 500  # about so many lags on each side are enough to estimate chance correlation
_ENVELOPE_EPSILON = 1e-6
_NEIGHBOURS = 3  # on each side of a peak, for interpolating it
_NEIGHBOURHOOD = np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
_INTERPOLATION_POINTS = 641

# Waveforms
_WAVE_RATE = 4_000
_WAVE_PROBE_SAMPLES = 2_048
_MOST_WAVE_PROBES = 600
_HUM_BINS = 64  # below 125 Hz
_OVERSAMPLING = 2
_WAVE_MAX_LAG = 480  # 60 ms, in oversampled samples
_WAVE_TOLERANCE_SECONDS = 6e-4
_WHITENING_EPSILON = 1e-12
_WAVE_EPSILON = 1e-9


@dataclass(frozen=True, eq=False)
class Lags:
    """The delay from each source track to each receiver track, in each probe."""

    times: NDArray[np.float64]
    """[probes]: the middle of each probe, in seconds on the source's clock."""
    seconds: Signal
    """[sources, receivers, probes]: the lag at which the two correlate best."""
    scores: Signal
    """[sources, receivers, probes]: by how many standard deviations that lag beats the others."""
    tolerance: float
    """By how many seconds the probes of one talker may disagree."""


def envelope_lags(spectra: Spectra, max_lag: float) -> Lags:
    """Correlate the changes of band levels, for lags of up to `max_lag` seconds either way."""
    tracks, frames, _ = spectra.shape
    length = min(_PROBE_FRAMES, frames)
    probe_count = min(ceil(frames / length), _MOST_ENVELOPE_PROBES)
    starts = np.linspace(0, frames - length, probe_count).astype(int)
    margin = max(min(round(max_lag / STEP), frames), _LEAST_MARGIN_FRAMES)
    fft_size = ceil((length + 2 * margin) / _FFT_MULTIPLE) * _FFT_MULTIPLE
    is_source = _dominant_frames(spectra, starts, length)

    # Silence is replaced by noise, so that chance correlation is the same at every lag.
    dither = np.random.default_rng(0).random((tracks, BANDS // 2, length + 2 * margin), np.float32)
    dither = (dither - 0.5) * np.float32(_DITHER_DB)

    seconds = np.zeros((tracks, tracks, probe_count), np.float32)
    scores = np.zeros_like(seconds)
    for probe, start in enumerate(starts):
        flux = _spectral_flux(spectra, start - margin, dither)
        source_flux = flux[..., margin : margin + length] * is_source[:, probe, None]
        receivers = np.fft.rfft(flux, fft_size, norm="ortho")
        sources = np.fft.rfft(source_flux, fft_size, norm="ortho").conj()
        for track, source in enumerate(sources):
            correlation = np.fft.irfft((source * receivers).sum(axis=1), norm="ortho")[:, : 2 * margin + 1]
            best = correlation[:, _NEIGHBOURS:-_NEIGHBOURS].argmax(axis=1) + _NEIGHBOURS
            around_best = np.take_along_axis(correlation, best[:, None] + _NEIGHBOURHOOD, axis=1)
            some_lags = correlation[:, :: margin // _SPREAD_LAGS + 1]
            deviation = _MEDIAN_TO_DEVIATION * np.median(np.abs(some_lags), axis=1)
            seconds[track, :, probe] = (best - margin + _interpolate_peak(around_best)) * STEP
            scores[track, :, probe] = around_best[:, _NEIGHBOURS] / (deviation + _ENVELOPE_EPSILON)
    return Lags((starts + length / 2) * STEP, seconds, scores, tolerance=STEP)


def waveform_lags(tracks: Tracks) -> Lags:
    """The lags of the direct sound between tracks that are already within 60 ms.

    This is cross-correlation with the phase transform (GCC-PHAT). In each probe only the loudest track is a source.
    """
    block_count = tracks.seconds * _WAVE_RATE / _WAVE_PROBE_SAMPLES
    stride = ceil(block_count / _MOST_WAVE_PROBES)
    blocks = tracked("Aligning", tracks.blocks(_WAVE_RATE, _WAVE_PROBE_SAMPLES), block_count)
    probes = np.array(list(islice(blocks, 0, None, stride)))

    window = np.hanning(_WAVE_PROBE_SAMPLES).astype(np.float32)
    spectra = np.fft.rfft(probes * window, norm="ortho")[..., _HUM_BINS:]
    levels = to_db(np.square(np.abs(spectra)).sum(axis=2))
    sources = (levels - np.quantile(levels, _PEAK_QUANTILE, axis=0)).argmax(axis=1)
    spectra /= np.abs(spectra) + np.float32(_WHITENING_EPSILON)

    seconds = np.zeros((len(tracks.names), len(tracks.names), len(probes)), np.float32)
    scores = np.zeros_like(seconds)
    for probe, (whitened, source) in enumerate(zip(spectra, sources, strict=True)):
        cross_spectra = np.pad(whitened * whitened[source].conj(), ((0, 0), (_HUM_BINS, 0)))
        circular = np.fft.irfft(cross_spectra, _OVERSAMPLING * _WAVE_PROBE_SAMPLES)
        correlation = np.abs(np.roll(circular, _WAVE_MAX_LAG, axis=1)[:, : 2 * _WAVE_MAX_LAG])
        deviation = _MEDIAN_TO_DEVIATION * np.median(correlation, axis=1)
        seconds[source, :, probe] = (correlation.argmax(axis=1) - _WAVE_MAX_LAG) / (_OVERSAMPLING * _WAVE_RATE)
        scores[source, :, probe] = correlation.max(axis=1) / (deviation + _WAVE_EPSILON)
    times = (np.arange(len(probes)) * stride + 0.5) * _WAVE_PROBE_SAMPLES / _WAVE_RATE
    return Lags(times, seconds, scores, tolerance=_WAVE_TOLERANCE_SECONDS)


def _dominant_frames(spectra: Spectra, starts: NDArray[np.intp], length: int) -> NDArray[np.bool_]:
    """[tracks, probes, frames]: where a track is loud, and within 1 dB of the loudest against their own peaks.

    Where another track is louder the sound is theirs, and would put the lag on the wrong side of zero.
    """
    tracks = len(spectra)
    levels = spectra[:, starts[:, None] + np.arange(length), LEVEL] * np.float32(UNIT)
    levels = centred_mean(levels.reshape(tracks, -1), _SMOOTHING_FRAMES)
    levels -= np.quantile(levels, _PEAK_QUANTILE, axis=1, keepdims=True)
    is_dominant = (levels > -_LOUD_RANGE_DB) & (levels > levels.max(axis=0) - 1)
    return np.asarray(is_dominant.reshape(tracks, -1, length))


def _spectral_flux(spectra: Spectra, start: int, dither: Signal) -> Signal:
    """[tracks, pairs of bands, frames] from `start`: which bands rose more than the rest, as unit vectors.

    The result has the shape of `dither`, which alone fills the frames outside the recording.
    """
    bands = spectra[:, max(start - 1, 0) : start + dither.shape[2], :BANDS]
    pair_sums = bands[..., ::2] + bands[..., 1::2].astype(np.float32)
    rises = np.diff(pair_sums, axis=1).swapaxes(1, 2) * np.float32(UNIT / 2)
    first = max(1 - start, 0)
    flux = dither.copy()
    flux[..., first : first + rises.shape[2]] += rises.clip(*_RISE_LIMITS_DB)
    flux -= flux.mean(axis=1, keepdims=True)
    return np.asarray(flux / np.sqrt(np.square(flux).sum(axis=1, keepdims=True)))


def _interpolate_peak(around_peak: NDArray[np.floating]) -> NDArray[np.float64]:
    """How far each row's true peak lies from its middle value, in frames, by Lanczos interpolation."""
    offsets = np.linspace(-1, 1, _INTERPOLATION_POINTS)
    distances = offsets - _NEIGHBOURHOOD[:, None]
    kernel = np.sinc(distances) * np.sinc(distances / (_NEIGHBOURS + 1))
    return np.asarray(offsets[(around_peak @ kernel).argmax(axis=1)])
