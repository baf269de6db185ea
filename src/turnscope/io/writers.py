"""Saving conversations in the format that a file's extension names."""

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.io.names import as_field, recording_key, unique_spellings
from turnscope.io.output import write_files

_WRITERS = {
    ".rttm": "nist.rttm",
    ".TextGrid": "textgrid",
    ".eaf": "eaf",
    ".vtt": "captions.reader",
    ".txt": "audacity",
    ".csv": "csv",
    ".json": "stored",
}
"""The module in `turnscope.io.formats` for each extension."""

_HOLD_SEVERAL_RECORDINGS = {"nist.rttm", "csv"}
_DROP_SILENT_PARTICIPANTS = {"captions.reader", "audacity", "csv"}


def save(talk: Conversation | Sequence[Conversation], path: str | PathLike[str]) -> None:
    """Write who speaks and laughs when to a timing file.

    Args:
        talk: The conversation. RTTM and CSV files also take a list of conversations with different names.
        path: The file to write. Its extension names the format: `.rttm`, `.TextGrid`, `.eaf`, `.vtt`,
            `.txt` (Audacity labels), `.csv` or `.json`.

    Raises:
        InputError: If the extension names no format, the format cannot hold that many recordings, or the file is
            one that the conversation was read from.

    Examples:
        >>> talk = ts.Conversation({"Ann": [(0, 2.5)], "Bob": [(3, 4)]}, "call")
        >>> ts.save(talk, "call.rttm")
        >>> print(Path("call.rttm").read_text(), end="")
        SPEAKER call 1 0.000 2.500 <NA> <NA> Ann <NA> <NA>
        SPEAKER call 1 3.000 1.000 <NA> <NA> Bob <NA> <NA>
    """
    talks = [talk] if isinstance(talk, Conversation) else list(talk)
    target = Path(path)
    sources = [source for conversation in talks for source in conversation.sources]
    write_files([(target, render_timings(talks, target))], sources)


def _format_of(path: Path) -> str:
    """Return the name of the module that writes such a file, or refuse an extension that names no format."""
    for suffix, module_name in _WRITERS.items():
        if path.suffix.lower() == suffix.lower():
            return module_name
    raise InputError(f"the extension must name the format: {', '.join(_WRITERS)}", path)


def check_can_hold(names: list[str], target: Path) -> None:
    """Refuse a file whose extension names no format, or one that cannot hold the recordings of these names."""
    module_name = _format_of(target)
    if not names or (len(names) > 1 and module_name not in _HOLD_SEVERAL_RECORDINGS):
        raise InputError(
            f"holds one recording, not {len(names)} ({listed(names)}); "
            "pick one with --recording, or write .rttm or .csv",
            target,
        )
    if len({recording_key(name) for name in names}) < len(names):
        raise InputError("two of the recordings have the same name, and would be read back as one", target)


def render_timings(talks: Sequence[Conversation], target: Path) -> str:
    """The text of a file in the format that the extension of `target` names."""
    check_can_hold([talk.name for talk in talks], target)
    return str(import_module(f"turnscope.io.formats.{_format_of(target)}").render(*talks))


def notes_on_losses(talk: Conversation, path: Path) -> list[str]:
    """Return notes for the user on what the format of `path` does not keep of `talk`."""
    module_name = _format_of(path)
    notes = []
    laughter = talk.laughter or {}
    silent = [name for name, speech in talk.speech.items() if not speech and not laughter.get(name)]
    if silent and module_name in _DROP_SILENT_PARTICIPANTS:
        notes.append(f"{path.suffix} cannot list participants who never speak: {listed(silent)}.")
    if module_name == "nist.rttm":
        spellings = unique_spellings(talk.participants, as_field)
        renamed = [f"{name} as {spelling}" for name, spelling in spellings.items() if spelling != name]
        if renamed:
            notes.append(f"RTTM names hold no spaces: wrote {', '.join(renamed)}.")
    return notes
