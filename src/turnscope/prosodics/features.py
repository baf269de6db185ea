"""Frame-level prosodic features of each track (Laskowski 2011, section 14.11.1)."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.acoustics import ffv, instantaneous
from turnscope.acoustics.framing import Signal, framed
from turnscope.acoustics.spectrum import RATE
from turnscope.acoustics.whitening import Whitening
from turnscope.core.errors import InputError, quoted
from turnscope.core.progress import tracked
from turnscope.core.results import Table
from turnscope.detection.api import open_tracks
from turnscope.detection.notes import reading_notes
from turnscope.detection.pipeline import aligned
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.names import FORMULA_STARTS
from turnscope.io.output import write_files

if TYPE_CHECKING:
    import pandas as pd

BLOCK_FRAMES = 128
"""How many frames are transformed at a time, which bounds the memory that a long recording needs."""

_FILTER_COUNT = len(ffv.FILTERS)


@dataclass(frozen=True, eq=False, repr=False)
class Prosody:
    """Prosodic features of every track, in frames of 32 ms that are 8 ms apart. `prosody` returns it.

    Examples:
        >>> measured = ts.prosody(ts.demo().conversation.sources[0], features="ffv")
        >>> measured.names
        ('chair',)
        >>> measured.feature_names
        ('octave_down', 'falling_fast', 'falling', 'flat', 'rising', 'rising_fast', 'octave_up')
        >>> measured.times[:3].round(3).tolist()
        [0.004, 0.012, 0.02]
        >>> measured.save("chair.npz")
    """

    names: tuple[str, ...]
    """The name of each track."""
    times: NDArray[np.float64]
    """[frames]: the middle of each frame, in seconds."""
    features: Signal
    """[tracks, frames, features]: the values of the features in `feature_names`."""
    feature_names: tuple[str, ...]
    """The seven FFV filters and, unless only those were asked for, five features of loudness, voicing and flux."""
    f0_slope: Signal
    """[tracks, frames]: the rate of pitch change in octaves per second. It is meaningful only in voiced sound."""
    sources: tuple[Path, ...] = ()
    """The audio files that were read, which `save` refuses to overwrite."""
    notes: tuple[str, ...] = ()
    """What a user should know about the files, such as where a damaged one ends."""

    @property
    def ffv(self) -> Signal:
        """[tracks, frames, 7]: the FFV filterbank's outputs, from 0 to 1. They are zero in digital silence."""
        return self.features[..., :_FILTER_COUNT]

    def whitened(self) -> Signal:
        """Decorrelate `ffv` with a Karhunen-Loève transform that is fitted to this recording.

        Returns:
            [tracks, frames, 7] values with zero mean and unit covariance over the frames that are not digital silence.
        """
        sounding_frames = self.ffv[self.ffv.any(axis=2)]
        if not len(sounding_frames):
            return self.ffv
        whitening = Whitening.fit(sounding_frames)
        return np.asarray(whitening(self.ffv), np.float32)

    def to_pandas(self) -> pd.DataFrame:
        """Make a table with a row for each frame of each track. It needs pandas.

        Returns:
            The columns `participant`, `time` in seconds, those in `feature_names`, and `f0_slope`.
        """
        rows: Any = np.vstack([self._track_values(track) for track in range(len(self.names))])
        table = Table([*self.feature_names, "f0_slope"], rows).to_pandas()
        table.insert(0, "time", np.tile(self.times, len(self.names)))
        table.insert(0, "participant", np.repeat(self.names, len(self.times)))
        return table

    def save(self, path: str | PathLike[str]) -> None:
        """Write the features to a file.

        Args:
            path: An `.npz` file for the arrays, or a `.csv` file for the table that `to_pandas` gives.

        Raises:
            InputError: If the extension is neither of those, or the file cannot be written.
        """
        path = Path(path)
        write = self._write_npz if format_of(path) == ".npz" else self._write_csv
        write_files([(path, write)], self.sources)

    def _track_values(self, track: int) -> Signal:
        """[frames, features + 1]: one track's features, followed by its slope."""
        return np.column_stack([self.features[track], self.f0_slope[track]])

    def _write_npz(self, path: Path) -> None:
        arrays: dict[str, Any] = {"names": self.names, "times": self.times, "ffv": self.ffv, "f0_slope": self.f0_slope}
        if len(self.feature_names) > _FILTER_COUNT:
            arrays |= {"features": self.features, "feature_names": self.feature_names}
        with path.open("wb") as file:
            np.savez(file, **arrays)

    def _write_csv(self, path: Path) -> None:
        # Only names need the CSV writer's quoting. Formatting a row's numbers in one operation is much faster.
        numbers_format = ",%.3f" + ",%.6g" * (len(self.feature_names) + 1) + "\n"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="")
            writer.writerow(["participant", "time", *self.feature_names, "f0_slope"])
            file.write("\n")
            for track, name in enumerate(self.names):
                # The apostrophe keeps a spreadsheet from running the name as a formula.
                cell = f"'{name}" if name.startswith(FORMULA_STARTS) else name
                rows = np.column_stack([self.times, self._track_values(track)])
                for row in tracked("Writing", rows, len(rows)):
                    writer.writerow([cell])
                    file.write(numbers_format % tuple(row.tolist()))


