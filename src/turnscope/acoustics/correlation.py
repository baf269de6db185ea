"""Cross-correlation maxima between tracks (Laskowski 2011, sections 9.2 and 11.7)."""

import numpy as np

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import HUM_HZ

LOW_RATE = 4_000
"""The sample rate in Hz. It keeps the band below 2 kHz, where bleed is still coherent."""
WINDOW = 600
"""The length of a frame in samples: 150 ms."""

_MAX_LAG = 80
"""In samples: 20 ms either way, in which sound travels seven metres."""
_FFT_SIZE = 720
"""At least `WINDOW + _MAX_LAG`, so that no lag wraps around."""
_HAMMING = np.hamming(WINDOW).astype(np.float32)
_TAPER = np.correlate(_HAMMING, _HAMMING, "full")[WINDOW - 1 - _MAX_LAG : WINDOW + _MAX_LAG]
"""The window's autocorrelation at each lag, from `-_MAX_LAG` to `_MAX_LAG`."""
_ABOVE_HUM = np.fft.rfftfreq(_FFT_SIZE, 1 / LOW_RATE) > HUM_HZ


def correlation_peaks(windows: Signal) -> Signal:
    """The greatest cross-correlation of each pair of tracks in each frame.

    Lags are compensated for the window's taper (section 11.7.2). Peaks are taken in magnitude, since a microphone may
    be wired with either polarity.

    Args:
        windows: [tracks, frames, WINDOW] samples at `LOW_RATE`.

    Returns:
        Symmetric [frames, tracks, tracks] mean products of samples, with each track's power on the diagonal.
    """
    tracks, frames, _ = windows.shape
    spectra = np.fft.rfft(windows * _HAMMING, _FFT_SIZE, norm="ortho") * _ABOVE_HUM
    spectra = spectra.swapaxes(0, 1)
    maxima = np.empty((frames, tracks, tracks), np.float32)
    for track in range(tracks):
        # Each track is correlated with itself and the later ones, and symmetry gives the rest.
        circular = np.fft.irfft(spectra[:, track : track + 1] * spectra[:, track:].conj())
        correlation = np.concatenate([circular[..., -_MAX_LAG:], circular[..., : _MAX_LAG + 1]], axis=-1)
        peaks = np.abs(correlation / _TAPER).max(axis=-1) * _FFT_SIZE
        maxima[:, track, track:] = peaks
        maxima[:, track:, track] = peaks
    return maxima
