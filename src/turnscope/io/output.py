"""Writing files whole or not at all, and never over anything that turnscope did not write.

Beside its output turnscope keeps a hidden folder with the checksum of each file it wrote. A file whose
content has no such receipt is someone's work, even if it began as turnscope's and was then corrected.
"""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from turnscope.core.errors import InputError
from turnscope.io.files import naming

RECEIPTS = ".turnscope"

Content = str | bytes | Callable[[Path], object]
"""What a file holds, or for a large one a function that writes it to a given path."""


def check_writable(targets: Iterable[Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse now what `write_files` would refuse, before any long work is done."""
    protected = _identities(inputs)
    for target in targets:
        _check(target, protected)


def write_files(contents: Iterable[tuple[Path, Content]], inputs: Iterable[str | Path] = ()) -> None:
    """Write all the files or none: each is finished under a hidden name before any takes its place."""
    protected = _identities(inputs)
    staged: dict[Path, Path] = {}
    with ExitStack() as undo:
        for target, content in contents:
            _check(target, protected)
            receipt = _receipt(target)
            with naming(target):
                _make_folders(receipt.parent, undo)
                finished = _stage(content, receipt.parent, undo)
                # The old checksum stays valid, in case this run is stopped before the file is replaced.
                checksums = [_checksum(path) for path in (finished, target) if path.exists()]
                staged[receipt], staged[target] = _stage("\n".join(checksums), receipt.parent, undo), finished
                if target.exists():
                    shutil.copymode(target, staged[target])  # a file that was made private stays private
        for target, temporary in staged.items():
            with naming(target):
                temporary.replace(target)
        undo.pop_all()


def _check(target: Path, protected: set[tuple[int, int]]) -> None:
    with naming(target):
        if target.is_dir():
            raise InputError("is a folder; name a file to write")
        if _identities([target]) & protected:
            raise InputError("is an input, and will not be written over; choose another output")
        folder = next(parent for parent in target.absolute().parents if os.path.lexists(parent))
        if not folder.is_dir():
            raise InputError(f"cannot be written, because {folder} is not a folder")
        if os.path.lexists(target) and not _is_ours(target):
            raise InputError("exists and is not as turnscope wrote it; move it away or choose another output")


def _make_folders(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _stage(content: Content, folder: Path, undo: ExitStack) -> Path:
    temporary = folder / f"{secrets.token_hex(8)}.partial"
    undo.callback(temporary.unlink, missing_ok=True)
    if callable(content):
        content(temporary)
    else:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
    return temporary


def _is_ours(target: Path) -> bool:
    receipt = _receipt(target)
    if target.is_symlink() or not target.is_file() or not receipt.is_file():
        return False
    return _checksum(target).encode() in receipt.read_bytes().split()


def _receipt(target: Path) -> Path:
    return target.parent / RECEIPTS / f"{target.name}.sha256"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identities(paths: Iterable[str | Path]) -> set[tuple[int, int]]:
    """What stays the same however a file is reached: through a link, or in another letter case."""
    found = (path.stat() for path in map(Path, paths) if path.exists())
    return {(status.st_dev, status.st_ino) for status in found}
