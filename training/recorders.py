"""What microphones and recorders do to a training scene's tracks.

The numbers are the probabilities and ranges that effects are drawn from. Effects change a track in place.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from turnscope.acoustics.spectrum import RATE
from turnscope.core.chronogram import Behaviour
from turnscope.detection.training.learning import UNKNOWN
from turnscope.synthesis.codecs import apply_codec
from turnscope.synthesis.noise import apply_filter, coloured_noise, unit_power, wandering_gain
from turnscope.synthesis.voices import FRAME_SAMPLES

_EQUALISER_HERTZ = np.geomspace(60, 8000, 9)
_TILT_PIVOT_HERTZ = 600
_CODECS = ["", "opus", "mp3", "telephone"]
_CODEC_PROBABILITIES_IN_CALL = [0.35, 0.03, 0.02, 0.6]
_CODEC_PROBABILITIES_IN_ROOM = [0.92, 0.01, 0.03, 0.04]
_HUM_HERTZ = [50, 60, 100, 120, 217]
_HUM_HARMONICS = 12
_LARGEST_LATENCY_SAMPLES = 130
_LOWEST_SNR_DB = 10
_NOMINAL_GAIN = 0.02
_UNKNOWN_WINDOW_TICKS = 31
"""A label is unknown in digital silence, and silence where that fills a window of this length."""
_INT16_FULL_SCALE = 32_768


@dataclass(frozen=True)
class _Setup:
    """What all tracks of a scene share."""

    snr_db: float
    snr_spread_db: int
    has_gates: bool
    has_clipping: bool
    has_latency: bool
    codec: str
    fan_is_on: np.ndarray | None
    """For each sample, if there is a fan that switches on and off."""
    equaliser_depth_db: float


def equalise_randomly(rng: np.random.Generator, samples: np.ndarray, depth: float) -> np.ndarray:
    """The samples through a random equaliser and tilt, whose gains have a deviation of `depth` dB."""
    bumps = rng.normal(0, depth, len(_EQUALISER_HERTZ))
    tilt = rng.normal(0, depth / 2.5) * np.log2(_EQUALISER_HERTZ / _TILT_PIVOT_HERTZ)
    return apply_filter(samples, _EQUALISER_HERTZ, bumps + tilt)


def record(
    rng: np.random.Generator, tracks: np.ndarray, labels: np.ndarray, is_call: bool, is_noisy: bool = False
) -> np.ndarray:
    """Add latency, noise, equalisation, gates, mutes, clipping and codecs. Muted sound loses its labels."""
    setup = _draw_setup(rng, tracks.shape[1], is_call, is_noisy)
    for track, track_labels in zip(tracks, labels, strict=True):
        if setup.has_latency:
            track[:] = np.roll(track, rng.integers(-_LARGEST_LATENCY_SAMPLES, _LARGEST_LATENCY_SAMPLES))
        _add_noise(rng, track, setup)
        track[:] = equalise_randomly(rng, track, setup.equaliser_depth_db)
        if rng.random() < 0.07:
            _compress(rng, track)
        if setup.has_gates and rng.random() < 0.7:
            _gate(rng, track, track_labels)
        if rng.random() < 0.06:
            _mute(rng, track)
        _clear_inaudible_labels(track, track_labels)
        if setup.has_clipping:
            track[:] = track.clip(*np.array([-1, 1]) * rng.uniform(0.4, 3))
        gain_db = rng.uniform(-11, 11)
        track *= np.float32(_NOMINAL_GAIN * 10 ** (gain_db / 20))
        if setup.codec:
            track[:] = apply_codec(track, setup.codec)
        elif rng.random() < 0.1:
            _limit_bandwidth(rng, track)
    if rng.random() < 0.5:
        return np.round(tracks * _INT16_FULL_SCALE) / np.float32(_INT16_FULL_SCALE)
    return tracks


def _draw_setup(rng: np.random.Generator, samples: int, is_call: bool, is_noisy: bool) -> _Setup:
    usual_snr_db = rng.uniform(25, 60)
    extreme_snr_db = rng.uniform(12, 80)
    snr_db = rng.choice([usual_snr_db, extreme_snr_db], p=[0.7, 0.3])
    if is_noisy:
        snr_db = rng.uniform(10, 35)
    return _Setup(
        snr_db=snr_db,
        snr_spread_db=rng.choice([2, 4, 12]),
        has_gates=rng.random() < (0.4 if is_call else 0.1),
        has_clipping=rng.random() < 0.1,
        has_latency=rng.random() < 0.15,
        codec=rng.choice(_CODECS, p=_CODEC_PROBABILITIES_IN_CALL if is_call else _CODEC_PROBABILITIES_IN_ROOM),
        fan_is_on=_fan_schedule(rng, samples) if rng.random() < 0.1 else None,
        equaliser_depth_db=rng.uniform(0, 4),
    )


def _fan_schedule(rng: np.random.Generator, samples: int) -> np.ndarray:
    samples_between_switches = rng.integers(8 * RATE, 30 * RATE)
    return np.arange(samples) // samples_between_switches % 2 == rng.integers(2)


def _add_noise(rng: np.random.Generator, track: np.ndarray, setup: _Setup) -> None:
    noise = coloured_noise(rng, len(track), rng.uniform(0, 2.2))
    noise = unit_power(equalise_randomly(rng, noise, depth=3))
    if rng.random() < 0.15:
        noise += _hum(rng, len(track))
    if rng.random() < 0.25:
        noise *= wandering_gain(rng, len(track), rng.uniform(0.1, 3), rng.uniform(1, 6))
    if setup.fan_is_on is not None:
        fan_db = min(rng.uniform(5, 20), setup.snr_db - 12)
        noise *= np.where(setup.fan_is_on, np.float32(10 ** (fan_db / 20)), np.float32(1))
    snr_db = max(_LOWEST_SNR_DB, setup.snr_db + rng.uniform(-setup.snr_spread_db, setup.snr_spread_db))
    track += noise * np.float32(10 ** (-snr_db / 20))


def _hum(rng: np.random.Generator, samples: int) -> np.ndarray:
    frequencies = rng.choice(_HUM_HERTZ) * np.arange(1, _HUM_HARMONICS + 1)
    amplitudes = rng.random(_HUM_HARMONICS) ** 4
    one_second = amplitudes @ np.sin(2 * np.pi * np.outer(frequencies, np.arange(RATE) / RATE))
    return np.tile(one_second, samples // RATE) * rng.uniform(0, 3)


def _tick_powers(track: np.ndarray) -> np.ndarray:
    return np.square(track).reshape(-1, FRAME_SAMPLES).mean(axis=1)


def _compress(rng: np.random.Generator, track: np.ndarray) -> None:
    smoothed_power = lfilter([0.1], [1, -0.9], _tick_powers(track))
    threshold = 10 ** rng.uniform(-2.5, -0.5)
    strength = rng.uniform(0.1, 0.35)
    track *= np.repeat((1 + smoothed_power / threshold) ** -strength, FRAME_SAMPLES)


def _gate(rng: np.random.Generator, track: np.ndarray, labels: np.ndarray) -> None:
    """A noise gate that opens on the wearer's voice, or on any level over a threshold."""
    if rng.random() < 0.3:
        is_triggered = labels > 0
    else:
        threshold_db = -rng.uniform(14, 38)
        is_triggered = _tick_powers(track) > 10 ** (threshold_db / 10)
    hold_ticks = rng.integers(5, 40)
    lookahead_ticks = rng.integers(4)
    held = np.convolve(is_triggered, np.ones(hold_ticks))[lookahead_ticks:]
    is_open = held[: len(track) // FRAME_SAMPLES] > 0
    closed_gain = rng.choice([0, 0, 0.01, 0.1])
    track *= np.repeat(np.where(is_open, 1, closed_gain).astype(np.float32), FRAME_SAMPLES)


def _mute(rng: np.random.Generator, track: np.ndarray) -> None:
    """Silence 2 to 30 s, which may begin before the scene does."""
    first_tick = int(rng.integers(-1000, len(track) // FRAME_SAMPLES))
    last_tick = first_tick + int(rng.integers(200, 3000))
    track[max(0, first_tick) * FRAME_SAMPLES : max(0, last_tick) * FRAME_SAMPLES] = 0


def _clear_inaudible_labels(track: np.ndarray, labels: np.ndarray) -> None:
    is_audible = track.reshape(-1, FRAME_SAMPLES).any(axis=1)
    labels[~is_audible & (labels > 0)] = UNKNOWN
    audible_nearby = np.convolve(is_audible, np.ones(_UNKNOWN_WINDOW_TICKS), "same")
    labels[audible_nearby == 0] = Behaviour.SILENCE


def _limit_bandwidth(rng: np.random.Generator, track: np.ndarray) -> None:
    cutoff = rng.choice([3_600, 5_000, 7_000])
    hertz = np.array([0, 150, 300, cutoff, cutoff + 400])
    gains_db = np.array([-30, -15, 0, 0, -90])
    track[:] = apply_filter(track, hertz, gains_db)
