"""Writing each track with everything but its wearer faded out, and the speech that is nobody's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from io import FileIO
from itertools import chain, count
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.base import Activity
from turnscope.io.audio.reader import READ_FRAMES, Coding, Reader, Samples
from turnscope.io.audio.source import Source
from turnscope.io.audio.tracks import Tracks
from turnscope.io.names import as_folder, speaker_key, unique_spellings
from turnscope.io.output import write_files

_UNASSIGNED = ""
"""Stands for the name of whoever spoke what was given to nobody. No participant's name is empty."""
_UNASSIGNED_STEM = "unassigned"

_FADE_SECONDS = 0.04
_TIGHT_MARGIN_SECONDS = (0.02, 0.04)
"""What is kept before and after the wearer's sound, even while someone else talks."""
_WIDE_MARGIN_SECONDS = (0.15, 0.25)
"""What is kept before and after it while nobody else talks."""
_RINGING_SECONDS = 0.3
"""How long someone else's talk is still audible after it ends."""

_SUFFIXES = {"FLAC": ".flac", "AIFF": ".aiff", "CAF": ".caf", "W64": ".w64", "AU": ".au", "NIST": ".sph"}
_LARGEST_WAV_BYTES = 2**32 - 2**16


def export_paths(tracks: Tracks, folder: Path) -> dict[str, Path]:
    """The file that each track would be exported to, and under the empty name that for unassigned speech."""
    stems = unique_spellings(tracks.names, as_folder)
    paths = {
        name: folder / (stems[name] + _SUFFIXES.get(source.reader.coding.format, ".wav"))
        for name, source in tracks.sources_by_name().items()
    }
    taken = {speaker_key(stem) for stem in stems.values()}
    candidates = chain([_UNASSIGNED_STEM], (f"{_UNASSIGNED_STEM}_{number}" for number in count(2)))
    free_stem = next(stem for stem in candidates if stem not in taken)
    return paths | {_UNASSIGNED: folder / (free_stem + paths[tracks.names[0]].suffix)}


def export(tracks: Tracks, activities: Mapping[str, Activity], folder: Path) -> list[Path]:
    """Write a file for each participant and then one for unassigned speech, if there is any. Return their paths."""
    paths = export_paths(tracks, folder)
    sources = tracks.sources_by_name()
    vocal = {name: activity.vocal for name, activity in activities.items()}
    files = []
    for name, activity in activities.items():
        others = Spans.union(spans for other, spans in vocal.items() if other != name)
        kept = _spans_to_keep(vocal[name], activity.doubtful, others)
        files.append((paths[name], partial(_write_track, name, sources[name], kept)))
    unassigned = {name: activity.unassigned for name, activity in activities.items() if activity.unassigned}
    if unassigned:
        files.append((paths[_UNASSIGNED], partial(_write_unassigned, tracks, unassigned, Spans.union(vocal.values()))))
    write_files(files, tracks.paths)
    return [path for path, _ in files]


def _spans_to_keep(vocal: Spans, doubtful: Spans, others: Spans) -> Spans:
    """The wearer's sound with a tight margin, and while the others are quiet, doubtful sound and a wide margin too."""
    possible = vocal | doubtful
    bleed = others.pad(2 * _FADE_SECONDS, _RINGING_SECONDS)
    clear_of_bleed = possible.pad(*_WIDE_MARGIN_SECONDS) - bleed
    generous = clear_of_bleed.touching(possible.pad(*_TIGHT_MARGIN_SECONDS))
    return (vocal.pad(*_TIGHT_MARGIN_SECONDS) | generous).bridge(2 * _FADE_SECONDS)


class _Fader:
    """A gain that is 1 within the spans, and rises and falls as half a cosine just outside them."""

    def __init__(self, spans: Spans) -> None:
        starts = spans.starts / TICKS_PER_SECOND
        ends = spans.ends / TICKS_PER_SECOND
        self._corner_times = np.column_stack([starts - _FADE_SECONDS, starts, ends, ends + _FADE_SECONDS]).ravel()
        self._corner_gains = np.tile([0.0, 1, 1, 0], len(spans))

    def gains(self, times: NDArray[np.float64]) -> Samples:
        if not len(self._corner_times):
            return np.zeros(len(times), np.float32)
        gains: Samples = np.interp(times, self._corner_times, self._corner_gains).astype(np.float32)
        is_fading = (gains > 0) & (gains < 1)
        gains[is_fading] = np.sin(np.pi / 2 * gains[is_fading]) ** 2
        return gains


