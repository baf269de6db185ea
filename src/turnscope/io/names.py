"""The names of participants and recordings: cleaning, comparing, and spelling them for formats and file systems."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from turnscope.core.conversation import check_name

FORMULA_STARTS = ("=", "+", "-", "@")
"""The first characters that make a spreadsheet run a cell as a formula."""

# White space, a first character that starts a comment or a quotation, and the `<` of a name that is `<NA>`.
_UNSAFE_IN_FIELD = re.compile(r'\s|^[;#"]|^<(?=(?i:na)>$)')
# What Windows forbids, and the leading dot that hides a folder elsewhere.
_UNSAFE_IN_FOLDER = re.compile(r'[<>:"/\\|?*]|^\.|[. ]$')
_MAX_FOLDER_NAME_BYTES = 200
_SORTED_DIGITS = 20
"""Numbers in names are padded to this width, so that they sort as text."""


def strip_formula_guard(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a name as a formula."""
    if cell[:1] == "'" and cell.lstrip("' ")[:1] in FORMULA_STARTS:
        return cell[1:]
    return cell


def unique_spellings(names: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Map each name to its spelling by `spell`, with `_2`, `_3`... added where two would become the same.

    A name that `spell` leaves alone has first claim to its spelling. Names of one `speaker_key` count as the same.
    """
    spellings: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: (spell(name) != name, name)):
        candidate = spell(name)
        number = 1
        while speaker_key(candidate) in taken:
            number += 1
            candidate = f"{spell(name)}_{number}"
        taken.add(speaker_key(candidate))
        spellings[name] = candidate
    return spellings


def clean_name(name: str) -> str:
    """Tidy and check a name that was read from a file. An accent may be one character or two, and is made one."""
    name = name.strip().replace("\xa0", " ")  # a no-break space
    name = unicodedata.normalize("NFC", name)
    check_name(name)
    return name


def speaker_key(name: str) -> str:
    """Return a key that is equal for names that may be one person's, typed twice: `Ann`, `ANN` and `Ann.`."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def as_field(name: str) -> str:
    """Spell a name as one field of an RTTM or UEM line."""
    return _UNSAFE_IN_FIELD.sub("_", name)


def recording_key(name: str) -> str:
    """Return a key that is equal for every spelling of a recording's name, in a timing file or as a file's stem."""
    return as_field(unicodedata.normalize("NFC", name)).casefold()


def absolute_as_named(path: Path) -> Path:
    """Return the absolute path without any `..`. Links are not followed."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def folders_of(paths: Iterable[Path]) -> list[Path]:
    """Return the absolute folder of each file, without following links."""
    return [absolute_as_named(path).parent for path in paths]


def shared_folder(paths: Iterable[Path]) -> str:
    """Name a recording that is made of several files after the deepest folder that holds them all."""
    return Path(os.path.commonpath(folders_of(paths))).name or "recording"


def as_folder(name: str) -> str:
    """Spell a name as one visible folder on any file system."""
    shortened = name.encode()[:_MAX_FOLDER_NAME_BYTES].decode(errors="ignore")
    return _UNSAFE_IN_FOLDER.sub("_", shortened)


def natural_order(name: str) -> tuple[list[str], str]:
    """Return a sort key that puts `spk2` before `spk10`."""
    parts = re.split(r"(\d+)", name.casefold())
    padded = [part.zfill(_SORTED_DIGITS) if part.isdigit() else part for part in parts]
    return padded, name
