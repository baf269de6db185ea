"""Synthetic sounds that are neither speech nor laughter. Each has unit power, and is different every time.

Each function is a recipe whose numbers are the ranges of its random parameters, so they stand where they are drawn.
Reordering the draws would change every rendered scene.
"""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.synthesis.noise import apply_filter, unit_power, wandering_gain

_FILTER_HZ = np.geomspace(30, RATE / 2, 240)
"""The frequencies at which filters are specified."""
_LOWEST_FORMANTS_HZ = (250, 900, 2_100, 3_200, 4_300)
_HIGHEST_FORMANTS_HZ = (850, 2_000, 3_000, 4_200, 6_000)
_TILT_CORNER_HZ = 400

_COUGH_RELEASE_SECONDS = 0.05
_CATCH_WIDTH = 0.13
"""The width of the catch of the voice in a cough, as a share of the burst."""

_BEEP_HARMONICS = np.arange(1, 13)
_MAX_MELODY_SECONDS = 2
_SEMITONES_PER_OCTAVE = 12

_HIGHEST_MODE_HZ = 7_800
_RING_TIME_CONSTANTS = 8
"""A strike is cut off after so many time constants of its decay, or after `_MAX_STRIKE_SECONDS`."""
_MAX_STRIKE_SECONDS = 0.5


def breath(rng: np.random.Generator) -> Signal:
    """Noise through a vocal tract that swells and fades, and is sometimes blown onto the microphone."""
    time = _draw_time_axis(rng, shortest=0.2, longest=1.1)
    air = _through_vocal_tract(rng, rng.standard_normal(len(time)), tilt=rng.uniform(-8, 1))
    hits_microphone = rng.random() < 0.4
    if hits_microphone:
        rumble_gain = rng.uniform(0.3, 3)
        rumble = _through_band(rng, rng.standard_normal(len(time)), centre_hz=rng.uniform(40, 200), octaves=0.8)
        air += rumble_gain * rumble
    skew = rng.uniform(0.4, 1.3)
    peakiness = rng.uniform(1, 2)
    envelope = np.sin(np.pi * (time / time[-1]) ** skew).clip(0) ** peakiness
    return unit_power(air * envelope)


def cough(rng: np.random.Generator) -> Signal:
    """One to four explosions of air, each dying away and often ending in a catch of the voice."""
    pitch_hz = rng.uniform(110, 380)
    tract_seed = int(rng.integers(2**32))
    burst_count = rng.choice([1, 1, 2, 2, 3, 4])
    parts = []
    for number in range(burst_count):
        burst = _cough_burst(rng, pitch_hz, tract_seed)
        gain = rng.uniform(0.6, 1) ** number
        parts += [burst * gain, _draw_pause(rng, shortest=0.01, longest=0.15)]
    return unit_power(np.concatenate(parts))


def _cough_burst(rng: np.random.Generator, pitch_hz: float, tract_seed: int) -> Floats:
    """One explosion. Its air and its voice pass through the same vocal tract, which `tract_seed` determines."""
    time = _draw_time_axis(rng, shortest=0.17, longest=0.5)
    duration = time[-1]
    attack_seconds = rng.uniform(0.003, 0.02)
    gate = np.minimum(time / attack_seconds, 1) * np.minimum((duration - time) / _COUGH_RELEASE_SECONDS, 1)

    blast = _decay(time, seconds=rng.uniform(0.02, 0.07))
    exhalation_gain = rng.uniform(0.1, 0.6)
    air_envelope = blast + exhalation_gain * _decay(time, seconds=rng.uniform(0.08, 0.3))

    voice_gain = rng.uniform(0, 1.2)
    voice_envelope = voice_gain * _decay(time, seconds=rng.uniform(0.02, 0.06))
    has_catch = rng.random() < 0.55
    if has_catch:
        catch_gain = rng.uniform(0.1, 0.9)
        catch_position = rng.uniform(0.5, 0.8)
        voice_envelope += catch_gain * np.exp(-np.square((time / duration - catch_position) / _CATCH_WIDTH))

    first_pitch_hz = pitch_hz * rng.uniform(0.9, 1.2)
    pitch_fall = rng.uniform(0, 0.35)
    contour_hz = first_pitch_hz * (1 - pitch_fall * time / duration)

    noise = rng.standard_normal(len(time))
    air = _through_vocal_tract(np.random.default_rng(tract_seed), noise, tilt=rng.uniform(-9, 0))
    air *= wandering_gain(rng, len(time), seconds=0.01, decibels=3)
    pulses = _pulse_train(rng, contour_hz, jitter=rng.uniform(0.02, 0.25))
    voice = _through_vocal_tract(np.random.default_rng(tract_seed), pulses, tilt=rng.uniform(-13, -5))
    return np.asarray((air * air_envelope + voice * voice_envelope) * gate)


