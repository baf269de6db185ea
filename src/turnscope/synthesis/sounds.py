"""Made-up sounds that are neither speech nor laughter. Each has unit power, and is different every time."""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.synthesis.noise import filtered, unit, wandering

Random = np.random.Generator

_HERTZ = np.geomspace(30, RATE / 2, 240)


def breath(rng: Random) -> Signal:
    time = _time(rng, 0.2, 1.1)
    air = _throat(rng, rng.standard_normal(len(time)), tilt=rng.uniform(-8, 1))
    if rng.random() < 0.4:  # blown onto the microphone
        air += rng.uniform(0.3, 3) * _shaped(rng, rng.standard_normal(len(time)), rng.uniform(40, 200), 0.8)
    return unit(air * np.sin(np.pi * (time / time[-1]) ** rng.uniform(0.4, 1.3)).clip(0) ** rng.uniform(1, 2))


def cough(rng: Random) -> Signal:
    """One to four explosions of air, each dying away and often ending in a catch of the voice."""
    parts, pitch, seed = [], rng.uniform(110, 380), rng.integers(2**32)
    for number in range(rng.choice([1, 1, 2, 2, 3, 4])):
        time = _time(rng, 0.17, 0.5)
        attack = np.minimum(time / rng.uniform(0.003, 0.02), 1) * np.minimum((time[-1] - time) / 0.05, 1)
        blast = np.exp(-time / rng.uniform(0.02, 0.07)) + rng.uniform(0.1, 0.6) * np.exp(-time / rng.uniform(0.08, 0.3))
        voice = rng.uniform(0, 1.2) * np.exp(-time / rng.uniform(0.02, 0.06))
        if rng.random() < 0.55:
            voice += rng.uniform(0.1, 0.9) * np.exp(-np.square((time / time[-1] - rng.uniform(0.5, 0.8)) / 0.13))
        falling = pitch * rng.uniform(0.9, 1.2) * (1 - rng.uniform(0, 0.35) * time / time[-1])
        same = np.random.default_rng(seed), np.random.default_rng(seed)
        air = _throat(same[0], rng.standard_normal(len(time)), rng.uniform(-9, 0)) * wandering(rng, len(time), 0.01, 3)
        buzz = _throat(same[1], _pulses(rng, falling, rng.uniform(0.02, 0.25)), rng.uniform(-13, -5))
        parts += [(air * blast + buzz * voice) * attack * rng.uniform(0.6, 1) ** number, 0 * _time(rng, 0.01, 0.15)]
    return unit(np.concatenate(parts))


def throat_clearing(rng: Random) -> Signal:
    """A rough growl, mostly with the mouth shut, in one to three pushes."""
    parts, pitch, tilt = [], rng.uniform(70, 260), rng.uniform(-15, -4)
    for number in range(rng.choice([1, 1, 2, 2, 3])):
        time = _time(rng, 0.1, 0.5)
        rattle = 1 + rng.uniform(0.3, 1) * np.sin(
            2 * np.pi * np.cumsum(rng.uniform(18, 55) * _wobble(rng, time)) / RATE
        )
        pulses = _pulses(rng, pitch * _wobble(rng, time), rng.uniform(0.06, 0.4) / (1 + number))
        source = (pulses + rng.uniform(0.2, 1.5) * rng.standard_normal(len(time))) * rattle
        shape = np.minimum(time / rng.uniform(0.005, 0.05), 1) * (1 - time / time[-1]) ** rng.uniform(0.3, 1.5)
        parts += [_throat(rng, source, tilt) * shape * rng.uniform(0.4, 1), 0 * _time(rng, 0.01, 0.12)]
    return unit(np.concatenate(parts))


def knocks(rng: Random) -> Signal:
    """Bumps, knocks, steps, cups or typing: something struck once or repeatedly."""
    return _struck(rng, _log(rng, 60, 3_000), _log(rng, 0.004, 0.08), rng.choice([1, 1, 2, 3, 5, 12]), (0.08, 0.4))


def keys(rng: Random) -> Signal:
    return _struck(rng, rng.uniform(2_500, 6_000), _log(rng, 0.008, 0.08), int(rng.integers(4, 25)), (0.005, 0.07))


def rustle(rng: Random) -> Signal:
    """A page turning, or clothes against the microphone."""
    time = _time(rng, 0.2, 2.5)
    grains = rng.standard_normal(len(time)) * wandering(rng, len(time), _log(rng, 0.002, 0.02), rng.uniform(3, 18))
    grains *= wandering(rng, len(time), rng.uniform(0.05, 0.3), rng.uniform(3, 14)) * np.hanning(len(time)) ** 0.5
    return _shaped(rng, grains, _log(rng, 80, 6_000), rng.uniform(1, 3))


