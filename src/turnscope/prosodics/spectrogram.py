"""The whole FFV spectrum of a stretch of one track."""

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.acoustics import ffv
from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.core.errors import InputError
from turnscope.detection.api import open_tracks
from turnscope.detection.preparing import aligned
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLOCK_FRAMES = 128
_LONGEST_SPECTROGRAM = 600


@dataclass(frozen=True, eq=False, repr=False)
class Spectrogram:
    """The whole FFV spectrum of one track."""

    times: NDArray[np.float64]
    slopes: NDArray[np.float64]
    """Of each of the 512 points, in octaves per second."""
    values: Signal
    """[frames, 512]."""
    samples: Signal
    """The same stretch at 16 kHz."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw it on Matplotlib axes."""
        from turnscope.prosodics.figure import draw

        return draw(self.times, self.slopes, self.values, self.samples, ax)


def ffv_spectrogram(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    track: int = 0,
    start: float = 0,
    end: float | None = None,
) -> Spectrogram:
    """Of up to ten minutes of one track."""
    return spectrogram_of(aligned(open_tracks(audio, rate)), track, start, end)


def spectrogram_of(tracks: Tracks, track: int, start: float, end: float | None) -> Spectrogram:
    end = tracks.seconds if end is None else min(end, tracks.seconds)
    if not 0 <= track < len(tracks.names):
        raise InputError(f"there is no track {track}; they are numbered from 0 to {len(tracks.names) - 1}")
    if not 0 <= start < end <= start + _LONGEST_SPECTROGRAM:
        raise InputError(f"choose a start and an end within the recording, up to {_LONGEST_SPECTROGRAM} s apart")
    first, last = int(start / ffv.STEP), ceil(end / ffv.STEP)
    (samples,) = tracks.excerpts([(track, first * ffv.HOP - ffv.MARGIN)], RATE, (last - first) * ffv.HOP + ffv.OVERHANG)
    frames, points = ffv.frames_in(samples), tuple(range(ffv.SIZE))
    values = np.vstack(
        [ffv.spectrum(frames[at : at + _BLOCK_FRAMES], points) for at in range(0, len(frames), _BLOCK_FRAMES)]
    )
    slopes = np.arange(-ffv.CENTRE, ffv.CENTRE, dtype=np.float64) * ffv.OCTAVES_PER_SECOND
    return Spectrogram(
        (np.arange(first, last) + 0.5) * ffv.STEP, slopes, values, samples[ffv.MARGIN :][: len(values) * ffv.HOP]
    )
