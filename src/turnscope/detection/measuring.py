"""The pass over the audio, which decodes it and keeps everything that later stages need to know about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import COLUMNS, HOP, RATE, STEP, WINDOW, Spectra, spectra
from turnscope.core.progress import tracked
from turnscope.io.audio.tracks import Tracks

type CrossSpectra = NDArray[np.complex128]
"""[frequencies, tracks, tracks]."""

_BLOCK_FRAMES = 400
"""How many frames are decoded and measured at a time. It is even, so that a block holds whole windows."""

_CROSS_WINDOWS = 1_500
"""The most windows that the cross-spectra are estimated from."""
WINDOW_HZ = np.arange(200, 2_000, 75)
"""The frequencies of the complex spectra that are kept."""
_FEWEST_CROSS_WINDOWS = 10
_CROSS_WINDOWS_PER_TRACK = 3
_POWER_FLOOR = 1e-20
_WEIGHTING_EXPONENT = 0.25
"""Dividing by power to this exponent goes halfway to equal weights, so that neither a bang nor the noise decides."""
_PHASES = np.outer(np.arange(WINDOW) / RATE, 2 * np.pi * WINDOW_HZ)
_FOURIER = (np.hanning(WINDOW)[:, None] * np.exp(-1j * _PHASES) / np.sqrt(WINDOW)).astype(np.complex64).view(np.float32)
"""[WINDOW, real and imaginary parts]: a Hann-windowed transform. For so few frequencies it is faster than an FFT."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """What one pass over the audio gives."""

    spectra: Spectra
    """[tracks, frames, COLUMNS]: band levels and periodicity."""
    cross_spectra: CrossSpectra
    """From windows that are spread evenly over the recording. All zero if it is too short to estimate them."""
    windows: NDArray[np.complex64]
    """[frequencies, windows, tracks]: the complex spectra of those windows, at `WINDOW_HZ`."""
    window_frames: NDArray[np.intp]
    """[windows]: the frame that is nearest to each."""
    peaks: Signal
    """[tracks, stretches]: the largest magnitude of the samples in each stretch of `WINDOW` samples."""
    loudest: Signal
    """[tracks, blocks, WINDOW]: the samples of each block's stretch with the highest peak."""


def measure(tracks: Tracks) -> Measurements:
    """Decode the tracks at 16 kHz, block by block, and measure every frame. Few samples are kept."""
    frames = ceil(tracks.seconds / STEP)
    all_spectra = np.zeros((len(tracks.names), frames, COLUMNS), np.int16)
    sampler = _WindowSampler(frames)

    blocks = tracked("Reading", tracks.blocks(RATE, _BLOCK_FRAMES * HOP), frames / _BLOCK_FRAMES)
    measured = 0
    for block_spectra in spectra(sampler.sample(blocks)):
        count = min(block_spectra.shape[1], frames - measured)
        all_spectra[:, measured : measured + count] = block_spectra[:, :count]
        measured += count
    # A codec may give a little less than it announced, so the last frame is repeated.
    all_spectra[:, measured:] = all_spectra[:, measured - 1 : measured]
    return sampler.measurements(all_spectra)


class _WindowSampler:
    """Keeps what the spectra leave out, phases and peaks, as the blocks go by. That saves decoding them twice."""

    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._stride = ceil(frames / 2 / _CROSS_WINDOWS)  # windows do not overlap here, so each spans two frames
        self._windows: list[NDArray[np.complex64]] = []
        self._peaks: list[Signal] = []
        self._loudest: list[Signal] = []

    def sample(self, blocks: Iterator[Signal]) -> Iterator[Signal]:
        """Pass the blocks on, without most of the last one's padding."""
        for index, block in enumerate(blocks):
            first_frame = index * _BLOCK_FRAMES
            windows_left = max(1, self._frames - first_frame + 1) // 2
            block = block[:, : (windows_left + 1) * WINDOW]
            windows = block.reshape(len(block), -1, WINDOW)

            first_chosen = -first_frame // 2 % self._stride
            chosen = windows[:, first_chosen :: self._stride]
            self._windows.append((chosen @ _FOURIER).view(np.complex64).T)

            peaks = np.abs(windows).max(axis=2)
            self._peaks.append(peaks)
            self._loudest.append(windows[np.arange(len(windows)), peaks.argmax(axis=1)])
            yield block

    def measurements(self, all_spectra: Spectra) -> Measurements:
        """What was kept, beside the spectra of the same blocks."""
        windows = np.concatenate(self._windows, axis=1)
        return Measurements(
            spectra=all_spectra,
            cross_spectra=_cross_spectra(windows.astype(np.complex128)),
            windows=windows,
            window_frames=np.minimum(2 * self._stride * np.arange(windows.shape[1]), self._frames - 1),
            peaks=np.concatenate(self._peaks, axis=1),
            loudest=np.stack(self._loudest, axis=1),
        )


def _cross_spectra(windows: NDArray[np.complex128]) -> CrossSpectra:
    """The weighted sum of the cross-spectra of [frequencies, windows, tracks]."""
    frequencies, count, tracks = windows.shape
    if count < _FEWEST_CROSS_WINDOWS + _CROSS_WINDOWS_PER_TRACK * tracks:
        # In too few windows any track looks like a mix of the others.
        return np.zeros((frequencies, tracks, tracks), np.complex128)
    powers = np.square(np.abs(windows)).sum(axis=(0, 2), keepdims=True)
    weighted = windows / (powers + _POWER_FLOOR) ** _WEIGHTING_EXPONENT
    return np.asarray(weighted.conj().swapaxes(1, 2) @ weighted)
