"""Finding the table in CSV or TSV text, as spreadsheets save it."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from turnscope.core.errors import InputError
from turnscope.io.annotations.records import is_number, numbered_lines
from turnscope.io.tables.header import TIME_ROLES, Column

type Line = tuple[int, str]
"""A line's number, and its text."""

type Row = tuple[int, list[str]]
"""A line's number, and its cells."""

type ColumnFinder = Callable[[Sequence[str]], dict[str, Column]]
"""Returns the columns that it knows in a header, by role, and none if the line is no header."""

MAX_LINES_TO_HEADER = 100
SEPARATORS = ",;\t|"
_SUMMARY_TITLE = re.compile(r"(?:(?:grand |sub)?(?P<total>total)s?|sum|summe|gesamt|mean|average) ?:?", re.IGNORECASE)
_MAX_CELLS_IN_COMMENT = 2
"""A row that starts with `#` and has more filled cells than this is data."""


@dataclass
class TextTable:
    """A table's cells, as text. Rows may be shorter than the header, and cells may have white space around them."""

    header: list[str]
    by_role: dict[str, Column]
    rows: list[Row]
    other_lines: list[int] = field(default_factory=list)
    """The lines among the rows that are headings, comments or totals."""
    format: str = "table"
    """What users call such a file."""
    _columns: dict[int, list[str]] = field(default_factory=dict, init=False)

    def cells_at(self, index: int) -> list[str]:
        """Return a column's cells, without white space around them. Once this is called, the rows must not change."""
        if index not in self._columns:
            self._columns[index] = [cells[index].strip() if index < len(cells) else "" for _, cells in self.rows]
        return self._columns[index]

    def cells(self, role: str) -> list[str]:
        """Return the column of a role, or empty cells if the table has none."""
        if role not in self.by_role:
            return [""] * len(self.rows)
        return self.cells_at(self.by_role[role].index)


def read_table(text: str, columns: ColumnFinder, any_titles: bool = False) -> TextTable | None:
    """Return the table under the first header that `columns` recognises, if there is one."""
    lines = numbered_lines(text)
    head = list(islice(lines, MAX_LINES_TO_HEADER))
    position = find_header([line for _, line in head], columns, any_titles)
    if position is None:
        return None
    header_index, separator = position
    header = split_header(head[header_index][1], separator)
    return parse_table([*head[header_index + 1 :], *lines], separator, header, columns(header))


def parse_table(lines: list[Line], separator: str, header: list[str], by_role: dict[str, Column]) -> TextTable:
    """Split the lines under a header into cells, and set aside those that are no data."""
    table = TextTable(header, by_role, [])
    _sort_rows(_parse_rows(lines, separator, by_role), table, separator)
    return table


def find_header(lines: list[str], columns: ColumnFinder, any_titles: bool = False) -> tuple[int, str] | None:
    """Return the index of the line that names the columns, and the separator that gives the most known ones.

    Any sentence about a start and an end has known words in it. So where only spaces separate the titles, all must
    be known, unless `any_titles` is set.
    """
    for index, line in enumerate(lines[:MAX_LINES_TO_HEADER]):
        if len(line) >= csv.field_size_limit():
            continue
        known_columns = {mark: len(columns(split_header(line, mark))) for mark in SEPARATORS if mark in line}
        if not known_columns and " " in line:
            count = len(columns(split_header(line, " ")))
            if any_titles or count >= len(line.split()):
                known_columns[" "] = count
        if any(known_columns.values()):
            return index, max(known_columns, key=lambda mark: known_columns[mark])
    return None


def tidy_rows(rows: list[Row], width: int) -> list[Row]:
    """Strip the white space from every cell, and pad short rows with empty cells."""
    padding = [""] * width
    return [(number, [*map(str.strip, cells), *padding[len(cells) :]]) for number, cells in rows]


def split_header(line: str, separator: str) -> list[str]:
    """Split a line of titles, which may be written as a comment."""
    return split_line(line.lstrip("#\ufeff "), separator)


def split_line(line: str, separator: str) -> list[str]:
    """Split one line on its own. If its quotation marks are not those of CSV, they are part of the text."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        cells = line.split(None if separator == " " else separator)
        return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def is_timed_row(cells: list[str], by_role: dict[str, Column]) -> bool:
    """Whether a row has numbers for its start, and for its end or duration."""
    timed_roles = {role for role in TIME_ROLES if role in by_role and _is_number_at(cells, by_role[role].index)}
    return "start" in timed_roles and len(timed_roles) > 1


def summary_title(cells: list[str]) -> re.Match[str] | None:
    """Match a row that holds a word such as `Total`, and after it nothing but numbers."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    title = _SUMMARY_TITLE.fullmatch(filled[0]) if filled else None
    return title if title and all(map(is_number, filled[1:])) else None


