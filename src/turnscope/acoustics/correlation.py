"""Cross-correlation maxima between tracks (Laskowski 2011, sections 9.2 and 11.7)."""

import numpy as np

from turnscope.acoustics.spectrum import Signal

LOW_RATE = 4_000
WINDOW = 600
"""150 ms of the band below 2 kHz, where bleed is still coherent."""

_LAGS = 80  # 20 ms either way: seven metres of air
_SIZE = 720
_HAMMING = np.hamming(WINDOW).astype(np.float32)
_TAPER = np.correlate(_HAMMING, _HAMMING, "full")[WINDOW - 1 - _LAGS : WINDOW + _LAGS]
_ABOVE_HUM = np.fft.rfftfreq(_SIZE, 1 / LOW_RATE) > 120


def correlation_peaks(windows: Signal) -> Signal:
    """[frames, tracks, tracks] peak heights for [tracks, frames, WINDOW] samples, with powers on the diagonal.

    Lags are compensated for the window's taper (section 11.7.2), and peaks are taken in magnitude, since a
    microphone may be wired with either polarity.
    """
    tracks, count, _ = windows.shape
    spectra = (np.fft.rfft(windows * _HAMMING, _SIZE, norm="ortho") * _ABOVE_HUM).swapaxes(0, 1)
    maxima = np.empty((count, tracks, tracks), np.float32)
    for track in range(tracks):
        lags = np.fft.irfft(spectra[:, track : track + 1] * spectra[:, track:].conj())
        near = np.abs(np.concatenate([lags[..., -_LAGS:], lags[..., : _LAGS + 1]], axis=-1) / _TAPER)
        maxima[:, track, track:] = maxima[:, track:, track] = near.max(axis=-1) * _SIZE
    return maxima
