"""Writing each track with everything but its wearer faded out."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.base import Activity
from turnscope.io.audio.audiofile import READ_FRAMES, Samples
from turnscope.io.audio.source import Source
from turnscope.io.audio.tracks import Tracks
from turnscope.io.names import as_folder, distinct
from turnscope.io.output import write_files

_FADE = 0.04
_MARGIN = 0.02, 0.04  # seconds kept whole before and after, even while someone else talks
_FREE_MARGIN = 0.15, 0.25  # the same while nobody does
_RINGING = 0.3  # seconds for which someone else's talk is still heard
_SUFFIXES = {"FLAC": ".flac", "AIFF": ".aiff", "CAF": ".caf", "W64": ".w64", "AU": ".au", "NIST": ".sph"}
_LARGEST_WAV = 2**32 - 2**16


def targets(tracks: Tracks, folder: Path) -> dict[str, Path]:
    stems = distinct(tracks.names, as_folder)
    suffixes = (_SUFFIXES.get(source.coding[0], ".wav") for source in tracks.apart)
    return {name: folder / (stems[name] + suffix) for name, suffix in zip(tracks.names, suffixes, strict=True)}


def export(tracks: Tracks, activities: Mapping[str, Activity], folder: Path) -> list[Path]:
    paths, sources = targets(tracks, folder), dict(zip(tracks.names, tracks.apart, strict=True))
    vocal = {name: own.speech | (own.laughter or Spans()) for name, own in activities.items()}
    files = []
    for name, own in vocal.items():
        others = Spans.union(spans for other, spans in vocal.items() if other != name)
        likely = own | activities[name].doubtful
        free = (likely.pad(*_FREE_MARGIN) - others.pad(2 * _FADE, _RINGING)).touching(likely.pad(*_MARGIN))
        kept = (own.pad(*_MARGIN) | free).bridge(2 * _FADE)
        files.append((paths[name], partial(_write, name, sources[name], kept)))
    write_files(files, tracks.paths)
    return [path for path, _ in files]


def _write(name: str, source: Source, kept: Spans, path: Path) -> None:
    (kind, subtype), rate = source.coding, round(source.rate)
    frames = round(source.seconds * rate)
    if kind.startswith("WAV") and frames * source.channels * (8 if subtype == "DOUBLE" else 4) > _LARGEST_WAV:
        kind = "RF64"
    pieces = source.on_clock(source.pieces(), source.channels, source.rate, "VHQ")
    try:
        with path.open("wb") as raw, soundfile.SoundFile(raw, "w", rate, source.channels, subtype, format=kind) as file:
            for piece in tracked(f"Writing {name}", _faded(pieces, kept, source), frames / READ_FRAMES):
                file.write(piece if subtype in ("FLOAT", "DOUBLE") else piece.clip(-1, 1))
    except soundfile.LibsndfileError as error:
        raise InputError(f"cannot be written ({error.error_string.rstrip('.')})") from None


def _faded(pieces: Iterable[Samples], kept: Spans, source: Source) -> Iterator[Samples]:
    """Gains rise and fall as half a cosine, just outside what is kept."""
    if source.clock.start > 0:  # a recorder that starts in mid-word would click
        kept -= Spans([(0, source.clock.start + _FADE)])
    starts, ends = kept.starts / TICKS_PER_SECOND, kept.ends / TICKS_PER_SECOND
    corners = np.column_stack([starts - _FADE, starts, ends, ends + _FADE]).ravel()
    heights, done = np.tile([0.0, 1, 1, 0], len(kept)), 0
    for piece in pieces:
        yield piece * _gain(np.arange(done, done + len(piece)) / source.rate, corners, heights)[:, None]
        done += len(piece)


def _gain(times: NDArray[np.float64], corners: NDArray[np.float64], heights: NDArray[np.float64]) -> Samples:
    gain = np.interp(times, corners, heights).astype(np.float32) if len(corners) else np.zeros(len(times), np.float32)
    sloping = (gain > 0) & (gain < 1)
    gain[sloping] = np.sin(np.pi / 2 * gain[sloping]) ** 2
    return gain
