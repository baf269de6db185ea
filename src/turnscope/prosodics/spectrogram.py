"""The whole FFV spectrum of a stretch of audio, frame by frame (Laskowski 2011, section 9.5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.acoustics import ffv
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.core.errors import InputError
from turnscope.detection.api import open_tracks
from turnscope.detection.pipeline import aligned
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike
from turnscope.prosodics.features import BLOCK_FRAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_SECONDS = 600
_ALL_POINTS = tuple(range(ffv.SIZE))


@dataclass(frozen=True, eq=False, repr=False)
class Spectrogram:
    """The FFV spectrum of one track in frames that are 8 ms apart. `ffv_spectrogram` returns it."""

    times: NDArray[np.float64]
    """[frames]: the middle of each frame, in seconds from the start of the recording."""
    slopes: NDArray[np.float64]
    """[512]: the rate of pitch change that each point stands for, in octaves per second."""
    values: Signal
    """[frames, 512]: how well each slope fits each frame, as a cosine similarity from 0 to 1."""
    samples: Signal
    """The audio of the same stretch, at 16 kHz."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the slopes within 9 octaves per second against time. It needs the `plot` extra.

        Args:
            ax: The Matplotlib axes to draw on. By default a figure is made.

        Returns:
            The axes that were drawn on.
        """
        from turnscope.prosodics.figure import draw_spectrogram

        return draw_spectrogram(self.times, self.slopes, self.values, self.samples, ax)


def ffv_spectrogram(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    track: int = 0,
    start: float = 0,
    end: float | None = None,
) -> Spectrogram:
    """Compute all 512 points of the fundamental frequency variation spectrum, for up to ten minutes of one track.

    The method is that of Laskowski (2011, equations 9.46 to 9.49).

    Args:
        audio: One audio file or several, or an array of samples in one or two axes, of which the longer is time.
        rate: The sample rate in Hz, if `audio` is an array.
        track: The number of the track, from 0.
        start: Where to start, in seconds.
        end: Where to end, in seconds. By default it is the end of the recording.

    Returns:
        The spectrum of each frame, with its axes.

    Raises:
        InputError: If the audio cannot be read, there is no such track, or the stretch is empty or too long.

    Examples:
        >>> spectrogram = ts.ffv_spectrogram(ts.demo().conversation.sources[0], start=1, end=2)
        >>> spectrogram.values.shape
        (125, 512)
        >>> spectrogram.slopes[255:258].round(2).tolist()
        [-0.98, 0.0, 0.98]
    """
    return spectrogram_of(aligned(open_tracks(audio, rate)), track, start, end)


def spectrogram_of(tracks: Tracks, track: int, start: float, end: float | None) -> Spectrogram:
    """The spectrogram of the track with that number, from `start` to `end` in seconds."""
    if not 0 <= track < len(tracks.names):
        raise InputError(f"there is no track {track}; they are numbered from 0 to {len(tracks.names) - 1}")
    return _read_spectrograms(tracks, [track], start, end)[0]


def spectrograms_of(tracks: Tracks, start: float, end: float | None) -> dict[str, Spectrogram]:
    """Every track's spectrogram by its name, from `start` to `end` in seconds. The audio is read once."""
    spectrograms = _read_spectrograms(tracks, range(len(tracks.names)), start, end)
    return dict(zip(tracks.names, spectrograms, strict=True))


def _read_spectrograms(tracks: Tracks, numbers: Sequence[int], start: float, end: float | None) -> list[Spectrogram]:
    end = tracks.seconds if end is None else min(end, tracks.seconds)
    if not 0 <= start < end <= start + _MAX_SECONDS:
        raise InputError(f"choose a start and an end within the recording, up to {_MAX_SECONDS} s apart")
    frames = range(int(start / ffv.STEP), ceil(end / ffv.STEP))
    first_sample = frames.start * ffv.HOP - ffv.MARGIN
    length = len(frames) * ffv.HOP + ffv.OVERHANG
    excerpts = tracks.excerpts([(track, first_sample) for track in numbers], RATE, length)
    return [_compute_spectrogram(excerpt, frames.start) for excerpt in excerpts]


def _compute_spectrogram(excerpt: Signal, first_frame: int) -> Spectrogram:
    """The spectrogram of an excerpt that begins `ffv.MARGIN` samples before the hop of `first_frame`."""
    frames = ffv.frames_in(excerpt)
    blocks = (frames[first : first + BLOCK_FRAMES] for first in range(0, len(frames), BLOCK_FRAMES))
    return Spectrogram(
        times=(first_frame + np.arange(len(frames)) + 0.5) * ffv.STEP,
        slopes=np.arange(-ffv.CENTRE, ffv.CENTRE, dtype=np.float64) * ffv.OCTAVES_PER_SECOND,
        values=np.vstack([ffv.spectrum(block, _ALL_POINTS) for block in blocks]),
        samples=excerpt[ffv.MARGIN : ffv.MARGIN + len(frames) * ffv.HOP],
    )