def throat_clearing(rng: np.random.Generator) -> Signal:
    """A rough growl, mostly with the mouth shut, in one to three pushes."""
    pitch_hz = rng.uniform(70, 260)
    tilt = rng.uniform(-15, -4)
    push_count = rng.choice([1, 1, 2, 2, 3])
    parts = []
    for number in range(push_count):
        time = _draw_time_axis(rng, shortest=0.1, longest=0.5)
        rattle_depth = rng.uniform(0.3, 1)
        rattle_hz = rng.uniform(18, 55) * _wobble(rng, len(time))
        rattle = 1 + rattle_depth * np.sin(2 * np.pi * np.cumsum(rattle_hz) / RATE)

        contour_hz = pitch_hz * _wobble(rng, len(time))
        pulses = _pulse_train(rng, contour_hz, jitter=rng.uniform(0.06, 0.4) / (1 + number))
        noise_gain = rng.uniform(0.2, 1.5)
        excitation = (pulses + noise_gain * rng.standard_normal(len(time))) * rattle

        envelope = push_envelope(time, attack_seconds=rng.uniform(0.005, 0.05), decay_power=rng.uniform(0.3, 1.5))
        growl = _through_vocal_tract(rng, excitation, tilt)
        gain = rng.uniform(0.4, 1)
        parts += [growl * envelope * gain, _draw_pause(rng, shortest=0.01, longest=0.12)]
    return unit_power(np.concatenate(parts))


def push_envelope(time: Floats, attack_seconds: float, decay_power: float) -> Floats:
    """An envelope over `time`, in seconds, that rises linearly and then falls to zero at the end."""
    return np.asarray(np.minimum(time / attack_seconds, 1) * (1 - time / time[-1]) ** decay_power)


def knocks(rng: np.random.Generator) -> Signal:
    """Bumps, knocks, steps, cups or typing: something struck once or repeatedly."""
    return _strikes(
        rng,
        centre_hz=_log_uniform(rng, 60, 3_000),
        ring_seconds=_log_uniform(rng, 0.004, 0.08),
        count=int(rng.choice([1, 1, 2, 3, 5, 12])),
        gap_seconds=(0.08, 0.4),
    )


def keys(rng: np.random.Generator) -> Signal:
    """A bunch of keys: many high, quick strikes."""
    return _strikes(
        rng,
        centre_hz=rng.uniform(2_500, 6_000),
        ring_seconds=_log_uniform(rng, 0.008, 0.08),
        count=int(rng.integers(4, 25)),
        gap_seconds=(0.005, 0.07),
    )


def rustle(rng: np.random.Generator) -> Signal:
    """A page turning, or clothes against the microphone."""
    length = len(_draw_time_axis(rng, shortest=0.2, longest=2.5))
    noise = rng.standard_normal(length)
    noise *= wandering_gain(rng, length, seconds=_log_uniform(rng, 0.002, 0.02), decibels=rng.uniform(3, 18))
    swells = wandering_gain(rng, length, seconds=rng.uniform(0.05, 0.3), decibels=rng.uniform(3, 14))
    noise *= swells * np.hanning(length) ** 0.5
    return _through_band(rng, noise, centre_hz=_log_uniform(rng, 80, 6_000), octaves=rng.uniform(1, 3))


def creak(rng: np.random.Generator) -> Signal:
    """A chair, a hinge or a squeaking pen."""
    length = len(_draw_time_axis(rng, shortest=0.08, longest=0.9))
    is_slow = rng.random() < 0.5
    pulse_hz = _log_uniform(rng, 15, 60) if is_slow else _log_uniform(rng, 400, 2_500)
    contour_hz = pulse_hz * wandering_gain(rng, length, seconds=rng.uniform(0.05, 0.4), decibels=3)
    pulses = _pulse_train(rng, contour_hz, jitter=rng.uniform(0, 0.1))
    sound = _through_band(rng, pulses, centre_hz=_log_uniform(rng, 400, 4_000), octaves=1.5, ripple_db=14)
    envelope = np.hanning(length) ** 0.4
    return unit_power(sound * envelope)


def beeps(rng: np.random.Generator) -> Signal:
    """A telephone, a computer, or a mobile's interference: a few notes of equal length."""
    base_hz = _log_uniform(rng, 150, 2_500)
    duty_cycle = rng.uniform(0.4, 1)
    time = _draw_time_axis(rng, shortest=0.03, longest=0.6)
    note_seconds = time[-1]
    amplitudes = rng.random(len(_BEEP_HARMONICS)) ** 3
    roll_off = rng.uniform(0, 2)
    amplitudes /= _BEEP_HARMONICS**roll_off
    decay_per_second = rng.choice([0, 4, 15])
    envelope = np.where(time < duty_cycle * note_seconds, np.exp(-time * decay_per_second), 0)

    other_semitones = rng.integers(-7, 8, size=rng.integers(4))
    note_count = rng.integers(1, 2 + int(_MAX_MELODY_SECONDS / note_seconds))
    notes = []
    for semitones in rng.choice([0, 0, *other_semitones], note_count):
        harmonics_hz = base_hz * 2 ** (semitones / _SEMITONES_PER_OCTAVE) * _BEEP_HARMONICS
        unaliased = np.where(harmonics_hz < RATE / 2, amplitudes, 0)
        tone = unaliased @ np.sin(2 * np.pi * np.outer(harmonics_hz, time))
        notes.append(tone * envelope)
    return unit_power(np.concatenate(notes))


