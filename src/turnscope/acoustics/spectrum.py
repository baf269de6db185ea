"""What detection keeps of the audio: each frame's level in 32 mel bands, and how periodic the frame is.

The detectors' weights were fitted to exactly these values, so any change here needs new model files.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal, framed

type Spectra = NDArray[np.int16]
"""[tracks, frames, COLUMNS] in steps of `UNIT`. They are integers so that eight tracks of four hours take 430 MB."""

RATE = 16_000
"""The sample rate in Hz at which audio is analysed."""
HOP = 320
"""The distance between frames in samples."""
STEP = HOP / RATE
"""The same in seconds. Frame `i` stands for the 20 ms from `i * STEP`, and is measured on the 40 ms around them."""
WINDOW = 2 * HOP
"""The length of a frame in samples."""

BANDS = 32
"""The first columns are the levels of so many mel bands, in dB of full scale."""
LEVEL = BANDS
"""The column of the level in the speech band, in dB of full scale."""
VOICING = BANDS + 1
"""The column of how well the best harmonic comb fits the spectrum, from 0 to about 100."""
PITCH = BANDS + 2
"""The column of that comb's pitch, on a logarithmic scale from 0 at 62 Hz to nearly 100 at 620 Hz."""
STEADINESS = BANDS + 3
"""The column of the cosine similarity between this frame's fine structure and the previous frame's, times 100."""
RIPPLE = BANDS + 4
"""The column of the depth of the fine structure relative to the whole spectrum, from 0 to about 100."""
COLUMNS = BANDS + 5

UNIT = 1 / 32
"""Multiplying a stored integer by this gives its column's own unit."""
SILENCE = -160.0
"""The level of digital silence in dB."""
HUM_HZ = 120
"""The frequency up to which the thesis's features leave sound out as hum."""

_MEL_BREAK_HZ = 700
_LOWEST_BAND_HZ = 50
_HIGHEST_BAND_HZ = 7_800
_SPEECH_BAND_CORNERS_HZ = (100, 200, 3_400, 4_000)
"""A trapezoid that leaves out hum, rumble and a breath's pop, and what a telephone would not carry."""
_HARMONIC_BINS = slice(3, 83)
"""75 to 2,050 Hz, where periodicity is measured."""
_ENVELOPE_WIDTH_HZ = 200
_LOWEST_PITCH_HZ = 62
_HIGHEST_PITCH_HZ = 620
_PITCH_CANDIDATES = 128

# These bring the columns that are not in dB to a range of about 100.
_VOICING_SCALE = 16
_PITCH_SCALE = 100 / _PITCH_CANDIDATES
_STEADINESS_SCALE = 100
_RIPPLE_SCALE = 150

_SILENT_POWER = np.float32(10 ** (SILENCE / 10))
_NORM_FLOOR = np.float32(1e-6)
_BIN_HZ = np.fft.rfftfreq(WINDOW, 1 / RATE)


def mel_bands(hertz: NDArray[np.floating], count: int) -> Signal:
    """The [frequencies, count] weights, from 0 to 1, of triangular mel bands from 50 to 7,800 Hz."""
    corners = np.geomspace(_LOWEST_BAND_HZ + _MEL_BREAK_HZ, _HIGHEST_BAND_HZ + _MEL_BREAK_HZ, count + 2) - _MEL_BREAK_HZ
    triangles = [np.interp(hertz, corners[band : band + 3], [0, 1, 0]) for band in range(count)]
    return np.array(triangles, np.float32).T


def _hann_window() -> Signal:
    """A periodic Hann window, scaled so that the powers of a one-sided spectrum add up to the mean square."""
    mean_square = 3 / 8
    return np.asarray(np.hanning(WINDOW + 1)[:-1] * np.sqrt(2 / mean_square / WINDOW), np.float32)


