"""The five prosodic features beside FFV: loudness, voicing and spectral flux (Laskowski 2011, section 14.11.1)."""

import numpy as np

from turnscope.acoustics.ffv import SIZE
from turnscope.acoustics.spectrum import RATE, Signal, mel_bands

NAMES = ("log_energy", "delta_log_energy", "autocorrelation", "mel_flux", "log_mel_flux")

_PADDED = 768
_LAGS = slice(RATE // 600, RATE // 65)
_HAMMING = np.hamming(SIZE).astype(np.float32)
_MEL = mel_bands(np.fft.rfftfreq(_PADDED, 1 / RATE), 24)
_FLOOR = np.float32(1e-12)


def instantaneous(frames: Signal) -> Signal:
    """[frames - 1, NAMES] for [frames, SIZE] samples, of which the first is only compared with."""
    power = np.square(np.abs(np.fft.rfft(frames * _HAMMING, _PADDED, norm="ortho")))
    correlation = np.fft.irfft(power.astype(np.complex64), norm="forward")
    energy, lags = correlation[:, 0], correlation[:, _LAGS]
    peaks = (lags[:, 1:-1] > lags[:, :-2]) & (lags[:, 1:-1] >= lags[:, 2:])
    periodicity, mel = (lags[:, 1:-1] * peaks).max(axis=1) / (energy + _FLOOR), power @ _MEL
    log_energy = np.log(energy + _FLOOR)
    # Logarithms are taken above each frame's own floor, so that no feature but the first depends on the gain.
    log_mel = np.log1p(mel / (1e-6 * mel.sum(axis=1, keepdims=True) + _FLOOR))
    return np.column_stack([log_energy[1:], np.diff(log_energy), periodicity[1:], _flux(mel), _flux(log_mel)])


def _flux(rows: Signal) -> Signal:
    """The cosine distance from each row to the one before; zero between two silent ones."""
    rows = rows / (rows.max(axis=1, keepdims=True) + np.float32(1e-30))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + _FLOOR
    return np.asarray(np.square(np.diff(rows, axis=0)).sum(axis=1) / 2)
