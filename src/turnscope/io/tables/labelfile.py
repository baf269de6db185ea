"""A table of labels: `recording,participant,label`, and for stretches of talk also `start,end` and perhaps `ending`."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.io.files import errors_in, read_text
from turnscope.io.names import clean_name, strip_formula_guard
from turnscope.io.tables.header import Column, columns_by_role, has_times, spare_columns
from turnscope.io.tables.text import TextTable, read_table, tidy_rows
from turnscope.io.tables.times import read_times, titled_unit
from turnscope.io.tables.units import are_long_and_whole

_ROLES = ("recording", "speaker", "start", "end", "duration", "label")
_MISSING_VALUES = ("", "NA", "N/A", "n/a", "nan", "NaN", "<NA>")


def read_labels(path: Path) -> list[Label]:
    """Read a file of labels. A row whose label is missing is left out.

    If the table has no column of recordings or of labels, that field of every `Label` is empty.
    """
    with errors_in(path):
        table = read_table(read_text(path), _find_columns)
        if table is None:
            raise InputError("no header row found: labels need columns called recording, participant and label")
        header = table.header
        by_role = table.by_role
        rows = tidy_rows(table.rows, len(header))
        spare_titles = [column.title for column in spare_columns(header, by_role)]
        if "label" not in by_role and spare_titles:
            raise InputError(
                f"no column is called label; rename the one of {listed(spare_titles)} that holds the labels"
            )
        untimed: list[int | None] = [None] * len(rows)
        starts, ends = read_times(table, _time_unit(table)) if has_times(by_role) else (untimed, untimed)

    labels = []
    for (number, cells), start, end in zip(rows, starts, ends, strict=True):
        with errors_in(path, number):
            label = _read_row(cells, by_role, start, end)
        if label is not None:
            labels.append(label)
    return labels


def _time_unit(table: TextTable) -> float:
    """Return the seconds that a bare number counts."""
    unit = titled_unit(table.by_role)
    second = "end" if "end" in table.by_role else "duration"
    if unit is None and are_long_and_whole(table.cells("start"), table.cells(second), second == "duration"):
        titles = listed([table.by_role[role].title for role in ("start", second)])
        raise InputError(f"the times look like milliseconds; add (ms) or (s) to the titles {titles}")
    return unit or 1.0


def _read_row(cells: list[str], by_role: dict[str, Column], start: int | None, end: int | None) -> Label | None:
    """Convert a row, whose times are given in ticks. Return None if its label is missing."""

    def value(role: str) -> str:
        text = cells[by_role[role].index] if role in by_role else ""
        return "" if text in _MISSING_VALUES else clean_name(strip_formula_guard(text))

    recording = value("recording")
    participant = value("speaker")
    label = value("label")
    ending = value("ending")
    if "label" in by_role and not label:
        return None
    if "recording" in by_role and not recording:
        raise InputError("the row names no recording")
    if ending and ending.lower() not in ENDINGS:
        raise InputError(f"an ending is {', '.join(ENDINGS)} or empty, not {quoted(ending)}")
    start_seconds, end_seconds = _stretch_in_seconds(start, end)
    return Label(recording, participant or None, label, start_seconds, end_seconds, ending.lower() or None)


def _stretch_in_seconds(start: int | None, end: int | None) -> tuple[float, float]:
    """Convert a row's times from ticks. A row without any labels the whole recording."""
    if start is None and end is None:
        return 0.0, inf
    if start is None or end is None or end < start:
        raise InputError("a stretch needs a start, and an end that does not come before it")
    ticks(start / TICKS_PER_SECOND, "start")  # refuses what is negative or beyond the limit
    ticks(end / TICKS_PER_SECOND, "end")
    return start / TICKS_PER_SECOND, end / TICKS_PER_SECOND


def _find_columns(header: Sequence[str]) -> dict[str, Column]:
    """Recognise a header. The label is in the column of that name, or of types, or else in the only one left."""
    recognised = columns_by_role(header)
    by_role = {role: column for role, column in recognised.items() if role in _ROLES}
    titles = [title.strip().lower() for title in header]
    if "ending" in titles:
        by_role["ending"] = Column(titles.index("ending"), "ending")
    if "label" not in by_role:
        spare = spare_columns(header, by_role)
        if "behaviour" in recognised:
            by_role["label"] = recognised["behaviour"]
        elif len(spare) == 1:
            by_role["label"] = spare[0]
    says_what_is_labelled = "recording" in by_role or "speaker" in by_role or "start" in by_role
    return by_role if says_what_is_labelled and len(by_role) > 1 else {}
