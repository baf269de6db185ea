"""CSV and TSV tables of timings."""

import csv
import io

from turnscope.core.conversation import Conversation, activity_table
from turnscope.core.errors import InputError
from turnscope.core.results import Cell, Table
from turnscope.io.names import FORMULA_STARTS
from turnscope.io.tables.header import columns
from turnscope.io.tables.rows import read_rows
from turnscope.io.tables.text import read_table
from turnscope.io.timingfile import TimingFile
from turnscope.io.timings import Timings


def read(file: TimingFile) -> list[Timings]:
    if (table := read_table(file.text, columns)) is None:
        raise InputError("no header row found: a table needs columns called start, end or duration, and speaker")
    return read_rows(file, *table)


def render_table(table: Table) -> str:
    """Comma-separated text with a header. What is not available is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table.columns)
    writer.writerows([_inert(cell) for cell in row] for row in table.rows)
    return text.getvalue()


def _inert(cell: Cell) -> Cell:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return "'" + cell if isinstance(cell, str) and cell.lstrip("'").lstrip().startswith(FORMULA_STARTS) else cell


def render(*talks: Conversation) -> str:
    """One row for each span, in order of time."""
    return render_table(activity_table(talks))
