"""NIST's un-partitioned evaluation maps: `recording channel start end`, one observed region a line."""

from collections import defaultdict
from pathlib import Path

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.core.time import decimal
from turnscope.io.annotations.records import TimeReader, is_number, records
from turnscope.io.files import naming, read_text
from turnscope.io.names import as_field, recording_key


def read(path: Path) -> dict[str, Spans]:
    """The observed regions of each recording."""
    text = read_text(path)
    time = TimeReader(text)
    regions: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for number, fields in records(text, width=4):
        timed = [is_number(field) for field in fields[-2:]]
        if not regions and not (all(timed) or (len(fields) == 4 and any(timed) and len(fields[1]) == 1)):
            continue  # a title, or column names
        with naming(path, number):
            if len(fields) < 4:
                raise InputError(f"{len(fields)} fields, where a UEM has recording, channel, start and end")
            start, end = time(fields[-2], "start"), time(fields[-1], "end")
            if end < start:
                raise InputError("the region ends before it starts")
        name = " ".join(fields[:-3])
        regions[spellings.setdefault(recording_key(name), name)].append((start, end))
    if not regions:
        raise InputError("no regions found: expected UEM lines of recording, channel, start and end", path)
    return {name: Spans.from_ticks(*zip(*pairs, strict=True)) for name, pairs in regions.items()}


def render(talk: Conversation) -> str:
    return "".join(f"{as_field(talk.name)} 1 {decimal(a)} {decimal(b)}\n" for a, b in talk.observed)
