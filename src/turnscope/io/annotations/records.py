"""Lines of separated fields, as RTTM, UEM, STM and CTM files hold them."""

import csv
import re
from collections.abc import Iterator

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import parse_time

NOT_GIVEN = "<NA>"

_SEPARATOR = re.compile(r"[,;|\t]")
_PLAIN_FIELD = re.compile(r"[\w.-]+")
_FILLERS = ' \t,;|"'
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:\s]*(e[-+]?\d+|s)?|[-+]?(nan|inf|infinity)", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def records(text: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and fields, without blank lines and comments."""
    for number, line in enumerate(text.split("\n"), 1):
        if fields := split_record(line, width):
            yield number, fields


def split_record(line: str, width: int) -> list[str]:
    """A line's fields, or none for a comment. A full record has `width` or more.

    White space separates fields, unless tabs, commas, semicolons or bars make a full record of the line, as
    when a spreadsheet saved it. An empty cell then reads as `<NA>`.
    """
    fields = line.split()
    if "\t" not in line and len(fields) >= width and _PLAIN_FIELD.fullmatch(fields[0]):
        return fields
    line = line.lstrip("\ufeff")  # files joined end to end keep their byte-order marks
    if not line.strip(_FILLERS) or line.lstrip(' \t"').startswith((";", "#")):
        return []
    return _cells(line, width) or line.split()


def _cells(line: str, width: int) -> list[str] | None:
    if len(line) > csv.field_size_limit():
        return None
    for mark in dict.fromkeys(_SEPARATOR.findall(line)):
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=mark, skipinitialspace=True))]
        if len(cells) >= width and not any(NOT_GIVEN in cell and cell != NOT_GIVEN for cell in cells):
            # Empty cells may also line columns up, or fill out the row of a title.
            filled = [cell for cell in cells if cell]
            return [cell or NOT_GIVEN for cell in cells] if 3 <= len(filled) < width else filled
    return None


def is_number(field: str) -> bool:
    """Whether a field is meant as a number or a time, valid or not."""
    return bool(_NUMBER.fullmatch(field))


class TimeReader:
    """Reads one file's times, and refuses `1,234` where it may be a thousand rather than a decimal."""

    def __init__(self, text: str) -> None:
        self._points = "," in text and bool(re.search(r"(?<![\w.])\d+\.\d+(?![\w.])", text))

    def __call__(self, field: str, what: str, unit: float = 1.0) -> int:
        if unit < 1 and _THOUSANDS.fullmatch(field):
            field = field.replace(",", "")  # nobody times talk to the microsecond in milliseconds
        if self._points and _MAYBE_THOUSANDS.fullmatch(field):
            raise InputError(
                f"{what} {quoted(field)} is ambiguous in a file with decimal points; write it without a comma"
            )
        return parse_time(field, what, unit)
