"""Picking and grouping the channels of a field recorder's file."""

import copy
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from weakref import ref

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.io.audio.reader import READ_FRAMES, Coding, Reader, Samples
from turnscope.io.audio.source import Source
from turnscope.io.audio.tracks import Tracks
from turnscope.io.files import errors_in

_RANGE = re.compile(r"(?:ch)?([0-9]{1,4})(?:-(?:ch)?([0-9]{1,4}))?", re.IGNORECASE)
_SHARED_SECONDS = 20
"""How far one participant's reader may be behind another's and still share its decoding."""


def select_channels(tracks: Tracks, channels: str) -> Tracks:
    """One track for each group of `--channels`, such as `1-3,5+6`.

    Args:
        tracks: All tracks of one file. If it has several streams, each counts as one channel.
        channels: Channels counted from 1, with `,` between participants and `+` between one participant's channels.

    Raises:
        InputError: If there are several files, or a channel is unknown or repeated.
    """
    if len(tracks.paths) > 1:
        raise InputError(f"--channels chooses among the channels of one file, and there are {len(tracks.paths)} files")
    readers = [source.reader for source in tracks.sources]
    with errors_in(tracks.sources[0].label):
        groups = _parse_groups(channels, len(tracks.names))
        sources = _of_channels(readers[0], groups) if len(readers) == 1 else _of_streams(readers, groups)
    names = tuple("ch" + _spelled(group) for group in groups)
    return copy.replace(tracks, names=names, sources=tuple(sources))


def chosen_channels(source: Source) -> str:
    """The channels that were chosen for a source of one track, such as `5+6`, or nothing if there was no choice."""
    return _spelled(source.reader.groups[source.channel or 0]) if isinstance(source.reader, _Channels) else ""


def _spelled(group: list[int]) -> str:
    return "+".join(str(channel + 1) for channel in group)


def _parse_groups(text: str, available: int) -> list[list[int]]:
    """The channels of each participant, counted from 0. A range is several participants, unless it is joined by `+`."""
    groups = []
    for item in text.split(","):
        terms = [_parse_range(term, available) for term in item.split("+")]
        channels = [channel for term in terms for channel in term]
        groups += [channels] if len(terms) > 1 else [[channel] for channel in channels]
    channel, uses = Counter(channel for group in groups for channel in group).most_common(1)[0]
    if uses > 1:
        raise InputError(f"--channels names channel {channel + 1} more than once")
    return groups


def _parse_range(term: str, available: int) -> range:
    match = _RANGE.fullmatch(term.replace(" ", ""))
    if match is None or int(match[1]) > int(match[2] or match[1]):
        raise InputError(f"--channels takes numbers and rising ranges, as in 1-3,5+6, and not {quoted(term)}")
    first = int(match[1])
    last = int(match[2] or match[1])
    if first < 1 or last > available:
        raise InputError(f"--channels names channel {first if first < 1 else last}, but they run from 1 to {available}")
    return range(first - 1, last)


def _of_channels(reader: Reader, groups: list[list[int]]) -> list[Source]:
    """Sources for groups of one stream's channels, which is decoded once for all of them."""
    if all(len(group) == 1 for group in groups):
        return [Source(_Channels([reader], [channel for (channel,) in groups], groups))]
    shared = _SharedDecoder(reader)
    return [Source(_Channels([reader], group, [group], shared), downmixed=len(group) > 1) for group in groups]


def _of_streams(readers: Sequence[Reader], groups: list[list[int]]) -> list[Source]:
    """A source for each group of streams, with all of their channels."""
    sources = []
    for group in groups:
        members = [readers[index] for index in group]
        if len({member.rate for member in members}) > 1:
            raise InputError("--channels cannot join streams that differ in sample rate")
        channels = sum(member.channels for member in members)
        sources.append(Source(_Channels(members, list(range(channels)), [group]), downmixed=channels > 1))
    return sources


@dataclass(frozen=True, eq=False)
class _Channels:
    """A reader for some channels of one stream, or of several streams side by side."""

    readers: Sequence[Reader]
    columns: list[int]
    groups: list[list[int]]
    """The channels or streams of the file that were chosen for each track."""
    shared: _SharedDecoder | None = None

    @property
    def path(self) -> Path | None:
        return self.readers[0].path

    @property
    def rate(self) -> float:
        return self.readers[0].rate

    @property
    def frames(self) -> int:
        return max(reader.frames for reader in self.readers)

    @property
    def channels(self) -> int:
        return len(self.columns)

    @property
    def coding(self) -> Coding:
        codings = {reader.coding for reader in self.readers}
        return codings.pop() if len(codings) == 1 else Coding("WAV", "FLOAT")

    @property
    def time_reference(self) -> float | None:
        return self.readers[0].time_reference

    @property
    def notes(self) -> Sequence[str]:
        return [note for reader in self.readers for note in reader.notes]

    def pieces(self) -> Iterator[Samples]:
        for piece in self.shared.pieces() if self.shared else _side_by_side(self.readers):
            yield piece.take(self.columns, axis=1)


def _side_by_side(readers: Sequence[Reader]) -> Iterator[Samples]:
    """The channels of all streams in each piece. A stream that ends early is silent from then on."""
    streams = [reader.pieces() for reader in readers]
    if len(streams) == 1:
        yield from streams[0]
        return
    unused = [np.zeros((0, reader.channels), np.float32) for reader in readers]
    while True:
        for index, stream in enumerate(streams):
            if not len(unused[index]):
                unused[index] = next(stream, unused[index])
        size = min((len(piece) for piece in unused if len(piece)), default=0)
        if not size:
            return
        yield np.hstack(
            [piece[:size] if len(piece) else np.zeros((size, piece.shape[1]), np.float32) for piece in unused]
        )
        unused = [piece[size:] for piece in unused]


class _Pass:
    """One decoding of a stream, and its latest pieces."""

    def __init__(self, reader: Reader) -> None:
        self._pieces = reader.pieces()
        self._latest: deque[Samples] = deque(maxlen=2 + int(_SHARED_SECONDS * reader.rate / READ_FRAMES))
        self._decoded = 0

    def has_forgotten(self, number: int) -> bool:
        return number < self._decoded - len(self._latest)

    def piece(self, number: int) -> Samples | None:
        """A piece that is remembered or next, or None after the last."""
        if number == self._decoded:
            piece = next(self._pieces, None)
            if piece is None:
                return None
            self._latest.append(piece)
            self._decoded += 1
        return self._latest[number - self._decoded]


class _SharedDecoder:
    """Lets readers that go through a stream at about the same pace share one pass. One that lags decodes for itself."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._newest: ref[_Pass] | None = None  # a pass, with its open file, lasts only while it is being read

    def pieces(self) -> Iterator[Samples]:
        shared = self._newest() if self._newest else None
        if shared is None or shared.has_forgotten(0):
            shared = _Pass(self._reader)
            self._newest = ref(shared)
        for number in count():
            if shared.has_forgotten(number):
                yield from islice(self._reader.pieces(), number, None)
                return
            if (piece := shared.piece(number)) is None:
                return
            yield piece
