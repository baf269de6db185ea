"""Noise and filters, for rooms and for made-up sounds."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from turnscope.acoustics.spectrum import RATE, Signal


def unit(samples: NDArray[np.floating]) -> Signal:
    return np.asarray(samples / (samples.std() + 1e-12), np.float32)


def filtered(samples: NDArray[np.floating], hertz: NDArray[np.floating], decibels: NDArray[np.floating]) -> Signal:
    """With the gain that runs through the given points, and no delay."""
    size = fft.next_fast_len(len(samples) + 256, real=True)
    gain = np.interp(fft.rfftfreq(size, 1 / RATE), hertz, 10 ** (decibels / 20)).astype(np.float32)
    return np.asarray(fft.irfft(fft.rfft(samples, size) * gain, size)[: len(samples)], np.float32)


def coloured(rng: np.random.Generator, length: int, slope: float, corner: float = 100) -> Signal:
    """Noise of unit power whose spectrum falls above `corner` Hz: `slope` 0 is white and 1 is pink."""
    hertz = np.geomspace(10, RATE / 2, 40)
    return unit(filtered(rng.standard_normal(length, np.float32), hertz, -10 * slope * np.log10(1 + hertz / corner)))


def wandering(rng: np.random.Generator, length: int, seconds: float, decibels: float) -> Signal:
    """A gain that moves to a new value, within `decibels` either way, about every so many seconds."""
    span = max(1, round(seconds * RATE))
    gains = (10 ** (rng.uniform(-decibels, decibels, length // span + 2) / 20)).astype(np.float32)
    ramp = np.arange(span, dtype=np.float32) / span
    return np.asarray(gains[:-1, None] + np.diff(gains)[:, None] * ramp, np.float32).ravel()[:length]
