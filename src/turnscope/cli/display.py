"""Results on standard output, and notes on standard error."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from turnscope.core.errors import counted, printable

if TYPE_CHECKING:
    from turnscope.core.results import Result, Table
    from turnscope.labelling.results import Validation


def print_json(results: Iterable[Result]) -> None:
    """Always UTF-8, whatever the terminal's encoding."""
    for result in results:
        sys.stdout.buffer.write(result.to_json().encode())
    sys.stdout.flush()


def print_notes(recording: str, notes: Iterable[str]) -> None:
    for note in notes:
        print(printable(f"{recording}: {note}"), file=sys.stderr)


def print_table(table: Table) -> None:
    print_rows(table.columns, table.rows)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns as wide as their content, whatever the terminal's width, so that no name or figure is cut."""
    # A heading of several words takes two lines, with the break before its last word.
    upper = [column.rpartition(" ")[0] for column in columns]
    lower = [column.rpartition(" ")[2] for column in columns]
    headings = [upper, lower] if any(upper) else [lower]
    body = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*headings, *body, strict=True)]
    rule = ["-" * width for width in widths]
    for first, *rest in (*headings, rule, *body):
        left_aligned = first + _padding(first, widths[0])
        right_aligned = [_padding(cell, width) + cell for cell, width in zip(rest, widths[1:], strict=True)]
        print("  ".join([left_aligned, *right_aligned]).rstrip())


def _padding(text: str, width: int) -> str:
    return " " * (width - _width(text))


def _width(text: str) -> int:
    """In the terminal's cells, of which some characters take two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def describe_validation(validation: Validation) -> str:
    """The end of a sentence that begins with "Its" or "The model's"."""
    recordings = counted(validation.recordings, "recording")
    text = f"cross-validated {validation.measure} over {recordings} is {validation.value:.1%}"
    if validation.interval:
        low, high = validation.interval
        text += f" (95% interval {low:.0%} to {high:.0%})"
    return f"{text}; chance, always the commonest label, is {validation.chance:.1%}"
