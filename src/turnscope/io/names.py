"""Names as formats and file systems can carry them."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from turnscope.core.conversation import check_name

FORMULA_STARTS = ("=", "+", "-", "@")
"""What makes a spreadsheet run a cell."""


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a name."""
    return cell[1:] if cell[:1] == "'" and cell.lstrip("' ")[:1] in FORMULA_STARTS else cell


def distinct(names: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Each name as `spell` writes it, with `_2`, `_3`... added where two would become the same.

    A name that `spell` leaves alone keeps its spelling. Names of one `likeness` count as the same.
    """
    spelled: dict[str, str] = {}
    taken = set()
    for name in sorted(names, key=lambda name: (spell(name) != name, name)):
        candidate, copy = spell(name), 1
        while likeness(candidate) in taken:
            copy += 1
            candidate = f"{spell(name)}_{copy}"
        taken.add(likeness(candidate))
        spelled[name] = candidate
    return spelled


def clean_name(name: str) -> str:
    """A participant's name as read from a file. An accent may be one character or two, and is made one."""
    name = unicodedata.normalize("NFC", name.strip().replace("\xa0", " "))
    check_name(name)
    return name


def likeness(name: str) -> str:
    """What is the same in names that may be one person's, typed twice: `Ann`, `ANN` and `Ann.`."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def as_field(name: str) -> str:
    """A name as one field of an RTTM or UEM line: no white space, and nothing that starts a comment."""
    return re.sub(r'\s|^[;#"]|^<(?=(?i:na)>$)', "_", name)


def recording_key(name: str) -> str:
    """What is the same in every spelling of one recording's name, in a timing file or as a file's stem."""
    return as_field(unicodedata.normalize("NFC", name)).casefold()


def folders_of(paths: Iterable[Path]) -> list[Path]:
    """The folder of each file. Links stay as they are named."""
    return [Path(os.path.abspath(path)).parent for path in paths]  # noqa: PTH100


def shared_folder(paths: Iterable[Path]) -> str:
    """The name for a recording that is made of several files."""
    return Path(os.path.commonpath(folders_of(paths))).name or "recording"


def as_folder(name: str) -> str:
    """A name as one visible folder on any file system."""
    return re.sub(r'[<>:"/\\|?*]|^\.|[. ]$', "_", name.encode()[:200].decode(errors="ignore"))


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts `spk2` before `spk10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name
