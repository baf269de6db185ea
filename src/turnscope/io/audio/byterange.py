"""Looking into a file of any size, and giving a decoder a stretch of it as if that were the whole file."""

import io
import os
from collections.abc import Buffer, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from turnscope.io.files import errors_in

_SEARCH_BYTES = 2**20


class Content:
    """The bytes of an open file, of which only the slices that are asked for are read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, positions: slice) -> bytes:
        start, stop, _ = positions.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(stop - start, 0))

    def occurrences(self, marker: bytes, start: int = 0) -> Iterator[int]:
        """Each position from `start` on at which the marker begins."""
        for offset in range(start, self._size, _SEARCH_BYTES):
            block = self[offset : offset + _SEARCH_BYTES + len(marker) - 1]
            position = -1
            while (position := block.find(marker, position + 1)) >= 0:
                yield offset + position


class ByteRange(io.RawIOBase):
    """The bytes of an open file at some positions."""

    def __init__(self, file: BinaryIO, positions: range) -> None:
        self.name = file.name
        self._file = file
        self._positions = positions
        file.seek(positions.start)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = (self._positions.start, self._file.tell(), self._positions.stop)[whence]
        position = min(max(origin + offset, self._positions.start), self._positions.stop)
        return self._file.seek(position) - self._positions.start

    def readinto(self, buffer: Buffer) -> int:
        remaining = self._positions.stop - self._file.tell()
        return int(self._file.readinto(memoryview(buffer)[:remaining]))  # type: ignore[attr-defined]


@contextmanager
def content_of(path: Path) -> Iterator[Content]:
    with errors_in(path), path.open("rb", buffering=0) as file:
        yield Content(file)
