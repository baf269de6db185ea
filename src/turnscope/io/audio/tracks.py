"""Microphone tracks, read in blocks on one clock."""

import copy
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from turnscope.core.conversation import Track, check_name
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_TRACKS
from turnscope.io.audio.audioarray import AudioArray
from turnscope.io.audio.clock import Clock, Jump
from turnscope.io.audio.opening import open_streams
from turnscope.io.audio.reader import READ_FRAMES, Reader, Samples
from turnscope.io.audio.source import Source
from turnscope.io.files import errors_in
from turnscope.io.names import folders_of, shared_folder

_TITLE_LENGTHS = range(1, 100)
"""How many characters a stream's title may have to serve as a participant's name."""
_ALLOCATOR_HINT_BYTES = 2**24


@dataclass(frozen=True)
class Tracks:
    """One track for each participant. Each is silent before its recorder starts and after it ends."""

    recording: str
    """The recording's name."""
    names: tuple[str, ...]
    """The name of each track."""
    sources: tuple[Source, ...]
    """The streams, in the order of the tracks. One stream may hold several tracks."""
    paths: tuple[Path, ...] = ()
    """The files that were opened."""

    def __post_init__(self) -> None:
        count = sum(source.track_count for source in self.sources)
        with errors_in(self.sources[0].label):
            if len(self.names) != count:
                raise InputError(f"{len(self.names)} names were given for {count} tracks")
            if len(set(self.names)) != count:
                raise InputError("two tracks have the same name; give each its own with --names")
            for name in (self.recording, *self.names):
                check_name(name)

    @classmethod
    def open(cls, paths: Sequence[Path], names: Sequence[str] | None = None) -> Tracks:
        """Open files. A lone stream has a participant on each channel, and several streams have one each."""
        if len(paths) > MAX_TRACKS:
            raise InputError(f"{len(paths)} files are more than the limit of {MAX_TRACKS} tracks", paths[-1])
        streams_by_file = [open_streams(path) for path in paths]
        streams = [stream for file_streams in streams_by_file for stream in file_streams]
        if len(streams) > MAX_TRACKS:
            raise InputError(f"{len(streams)} audio streams are more than the limit of {MAX_TRACKS} tracks", paths[-1])
        sources = tuple(Source(stream, downmixed=len(streams) > 1 and stream.channels > 1) for stream in streams)
        recording = shared_folder(paths) if len(paths) > 1 else _stem(paths[0])
        if names is None:
            names = _default_names(paths, streams_by_file)
        return cls(recording, tuple(names), sources, tuple(paths))

    @classmethod
    def of(cls, known: Sequence[Track]) -> Tracks:
        """Open the audio that a conversation refers to, on that conversation's clock."""
        paths = list(dict.fromkeys(Path(track.path) for track in known))
        tracks = cls.open(paths)
        if known[0].channels:
            from turnscope.io.audio.channels import select_channels  # which imports this module

            tracks = select_channels(tracks, ",".join(track.channels for track in known))
        if len(known) != len(tracks.names):  # a soundtrack's channels are not listed, and have no clocks
            return tracks
        return tracks.with_clocks(
            [Clock(track.start, track.drift, tuple(starmap(Jump, track.jumps))) for track in known]
        )

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: float, names: Sequence[str] | None = None) -> Tracks:
        """Wrap [tracks, samples] or [samples, tracks] at `rate` Hz. The longer axis is time."""
        source = Source(AudioArray.wrap(samples, rate))
        if names is None:
            names = channel_names(source.track_count)
        return cls("recording", tuple(names), (source,))

    @property
    def seconds(self) -> float:
        """When the last track ends."""
        return max(source.end for source in self.sources)

    def sources_by_name(self) -> dict[str, Source]:
        """For each track, a source that holds it alone."""
        single_tracks = [track for source in self.sources for track in source.split()]
        return dict(zip(self.names, single_tracks, strict=True))

    def with_clocks(self, clocks: Sequence[Clock | None]) -> Tracks:
        """A copy with each track on its clock, or on common time for None."""
        sources = []
        remaining = (clock or Clock() for clock in clocks)
        for source in self.sources:
            source_clocks = list(islice(remaining, source.track_count))
            if len(set(source_clocks)) == 1:  # channels that share a clock are decoded together
                sources.append(copy.replace(source, clock=source_clocks[0]))
                continue
            for track, clock in zip(source.split(), source_clocks, strict=True):
                sources.append(copy.replace(track, clock=clock))
        return copy.replace(self, sources=tuple(sources))

    def blocks(self, rate: int, size: int) -> Iterator[Samples]:
        """Read [tracks, size] blocks at `rate` Hz until the last track ends. The last block is padded with zeros."""
        # Freeing one large array teaches glibc to keep smaller ones, instead of paging them in again for every block.
        np.empty(_ALLOCATOR_HINT_BYTES, np.uint8)
        cursors = []
        first_row = 0
        for source in self.sources:
            cursors.append(_Cursor(source.read(rate), rows=slice(first_row, first_row + source.track_count)))
            first_row += source.track_count
        while True:
            block = np.zeros((len(self.names), size), np.float32)
            filled = [cursor.fill(block) for cursor in cursors]
            if not any(filled):
                return
            yield block

    def excerpts(self, places: Sequence[tuple[int, int]], rate: int, length: int) -> Samples:
        """Read [places, length] samples at `rate` Hz in one pass. Each place is a track and a first sample."""
        excerpts = np.zeros((len(places), length), np.float32)
        rows, starts = np.array(places, np.int64).reshape(-1, 2).T
        last_end = starts.max(initial=-length) + length
        for block_start, block in zip(range(0, last_end, READ_FRAMES), self.blocks(rate, READ_FRAMES), strict=False):
            in_block = (starts < block_start + READ_FRAMES) & (starts + length > block_start)
            for place in np.flatnonzero(in_block):
                offset = starts[place] - block_start
                part = block[rows[place], max(offset, 0) : offset + length]
                already_read = max(-offset, 0)
                excerpts[place, already_read : already_read + len(part)] = part
        return excerpts


