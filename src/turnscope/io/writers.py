"""Saving conversations in the format that a file's extension names."""

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.io.names import as_field, distinct, recording_key
from turnscope.io.output import write_files

_WRITERS = {
    ".rttm": "rttm",
    ".TextGrid": "textgrid",
    ".eaf": "eaf",
    ".vtt": "captions",
    ".txt": "audacity",
    ".csv": "csv",
    ".json": "stored",
}
_HOLD_MANY = {"rttm", "csv"}
_HOLD_NO_SILENT = {"captions", "audacity", "csv"}


def writer(path: Path) -> str:
    """The module that writes such a file."""
    for suffix, name in _WRITERS.items():
        if path.suffix.lower() == suffix.lower():
            return name
    raise InputError(f"the extension must name the format: {', '.join(_WRITERS)}", path)


def save(talk: Conversation | Sequence[Conversation], path: str | PathLike[str]) -> None:
    """Write who speaks and laughs when as `.rttm`, `.TextGrid`, `.eaf`, `.vtt`, `.txt`, `.csv` or `.json`.

    RTTM and CSV also take several recordings.
    """
    talks = [talk] if isinstance(talk, Conversation) else list(talk)
    write_files([(Path(path), text_of(talks, Path(path)))], [source for talk in talks for source in talk.sources])


def text_of(talks: Sequence[Conversation], target: Path) -> str:
    name = writer(target)
    names = [talk.name for talk in talks]
    if len(talks) != 1 and (name not in _HOLD_MANY or not talks):
        raise InputError(
            f"holds one recording, not {len(talks)} ({listed(names)}); "
            "pick one with --recording, or write .rttm or .csv",
            target,
        )
    if len({recording_key(name) for name in names}) < len(names):
        raise InputError("two of the recordings have the same name, and would be read back as one", target)
    return str(import_module(f"turnscope.io.formats.{name}").render(*talks))


def losses(talk: Conversation, path: Path) -> list[str]:
    """What a user should know that the format of `path` does not keep."""
    name, notes = writer(path), []
    silent = [who for who, spans in talk.speech.items() if not spans and not (talk.laughter or {}).get(who)]
    if silent and name in _HOLD_NO_SILENT:
        notes.append(f"{path.suffix} cannot list participants who never speak: {listed(silent)}.")
    if name == "rttm":
        renamed = [f"{old} as {new}" for old, new in distinct(talk.participants, as_field).items() if old != new]
        notes += [f"RTTM names hold no spaces: wrote {', '.join(renamed)}."] * bool(renamed)
    return notes
