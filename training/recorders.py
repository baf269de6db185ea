"""What microphones and recorders do to a training scene's tracks."""

import numpy as np
from scipy.signal import lfilter

from turnscope.acoustics.spectrum import RATE
from turnscope.detection.training.learning import UNKNOWN
from turnscope.synthesis.codecs import coded
from turnscope.synthesis.noise import coloured, filtered, unit, wandering
from turnscope.synthesis.voices import TICK_SAMPLES


def coloured_anew(rng, samples: np.ndarray, depth: float) -> np.ndarray:
    hertz = np.geomspace(60, 8000, 9)
    return filtered(samples, hertz, rng.normal(0, depth, 9) + rng.normal(0, depth / 2.5) * np.log2(hertz / 600))


def recorded(rng, tracks: np.ndarray, labels: np.ndarray, call: bool, noisy: bool = False) -> np.ndarray:
    """Noise, tone, latency, gates, mutes, clipping and codecs. Labels are cleared where a track is muted."""
    length, noise = tracks.shape[1], rng.choice([rng.uniform(25, 60), rng.uniform(12, 80)], p=[0.7, 0.3])
    noise = rng.uniform(10, 35) if noisy else noise
    spread, gating, clipping, latent = rng.choice([2, 4, 12]), *(rng.random(3) < [0.4 if call else 0.1, 0.1, 0.15])
    codec = rng.choice(
        ["", "opus", "mp3", "telephone"], p=[0.35, 0.03, 0.02, 0.6] if call else [0.92, 0.01, 0.03, 0.04]
    )
    fan = rng.random() < 0.1 and np.arange(length) // rng.integers(8 * RATE, 30 * RATE) % 2 == rng.integers(2)
    depth, time = rng.uniform(0, 4), np.arange(RATE) / RATE
    for track, label in zip(tracks, labels, strict=True):
        if latent:
            track[:] = np.roll(track, rng.integers(-130, 130))
        hiss = unit(coloured_anew(rng, coloured(rng, length, rng.uniform(0, 2.2)), 3))
        if rng.random() < 0.15:
            mains = rng.choice([50, 60, 100, 120, 217]) * np.arange(1, 13)
            hiss += np.tile(
                rng.random(12) ** 4 @ np.sin(2 * np.pi * np.outer(mains, time)), length // RATE
            ) * rng.uniform(0, 3)
        if rng.random() < 0.25:
            hiss *= wandering(rng, length, rng.uniform(0.1, 3), rng.uniform(1, 6))
        if fan is not False:
            hiss *= np.where(fan, np.float32(10 ** (min(rng.uniform(5, 20), noise - 12) / 20)), np.float32(1))
        track += hiss * np.float32(10 ** (-max(10, noise + rng.uniform(-spread, spread)) / 20))
        track[:] = coloured_anew(rng, track, depth)
        if rng.random() < 0.07:  # a compressor
            power = lfilter([0.1], [1, -0.9], np.square(track).reshape(-1, TICK_SAMPLES).mean(axis=1))
            track *= np.repeat((1 + power / 10 ** rng.uniform(-2.5, -0.5)) ** -rng.uniform(0.1, 0.35), TICK_SAMPLES)
        if gating and rng.random() < 0.7:
            level = np.square(track).reshape(-1, TICK_SAMPLES).mean(axis=1)
            opened = label > 0 if rng.random() < 0.3 else level > 10 ** (-rng.uniform(14, 38) / 10)
            opened = np.convolve(opened, np.ones(rng.integers(5, 40)))[rng.integers(4) :][: len(level)] > 0
            track *= np.repeat(np.where(opened, 1, rng.choice([0, 0, 0.01, 0.1])).astype(np.float32), TICK_SAMPLES)
        if rng.random() < 0.06:
            first = int(rng.integers(-1000, len(label)))
            muted = slice(max(0, first), max(0, first + int(rng.integers(200, 3000))))
            track[muted.start * TICK_SAMPLES : muted.stop * TICK_SAMPLES] = 0
        gone = ~track.reshape(-1, TICK_SAMPLES).any(axis=1)
        label[gone & (label > 0)] = UNKNOWN
        label[np.convolve(~gone, np.ones(31), "same") == 0] = 0
        if clipping:
            track[:] = track.clip(*np.array([-1, 1]) * rng.uniform(0.4, 3))
        track *= np.float32(0.02 * 10 ** (rng.uniform(-11, 11) / 20))
        if codec:
            track[:] = coded(track, codec)
        elif rng.random() < 0.1:
            edge = rng.choice([3_600, 5_000, 7_000])
            track[:] = filtered(track, np.array([0, 150, 300, edge, edge + 400]), np.array([-30, -15, 0, 0, -90]))
    return np.round(tracks * 32_768) / np.float32(32_768) if rng.random() < 0.5 else tracks
