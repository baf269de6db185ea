"""The chunks of WAV and its relatives: where the samples really end, and when they were recorded."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from turnscope.io.audio.byterange import Content

SIGNATURES = (b"RIFF", b"RF64", b"BW64")
SIZE_LIMIT = 2**32
"""A chunk's size wraps around here."""

_FILE_HEADER_BYTES = 12
_CHUNK_HEADER = struct.Struct("<4sI")
_MAX_CHUNKS = 256
_TIME_REFERENCE = slice(338, 346)
"""Where the `bext` chunk counts the samples since midnight (EBU Tech 3285)."""
_LATEST_TIME_REFERENCE_SECONDS = 2 * 86_400  # a recorder that runs past midnight may count on

# Programs that write to a pipe cannot know the size, and state one of about 2 or 4 GiB.
_PLACEHOLDER_SIZES = (range(2**31 - 2**24, 2**31 + 2**8 + 1), range(2**32 - 2**8, 2**32))

_CHUNK_NAME = re.compile(rb"[A-Za-z_(][A-Za-z0-9_) ]{3}")
_TAG = re.compile(
    rb"ID3[\2-\4]\0|APETAGEX|LIST.{4}(?:INFO|adtl)"
    rb"|.{4}\xf3\xac\xd3\x11|list\x2f\x91\xcf\x11|\x56\x62\xf7\xab|\xbc\x94\x5f\x92",
    re.DOTALL,
)
"""How tags, lists and the identifiers of Wave64's chunks begin."""
_LAST_CHUNKS = re.compile(rb"LIST|id3 |ID3 |cue |iXML|axml|bext|_PMX|smpl|JUNK")
_LARGEST_METADATA_BYTES = 2**26
_TAIL_BYTES = 2**18
"""How much of a file's end is searched for metadata, and the most zeros that count as padding."""
_SLACK_BYTES = 256
"""So few bytes after the samples are not worth taking for audio."""


class Chunk(NamedTuple):
    name: bytes
    start: int
    """Where its content begins in the file."""
    size: int
    """The size of its content, as its header states it."""

    @property
    def end(self) -> int:
        return self.start + self.size


def find_chunk(content: Content, name: bytes, start: int = 0) -> Chunk | None:
    """The first chunk of this name in a WAV file that begins at `start`."""
    if content[start : start + 4] not in SIGNATURES:
        return None
    return next((chunk for chunk in _chunks(content, start + _FILE_HEADER_BYTES) if chunk.name == name), None)


def time_reference(content: Content, rate: float) -> float | None:
    """When a Broadcast WAV file begins, in seconds since midnight. Recorders without a clock write zero."""
    chunk = find_chunk(content, b"bext")
    if chunk is None or chunk.size < _TIME_REFERENCE.stop:
        return None
    fields = content[chunk.start : chunk.start + _TIME_REFERENCE.stop]
    seconds = int.from_bytes(fields[_TIME_REFERENCE], "little") / rate
    return seconds if 0 < seconds < _LATEST_TIME_REFERENCE_SECONDS else None


def is_placeholder(size: int) -> bool:
    """Whether a stated size means that the size was not known."""
    return any(size in sizes for sizes in _PLACEHOLDER_SIZES)


def is_cut_short(content: Content, positions: range) -> bool:
    """Whether the WAV or AVI file at these positions ends before its header says that its samples do."""
    chunk = find_chunk(content, b"data", positions.start) or next(_chunks(content, positions.start), None)
    return chunk is not None and chunk.end > positions.stop + 1 and not is_placeholder(chunk.size)


def samples_end(content: Content, stated_end: int) -> int:
    """Where the samples end: where the header says if only metadata follows, and else at the end of the file.

    A recorder that crashes leaves a length of zero or that of its last save, and past 4 GiB the length wraps around.
    """
    if stated_end >= len(content):
        return len(content)
    if _is_padding(content, stated_end) or _is_metadata(content, stated_end) or _is_metadata(content, stated_end + 1):
        return stated_end
    tail_start = max(stated_end, len(content) - _TAIL_BYTES)
    for match in _LAST_CHUNKS.finditer(content[tail_start:]):
        start = tail_start + match.start()
        if any(0 <= len(content) - chunk.end <= 1 for chunk in _chunks(content, start)):
            return start if start - stated_end > _SLACK_BYTES else stated_end
    return len(content)


def _is_padding(content: Content, position: int) -> bool:
    size = len(content) - position
    return size <= _SLACK_BYTES or (size <= _TAIL_BYTES and not content[position:].strip(b"\0"))


def _is_metadata(content: Content, position: int) -> bool:
    """Whether a tag begins here, or a chunk that fits into the file in either byte order."""
    head = content[position : position + _SLACK_BYTES]
    name = head[:4]
    size_field = head[4 : _CHUNK_HEADER.size]
    if name == b"RIFF" or _TAG.match(head):
        return True
    size = min(int.from_bytes(size_field, "little"), int.from_bytes(size_field, "big"))
    return bool(_CHUNK_NAME.fullmatch(name)) and size <= min(len(content) - position, _LARGEST_METADATA_BYTES)


def _chunks(content: Content, position: int) -> Iterator[Chunk]:
    for _ in range(_MAX_CHUNKS):
        if position + _CHUNK_HEADER.size > len(content):
            return
        name, size = _CHUNK_HEADER.unpack(content[position : position + _CHUNK_HEADER.size])
        chunk = Chunk(name, position + _CHUNK_HEADER.size, size)
        yield chunk
        position = chunk.end + size % 2
