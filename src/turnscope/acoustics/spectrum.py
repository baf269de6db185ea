"""What detection keeps of the audio: each frame's level in 32 bands, and how periodic it is."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal as Signal
from turnscope.acoustics.framing import framed

Spectra = NDArray[np.int16]
"""[tracks, frames, COLUMNS] in steps of `UNIT`, so that eight tracks of four hours take 430 MB."""

RATE = 16_000
HOP = 320
STEP = HOP / RATE
"""Frame `i` stands for the 20 ms from `i * STEP`, and is measured on the 40 ms around them."""
WINDOW = 2 * HOP

BANDS = 32
LEVEL, VOICING, PITCH, STEADINESS, RIPPLE, COLUMNS = range(BANDS, BANDS + 6)
"""The columns after the bands. Bands and `LEVEL` are in dB of full scale, the others from 0 to about 100."""
UNIT = 1 / 32
SILENCE = -160.0
"""The level of digital silence."""

_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)
_HANN = (np.hanning(WINDOW + 1)[:-1] * np.sqrt(16 / 3 / WINDOW)).astype(np.float32)
_HARMONICS = slice(3, 83)  # 75 to 2,050 Hz
_PERIODS = np.geomspace(1 / 62, 1 / 620, 128)
_COSINES = np.cos(2 * np.pi * np.outer(_PERIODS, _HERTZ[_HARMONICS])).astype(np.float32)


def mel_bands(hertz: NDArray[np.floating], count: int) -> Signal:
    """[frequencies, count] weights of triangular bands from 50 to 7,800 Hz."""
    corners = np.geomspace(750, 8_500, count + 2) - 700
    triangles = [np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(count)]
    return np.array(triangles, np.float32).T


# The level leaves out hum, rumble and a breath's pop, and what a telephone would not carry.
_WEIGHTS = np.column_stack([mel_bands(_HERTZ, BANDS), np.interp(_HERTZ, [100, 200, 3_400, 4_000], [0, 1, 1, 0])])
_WEIGHTS = _WEIGHTS.astype(np.float32)
_NEARBY = np.exp(-np.square(np.subtract.outer(_HERTZ[_HARMONICS], _HERTZ[_HARMONICS]) / 200))
_DETAIL = (np.eye(len(_NEARBY)) - _NEARBY / _NEARBY.sum(axis=0)).astype(np.float32)


def spectra(blocks: Iterable[Signal]) -> Iterator[Spectra]:
    """The frames of consecutive [tracks, samples] blocks."""
    for windows in framed(blocks, WINDOW, HOP, repeat=1):
        yield np.array([measure_windows(track) for track in windows])


def measure_windows(windows: Signal) -> Spectra:
    """[..., frames - 1, COLUMNS] for [..., frames, WINDOW]: the first only serves as the second one's predecessor."""
    magnitude = np.abs(np.fft.rfft(windows * _HANN, norm="ortho"))  # the default norm computes in double precision
    magnitude = magnitude.reshape(-1, len(_HERTZ))
    found = np.empty((len(magnitude), COLUMNS), np.float32)
    found[:, :VOICING] = 10 * np.log10(np.square(magnitude) @ _WEIGHTS + np.float32(10 ** (SILENCE / 10)))

    # Roots keep one strong resonance from passing for a pitch; what is left after smoothing them is the harmonics.
    roots = np.sqrt(magnitude[:, _HARMONICS])
    detail = roots @ _DETAIL
    size = np.sqrt(np.einsum("ij,ij->i", detail, detail)) + np.float32(1e-6)
    combs = detail @ _COSINES.T
    best = combs.argmax(axis=1)
    found[:, VOICING] = combs[np.arange(len(best)), best] * 16 / size
    found[:, PITCH] = best * (100 / len(_PERIODS))
    found[1:, STEADINESS] = 100 * np.einsum("ij,ij->i", detail[1:], detail[:-1]) / (size[1:] * size[:-1])
    found[:, RIPPLE] = 150 * size / (np.sqrt(np.einsum("ij,ij->i", roots, roots)) + np.float32(1e-6))
    return (found.reshape(*windows.shape[:-1], COLUMNS)[..., 1:, :] / UNIT).astype(np.int16)