class _Cursor:
    """A position in one source's pieces, from which its rows of consecutive blocks are filled."""

    def __init__(self, pieces: Iterator[Samples], rows: slice) -> None:
        self._pieces = pieces
        self._rows = rows
        self._unused: Samples = np.zeros((0, 0), np.float32)

    def fill(self, block: Samples) -> int:
        """Copy the next samples into a [tracks, size] block, and return how many there were in each track."""
        size = block.shape[1]
        filled = 0
        while filled < size:
            if not len(self._unused):
                piece = next(self._pieces, None)
                if piece is None:
                    break
                self._unused = piece
            part = self._unused[: size - filled]
            self._unused = self._unused[len(part) :]
            block[self._rows, filled : filled + len(part)] = part.T
            filled += len(part)
        return filled


def channel_names(count: int) -> list[str]:
    """The names of tracks that have none of their own: `ch1`, `ch2` and so on."""
    return [f"ch{number}" for number in range(1, count + 1)]


def _default_names(paths: Sequence[Path], streams_by_file: Sequence[Sequence[Reader]]) -> list[str]:
    """Name each track after its file, its folder if files share a stem, its stream's title, or its channel."""
    labels = [_stem(path) for path in paths]
    if len(paths) == 1:
        streams = streams_by_file[0]
        if len(streams) > 1:
            return _stream_names(streams)
        return labels if streams[0].channels == 1 else channel_names(streams[0].channels)

    if len(set(labels)) < len(labels):
        labels = [folder.name for folder in folders_of(paths)]
    names = []
    for label, streams in zip(labels, streams_by_file, strict=True):
        if len(streams) == 1:
            names.append(label)
        else:
            names += [f"{label}-{name}" for name in _stream_names(streams)]
    return names


def _stem(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem)


def _stream_names(streams: Sequence[Reader]) -> list[str]:
    """The streams' titles if all are usable and differ, and otherwise their numbers."""
    titles = [getattr(stream, "title", "") for stream in streams]
    usable = {title.casefold() for title in titles if len(title) in _TITLE_LENGTHS and title.isprintable()}
    return titles if len(usable) == len(titles) else channel_names(len(titles))
