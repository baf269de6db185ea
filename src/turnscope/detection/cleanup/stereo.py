"""Recognising one sound field on two channels: a finished mix, or a stereo microphone.

A voice reaches a neighbour's microphone milliseconds late and by way of the room. In a mix it is on both sides at the
same instant. Each sampled window of speech votes for one or the other, so that music and jingles do not decide.
"""

import copy
import unicodedata

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import COLUMNS, LEVEL, UNIT, VOICING, Spectra
from turnscope.detection.base import Recording
from turnscope.detection.calibration import LEVELS, calibrate
from turnscope.detection.measuring import WINDOW_HZ, Measurements
from turnscope.io.audio.tracks import Tracks, channel_names

_BLOCK_FRAMES = 4_000
_NEPERS_PER_UNIT = np.float32(UNIT * np.log(10) / 20)

# Which windows are speech
_NEARBY_FRAMES = np.arange(-24, 25, 2)
_LEAST_RISE_DB = 12.0
"""How far a syllable stands above the quietest frame nearby. Most music is more sustained."""
_LARGEST_DIP_DB = 8.0
"""How far it may be under the loudest frame nearby. Anything weaker may be reverberation."""
_LEAST_VOICING = 42
_PEAK_QUANTILE = 0.95
_SPEECH_RANGE_DB = 25.0
_FEWEST_WINDOWS = 8
_MOST_WINDOWS = 300

# How they vote
_SYLLABLE_FRAMES = np.arange(-2, 4)
_LAGS_SECONDS = np.arange(-120, 121) * 1e-4
_LONGEST_LAG_SECONDS = 4.5e-4
"""The capsules of a stereo microphone are within a hand's width. Two people's microphones are much further apart."""
_LEAST_CORRELATION = 0.7
_WIDEST_PAN_DB = 11.0
"""Voices that are panned further, from about 80/20, can be told apart like those on microphones of their own."""
_LEAST_OWN_LEAD_DB = 5.0
_LEAST_SHARED_FRACTION = 0.25

# Sides that are out of phase but equally loud, as from spaced microphones or a stereo widener
_BALANCE_DB = 3.0
_BALANCED_TAIL_QUANTILE = 0.99
_BALANCED_TAIL_DB = 9.0
_NOISE_QUANTILE = 0.05
_EPSILON = 1e-30


def is_stereo_mix(tracks: Tracks, measurements: Measurements) -> bool:
    """Whether the tracks are the two channels of one stream, and hold one sound field."""
    return len(tracks.sources) == 1 and len(tracks.names) == 2 and is_one_sound_field(measurements, [0, 1])


def as_one_track(tracks: Tracks, kept: list[int], spectra: Spectra) -> Recording:
    """A recording of the sum of the `kept` tracks, which have those `spectra`.

    A lone stream keeps its channels and is named as a mono file would be. Of several, the loudest stands for all.
    """
    pooled = pool_spectra(spectra, np.arange(spectra.shape[1]))
    if len(tracks.sources) > 1:
        loudest = np.quantile(spectra[..., LEVEL], _PEAK_QUANTILE, axis=1).argmax()
        return Recording(tracks, [kept[loudest]], pooled, calibrate(pooled))
    name = unicodedata.normalize("NFC", tracks.paths[0].stem) if tracks.paths else channel_names(1)[0]
    source = copy.replace(tracks.sources[0], downmixed=True)
    return Recording(copy.replace(tracks, names=(name,), sources=(source,)), [0], pooled, calibrate(pooled))


def pool_spectra(spectra: Spectra, frames: NDArray[np.intp]) -> Spectra:
    """[1, frames, COLUMNS]: nearly the spectra of the tracks' sum in those `frames`, without decoding them again.

    Amplitudes are added, which is exact for sound in phase. Each frame has the periodicity of its loudest track.
    """
    pooled = np.empty((1, len(frames), COLUMNS), np.int16)
    for first in range(0, len(frames), _BLOCK_FRAMES):
        block = spectra[:, frames[first : first + _BLOCK_FRAMES]]
        loudest = block[block[..., LEVEL].argmax(axis=0), np.arange(block.shape[1])]
        amplitudes = np.exp(block[..., LEVELS] * _NEPERS_PER_UNIT)
        loudest[:, LEVELS] = np.rint(np.log(amplitudes.sum(axis=0)) / _NEPERS_PER_UNIT)
        pooled[0, first : first + _BLOCK_FRAMES] = loudest
    return pooled


