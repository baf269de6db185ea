"""Writing files whole or not at all, and never over anything that turnscope did not write.

A file whose content has no receipt is someone's work, even if it began as turnscope's and was then corrected.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from turnscope.core.errors import InputError
from turnscope.io import receipts
from turnscope.io.files import errors_in

type Content = str | bytes | Callable[[Path], object]
"""What a file holds, or for a large one a function that writes it to a given path."""

type _FileIdentity = tuple[int, int]
"""A device and an inode, which stay the same when a file is reached through a link or in another letter case."""

_TEMPORARY_NAME_BYTES = 8


def check_writable(targets: Iterable[Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse what `write_files` would refuse, before any long work is done."""
    protected = _identities(inputs)
    for target in targets:
        _check_target(target, protected)


def write_files(contents: Iterable[tuple[Path, Content]], inputs: Iterable[str | Path] = ()) -> None:
    """Write all the files or none, and none over any of `inputs`.

    Each is finished under a temporary name before any takes its place. Its receipt says where the first input lay.
    """
    sources = [Path(path) for path in inputs]
    protected = _identities(sources)
    temporaries: dict[Path, Path] = {}
    with ExitStack() as undo:
        for target, content in contents:
            _check_target(target, protected)
            origin = receipts.Origin.of(sources[0], target.parent) if sources else None
            with errors_in(target):
                temporaries |= _stage_with_receipt(target, content, origin, undo)
        for target, temporary in temporaries.items():
            with errors_in(target):
                temporary.replace(target)
        undo.pop_all()


def _check_target(target: Path, protected: set[_FileIdentity]) -> None:
    with errors_in(target):
        if target.is_dir():
            raise InputError("is a folder; name a file to write")
        if _identities([target]) & protected:
            raise InputError("is an input, and will not be written over; choose another output")
        nearest_existing = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
        if not nearest_existing.is_dir():
            raise InputError(f"cannot be written, because {nearest_existing} is not a folder")
        if os.path.lexists(target) and not receipts.is_as_written(target):
            raise InputError("exists and is not as turnscope wrote it; move it away or choose another output")


def _stage_with_receipt(
    target: Path, content: Content, origin: receipts.Origin | None, undo: ExitStack
) -> dict[Path, Path]:
    """Write a file and its receipt under temporary names. Return those by final name, in the order to move them."""
    receipt = receipts.receipt_path(target)
    _make_folders(receipt.parent, undo)
    staged_file = _stage(content, receipt.parent, undo)
    checksums = [receipts.checksum(staged_file)]
    if target.exists():
        # The old checksum stays valid, in case this run is stopped before the file is replaced.
        checksums.append(receipts.checksum(target))
        shutil.copymode(target, staged_file)  # a file that was made private stays private
    staged_receipt = _stage(receipts.receipt_text(checksums, origin), receipt.parent, undo)
    return {receipt: staged_receipt, target: staged_file}


def _stage(content: Content, folder: Path, undo: ExitStack) -> Path:
    """Write `content` under a temporary name in `folder`."""
    temporary = folder / f"{secrets.token_hex(_TEMPORARY_NAME_BYTES)}.partial"
    undo.callback(temporary.unlink, missing_ok=True)
    if callable(content):
        content(temporary)
    elif isinstance(content, str):
        temporary.write_bytes(content.encode())
    else:
        temporary.write_bytes(content)
    return temporary


def _make_folders(folder: Path, undo: ExitStack) -> None:
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    for path in reversed(missing):
        path.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _identities(paths: Iterable[str | Path]) -> set[_FileIdentity]:
    statuses = [path.stat() for path in map(Path, paths) if path.exists()]
    return {(status.st_dev, status.st_ino) for status in statuses}