def format_of(path: Path) -> str:
    """The extension of a file for prosodic features, in lower case. Raises `InputError` unless it can be written."""
    extension = path.suffix.lower()
    if extension not in (".npz", ".csv"):
        raise InputError("the extension must name the format: .npz or .csv", path)
    return extension


def prosody(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    features: str = "all",
) -> Prosody:
    """Measure fundamental frequency variation (FFV) and other prosodic features every 8 ms.

    The features are those of Laskowski (2011, section 14.11.1). Separate files are aligned as in `detect`, but bleed is
    not removed.

    Args:
        audio: One audio file or several, or an array of samples in one or two axes, of which the longer is time.
        rate: The sample rate in Hz, if `audio` is an array.
        names: A name for each track. By default they come from the files or the channel numbers.
        features: `ffv` for the seven FFV filters alone, which is faster, or `all` for twelve features.

    Returns:
        The features and the pitch slope of each track in each frame.

    Raises:
        InputError: If the audio cannot be read, or `features` is unknown.

    Examples:
        >>> import numpy as np
        >>> time = np.arange(4_800) / 16_000
        >>> phase = 2 * np.pi * np.cumsum(180 * 2 ** (2 * time)) / 16_000  # rising by two octaves a second
        >>> glide = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
        >>> measured = ts.prosody(glide, 16_000)
        >>> measured.features.shape
        (1, 38, 12)
        >>> round(np.median(measured.f0_slope))
        2
    """
    if features not in ("all", "ffv"):
        raise InputError(f"features must be all or ffv, not {quoted(features)}")
    return prosody_of(aligned(open_tracks(audio, rate, names)), features)


def prosody_of(tracks: Tracks, features: str) -> Prosody:
    """Measure tracks that are aligned already, in one pass. `features` is `ffv` or `all`."""
    feature_names = (*ffv.FILTERS, *instantaneous.NAMES) if features == "all" else ffv.FILTERS
    frame_count = ceil(tracks.seconds / ffv.STEP)
    values = np.zeros((len(tracks.names), frame_count, len(feature_names)), np.float32)
    slopes = np.zeros((len(tracks.names), frame_count), np.float32)

    blocks = tracked("Measuring", tracks.blocks(RATE, BLOCK_FRAMES * ffv.HOP), frame_count / BLOCK_FRAMES)
    first = 0
    for batch in framed(blocks, 2 * ffv.SIZE, ffv.HOP, repeat=1):
        # Each batch begins with the window before its first frame, and the last may run past the recording.
        count = min(batch.shape[1] - 1, frame_count - first)
        stop = first + count
        to_even = first % 2
        for track, windows in enumerate(batch[:, : count + 1]):
            _measure_features(windows, out=values[track, first:stop])
            # Slopes come from windows of twice the length, so those of the even frames are enough.
            slopes[track, first + to_even : stop : 2] = ffv.estimate_slopes(windows[1 + to_even :: 2])
        first = stop

    times = (np.arange(frame_count) + 0.5) * ffv.STEP
    for track_slopes in slopes:
        track_slopes[:] = np.interp(times, times[::2], track_slopes[::2])
    return Prosody(tracks.names, times, values, feature_names, slopes, tracks.paths, tuple(reading_notes(tracks)))


def _measure_features(windows: Signal, out: Signal) -> None:
    """Fill the 7 or 12 columns of [frames, features] `out` from [1 + frames, 2 * ffv.SIZE] samples."""
    # A frame is the middle half of its window, with one sample before it for pre-emphasis.
    margin = ffv.SIZE // 2
    frames = windows[:, margin - 1 : -margin]
    out[:, :_FILTER_COUNT] = ffv.spectrum(ffv.pre_emphasise(frames[1:])) @ ffv.FILTERBANK
    if out.shape[1] > _FILTER_COUNT:
        out[:, _FILTER_COUNT:] = instantaneous.instantaneous_features(frames[:, 1:])
