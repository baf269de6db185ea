"""Conversations from other libraries' objects. Neither library is imported here."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed
from turnscope.core.spans import Spans
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import assemble
from turnscope.io.discovery.grouping import group
from turnscope.io.names import natural_order
from turnscope.io.tables.header import columns
from turnscope.io.tables.rows import read_rows


def from_pandas(frame: Any, name: str = "conversation") -> Conversation:
    """One recording from a data frame with the columns that a CSV file may have. Times may also be timedeltas."""
    header = [str(title) for title in frame.columns]
    if not columns(header):
        raise InputError(f"a table needs columns called start, and end or duration, but has {listed(header, 20)}")
    values = frame.astype(object).where(frame.notna(), "").itertuples(index=False, name=None)
    rows = [(number, [_text(cell) for cell in row]) for number, row in enumerate(values, 1)]
    try:
        parts = read_rows(TimingFile(Path("speaker"), ""), header, rows)
    except InputError as error:
        raise InputError(f"row {error.line}: {error.cause}" if error.line else error.cause) from None
    if len(parts) > 1:
        raise InputError(f"the table holds {len(parts)} recordings ({listed([p.recording for p in parts])}); pass one")
    parts[0].recording = parts[0].recording or name
    return replace(assemble(group(parts)[0]), sources=())


def _text(cell: Any) -> str:
    return str(cell.total_seconds() if hasattr(cell, "total_seconds") else cell)


def from_pyannote(annotation: Any, *, laughter: Any = None, observed: Any = None) -> Conversation:
    """A `pyannote.core.Annotation` of speech, with another of `laughter` and a `Timeline` of what was `observed`."""

    def layer(source: Any) -> dict[str, list[tuple[float, float]]]:
        spans: dict[str, list[tuple[float, float]]] = {}
        for segment, _, label in source.itertracks(yield_label=True):
            spans.setdefault(str(label), []).append((max(segment.start, 0), max(segment.end, 0)))
        return {name: spans[name] for name in sorted(spans, key=natural_order)}

    laughs = None if laughter is None else layer(laughter)
    talk = Conversation(layer(annotation), str(annotation.uri or "conversation"), laughter=laughs)
    if observed is None:
        return talk
    regions = Spans((segment.start, segment.end) for segment in observed)
    return replace(talk, observed=talk.observed | regions).crop(regions=regions)
