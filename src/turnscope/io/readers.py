"""Choosing the reader for a timing file, by its extension or else by its content."""

from importlib import import_module
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations.layout import Layout
from turnscope.io.annotations.timingfile import TierChoice, TimingFile, plain_path
from turnscope.io.annotations.timings import Timings
from turnscope.io.files import ENCODING_ADVICE, decode, errors_in
from turnscope.io.formats.nist.records import is_rttm

READERS = {
    ".rttm": "nist.rttm",
    ".stm": "nist.stm",
    ".ctm": "nist.ctm",
    ".textgrid": "textgrid",
    ".eaf": "eaf",
    ".exb": "exmaralda",
    ".cha": "chat",
    ".vtt": "captions.reader",
    ".srt": "captions.reader",
}
"""The module in `turnscope.io.formats` for each extension that names a format.

Readers are imported on first use, so that nobody waits for the libraries of formats that they do not have.
"""

_JSON_SUFFIXES = {".json", ".jsonl", ".seglst"}
_TABLE_SUFFIXES = {".csv", ".tsv"}
AMBIGUOUS_SUFFIXES = {*_JSON_SUFFIXES, *_TABLE_SUFFIXES, ".txt", ".text"}
"""Extensions of files that may hold timings, or anything else."""

_CORPUS_ADVICE = (
    "is no timing file on its own; for ICSI, AMI or the Map Task, pass the corpus's folder with --recording"
)
_ADVICE = {
    ".uem": "a UEM lists the observed regions, and nobody's speech; pass it with --uem beside a timing file",
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".numbers"], "is a workbook; save its sheet as CSV"),
    **dict.fromkeys([".docx", ".doc", ".pdf"], "is a document; export the transcript as WebVTT, SRT or CSV"),
    **dict.fromkeys([".dadb", ".mrt", ".trans"], _CORPUS_ADVICE),
}
"""What to do instead, for the extensions of files that are never read as timings."""

_SIGNATURES = {
    "ooTextFile": "textgrid",
    "<ANNOTATION_DOCUMENT": "eaf",
    "<basic-transcription": "exmaralda",
    "\n@Participants:": "chat",
}
"""Text near the start of a file that gives its format away."""

# How much of a file's start is examined.
_SIGNATURE_CHARACTERS = 2**12
_HEAD_CHARACTERS = 2**16
_HEAD_LINES = 200

# How many characters beyond ASCII make a name unlike any in a Western language, if they are half of it.
_MIN_GARBLED_LETTERS = 4
_MIN_GARBLED_SYMBOLS = 2


def read(path: Path, tiers: TierChoice, layout: Layout = Layout()) -> list[Timings] | Conversation:
    """Read a file's recordings, or the whole conversation that turnscope's own JSON holds."""
    suffix = plain_path(path).suffix.lower()
    with errors_in(path):
        if suffix in _ADVICE:
            raise InputError(_ADVICE[suffix])
        text, encoding = decode(path, layout.encoding)
        file = TimingFile(path, text, tiers, layout)
        module_name = READERS.get(suffix) or _guess_format(text, suffix, layout)
        content: list[Timings] | Conversation = import_module(f"turnscope.io.formats.{module_name}").read(file)
        if encoding == "cp1252" and not layout.encoding and isinstance(content, list):
            _check_names_are_western(content)
    return content


def _check_names_are_western(recordings: list[Timings]) -> None:
    """Refuse names that are mostly accents and symbols. Nearly any bytes pass as Windows-1252, whatever was meant."""
    for name in (name for timings in recordings for name in timings.participants):
        unusual = "".join(character for character in name if not character.isascii())
        are_letters = unusual.isalpha() and "ƒ" not in unusual  # Unicode counts the florin sign as a letter
        too_many = _MIN_GARBLED_LETTERS if are_letters else _MIN_GARBLED_SYMBOLS
        if len(unusual) >= max(too_many, len(name) / 2):
            raise InputError(f"is not UTF-8, and in Windows-1252 a speaker would be {quoted(name)}; {ENCODING_ADVICE}")


def _guess_format(text: str, suffix: str, layout: Layout) -> str:
    """Return the module that reads `text`. Where nothing fits, it is the one whose message will help most."""
    head = text[:_HEAD_CHARACTERS].lstrip()
    lines = head.split("\n", _HEAD_LINES)[:_HEAD_LINES]
    if suffix in _JSON_SUFFIXES or head.startswith(("{", "[{", "[\n", "[ ")):
        return "stored" if head.startswith("{") and '"format_version"' in text else "json.reader"
    if is_rttm(lines):
        return "nist.rttm"
    for signature, module_name in _SIGNATURES.items():
        if signature in head[:_SIGNATURE_CHARACTERS]:
            return module_name
    if suffix == ".xml":
        raise InputError(_CORPUS_ADVICE)

    # Imported here for the same reason as the readers.
    from turnscope.io.formats import audacity, switchboard
    from turnscope.io.formats.captions import reader as captions
    from turnscope.io.tables.header import timing_columns
    from turnscope.io.tables.headerless import find_elan_columns
    from turnscope.io.tables.text import find_header

    if find_header(lines, timing_columns):
        return "csv"
    if captions.is_captions(lines):
        return "captions.reader"
    if switchboard.is_ms98(lines):
        return "switchboard"
    if layout.columns or find_elan_columns(lines):
        return "csv"
    # Without a header, the second column of a CSV file could as well be a duration.
    if suffix != ".csv" and any(audacity.LABEL_LINE.match(line) for line in lines):
        return "audacity"
    if suffix in _TABLE_SUFFIXES or (suffix in (".txt", ".text") and "\t" in head):
        return "csv"
    return "nist.rttm"
