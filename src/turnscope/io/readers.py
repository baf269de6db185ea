"""Choosing the reader for a timing file, by its extension or else by its content."""

from importlib import import_module
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.io.annotations.timingfile import TierChoice, TimingFile, plain_path
from turnscope.io.annotations.timings import Timings
from turnscope.io.files import naming, read_text
from turnscope.io.formats import rttm

# Readers are imported on first use, so that nobody waits for the libraries of formats that they do not have.
READERS = {
    ".rttm": "rttm",
    ".stm": "stm",
    ".ctm": "ctm",
    ".textgrid": "textgrid",
    ".eaf": "eaf",
    ".cha": "chat",
    ".vtt": "captions",
    ".srt": "captions",
}
_JSON = {".json", ".jsonl", ".seglst"}
_TABLES = {".csv", ".tsv"}
GENERAL = {*_JSON, *_TABLES, ".txt"}
"""Extensions of files that may hold timings, or anything else."""

_ADVICE = {
    ".uem": "a UEM lists the observed regions, and nobody's speech; pass it with --uem beside a timing file",
    **dict.fromkeys([".xlsx", ".xls", ".ods", ".numbers"], "is a workbook; save its sheet as CSV"),
    **dict.fromkeys([".docx", ".doc", ".pdf"], "is a document; export the transcript as WebVTT, SRT or CSV"),
    **dict.fromkeys(
        [".dadb", ".mrt", ".trans", ".xml"],
        "is no timing file on its own; for ICSI, AMI or the Map Task, pass the corpus's folder with --recording",
    ),
}


def read(path: Path, tiers: TierChoice) -> list[Timings] | Conversation:
    """A file's recordings, or the whole conversation that turnscope's own JSON holds."""
    suffix = plain_path(path).suffix.lower()
    with naming(path):
        if suffix in _ADVICE and suffix != ".xml":
            raise InputError(_ADVICE[suffix])
        file = TimingFile(path, read_text(path), tiers)
        name = READERS.get(suffix) or _by_content(file.text, suffix)
        found: list[Timings] | Conversation = import_module(f"turnscope.io.formats.{name}").read(file)
    return found


def _by_content(text: str, suffix: str) -> str:
    head = text[: 2**16].lstrip()
    lines = head.split("\n", 200)[:200]
    if suffix in _JSON or head.startswith(("{", "[{", "[\n", "[ ")):
        return "stored" if head[:1] == "{" and '"format_version"' in text else "json.reader"
    if rttm.is_rttm(lines):
        return "rttm"
    for mark, name in (("ooTextFile", "textgrid"), ("<ANNOTATION_DOCUMENT", "eaf"), ("\n@Participants:", "chat")):
        if mark in head[:4096]:
            return name
    if suffix in _ADVICE:
        raise InputError(_ADVICE[suffix])

    from turnscope.io.formats import audacity
    from turnscope.io.tables import header
    from turnscope.io.tables import text as table

    if table.find_header(lines, header.columns):
        return "csv"
    if any("-->" in line and line[:1].isdigit() for line in lines):
        return "captions"
    # Without a header, the second column of a CSV file could as well be a duration.
    if suffix != ".csv" and any(audacity.LABEL.match(line) for line in lines):
        return "audacity"
    return "csv" if suffix in _TABLES or (suffix == ".txt" and "\t" in head) else "rttm"