def _level_weights() -> Signal:
    """The [bins, BANDS + 1] weights that sum a power spectrum into the mel bands and the speech band."""
    speech_band = np.interp(_BIN_HZ, _SPEECH_BAND_CORNERS_HZ, [0, 1, 1, 0])
    return np.column_stack([mel_bands(_BIN_HZ, BANDS), speech_band]).astype(np.float32)


def _envelope_remover() -> Signal:
    """The [harmonic bins, harmonic bins] matrix that subtracts a Gaussian-smoothed copy from a spectrum."""
    hertz = _BIN_HZ[_HARMONIC_BINS]
    kernel = np.exp(-np.square(np.subtract.outer(hertz, hertz) / _ENVELOPE_WIDTH_HZ))
    return np.asarray(np.eye(len(hertz)) - kernel / kernel.sum(axis=0), np.float32)


def _harmonic_combs() -> Signal:
    """[pitch candidates, harmonic bins] cosines that peak at every multiple of the candidate, lowest pitch first."""
    periods = np.geomspace(1 / _LOWEST_PITCH_HZ, 1 / _HIGHEST_PITCH_HZ, _PITCH_CANDIDATES)
    return np.asarray(np.cos(2 * np.pi * np.outer(periods, _BIN_HZ[_HARMONIC_BINS])), np.float32)


_HANN = _hann_window()
_LEVEL_WEIGHTS = _level_weights()
_ENVELOPE_REMOVER = _envelope_remover()
_COMBS = _harmonic_combs()


def spectra(blocks: Iterable[Signal]) -> Iterator[Spectra]:
    """Measure consecutive [tracks, samples] blocks at `RATE`, and yield batches of [tracks, frames, COLUMNS]."""
    for windows in framed(blocks, WINDOW, HOP, repeat=1):
        yield np.array([measure_windows(track) for track in windows])


def measure_windows(windows: Signal) -> Spectra:
    """Measure [..., frames, WINDOW] samples, and return [..., frames - 1, COLUMNS] in steps of `UNIT`.

    The first window is left out of the result, since it only serves as the second one's predecessor.
    """
    # With its default norm, NumPy would compute the transform in double precision.
    magnitudes = np.abs(np.fft.rfft(windows * _HANN, norm="ortho")).reshape(-1, len(_BIN_HZ))
    columns = np.empty((len(magnitudes), COLUMNS), np.float32)
    columns[:, : LEVEL + 1] = 10 * np.log10(np.square(magnitudes) @ _LEVEL_WEIGHTS + _SILENT_POWER)
    _measure_periodicity(magnitudes, out=columns)
    columns = columns.reshape(*windows.shape[:-1], COLUMNS)
    return (columns[..., 1:, :] / UNIT).astype(np.int16)


def _measure_periodicity(magnitudes: Signal, out: Signal) -> None:
    """Fill the last four columns of `out` from [frames, bins] magnitudes. The first frame gets no steadiness."""
    # The square root keeps one strong resonance from passing for a pitch.
    compressed = np.sqrt(magnitudes[:, _HARMONIC_BINS])
    fine_structure = compressed @ _ENVELOPE_REMOVER
    norms = _row_norms(fine_structure)

    comb_scores = fine_structure @ _COMBS.T
    best = comb_scores.argmax(axis=1)
    out[:, VOICING] = comb_scores[np.arange(len(best)), best] * _VOICING_SCALE / norms
    out[:, PITCH] = best * _PITCH_SCALE

    products = _row_products(fine_structure[1:], fine_structure[:-1])
    out[1:, STEADINESS] = _STEADINESS_SCALE * products / (norms[1:] * norms[:-1])
    out[:, RIPPLE] = _RIPPLE_SCALE * norms / _row_norms(compressed)


def _row_products(left: Signal, right: Signal) -> Signal:
    return np.asarray(np.einsum("ij,ij->i", left, right))


def _row_norms(rows: Signal) -> Signal:
    return np.sqrt(_row_products(rows, rows)) + _NORM_FLOOR
