"""Tables without titles: those whose columns the user numbers, and ELAN's export as delimited text."""

import math
import re
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from turnscope.core.errors import InputError
from turnscope.core.time import SECONDS_PER_MILLISECOND, parse_seconds
from turnscope.io.annotations.records import is_number, numbered_lines
from turnscope.io.tables.header import TIME_ROLES, Column, column_number, timing_columns
from turnscope.io.tables.text import (
    MAX_LINES_TO_HEADER,
    SEPARATORS,
    TextTable,
    is_timed_row,
    parse_table,
    split_header,
    split_line,
)
from turnscope.io.tables.units import are_long_and_whole

_FRAME_TIME = re.compile(r"\d+:\d\d:\d\d[:;]\d\d")  # ELAN's PAL and NTSC
_MEDIA_LINE = re.compile(r'"?#')
_TOLERANCE_SECONDS = 0.0015
"""ELAN keeps milliseconds, so two notations of one time differ by no more than this."""
_MIN_ROWS_WITHOUT_DURATIONS = 3
"""In fewer rows, durations may exceed their starts by chance and so pass for ends."""
_MAX_EDITED_SHARE = 0.1
"""The share of rows whose times somebody may have changed by hand."""
_MAX_TIME_COLUMNS = 12
"""Three times, each in up to four notations."""


class ElanColumns(NamedTuple):
    """The layout of one of ELAN's exports."""

    separator: str
    by_role: dict[str, Column]


def read_numbered_columns(text: str, chosen: Mapping[str, str]) -> TextTable | None:
    """Read a table whose times the user gave by number. A line just above the first row, and as wide, is its header."""
    numbers = {role: column_number(name) for role, name in chosen.items()}
    times = {role: Column(number - 1, "") for role, number in numbers.items() if number and role in TIME_ROLES}
    if "start" not in times:
        return None
    lines = numbered_lines(text)
    head = [(number, line) for number, line in islice(lines, MAX_LINES_TO_HEADER) if line.strip()]
    timed_by_separator = {
        separator: [is_timed_row(split_line(line, separator), times) for _, line in head]
        for separator in "\t;|, "  # a tie goes to the one that is least often part of a cell
    }
    separator, is_timed = max(timed_by_separator.items(), key=lambda item: sum(item[1]))
    if not any(is_timed):
        return None

    first = is_timed.index(True)
    body = [*head[first:], *lines]
    first_row = split_line(body[0][1], separator)
    header = split_header(head[first - 1][1], separator) if first else []
    if len(header) != len(first_row) or any(map(is_number, header)):
        header = _numbers_as_titles(max(line.count(separator) for _, line in body) + 1)
    by_role = timing_columns(header, chosen)
    return parse_table(body, separator, header, by_role) if by_role else None


def read_elan_export(text: str) -> TextTable | None:
    """Read ELAN's rows of tier, participant, times and annotation, if that is what the text holds."""
    lines = [(number, line) for number, line in numbered_lines(text) if line and not _MEDIA_LINE.match(line)]
    layout = find_elan_columns([line for _, line in lines[:MAX_LINES_TO_HEADER]])
    if layout is None:
        return None
    separator, by_role = layout
    width = max(by_role["text"].index, *(line.count(separator) for _, line in lines)) + 1
    table = parse_table(lines, separator, _numbers_as_titles(width), by_role)
    table.format = "ELAN delimited text"
    # An export of several files ends each row with the name of its file, and perhaps the path.
    for index in range(by_role["text"].index + 1, min(width, by_role["text"].index + 3)):
        if all(cell.lower().endswith(".eaf") for cell in table.cells_at(index)):
            by_role.setdefault("recording", Column(index, str(index + 1)))
    return table


def find_elan_columns(lines: list[str]) -> ElanColumns | None:
    """Recognise ELAN's export in a file's first lines: a tier, perhaps a participant, and then times that agree."""
    lines = [line for line in lines[:MAX_LINES_TO_HEADER] if line.strip() and not _MEDIA_LINE.match(line)]
    for separator in SEPARATORS:
        rows = [[cell.strip() for cell in split_line(line, separator)] for line in lines if separator in line]
        rows = [cells for cells in rows if any(map(_is_time, cells[1:3]))]
        if 2 * len(rows) <= len(lines):
            continue
        for first_time in (1, 2):
            if by_role := _elan_roles(rows, first_time, separator):
                return ElanColumns(separator, by_role)
    return None