def creak(rng: Random) -> Signal:
    """A chair, a hinge or a squeaking pen."""
    time = _time(rng, 0.08, 0.9)
    rate = _log(rng, 15, 60) if rng.random() < 0.5 else _log(rng, 400, 2_500)
    source = _pulses(rng, rate * wandering(rng, len(time), rng.uniform(0.05, 0.4), 3), rng.uniform(0, 0.1))
    return unit(_shaped(rng, source, _log(rng, 400, 4_000), 1.5, ripple=14) * np.hanning(len(time)) ** 0.4)


def beeps(rng: Random) -> Signal:
    """A telephone, a computer, or a mobile's interference."""
    base, notes, duty = _log(rng, 150, 2_500), [], rng.uniform(0.4, 1)
    time, strengths = _time(rng, 0.03, 0.6), rng.random(12) ** 3 / np.arange(1, 13) ** rng.uniform(0, 2)
    shape = (time < duty * time[-1]) * np.exp(-time * rng.choice([0, 4, 15]))
    for step in rng.choice([0, 0, *rng.integers(-7, 8, rng.integers(4))], rng.integers(1, 2 + int(2 / time[-1]))):
        hertz = base * 2 ** (step / 12) * np.arange(1, 13)
        notes.append((strengths * (hertz < RATE / 2)) @ np.sin(2 * np.pi * np.outer(hertz, time)) * shape)
    return unit(np.concatenate(notes))


FROM_THE_MOUTH = (cough, throat_clearing)
FROM_THE_HANDS = (knocks, knocks, keys, rustle, rustle, creak, beeps)


def _log(rng: Random, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _time(rng: Random, shortest: float, longest: float) -> NDArray[np.float64]:
    return np.arange(round(_log(rng, shortest, longest) * RATE)) / RATE


def _wobble(rng: Random, time: NDArray[np.float64]) -> Signal:
    return wandering(rng, len(time), 0.06, 1.8)


def _pulses(rng: Random, hertz: NDArray[np.floating], jitter: float) -> Signal:
    """A pulse train whose periods and heights are uneven by the share `jitter`."""
    phase = np.cumsum(hertz) / RATE
    due = np.cumsum(np.exp(jitter * rng.standard_normal(int(phase[-1]) + 1))) - 1
    train = np.zeros(len(phase) + 1)
    train[phase.searchsorted(due)] = np.exp(2 * jitter * rng.standard_normal(len(due)))
    return unit(train[:-1])


def _throat(rng: Random, source: NDArray[np.floating], tilt: float) -> Signal:
    """Through the resonances of a vocal tract, with `tilt` dB per octave above 400 Hz."""
    formants = rng.uniform([250, 900, 2_100, 3_200, 4_300], [850, 2_000, 3_000, 4_200, 6_000])
    peaks = rng.uniform(4, 28, 5) @ (1 / (1 + np.square((_HERTZ - formants[:, None]) / rng.uniform(80, 300, (5, 1)))))
    slopes = tilt * np.log2(1 + _HERTZ / 400) - 10 * np.log2(1 + rng.uniform(50, 250) / _HERTZ)
    return unit(filtered(source, _HERTZ, peaks + slopes))


def _shaped(rng: Random, source: NDArray[np.floating], centre: float, octaves: float, ripple: float = 6) -> Signal:
    knots = np.linspace(0, len(_HERTZ), rng.integers(6, 60))
    bumps = np.interp(np.arange(len(_HERTZ)), knots, rng.uniform(-ripple, ripple, len(knots)))
    return unit(filtered(source, _HERTZ, bumps - 10 * np.abs(np.log2(_HERTZ / centre)) / octaves))


def _struck(rng: Random, centre: float, ring: float, count: int, gaps: tuple[float, float]) -> Signal:
    time = np.arange(round(min(8 * ring, 0.5) * RATE)) / RATE
    hertz = np.minimum(centre * 2 ** rng.normal(0, 0.8, (rng.integers(2, 12), 1)), 7_800)
    modes = np.sin(2 * np.pi * hertz * time) * np.exp(-time / (ring * rng.uniform(0.3, 1.5, hertz.shape)))
    click = _shaped(rng, rng.standard_normal(len(time)), 2 * centre, 2) * np.exp(-time / (ring * rng.uniform(0.1, 1)))
    pace = rng.uniform(*gaps)
    onsets = (np.cumsum(pace * np.exp(rng.normal(0, rng.uniform(0.03, 0.6), count))) * RATE).astype(int)
    sound, hardness = np.zeros(onsets[-1] - onsets[0] + len(time)), _log(rng, 0.1, 4)
    for onset in onsets - onsets[0]:
        sound[onset : onset + len(time)] += (rng.random(len(hertz)) @ modes + hardness * click) * rng.uniform(0.3, 1)
    return unit(sound)
