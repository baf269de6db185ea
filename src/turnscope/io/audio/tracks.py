"""Microphone tracks, read in blocks on one clock."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from turnscope.core.conversation import Track, check_name
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_TRACKS
from turnscope.io.audio.audiofile import READ_FRAMES, UNKNOWN_LENGTH, AudioFile, Samples
from turnscope.io.audio.containers import FFMPEG
from turnscope.io.audio.source import Clock, Source
from turnscope.io.files import naming
from turnscope.io.names import folders_of, shared_folder

if TYPE_CHECKING:
    from turnscope.io.audio.mediafile import MediaStream


@dataclass(frozen=True)
class Tracks:
    """One track for each participant. Each is silent before its clock starts and after its end."""

    recording: str
    names: tuple[str, ...]
    sources: tuple[Source, ...]
    paths: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        count = sum(source.tracks for source in self.sources)
        with naming(self.sources[0].label):
            if len(self.names) != count:
                raise InputError(f"{len(self.names)} names were given for {count} tracks")
            if len(set(self.names)) != count:
                raise InputError("two tracks have the same name; give each its own with --names")
            for name in (self.recording, *self.names):
                check_name(name)

    @classmethod
    def open(cls, paths: Sequence[Path], names: Sequence[str] | None = None) -> Tracks:
        """The channels of one audio stream, or several files or streams with one participant in each."""
        if len(paths) > MAX_TRACKS:
            raise InputError(f"{len(paths)} files are more than the limit of {MAX_TRACKS} tracks", paths[-1])
        files = [_streams(path) for path in paths]
        if (count := sum(map(len, files))) > MAX_TRACKS:
            raise InputError(f"{count} audio streams are more than the limit of {MAX_TRACKS} tracks", paths[-1])
        sources = tuple(
            replace(_source(stream, mix=count > 1), path=path)
            for path, streams in zip(paths, files, strict=True)
            for stream in streams
        )
        stems = [unicodedata.normalize("NFC", path.stem) for path in paths]
        if len(paths) > 1:
            recording = shared_folder(paths)
            labels = stems if len(set(stems)) == len(stems) else [folder.name for folder in folders_of(paths)]
            default = [
                f"{label}-{name}" if len(streams) > 1 else label
                for label, streams in zip(labels, files, strict=True)
                for name in _stream_names(streams)
            ]
        elif count > 1:
            recording, default = stems[0], _stream_names(files[0])
        else:
            recording, default = stems[0], stems if sources[0].tracks == 1 else channel_names(sources[0].tracks)
        return cls(recording, tuple(default if names is None else names), sources, tuple(paths))

    @classmethod
    def of(cls, known: Sequence[Track]) -> Tracks:
        """A conversation's audio, on its clock."""
        tracks = cls.open(list(dict.fromkeys(Path(track.path) for track in known)))
        aligned = len(known) == len(tracks.names)  # a soundtrack's channels are not listed
        return tracks.on([Clock(track.start, track.drift) for track in known]) if aligned else tracks

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: float, names: Sequence[str] | None = None) -> Tracks:
        """[tracks, samples] or [samples, tracks]: the longer axis is time."""
        try:
            array = np.asarray(samples)
        except ValueError:
            raise InputError("the tracks of an array must have the same length") from None
        if array.ndim not in (1, 2) or array.dtype.kind not in "fi" or not array.size:
            raise InputError("audio must be a non-empty array of floats or signed integers, in one or two axes")
        array = array.reshape(len(array), -1)
        array = array.T if array.shape[0] < array.shape[1] else array
        # Whole numbers have no dependable full scale (16-bit samples often come as int64), so use their peak.
        peak = max(1.0, float(array.max()), -float(array.min())) if array.dtype.kind == "i" else 1.0

        def pieces() -> Iterator[Samples]:
            for start in range(0, len(array), READ_FRAMES):
                yield np.array(array[start : start + READ_FRAMES], np.float32, order="C") / np.float32(peak)

        source = Source("audio", rate, *array.shape, pieces)
        return cls("recording", tuple(channel_names(source.tracks) if names is None else names), (source,))

    @property
    def seconds(self) -> float:
        return max(source.seconds for source in self.sources)

    @property
    def apart(self) -> list[Source]:
        """A source for each track."""
        return [source.track(number) for source in self.sources for number in range(source.tracks)]

    def on(self, clocks: Sequence[Clock | None]) -> Tracks:
        """With each track on its clock. Channels of one file are read separately only if theirs differ."""
        sources, remaining = [], iter(clocks)
        for source in self.sources:
            own = [next(remaining) or Clock() for _ in range(source.tracks)]
            parts = [source] if len(set(own)) == 1 else map(source.track, range(source.tracks))
            sources += [replace(part, clock=clock) for part, clock in zip(parts, own, strict=False)]
        return replace(self, sources=tuple(sources))

    def blocks(self, rate: int, size: int) -> Iterator[Samples]:
        """[tracks, size] blocks at `rate`, until the longest track ends."""
        # Freeing one large array teaches glibc to keep smaller ones, instead of paging them in again for every block.
        np.empty(2**24, np.uint8)
        streams = [source.blocks(rate, size) for source in self.sources]
        rows = np.cumsum([0, *(source.tracks for source in self.sources)])
        while True:
            pieces = [next(stream, None) for stream in streams]
            if all(piece is None for piece in pieces):
                return
            block = np.zeros((rows[-1], size), dtype=np.float32)
            for first, piece in zip(rows, pieces, strict=False):
                if piece is not None:
                    block[first : first + piece.shape[1]] = piece.T
            yield block

    def excerpts(self, places: Sequence[tuple[int, int]], rate: int, length: int) -> Samples:
        """[places, length] samples at `rate`, each place being a track and a first sample. One pass reads them all."""
        found, (rows, firsts) = np.zeros((len(places), length), np.float32), np.reshape(places, (-1, 2)).T
        needed = -(-(firsts.max(initial=-length) + length) // READ_FRAMES)
        for begin, block in zip(
            range(0, needed * READ_FRAMES, READ_FRAMES), self.blocks(rate, READ_FRAMES), strict=False
        ):
            for place in np.flatnonzero((firsts < begin + READ_FRAMES) & (firsts + length > begin)):
                offset = firsts[place] - begin
                part = block[rows[place], max(offset, 0) : offset + length]
                found[place, max(-offset, 0) :][: len(part)] = part
        return found


def channel_names(count: int) -> list[str]:
    return [f"ch{number}" for number in range(1, count + 1)]


def _streams(path: Path) -> Sequence[AudioFile | MediaStream]:
    kind = FFMPEG.get(path.suffix.lower()) or _beyond_libsndfile(path)
    if kind is None:
        file = AudioFile.open(path)
        kind = file.format.lower()
        # libsndfile opens an MP3 under another extension, and a FLAC that was written to a pipe, but not whole.
        if kind != "mp3" and (kind, file.frames) != ("flac", UNKNOWN_LENGTH):
            return [file]
    from turnscope.io.audio.mediafile import media_streams

    return media_streams(path, kind)


def _beyond_libsndfile(path: Path) -> str | None:
    """It refuses SPHERE that is compressed with Shorten, and reads only the first of an Ogg file's streams."""
    with naming(path), path.open("rb") as file:
        head = file.read(1024)
    if head.startswith(b"NIST_1A") and b"embedded-shorten" in head:
        return "nistsphere"
    return "ogg" if head.startswith(b"OggS") and head.count(b"OggS\0\2") > 1 else None


def _source(stream: AudioFile | MediaStream, mix: bool) -> Source:
    """With `mix`, the channels are one participant's, and are added up."""
    mixed = mix and stream.channels > 1
    return Source(str(stream.path), stream.rate, stream.frames, stream.channels, stream.pieces, stream.coding, mixed)


def _stream_names(streams: Sequence[AudioFile | MediaStream]) -> list[str]:
    titles = [getattr(stream, "title", "") for stream in streams]
    usable = {title.casefold() for title in titles if 0 < len(title) < 100 and title.isprintable()}
    return titles if len(usable) == len(titles) else channel_names(len(titles))
