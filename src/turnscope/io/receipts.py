"""Receipts, by which turnscope knows its own files and what it made them from.

Each file that turnscope writes has one in a hidden folder beside it. It lists the checksums that the file may have,
and where its source lay. It holds no name of that source, since an output folder may be passed on.
"""

import hashlib
import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

RECEIPTS = ".turnscope"
"""The name of the hidden folder."""

_ORIGIN = "from"


class Origin(NamedTuple):
    """Where a file's source lies, relative to that file's folder, so that the two can be moved together."""

    up: int
    """How many folders up the path to it leads."""
    down: int
    """How many names the path then has."""
    digest: str
    """Of those names."""

    @classmethod
    def of(cls, source: Path, folder: Path) -> Origin | None:
        try:
            parts = Path(os.path.relpath(source, folder)).parts
        except ValueError:  # on another drive
            return None
        up = parts.count(os.pardir)
        return cls(up, len(parts) - up, digest_of(PurePosixPath(*parts[up:])))


def digest_of(relative: PurePosixPath) -> str:
    return hashlib.sha256(os.fsencode(relative)).hexdigest()


def receipt_path(target: Path) -> Path:
    return target.parent / RECEIPTS / f"{target.name}.sha256"


def receipt_text(checksums: list[str], origin: Origin | None) -> str:
    """The checksum of the latest content comes first."""
    if origin is None:
        return "\n".join(checksums)
    return "\n".join([*checksums, f"{_ORIGIN} {origin.up} {origin.down} {origin.digest}"])


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def latest_checksum(target: Path) -> str | None:
    """Of what turnscope last wrote there."""
    return next(iter(_lines(target)), None)


def origin_of(target: Path) -> Origin | None:
    for line in _lines(target):
        match line.split():
            case [word, up, down, digest] if word == _ORIGIN and up.isdecimal() and down.isdecimal():
                return Origin(int(up), int(down), digest)
    return None


def is_as_written(target: Path) -> bool:
    """Whether the file is turnscope's, and nobody has changed it."""
    lines = _lines(target)
    return bool(lines) and not target.is_symlink() and target.is_file() and checksum(target) in lines


def was_edited(target: Path) -> bool:
    """Whether turnscope wrote this file, and someone has changed it since."""
    return target.is_file() and bool(_lines(target)) and not is_as_written(target)


def _lines(target: Path) -> list[str]:
    receipt = receipt_path(target)
    return receipt.read_text("ascii", errors="replace").splitlines() if os.path.isfile(receipt) else []  # noqa: PTH113
