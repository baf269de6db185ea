"""The five prosodic features beside FFV: loudness, voicing and spectral flux (Laskowski 2011, section 14.11.1)."""

import numpy as np

from turnscope.acoustics.decibels import Floats
from turnscope.acoustics.ffv import SIZE
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE, mel_bands

NAMES = ("log_energy", "delta_log_energy", "autocorrelation", "mel_flux", "log_mel_flux")

_HIGHEST_PITCH_HZ = 600
_LOWEST_PITCH_HZ = 65
_PITCH_LAGS = slice(RATE // _HIGHEST_PITCH_HZ, RATE // _LOWEST_PITCH_HZ)
_FFT_SIZE = 768
"""At least a frame and the longest lag, so that the autocorrelation does not wrap around."""
_MEL_BANDS = 24
_MEL_WEIGHTS = mel_bands(np.fft.rfftfreq(_FFT_SIZE, 1 / RATE), _MEL_BANDS)
_HAMMING = np.hamming(SIZE).astype(np.float32)

_RELATIVE_FLOOR = 1e-6
"""The share of a frame's power above which its bands' logarithms are taken, so that they do not depend on the gain."""
_FLOOR = np.float32(1e-12)
_PEAK_FLOOR = np.float32(1e-30)


def instantaneous_features(frames: Signal) -> Signal:
    """Measure the features in `NAMES`. Only `log_energy` depends on the gain.

    Args:
        frames: [frames, SIZE] samples without pre-emphasis. The first only serves as the second one's predecessor.

    Returns:
        [frames - 1, 5] values. The energies are natural logarithms, and the other three lie between 0 and 1.
    """
    power = np.square(np.abs(np.fft.rfft(frames * _HAMMING, _FFT_SIZE, norm="ortho")))
    autocorrelation = np.fft.irfft(power.astype(np.complex64), norm="forward")
    energy = autocorrelation[:, 0] + _FLOOR
    log_energy = np.log(energy)
    periodicity = _highest_peak(autocorrelation[:, _PITCH_LAGS]) / energy

    mel = power @ _MEL_WEIGHTS
    mel_floor = _RELATIVE_FLOOR * mel.sum(axis=1, keepdims=True) + _FLOOR
    log_mel = np.log1p(mel / mel_floor)
    return np.column_stack([log_energy[1:], np.diff(log_energy), periodicity[1:], _flux(mel), _flux(log_mel)])


def _highest_peak(autocorrelation: Floats) -> Floats:
    """The highest local maximum in each row of [frames, lags], or zero where none is positive."""
    inner = autocorrelation[:, 1:-1]
    is_peak = (inner > autocorrelation[:, :-2]) & (inner >= autocorrelation[:, 2:])
    # Masking by multiplication is faster than `np.where`.
    return np.asarray((inner * is_peak).max(axis=1))


def _flux(bands: Signal) -> Signal:
    """The cosine distance from each row of [frames, bands] to the one before. It is zero between two silent rows."""
    # Scaling by the peak first keeps the squares in the norm within single precision.
    directions = bands / (bands.max(axis=1, keepdims=True) + _PEAK_FLOOR)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + _FLOOR
    return np.asarray(np.square(np.diff(directions, axis=0)).sum(axis=1) / 2)
