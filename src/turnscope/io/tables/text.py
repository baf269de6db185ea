"""Finding the table in CSV or TSV text, as spreadsheets save it."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from turnscope.core.errors import InputError
from turnscope.io.tables.header import Column, Row

_HEADER_WITHIN = 100  # lines
_SUMMARY = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average)\s*:?\s*", re.IGNORECASE)

DialogActHMM = Callable[[Sequence[str]], dict[str, Column]]
"""Gives the columns that it knows in a header, and none if the line is no header."""


def read_table(text: str, columns: DialogActHMM) -> tuple[list[str], list[Row]] | None:
    """The header and the rows under it, if there is a header."""
    lines = text.split("\n")
    if (found := find_header(lines, columns)) is None:
        return None
    index, mark = found
    header = _split(lines[index], mark)
    return header, list(_rows(lines, index + 1, mark, header, columns(header)))


def find_header(lines: list[str], columns: DialogActHMM) -> tuple[int, str] | None:
    """The index of the line that names the columns, and the separator in it."""
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        if len(line) < csv.field_size_limit():
            counts = {mark: len(columns(_split(line, mark))) for mark in ",;\t| " if mark in line}
            # Any sentence about a start and an end is such a header when split at its spaces.
            if counts.get(" ", 0) < len(line.split()) or any(mark in line for mark in ",;\t|"):
                counts.pop(" ", None)
            if any(counts.values()):
                return index, max(counts, key=counts.__getitem__)
    return None


def _split(line: str, mark: str) -> list[str]:
    return next(csv.reader([line.lstrip("#\ufeff ")], delimiter=mark, skipinitialspace=True), [])


def _rows(lines: list[str], first: int, mark: str, header: list[str], where: dict[str, Column]) -> Iterator[Row]:
    """The rows that hold something, without comments, totals and repeats of the header."""

    def parsed(quoting: int) -> list[Row]:
        rest = (line + "\n" for line in itertools.islice(lines, first, None))
        reader = csv.reader(rest, delimiter=mark, skipinitialspace=True, quoting=quoting, strict=True)  # type: ignore[arg-type]
        rows = []
        try:
            for cells in reader:
                rows.append((first + reader.line_num, cells))
        except csv.Error as error:
            line = (rows[-1][0] if rows else first) + 1
            cause = "a cell is too long, or a" if "limit" in str(error) else "a"
            raise InputError(f"{cause} quotation mark is not closed or not doubled ({error})", line=line) from None
        return rows

    try:
        rows = parsed(csv.QUOTE_MINIMAL)
    except InputError:
        if mark != "\t":
            raise
        rows = parsed(csv.QUOTE_NONE)  # most programs write tab-separated text without quoting it
    anchor = where.get("start") or next(iter(where.values()))
    last_text = where["text"].index == len(header) - 1 if "text" in where else False
    first_is_speaker = "speaker" in where and where["speaker"].index == 0
    people = {cells[0] for _, cells in rows if first_is_speaker and any(cells[1:])}
    for number, cells in rows:
        filled = [cell for cell in cells if cell.strip()]
        if not filled or (filled[0][0] == "#" and len(filled) < 3) or _SUMMARY.fullmatch(filled[0]):
            continue
        if len(cells) > anchor.index and cells[anchor.index] == anchor.title:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            extra = cells[len(header) - 1 :]
            if not last_text or extra[0].strip().isdigit():
                cause = (
                    f"the row has {len(cells)} cells under {len(header)} titles; put quotes around any with {mark!r}"
                )
                raise InputError(cause, line=number)
            cells = [*cells[: len(header) - 1], mark.join(extra)]
        # A lone cell in the first column is a heading or a footnote, unless it is a speaker with no times.
        if len(filled) > 1 or not cells[0].strip() or cells[0] in people:
            yield number, cells
