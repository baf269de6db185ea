"""Frame-level prosody of each track."""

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
from turnscope.acoustics.framing import framed
from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.acoustics.whitening import Whitening
from turnscope.core.errors import InputError, quoted
from turnscope.core.progress import tracked
from turnscope.core.results import Table
from turnscope.detection.api import open_tracks
from turnscope.detection.preparing import aligned
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.inputs import PathsLike
from turnscope.io.names import FORMULA_STARTS
from turnscope.io.output import write_files

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_FRAMES = 128


@dataclass(frozen=True, eq=False, repr=False)
class Prosody:
    """Frames of 32 ms, every 8 ms. Arrays are [tracks, frames, ...]."""

    names: tuple[str, ...]
    times: NDArray[np.float64]
    """The middle of each frame."""
    features: Signal
    feature_names: tuple[str, ...]
    """The seven FFV filters, and unless only those were asked for, five more."""
    f0_slope: Signal
    """In octaves per second. It means something only where the sound is voiced."""
    sources: tuple[Path, ...] = ()

    @property
    def ffv(self) -> Signal:
        return self.features[..., : len(ffv.FILTERS)]

    def whitened(self) -> Signal:
        """`ffv` with zero mean and unit covariance over the frames that are not digital silence."""
        sounding = self.ffv[self.ffv.any(axis=2)]
        return np.asarray(Whitening.fit(sounding)(self.ffv) if len(sounding) else self.ffv, np.float32)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each frame of each track."""
        values: Any = np.vstack([self._values(track) for track in range(len(self.names))])
        frame = Table([*self.feature_names, "f0_slope"], values).to_pandas()
        frame.insert(0, "time", np.tile(self.times, len(self.names)))
        frame.insert(0, "participant", np.repeat(self.names, len(self.times)))
        return frame

    def save(self, path: str | PathLike[str]) -> None:
        """As `.npz` or `.csv`."""
        write = self._write_npz if format_of(Path(path)) == ".npz" else self._write_csv
        write_files([(Path(path), write)], self.sources)

    def _values(self, track: int) -> Signal:
        return np.column_stack([self.features[track], self.f0_slope[track]])

    def _write_npz(self, path: Path) -> None:
        rest: dict[str, Any] = {"features": self.features, "feature_names": self.feature_names}
        rest = rest if len(self.feature_names) > len(ffv.FILTERS) else {}
        with path.open("wb") as file:
            np.savez(file, names=self.names, times=self.times, ffv=self.ffv, f0_slope=self.f0_slope, **rest)

    def _write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="")
            table.writerow(["participant", "time", *self.feature_names, "f0_slope"])
            numbers = ",%.3f" + ",%.6g" * (len(self.feature_names) + 1)
            for track, name in enumerate(self.names):
                for row in tracked("Writing", np.column_stack([self.times, self._values(track)]), len(self.times)):
                    file.write("\n")
                    table.writerow(["'" * name.startswith(FORMULA_STARTS) + name])
                    file.write(numbers % tuple(row.tolist()))
            file.write("\n")


def format_of(path: Path) -> str:
    if path.suffix.lower() not in (".npz", ".csv"):
        raise InputError("the extension must name the format: .npz or .csv", path)
    return path.suffix.lower()


def prosody(
    audio: PathsLike | ArrayLike,
    rate: float | None = None,
    *,
    names: Sequence[str] | None = None,
    features: str = "all",
) -> Prosody:
    """Of audio files, or of an array at `rate` Hz. `features` is `ffv` for those seven alone, or `all` twelve."""
    if features not in ("all", "ffv"):
        raise InputError(f"features must be all or ffv, not {quoted(features)}")
    return prosody_of(aligned(open_tracks(audio, rate, names)), features)


def prosody_of(tracks: Tracks, features: str) -> Prosody:
    columns = (*ffv.FILTERS, *instantaneous.NAMES * (features == "all"))
    count, done = ceil(tracks.seconds / ffv.STEP), 0
    values = np.zeros((len(tracks.names), count, len(columns) + 1), np.float32)
    blocks = tracked("Measuring", tracks.blocks(RATE, _BLOCK_FRAMES * ffv.HOP), count / _BLOCK_FRAMES)
    for windows in framed(blocks, 2 * ffv.SIZE, ffv.HOP, repeat=1):
        fresh, even = values[:, done : done + windows.shape[1] - 1], done % 2
        done += fresh.shape[1]
        for found, long in zip(fresh, windows[:, : fresh.shape[1] + 1], strict=True):
            frames = long[:, ffv.CENTRE - 1 : -ffv.CENTRE]
            found[:, : len(ffv.FILTERS)] = ffv.spectrum(ffv.emphasised(frames[1:])) @ ffv.FILTERBANK
            found[even::2, -1] = ffv.slopes(long[1 + even :: 2])
            if features == "all":
                found[:, len(ffv.FILTERS) : -1] = instantaneous.instantaneous(frames[:, 1:])
    times = (np.arange(count) + 0.5) * ffv.STEP
    for slopes in values[..., -1]:  # their windows are twice as long, so every other one is enough
        slopes[:] = np.interp(times, times[::2], slopes[::2])
    return Prosody(tracks.names, times, values[..., :-1], columns, values[..., -1], tracks.paths)
