"""By how much one track hears another's loud sounds late, all along a recording."""

from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean, to_db
from turnscope.acoustics.spectrum import BANDS, LEVEL, STEP, UNIT, Signal, Spectra
from turnscope.core.progress import tracked
from turnscope.io.audio.tracks import Tracks

_PROBE = 640  # frames; 100 ppm of drift smears it by about a millisecond
_MOST_PROBES = 40
_LOUD_RANGE = 15.0  # dB
_WAVE_RATE, _WAVE_PROBE, _WAVE_REACH, _MOST_WAVES, _ABOVE_HUM = 4_000, 2_048, 480, 600, 64
_FINER = 641  # places tried between the neighbours of a peak


@dataclass(frozen=True, eq=False)
class Lags:
    times: NDArray[np.float64]
    """[probes]: the middle of each, in seconds of the source."""
    seconds: Signal
    """[sources, hearers, probes]: the lag at which the two agree best."""
    scores: Signal
    """By how many standard deviations that lag beats the others."""
    tolerance: float
    """Seconds by which probes of one talker may disagree."""


def envelope_lags(spectra: Spectra, reach: float) -> Lags:
    """Correlate the changes of band levels, for lags of up to `reach` seconds either way."""
    tracks, frames, _ = spectra.shape
    length = min(_PROBE, frames)
    firsts = np.linspace(0, frames - length, min(-(-frames // length), _MOST_PROBES)).astype(int)
    margin = max(min(round(reach / STEP), frames), 100)
    size = -(-(length + 2 * margin) // 512) * 512
    levels = spectra[:, firsts[:, None] + np.arange(length), LEVEL] * np.float32(UNIT)
    levels = centred_mean(levels.reshape(tracks, -1), 9)
    levels -= np.quantile(levels, 0.98, axis=1, keepdims=True)
    # Where another track is louder the sound is theirs, and would put the lag on the wrong side of zero.
    loud = ((levels > -_LOUD_RANGE) & (levels > levels.max(axis=0) - 1)).reshape(tracks, -1, length)
    # Silence is replaced by noise, so that chance agreement is the same at every lag.
    dither = np.random.default_rng(0).random((tracks, BANDS // 2, length + 2 * margin), np.float32)
    dither = (dither - 0.5) * np.float32(0.1)

    seconds, scores = np.zeros((2, tracks, tracks, len(firsts)), np.float32)
    for probe, first in enumerate(firsts):
        changes = _changes(spectra, first - margin, dither)
        hearers = np.fft.rfft(changes, size, norm="ortho")
        sources = np.fft.rfft(changes[..., margin : margin + length] * loud[:, probe, None], size, norm="ortho").conj()
        for track, source in enumerate(sources):
            agreement = np.fft.irfft((source * hearers).sum(axis=1), norm="ortho")[:, : 2 * margin + 1]
            best = agreement[:, 3:-3].argmax(axis=1) + 3
            around = np.take_along_axis(agreement, best[:, None] + np.arange(-3, 4), axis=1)
            spread = 1.48 * np.median(np.abs(agreement[:, :: margin // 500 + 1]), axis=1)
            seconds[track, :, probe] = (best - margin + _between(around)) * STEP
            scores[track, :, probe] = around[:, 3] / (spread + 1e-6)
    return Lags((firsts + length / 2) * STEP, seconds, scores, STEP)


def waveform_lags(tracks: Tracks) -> Lags:
    """The direct sound's lags between tracks that are already within 60 ms, by whitened cross-correlation."""
    stride, blocks = (
        ceil(tracks.seconds * _WAVE_RATE / _WAVE_PROBE / _MOST_WAVES),
        tracks.blocks(_WAVE_RATE, _WAVE_PROBE),
    )
    probes = np.array(
        list(islice(tracked("Aligning", blocks, tracks.seconds * _WAVE_RATE / _WAVE_PROBE), 0, None, stride))
    )
    spectra = np.fft.rfft(probes * np.hanning(_WAVE_PROBE).astype(np.float32), norm="ortho")[..., _ABOVE_HUM:]
    levels = to_db(np.square(np.abs(spectra)).sum(axis=2))
    owners = (levels - np.quantile(levels, 0.98, axis=0)).argmax(axis=1)
    spectra /= np.abs(spectra) + np.float32(1e-12)

    seconds, scores = np.zeros((2, len(tracks.names), len(tracks.names), len(probes)), np.float32)
    for probe, (whitened, owner) in enumerate(zip(spectra, owners, strict=True)):
        cross = np.pad(whitened * whitened[owner].conj(), ((0, 0), (_ABOVE_HUM, 0)))
        agreement = np.abs(np.roll(np.fft.irfft(cross, 2 * _WAVE_PROBE), _WAVE_REACH, axis=1)[:, : 2 * _WAVE_REACH])
        seconds[owner, :, probe] = (agreement.argmax(axis=1) - _WAVE_REACH) / (2 * _WAVE_RATE)
        scores[owner, :, probe] = agreement.max(axis=1) / (1.48 * np.median(agreement, axis=1) + 1e-9)
    return Lags((np.arange(len(probes)) * stride + 0.5) * _WAVE_PROBE / _WAVE_RATE, seconds, scores, 6e-4)


def _changes(spectra: Spectra, first: int, dither: Signal) -> Signal:
    """[tracks, bands, frames] of unit length: which bands rose more than the rest did."""
    part = spectra[:, max(first - 1, 0) : first + dither.shape[2], :BANDS]
    rises = np.diff(part[..., ::2] + part[..., 1::2].astype(np.float32), axis=1).swapaxes(1, 2) * np.float32(UNIT / 2)
    changes = dither.copy()
    changes[..., max(1 - first, 0) :][..., : rises.shape[2]] += rises.clip(-6, 12)
    changes -= changes.mean(axis=1, keepdims=True)
    return np.asarray(changes / np.sqrt(np.square(changes).sum(axis=1, keepdims=True)))


def _between(around: NDArray[np.floating]) -> NDArray[np.float64]:
    """Where the peak lies between frames, from the seven values around it."""
    places = np.linspace(-1, 1, _FINER)
    distance = places - np.arange(-3, 4)[:, None]
    return np.asarray(places[(around @ (np.sinc(distance) * np.sinc(distance / 4))).argmax(axis=1)])
