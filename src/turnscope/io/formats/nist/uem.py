"""NIST's un-partitioned evaluation maps (UEM): `recording channel start end`, one observed region a line."""

from collections import defaultdict
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.core.time import format_seconds
from turnscope.io.annotations.records import TimeReader, is_number, records
from turnscope.io.files import errors_in, read_text
from turnscope.io.names import as_field, recording_key

_FIELDS = 4


def read(path: Path) -> dict[str, Spans]:
    """Read the observed regions of each recording. Of several spellings of a recording's name, the first is kept."""
    text = read_text(path)
    read_time = TimeReader(text)
    regions: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for number, fields in records(text, _FIELDS):
        if not regions and _is_title(fields):
            continue
        with errors_in(path, number):
            if len(fields) < _FIELDS:
                raise InputError(f"{len(fields)} fields, where a UEM has recording, channel, start and end")
            start = read_time(fields[-2], "start")
            end = read_time(fields[-1], "end")
            if end < start:
                raise InputError("the region ends before it starts")
        spelling = " ".join(fields[:-3])
        recording = spellings.setdefault(recording_key(spelling), spelling)
        regions[recording].append((start, end))
    if not regions:
        raise InputError("no regions found: expected UEM lines of recording, channel, start and end", path)
    return {recording: Spans.from_ticks(*zip(*pairs, strict=True)) for recording, pairs in regions.items()}


def _is_title(fields: list[str]) -> bool:
    """Whether a line above the first region is prose or column names rather than a region, whole or damaged."""
    numeric = [is_number(field) for field in fields[-2:]]
    has_channel = len(fields) == _FIELDS and len(fields[1]) == 1
    return not (all(numeric) or (has_channel and any(numeric)))


def render(talk: Conversation) -> str:
    """Write a line for each observed region."""
    recording = as_field(talk.name)
    return "".join(f"{recording} 1 {format_seconds(start)} {format_seconds(end)}\n" for start, end in talk.observed)
