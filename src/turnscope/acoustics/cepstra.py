"""Log-energy and mel cepstra (Laskowski 2011, section 11.5.1)."""

from functools import cache

import numpy as np

from turnscope.acoustics.spectrum import RATE, Signal, mel_bands

COUNT = 13

_BANDS = 26
_COSINES = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS) + 0.5, np.arange(1, COUNT))).astype(np.float32)
_FLOOR = np.float32(1e-13)


@cache
def _weights(size: int) -> Signal:
    """Each frequency's part in the energy above hum, and after pre-emphasis by 0.97 in each band."""
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    emphasis = np.abs(1 - 0.97 * np.exp(2j * np.pi * hertz / RATE)) ** 2
    parts = np.column_stack([hertz > 120, emphasis[:, None] * mel_bands(hertz, _BANDS)])
    return np.asarray(parts / size, np.float32)


def cepstra(windows: Signal) -> Signal:
    """[..., COUNT] for [..., samples]: the energy in dB, then cepstral coefficients 1 to 12."""
    size = windows.shape[-1]
    power = np.square(np.abs(np.fft.rfft(windows * np.hamming(size).astype(np.float32), norm="ortho")))
    levels = 10 * np.log10(power @ _weights(size) + _FLOOR)
    return np.concatenate([levels[..., :1], levels[..., 1:] @ _COSINES / _BANDS], axis=-1)


def with_differences(values: Signal) -> Signal:
    """[tracks, frames, columns] followed by their first and second differences in time."""
    padded = np.pad(values, ((0, 0), (1, 1), (0, 0)), mode="edge")
    before, after = padded[:, :-2], padded[:, 2:]
    return np.concatenate([values, (after - before) / 2, after - 2 * values + before], axis=-1)
