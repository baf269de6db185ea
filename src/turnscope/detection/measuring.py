"""The pass over the audio: everything that detection needs to know about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import COLUMNS, HOP, RATE, STEP, WINDOW, Signal, Spectra, spectra
from turnscope.core.progress import tracked
from turnscope.io.audio.tracks import Tracks

_BLOCK_FRAMES = 400
_CROSS_WINDOWS = 1_500
_CROSS_BINS = slice(8, 80, 3)  # 200 to 2,000 Hz
_HANN = np.hanning(WINDOW).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Measurements:
    spectra: Spectra
    cross: NDArray[np.complex128]
    """[frequencies, tracks, tracks] cross-spectra, from windows spread evenly over the recording."""


def measure(tracks: Tracks) -> Measurements:
    count, frames = len(tracks.names), ceil(tracks.seconds / STEP)
    found = np.zeros((count, frames, COLUMNS), np.int16)
    samples, stride = [], ceil(frames / 2 / _CROSS_WINDOWS)

    def blocks() -> Iterator[Signal]:
        reading = tracked("Reading", tracks.blocks(RATE, _BLOCK_FRAMES * HOP), frames / _BLOCK_FRAMES)
        for number, block in enumerate(reading):
            block = block[:, : max(1, frames - number * _BLOCK_FRAMES + 1) // 2 * WINDOW + WINDOW]
            chosen = block.reshape(count, -1, WINDOW)[:, -number * _BLOCK_FRAMES // 2 % stride :: stride]
            samples.append(np.fft.rfft(chosen * _HANN, norm="ortho")[..., _CROSS_BINS].T.astype(np.complex128))
            yield block

    done = 0
    for part in spectra(blocks()):
        part = part[:, : frames - done]
        found[:, done : done + part.shape[1]] = part
        done += part.shape[1]
    found[:, done:] = found[:, done - 1 : done]  # a codec may give a little less than it announced

    windows = np.concatenate(samples, axis=1)
    # Halfway to equal weights, so that neither one bang nor the noise in pauses decides.
    windows /= (np.square(np.abs(windows)).sum(axis=(0, 2), keepdims=True) + 1e-20) ** 0.25
    # In too few windows any track looks like a mix of the others.
    return Measurements(found, windows.conj().swapaxes(1, 2) @ windows * (windows.shape[1] >= 10 + 3 * count))
