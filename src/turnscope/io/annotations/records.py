"""Lines of separated fields, as RTTM, UEM, STM and CTM files hold them."""

import csv
import math
import re
import sys
from collections.abc import Iterator

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import optional_ticks, parse_seconds, ticks

NOT_GIVEN = "<NA>"
"""What stands in a field that has no value."""
EMPTY_ROWS = re.compile(r"[ \t\n,;|]*+")
"""Lines without any content, also as a spreadsheet saves them."""

_BLOCK_CHARACTERS = 2**16

_SEPARATOR = re.compile(r"[,;|\t]")
_PLAIN_FIELD = re.compile(r"[\w.-]+")
_EMPTY_ROW_CHARACTERS = ' \t,;|"'
_COMMENT_STARTS = (";", "#")
_MIN_RECORD_CELLS = 3
"""A row with fewer filled cells is a title, and its empty cells are not missing fields."""

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:\s]*(e[-+]?\d+|[s*])?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_WITH_DECIMAL_POINT = re.compile(r"(?<![\w.])\d+\.\d+(?![\w.])")
WITH_THOUSANDS_COMMAS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_THOUSANDS_OR_DECIMAL_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines with their numbers from 1.

    Whole blocks of empty rows are passed over, so that millions of those cost little time and no memory.
    """
    start = 0
    number = 1
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARACTERS)
        if stop < 0:
            stop = len(text)
        if EMPTY_ROWS.fullmatch(text, start, stop):
            number += text.count("\n", start, stop) + 1
        else:
            lines = text[start:stop].split("\n")
            yield from enumerate(lines, number)
            number += len(lines)
        start = stop + 1


def records(text: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the fields of each line that is neither blank nor a comment."""
    for number, line in numbered_lines(text):
        if line and (fields := split_record(line, width)):
            yield number, fields


def split_record(line: str, width: int) -> list[str]:
    """Split a line into fields, of which a full record has `width` or more. A comment has none.

    White space separates fields, unless tabs, commas, semicolons or bars make a full record of the line, as
    when a spreadsheet saved it. An empty cell then reads as `<NA>`.
    """
    fields = line.split()
    if "\t" not in line and len(fields) >= width and _PLAIN_FIELD.fullmatch(fields[0]):
        return fields
    line = line.lstrip("\ufeff")  # files joined end to end keep their byte-order marks
    if not line.strip(_EMPTY_ROW_CHARACTERS) or line.lstrip(' \t"').startswith(_COMMENT_STARTS):
        return []
    return _split_cells(line, width) or line.split()


def _split_cells(line: str, width: int) -> list[str] | None:
    """Split a line as a spreadsheet's row, at the first separator that makes a full record of it."""
    if len(line) > csv.field_size_limit():
        return None
    for separator in dict.fromkeys(_SEPARATOR.findall(line)):
        reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in next(reader)]
        # A cell with `<NA>` among other text is several fields, so this separator is not the right one.
        if len(cells) < width or any(NOT_GIVEN in cell and cell != NOT_GIVEN for cell in cells):
            continue
        filled = [cell for cell in cells if cell]
        if _MIN_RECORD_CELLS <= len(filled) < width:
            return [cell or NOT_GIVEN for cell in cells]
        return filled  # the empty cells only line columns up, or fill out the row of a title
    return None


def is_number(field: str) -> bool:
    """Whether a field is meant as a number or a time, valid or not."""
    return bool(_NUMBER.fullmatch(field))


class TimeReader:
    """Reads the times in one file's `text`, and refuses `1,234` where it may be a thousand rather than a decimal."""

    def __init__(self, text: str) -> None:
        self._mixes_commas_and_points = "," in text and bool(_WITH_DECIMAL_POINT.search(text))

    def __call__(self, field: str, what: str, unit: float = 1.0) -> int:
        """Convert a field to ticks, as `parse_time` does."""
        return ticks(self.seconds(field, what, unit), what)

    def unchecked(self, field: str, what: str, unit: float = 1.0) -> int | None:
        """Convert an utterance's time to ticks, even an impossible one, which `Transcript` deals with."""
        return optional_ticks(self.finite_seconds(field, what, unit), what)

    def finite_seconds(self, field: str, what: str, unit: float = 1.0) -> float:
        """Like `seconds`, but infinity is just one more time that is too large."""
        try:
            seconds = float(field) * unit  # the usual case
        except ValueError:
            seconds = self.seconds(field, what, unit)
        return math.copysign(sys.float_info.max, seconds) if math.isinf(seconds) else seconds

    def seconds(self, field: str, what: str, unit: float = 1.0) -> float:
        """Convert a field to seconds, as `parse_seconds` does."""
        if unit < 1 and WITH_THOUSANDS_COMMAS.fullmatch(field):
            field = field.replace(",", "")  # nobody gives milliseconds to three decimals
        if self._mixes_commas_and_points and _THOUSANDS_OR_DECIMAL_COMMA.fullmatch(field):
            raise InputError(
                f"{what} {quoted(field)} is ambiguous in a file with decimal points; write it without a comma"
            )
        return parse_seconds(field, what, unit)