def _elan_roles(rows: list[list[str]], first_time: int, separator: str) -> dict[str, Column]:
    """Give the columns their roles, if the rows fit a layout whose times begin at index `first_time`."""
    times = _time_columns(rows, first_time)
    if not times or all(is_number(cells[0]) for cells in rows):
        return {}
    starts = times[0]
    notations = 1
    while notations < len(times) and _is_other_notation(starts, times[notations]):
        notations += 1
    if len(times) < 2 * notations or any(map(math.isnan, starts)):
        return {}
    lengths = [end - start for start, end in zip(starts, times[notations], strict=True)]
    has_durations = len(times) >= 3 * notations and _agree(lengths, times[2 * notations])
    text_index = first_time + notations * (3 if has_durations else 2)
    texts = [cells[text_index] if text_index < len(cells) else "" for cells in rows]

    is_certain = has_durations or notations > 1
    if 2 * sum(length > 0 for length in lengths) <= len(lengths):
        return {}
    if not has_durations and sum(length < 0 for length in lengths) > _MAX_EDITED_SHARE * len(lengths):
        return {}  # the second time is a duration, or something else
    if not is_certain and not (separator == "\t" and _looks_like_tiers(rows, first_time, texts)):
        return {}
    if first_time == 2 and len({(cells[0], cells[1]) for cells in rows}) > len({cells[0] for cells in rows}):
        return {}  # a tier has only one participant

    indices = {"tier": 0, "start": first_time, "end": first_time + notations, "text": text_index}
    if first_time == 2:
        indices["speaker"] = 1
    by_role = {role: Column(index, str(index + 1)) for role, index in indices.items()}
    start_cells, end_cells = ([cells[indices[role]] for cells in rows] for role in ("start", "end"))
    if is_certain and are_long_and_whole(start_cells, end_cells):  # ELAN has no other notation for such numbers
        by_role["start"] = Column(first_time, str(first_time + 1), SECONDS_PER_MILLISECOND)
    return by_role


def _looks_like_tiers(rows: list[list[str]], first_time: int, texts: list[str]) -> bool:
    """Whether rows with just two times begin with a tier or a speaker, rather than a recording or a serial number."""
    names = {cells[0] for cells in rows}
    if len(rows) < _MIN_ROWS_WITHOUT_DURATIONS or len(names) == len(rows):
        return False
    if first_time == 2 or not any(texts):
        return True
    # A few labels that recur may be the speakers, and numbers may be more times.
    return 2 * len(set(texts)) > len(texts) and not all(map(is_number, texts))


def _time_columns(rows: list[list[str]], first: int) -> list[list[float]]:
    """Return the values in the run of columns from `first` on that hold only times. A time in frames is NaN."""
    columns = []
    for index in range(first, min(first + _MAX_TIME_COLUMNS, *map(len, rows))):
        try:
            columns.append([_value(cells[index]) for cells in rows])
        except InputError:
            break
    return columns


def _value(cell: str) -> float:
    return math.nan if _FRAME_TIME.fullmatch(cell) else parse_seconds(cell)


def _is_time(cell: str) -> bool:
    return ":" in cell or is_number(cell)


def _is_other_notation(seconds: list[float], values: list[float]) -> bool:
    """Whether a column gives the same times again: in seconds, in milliseconds or in frames."""
    in_milliseconds = [value * SECONDS_PER_MILLISECOND for value in values]
    return all(map(math.isnan, values)) or _agree(seconds, values) or _agree(seconds, in_milliseconds)


def _agree(first: list[float], second: list[float]) -> bool:
    """Whether two columns hold the same times, but for a few rows."""
    differing = sum(not abs(one - other) <= _TOLERANCE_SECONDS for one, other in zip(first, second, strict=True))
    return differing <= _MAX_EDITED_SHARE * len(first)


def _numbers_as_titles(width: int) -> list[str]:
    return [str(number) for number in range(1, width + 1)]
