"""The chunks of a WAV file: where its samples lie, and when it was recorded."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from turnscope.io.files import errors_in

_FILE_HEADER = struct.Struct("<4sI4s")
_CHUNK_HEADER = struct.Struct("<4sI")
_SIGNATURES = (b"RIFF", b"RF64", b"BW64")
_MAX_CHUNKS = 256
_TIME_REFERENCE_OFFSET = 338
"""Where the `bext` chunk counts the samples since midnight (EBU Tech 3285)."""
_SECONDS_PER_DAY = 86_400


class Chunk(NamedTuple):
    name: bytes
    start: int
    """Where its content begins in the file."""
    size: int
    """The size of its content, as its header states it."""


def time_reference(path: Path, rate: float) -> float | None:
    """When a Broadcast WAV file begins, in seconds since midnight. Recorders without a clock write zero."""
    with errors_in(path), path.open("rb") as file:
        signature = file.read(_FILE_HEADER.size)
        if not signature.startswith(_SIGNATURES):
            return None
        for chunk in _chunks(file, _FILE_HEADER.size):
            if chunk.name == b"bext" and chunk.size >= _TIME_REFERENCE_OFFSET + 8:
                file.seek(chunk.start + _TIME_REFERENCE_OFFSET)
                seconds = int.from_bytes(file.read(8), "little") / rate
                return seconds if 0 < seconds < 2 * _SECONDS_PER_DAY else None
    return None


def _chunks(file: BinaryIO, position: int) -> Iterator[Chunk]:
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        header = file.read(_CHUNK_HEADER.size)
        if len(header) < _CHUNK_HEADER.size:
            return
        name, size = _CHUNK_HEADER.unpack(header)
        yield Chunk(name, position + _CHUNK_HEADER.size, size)
        position += _CHUNK_HEADER.size + size + size % 2
