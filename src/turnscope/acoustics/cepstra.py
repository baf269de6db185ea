"""Log-energy and mel-frequency cepstral coefficients (Laskowski 2011, section 11.5.1)."""

from functools import cache

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import HUM_HZ, RATE, mel_bands

COUNT = 13
"""The log-energy and 12 cepstral coefficients."""

_BANDS = 26
_PRE_EMPHASIS = 0.97
_POWER_FLOOR = np.float32(1e-13)
_DCT = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS) + 0.5, np.arange(1, COUNT))).astype(np.float32)
"""The [bands, coefficients] basis of the discrete cosine transform, without its constant term."""


def cepstra(windows: Signal) -> Signal:
    """Turn [..., samples] windows into [..., COUNT] values in dB: the energy, then cepstral coefficients 1 to 12."""
    size = windows.shape[-1]
    tapered = windows * np.hamming(size).astype(np.float32)
    power = np.square(np.abs(np.fft.rfft(tapered, norm="ortho")))
    levels = 10 * np.log10(power @ _band_weights(size) + _POWER_FLOOR)
    log_energy = levels[..., :1]
    coefficients = levels[..., 1:] @ _DCT / _BANDS
    return np.concatenate([log_energy, coefficients], axis=-1)


def with_deltas(values: Signal) -> Signal:
    """Append first and second differences in time to [tracks, frames, columns], which triples the columns."""
    padded = np.pad(values, ((0, 0), (1, 1), (0, 0)), mode="edge")
    previous = padded[:, :-2]
    following = padded[:, 2:]
    deltas = (following - previous) / 2
    double_deltas = following - 2 * values + previous
    return np.concatenate([values, deltas, double_deltas], axis=-1)


@cache
def _band_weights(size: int) -> Signal:
    """The [bins, 1 + bands] weights that sum a power spectrum into the energy above hum and the mel bands.

    Pre-emphasis is part of the mel bands' weights, so it does not affect the energy.
    """
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(2j * np.pi * hertz / RATE)) ** 2
    weights = np.column_stack([hertz > HUM_HZ, emphasis[:, None] * mel_bands(hertz, _BANDS)])
    return np.asarray(weights / size, np.float32)