def _is_number_at(cells: list[str], index: int) -> bool:
    return index < len(cells) and is_number(cells[index].strip())


def _parse_rows(lines: list[Line], separator: str, by_role: dict[str, Column]) -> list[Row]:
    """Split lines into rows. A quoted cell may span lines, but never lines that are rows themselves.

    Many programs write text without quoting it, and a speaker's quotation may open in one row and close in another.
    """
    reader = csv.reader((line + "\n" for _, line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    while (first := reader.line_num) < len(lines):
        try:
            cells = next(reader)
        except csv.Error as error:
            rows += _split_despite(error, lines[first : reader.line_num], separator, by_role)
            continue
        if reader.line_num > first + 1:
            alone = [(number, split_line(line, separator)) for number, line in lines[first : reader.line_num]]
            if sum(is_timed_row(own_cells, by_role) for _, own_cells in alone) > 1:
                rows += alone
                continue
        if any(cells):
            rows.append((lines[first][0], cells))
    return rows


def _split_despite(error: csv.Error, lines: list[Line], separator: str, by_role: dict[str, Column]) -> list[Row]:
    """Split lines that are not valid CSV one by one, if tabs separate them or their times are still in place."""
    rows = [(number, split_line(line, separator)) for number, line in lines]
    for number, cells in rows:
        if any(len(cell) > csv.field_size_limit() for cell in cells):
            raise InputError(f"a cell is too long: the limit is {csv.field_size_limit():,} characters", line=number)
    number, cells = rows[0]
    if separator != "\t" and not is_timed_row(cells, by_role):
        raise InputError(f"a quotation mark is not closed or not doubled ({error})", line=number)
    return rows


def _sort_rows(rows: list[Row], table: TextTable, separator: str) -> None:
    """Add rows to the table, apart from empty ones, comments, totals without times, headings and repeated headers."""
    by_role = table.by_role
    key_column = by_role.get("start") or next(iter(by_role.values()))
    starts_with_text = "text" in by_role and by_role["text"].index == 0
    speakers = set()
    if "speaker" in by_role and by_role["speaker"].index == 0:
        names = {cells[0] for _, cells in rows if any(cells[1:]) and cells[0][:1] != "#"}
        speakers = {name for name in names if name and not _SUMMARY_TITLE.fullmatch(name.strip())}

    width = len(table.header)
    for number, cells in rows:
        if len(cells) == width and "start" in by_role and _starts_like_data(cells, key_column.index):
            table.rows.append((number, cells))
            continue
        filled = [cell for cell in cells if cell.strip()]
        repeats_header = len(cells) > key_column.index and cells[key_column.index] == key_column.title
        if not filled or repeats_header:
            continue
        is_comment = filled[0][0] == "#" and len(filled) <= _MAX_CELLS_IN_COMMENT
        is_heading = len(filled) == 1 and cells[0].strip() and not starts_with_text
        is_summary = _SUMMARY_TITLE.fullmatch(filled[0].strip()) and _is_bare_summary(cells, by_role)
        # Such a row may also be a speaker's, with no times.
        if (is_comment or is_heading or is_summary) and cells[0] not in speakers:
            table.other_lines.append(number)
        elif len(cells) > width:
            table.rows.append((number, _rejoin_text((number, cells), width, by_role, separator)))
        else:
            table.rows.append((number, cells))


def _starts_like_data(cells: list[str], start_index: int) -> bool:
    """A quick test that most rows pass: the start is a number, no cell is empty, and the first begins no comment."""
    return cells[start_index][:1].isdigit() and all(cells) and cells[0][0] != "#"


def _is_bare_summary(cells: list[str], by_role: dict[str, Column]) -> bool:
    """Whether a row is a total or a mean that lacks a start or an end, and so cannot be taken for speech."""
    title = summary_title(cells)
    if title is None:
        return False
    return not is_timed_row(cells, by_role) if "start" in by_role else bool(title["total"])


def _rejoin_text(row: Row, width: int, by_role: dict[str, Column], separator: str) -> list[str]:
    """Repair a row that is too long because the text in its last column holds the separator without quotes."""
    number, cells = row
    if not any(cell.strip() for cell in cells[width:]):
        return cells
    last = width - 1
    ends_with_text = "text" in by_role and by_role["text"].index == last
    # Digits where the text should begin are a time that a decimal comma has split.
    if not ends_with_text or (separator == "," and cells[last].strip().isdigit()):
        raise InputError(
            f"the row has {len(cells)} cells under {width} titles; put quotes around any with {separator!r}",
            line=number,
        )
    return [*cells[:last], separator.join(cells[last:])]