def _write_track(name: str, source: Source, kept: Spans, path: Path) -> None:
    if source.clock.start > 0:  # a recorder that starts in mid-word would click
        kept -= Spans([(0, source.clock.start + _FADE_SECONDS)])
    rate = source.reader.rate
    pieces = _faded(source.read(rate, quality="VHQ", keep_channels=True), kept, rate)
    _write(name, pieces, source.reader, source.end, source.channels, path)


def _write_unassigned(tracks: Tracks, unassigned: Mapping[str, Spans], assigned: Spans, path: Path) -> None:
    """Write one channel, in the first track's coding. Each stretch comes from the microphone that picks it up best."""
    reader = tracks.sources[0].reader
    rate = round(reader.rate)
    faders = {}
    covered = assigned
    for name, spans in unassigned.items():
        kept = (spans.pad(*_WIDE_MARGIN_SECONDS) - covered).bridge(2 * _FADE_SECONDS)
        faders[tracks.names.index(name)] = _Fader(kept)
        covered |= kept

    def pieces() -> Iterator[Samples]:
        frames = round(tracks.seconds * rate)
        for first, block in zip(range(0, frames, READ_FRAMES), tracks.blocks(rate, READ_FRAMES), strict=False):
            times = np.arange(first, min(first + READ_FRAMES, frames)) / rate
            faded = [block[track, : len(times)] * fader.gains(times) for track, fader in faders.items()]
            yield np.sum(faded, axis=0)[:, None]

    _write(_UNASSIGNED_STEM, pieces(), reader, tracks.seconds, 1, path)


def _faded(pieces: Iterable[Samples], kept: Spans, rate: float) -> Iterator[Samples]:
    fader = _Fader(kept)
    first = 0
    for piece in pieces:
        times = np.arange(first, first + len(piece)) / rate
        yield piece * fader.gains(times)[:, None]
        first += len(piece)


def _write(name: str, pieces: Iterator[Samples], like: Reader, seconds: float, channels: int, path: Path) -> None:
    """Write [frames, channels] pieces at the rate and in the coding of a reader."""
    rate = round(like.rate)
    frames = round(seconds * rate)
    file_format, subtype = _fitting_coding(like.coding, frames * channels)
    with path.open("w+b", buffering=0) as raw:
        try:
            # Given a Python file, libsndfile would write through callbacks, which swallow errors and Ctrl-C.
            with soundfile.SoundFile(
                raw.fileno(), "w", rate, channels, subtype, format=file_format, closefd=False
            ) as file:
                for piece in tracked(f"Writing {name}", pieces, frames / READ_FRAMES):
                    file.write(piece if subtype in ("FLOAT", "DOUBLE") else piece.clip(-1, 1))
        except (soundfile.LibsndfileError, AssertionError) as error:  # soundfile asserts that all was written
            _check_room(raw)
            raise InputError(f"cannot be written ({getattr(error, 'error_string', 'cut short').rstrip('.')})") from None
        _check_room(raw)


def _check_room(file: FileIO) -> None:
    """Raise the system's own error if the file cannot grow. libsndfile does not report one on its last write."""
    size = file.seek(0, os.SEEK_END)
    file.write(b"\0")
    file.truncate(size)


def _fitting_coding(coding: Coding, samples: int) -> Coding:
    """The same coding, or RF64 in place of a WAV file that might not hold so many samples."""
    widest_sample = np.dtype(np.float64 if coding.subtype == "DOUBLE" else np.float32)
    if coding.format.startswith("WAV") and samples * widest_sample.itemsize > _LARGEST_WAV_BYTES:
        return Coding("RF64", coding.subtype)
    return coding