VOCAL_SOUNDS = (cough, throat_clearing)
OBJECT_SOUNDS = (knocks, knocks, keys, rustle, rustle, creak, beeps)
"""Those that are listed twice are drawn twice as often."""


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _draw_time_axis(rng: np.random.Generator, shortest: float, longest: float) -> NDArray[np.float64]:
    """The time in seconds of each sample of a sound, whose duration is drawn between those two."""
    return np.arange(round(_log_uniform(rng, shortest, longest) * RATE)) / RATE


def _draw_pause(rng: np.random.Generator, shortest: float, longest: float) -> Floats:
    return np.zeros_like(_draw_time_axis(rng, shortest, longest))


def _decay(time: Floats, seconds: float | Floats) -> Floats:
    """An exponential decay with that time constant."""
    return np.asarray(np.exp(-time / seconds))


def _wobble(rng: np.random.Generator, length: int) -> Signal:
    """A factor for each sample that makes a frequency unsteady."""
    return wandering_gain(rng, length, seconds=0.06, decibels=1.8)


def _pulse_train(rng: np.random.Generator, contour_hz: Floats, jitter: float) -> Signal:
    """Pulses at the frequency that `contour_hz` gives for each sample, with periods uneven by the share `jitter`."""
    cycles = np.cumsum(contour_hz) / RATE
    pulse_count = int(cycles[-1]) + 1
    periods = np.exp(jitter * rng.standard_normal(pulse_count))
    heights = np.exp(2 * jitter * rng.standard_normal(pulse_count))
    positions = cycles.searchsorted(np.cumsum(periods) - 1)
    # A spare sample takes the pulses that fall beyond the end.
    train = np.zeros(len(cycles) + 1)
    train[positions] = heights
    return unit_power(train[:-1])


def _through_vocal_tract(rng: np.random.Generator, excitation: Floats, tilt: float) -> Signal:
    """Filter with five random formants, and with `tilt` dB per octave above 400 Hz."""
    formants_hz = rng.uniform(_LOWEST_FORMANTS_HZ, _HIGHEST_FORMANTS_HZ)
    heights_db = rng.uniform(4, 28, len(formants_hz))
    widths_hz = rng.uniform(80, 300, len(formants_hz))
    resonances = 1 / (1 + np.square((_FILTER_HZ - formants_hz[:, None]) / widths_hz[:, None]))
    low_cut_hz = rng.uniform(50, 250)
    slope_db = tilt * np.log2(1 + _FILTER_HZ / _TILT_CORNER_HZ) - 10 * np.log2(1 + low_cut_hz / _FILTER_HZ)
    return unit_power(apply_filter(excitation, _FILTER_HZ, heights_db @ resonances + slope_db))


def _through_band(
    rng: np.random.Generator, excitation: Floats, centre_hz: float, octaves: float, ripple_db: float = 6
) -> Signal:
    """Filter with a peak that falls by 10 dB in so many `octaves` either way, and with random ripple."""
    knot_count = rng.integers(6, 60)
    knots = np.linspace(0, len(_FILTER_HZ), knot_count)
    ripple = np.interp(np.arange(len(_FILTER_HZ)), knots, rng.uniform(-ripple_db, ripple_db, knot_count))
    attenuation = 10 * np.abs(np.log2(_FILTER_HZ / centre_hz)) / octaves
    return unit_power(apply_filter(excitation, _FILTER_HZ, ripple - attenuation))


def _strikes(
    rng: np.random.Generator, centre_hz: float, ring_seconds: float, count: int, gap_seconds: tuple[float, float]
) -> Signal:
    """Strike one object `count` times. Each strike is a click, and a different mix of the object's decaying modes."""
    time = np.arange(round(min(_RING_TIME_CONSTANTS * ring_seconds, _MAX_STRIKE_SECONDS) * RATE)) / RATE
    mode_count = rng.integers(2, 12)
    mode_octaves = rng.normal(0, 0.8, (mode_count, 1))
    modes_hz = np.minimum(centre_hz * 2**mode_octaves, _HIGHEST_MODE_HZ)
    mode_seconds = ring_seconds * rng.uniform(0.3, 1.5, modes_hz.shape)
    modes = np.sin(2 * np.pi * modes_hz * time) * _decay(time, mode_seconds)
    click_noise = _through_band(rng, rng.standard_normal(len(time)), centre_hz=2 * centre_hz, octaves=2)
    click = click_noise * _decay(time, seconds=ring_seconds * rng.uniform(0.1, 1))

    typical_gap = rng.uniform(*gap_seconds)
    irregularity = rng.uniform(0.03, 0.6)
    gaps = typical_gap * np.exp(rng.normal(0, irregularity, count))
    onsets = (np.cumsum(gaps) * RATE).astype(int)
    onsets -= onsets[0]

    click_gain = _log_uniform(rng, 0.1, 4)
    sound = np.zeros(onsets[-1] + len(time))
    for onset in onsets:
        strike = rng.random(mode_count) @ modes + click_gain * click
        force = rng.uniform(0.3, 1)
        sound[onset : onset + len(time)] += strike * force
    return unit_power(sound)
