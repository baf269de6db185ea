"""Finding the table in CSV or TSV text, as spreadsheets save it."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from turnscope.core.errors import InputError
from turnscope.io.tables.header import Column

type Row = tuple[int, list[str]]
"""A line's number, and its cells."""

type ColumnFinder = Callable[[Sequence[str]], dict[str, Column]]
"""Returns the columns that it knows in a header, by role, and none if the line is no header."""

_MAX_LINES_TO_HEADER = 100
_SEPARATORS = ",;\t|"
_SUMMARY_TITLE = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average)\s*:?\s*", re.IGNORECASE)
_MAX_CELLS_IN_COMMENT = 2
"""A row that starts with `#` and has more filled cells than this is data."""


def read_table(text: str, columns: ColumnFinder) -> tuple[list[str], list[Row]] | None:
    """Return the header and the rows of data under it, or None if `columns` recognises no header."""
    lines = text.split("\n")
    position = find_header(lines, columns)
    if position is None:
        return None
    header_index, separator = position
    header = _split_header(lines[header_index], separator)
    try:
        rows = _parse_rows(lines, header_index + 1, separator, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        # Most programs write tab-separated text without quoting it.
        rows = _parse_rows(lines, header_index + 1, separator, quoted=False)
    return header, list(_data_rows(rows, header, columns(header), separator))


def find_header(lines: list[str], columns: ColumnFinder) -> tuple[int, str] | None:
    """Return the index of the line that names the columns, and the separator that gives the most known ones."""
    for index, line in enumerate(lines[:_MAX_LINES_TO_HEADER]):
        if len(line) >= csv.field_size_limit():
            continue
        known_columns = {mark: len(columns(_split_header(line, mark))) for mark in _SEPARATORS if mark in line}
        if not known_columns and " " in line:
            # Any sentence about a start and an end has known words in it, so here every word must be a known title.
            count = len(columns(_split_header(line, " ")))
            if count >= len(line.split()):
                known_columns[" "] = count
        if any(known_columns.values()):
            return index, max(known_columns, key=lambda mark: known_columns[mark])
    return None


def tidy_rows(rows: list[Row], width: int) -> list[Row]:
    """Strip the white space from every cell, and pad short rows with empty cells."""
    padding = [""] * width
    return [(number, [*map(str.strip, cells), *padding[len(cells) :]]) for number, cells in rows]


def _split_header(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.lstrip("#\ufeff ")], delimiter=separator, skipinitialspace=True)
    return next(reader, [])


def _parse_rows(lines: list[str], first_index: int, separator: str, quoted: bool) -> list[Row]:
    """Split the lines from `first_index` on into cells. A row that spans lines gets the number of its last."""
    reader = csv.reader(
        (line + "\n" for line in itertools.islice(lines, first_index, None)),
        delimiter=separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    rows = []
    try:
        for cells in reader:
            rows.append((first_index + reader.line_num, cells))
    except csv.Error as error:
        cause = f"a quotation mark is not closed or not doubled ({error})"
        if "limit" in str(error):
            cause = f"a cell is too long, or {cause}"
        last_good_line = rows[-1][0] if rows else first_index
        raise InputError(cause, line=last_good_line + 1) from None
    return rows


def _data_rows(rows: list[Row], header: list[str], by_role: dict[str, Column], separator: str) -> Iterator[Row]:
    """Yield the rows that are not empty, comments, totals, headings or repeats of the header."""
    key_column = by_role.get("start") or next(iter(by_role.values()))
    speakers = set()
    if "speaker" in by_role and by_role["speaker"].index == 0:
        speakers = {cells[0] for _, cells in rows if any(cells[1:])}

    for number, cells in rows:
        filled = [cell for cell in cells if cell.strip()]
        if not filled or _SUMMARY_TITLE.fullmatch(filled[0]):
            continue
        is_comment = filled[0][0] == "#" and len(filled) <= _MAX_CELLS_IN_COMMENT
        repeats_header = len(cells) > key_column.index and cells[key_column.index] == key_column.title
        if is_comment or repeats_header:
            continue
        if len(cells) > len(header):
            cells = _rejoin_text((number, cells), len(header), by_role.get("text"), separator)
        # A lone cell in the first column is a heading or a footnote, unless it is a speaker with no times.
        if len(filled) > 1 or not cells[0].strip() or cells[0] in speakers:
            yield number, cells


def _rejoin_text(row: Row, width: int, text_column: Column | None, separator: str) -> list[str]:
    """Repair a row that is too long because the text in its last column holds the separator without quotes."""
    number, cells = row
    if not any(cell.strip() for cell in cells[width:]):
        return cells
    last = width - 1
    # Digits where the text should begin are a time that a decimal comma has split.
    if text_column is None or text_column.index != last or cells[last].strip().isdigit():
        raise InputError(
            f"the row has {len(cells)} cells under {width} titles; put quotes around any with {separator!r}",
            line=number,
        )
    return [*cells[:last], separator.join(cells[last:])]
