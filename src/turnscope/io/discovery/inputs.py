"""Checking the paths that a user gives, listing folders, and telling kinds of file by their names."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.core.errors import InputError
from turnscope.io.annotations.timingfile import plain_path
from turnscope.io.audio.containers import AUDIO
from turnscope.io.files import check_readable, errors_in
from turnscope.io.names import natural_order
from turnscope.io.readers import AMBIGUOUS_SUFFIXES, READERS

if TYPE_CHECKING:
    from turnscope.io.corpora.base import Corpus

REFERENCE = "reference.rttm"
"""The true timings of a rendered scene, which lie beside its tracks."""

_DESCRIPTIONS = ("readme", "licence", "license")
_SYSTEM_FILES = (".", "~$", "thumbs.db", "desktop.ini", "__macosx")

type PathsLike = str | PathLike[str] | Iterable[str | PathLike[str]]


def checked_paths(inputs: PathsLike) -> list[Path]:
    """The files and folders that `inputs` names. Each must exist, and be named once."""
    paths = [Path(inputs)] if isinstance(inputs, str | PathLike) else [Path(path) for path in inputs]
    if not paths:
        raise InputError("no input was given")
    seen = set()
    for path in paths:
        with errors_in(path):
            if not path.is_dir():
                check_readable(path)
            if path.resolve() in seen:
                raise InputError("was given twice")
            seen.add(path.resolve())
    return paths


def suffix_of(path: Path) -> str:
    """The extension in lower case, without any `.gz` after it."""
    return plain_path(path).suffix.lower()


def stem_of(path: Path) -> str:
    """The name without its extension, and without any `.gz` after that."""
    return plain_path(path).stem


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO


def may_hold_timings(path: Path) -> bool:
    return suffix_of(path) in READERS or suffix_of(path) in AMBIGUOUS_SUFFIXES


def find_corpus(folder: Path) -> Corpus | None:
    """The corpus whose files lie in or shortly below `folder`."""
    from turnscope.io.corpora.ami import AMI
    from turnscope.io.corpora.icsi import ICSI
    from turnscope.io.corpora.maptask import MapTask

    return next((kind(folder) for kind in (AMI, MapTask, ICSI) if kind.is_in(folder)), None)


def entries_of(folder: Path) -> list[Path]:
    """The files and folders directly inside, in natural order, without the system's own and any README or licence."""
    entries = [entry for entry in folder.iterdir() if not _is_incidental(entry)]
    return sorted(entries, key=lambda entry: natural_order(entry.name))


def _is_incidental(entry: Path) -> bool:
    name = entry.name.lower()
    if name.startswith(_SYSTEM_FILES):
        return True
    return name.startswith(_DESCRIPTIONS) and suffix_of(entry) in ("", ".md", ".txt") and not entry.is_dir()