def is_one_sound_field(measurements: Measurements, pair: list[int]) -> bool:
    """Whether the voices on two tracks are on both alike, so that neither track is one person's."""
    level = measurements.spectra[pair, :, LEVEL] * np.float32(UNIT)
    voicing = measurements.spectra[pair, :, VOICING] * np.float32(UNIT)
    speech = np.flatnonzero(_is_speech(level.max(axis=0), voicing.max(axis=0), measurements.window_frames))
    if len(speech) < _FEWEST_WINDOWS:
        return False
    speech = speech[:: len(speech) // _MOST_WINDOWS + 1]
    left, right = _around(level, measurements.window_frames, _SYLLABLE_FRAMES).max(axis=2)
    lead = np.abs(left - right)[speech]
    if np.mean(lead < _WIDEST_PAN_DB) < _LEAST_SHARED_FRACTION:
        return False

    is_shared = _is_in_phase(measurements.windows[:, speech][..., pair]) & (lead < _WIDEST_PAN_DB)
    is_own = ~is_shared & (lead > _LEAST_OWN_LEAD_DB)
    if is_shared.mean() > max(is_own.mean(), _LEAST_SHARED_FRACTION):
        return True

    # If a gain makes up for a neighbour's distance, the speech is equally loud too, but the noise is not.
    noise_lead = abs(np.quantile(left, _NOISE_QUANTILE) - np.quantile(right, _NOISE_QUANTILE))
    usual_lead, greatest_lead = np.quantile(lead, [0.5, _BALANCED_TAIL_QUANTILE])
    return bool(max(usual_lead, noise_lead) < _BALANCE_DB and greatest_lead < _BALANCED_TAIL_DB)


def _is_speech(level: Signal, voicing: Signal, frames: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which of the `frames` are the voiced middle of a syllable."""
    nearby = _around(level, frames, _NEARBY_FRAMES)
    is_syllable = level[frames] > np.maximum(nearby.min(axis=1) + _LEAST_RISE_DB, nearby.max(axis=1) - _LARGEST_DIP_DB)
    is_loud = level[frames] > np.quantile(level[frames], _PEAK_QUANTILE) - _SPEECH_RANGE_DB
    return np.asarray(is_syllable & is_loud & (voicing[frames] > _LEAST_VOICING))


def _around(level: Signal, frames: NDArray[np.intp], offsets: NDArray[np.intp]) -> Signal:
    """[..., frames, offsets]: the level at each offset from each of the `frames`."""
    return np.take(level, frames[:, None] + offsets, axis=-1, mode="clip")


def _is_in_phase(windows: NDArray[np.complex64]) -> NDArray[np.bool_]:
    """Which of [frequencies, windows, 2] have the same sound on both sides at once, in either polarity.

    This is generalised cross-correlation, with weights halfway to the phase transform. Long lags are tried too,
    because bleed that is one pitch period late is nearly in phase.
    """
    cross = windows[..., 0].astype(np.complex128) * windows[..., 1].conj()
    cross /= np.sqrt(np.abs(cross)) + _EPSILON
    cross /= np.abs(cross).sum(axis=0) + _EPSILON
    steering = np.exp(2j * np.pi * np.outer(_LAGS_SECONDS, WINDOW_HZ))
    correlations = np.abs((steering @ cross).real)
    is_prompt = np.abs(_LAGS_SECONDS[correlations.argmax(axis=0)]) < _LONGEST_LAG_SECONDS
    return np.asarray(is_prompt & (correlations.max(axis=0) > _LEAST_CORRELATION))
