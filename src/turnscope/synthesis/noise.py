"""Noise, filters and gains, for rooms and for synthetic sounds. All samples are at `RATE`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE

_DEVIATION_FLOOR = 1e-12
_FILTER_PADDING_SAMPLES = 256
"""Room for a filter to ring in, so that the end of a sound does not wrap around to its start."""
_NOISE_SHAPE_HZ = np.geomspace(10, RATE / 2, 40)
"""The frequencies at which the spectrum of coloured noise is specified."""


def unit_power(samples: NDArray[np.floating]) -> Signal:
    """Scale samples to unit power."""
    return np.asarray(samples / (samples.std() + _DEVIATION_FLOOR), np.float32)


def apply_filter(samples: NDArray[np.floating], hertz: ArrayLike, decibels: ArrayLike) -> Signal:
    """Apply a zero-phase filter whose gain is `decibels` at the rising frequencies `hertz`, and linear in between."""
    size = fft.next_fast_len(len(samples) + _FILTER_PADDING_SAMPLES, real=True)
    gains = 10 ** (np.asarray(decibels) / 20)
    response = np.interp(fft.rfftfreq(size, 1 / RATE), np.asarray(hertz), gains).astype(np.float32)
    output = fft.irfft(fft.rfft(samples, size) * response, size)
    return np.asarray(output[: len(samples)], np.float32)


def coloured_noise(rng: np.random.Generator, length: int, slope: float, corner: float = 100) -> Signal:
    """Draw `length` samples of noise of unit power, whose spectrum falls above `corner` Hz.

    A `slope` of 0 gives white noise, 1 pink and 2 brown.
    """
    white = rng.standard_normal(length, np.float32)
    decibels = -10 * slope * np.log10(1 + _NOISE_SHAPE_HZ / corner)
    return unit_power(apply_filter(white, _NOISE_SHAPE_HZ, decibels))


def wandering_gain(rng: np.random.Generator, length: int, seconds: float, decibels: float) -> Signal:
    """Draw a gain for each of `length` samples. It ramps to a random value within ±`decibels` every so many seconds."""
    ramp_samples = max(1, round(seconds * RATE))
    knot_levels = rng.uniform(-decibels, decibels, length // ramp_samples + 2)
    knots = (10 ** (knot_levels / 20)).astype(np.float32)
    # Broadcasting one ramp over all the knots is faster than `np.interp`.
    ramp = np.arange(ramp_samples, dtype=np.float32) / ramp_samples
    gains = knots[:-1, None] + np.diff(knots)[:, None] * ramp
    return np.asarray(gains, np.float32).ravel()[:length]
