"""CSV and TSV tables of timings."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation, activity_table
from turnscope.core.errors import InputError
from turnscope.core.results import Table, pandas
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.names import FORMULA_STARTS, unguarded
from turnscope.io.tables.header import columns
from turnscope.io.tables.rows import read_rows
from turnscope.io.tables.text import read_table

if TYPE_CHECKING:
    import pandas as pd


def read(file: TimingFile) -> list[Timings]:
    if (table := read_table(file.text, columns)) is None:
        raise InputError("no header row found: a table needs columns called start, end or duration, and speaker")
    return read_rows(file, *table)


def render_table(table: Table) -> str:
    """Comma-separated text with a header. What is not available is an empty cell."""
    return render_tables([table])


def render_tables(tables: Iterable[Table]) -> str:
    """Tables of the same columns, under one header."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for table in tables:
        rows = table.rows if text.tell() else [table.columns, *table.rows]
        writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def data_frame(text: str) -> pd.DataFrame:
    """A table that turnscope wrote. Names stay text, even `007` and `NA`."""
    names = dict.fromkeys(("recording", "participant", "speaker", "next", "leader"), unguarded)
    return pandas().read_csv(io.StringIO(text), converters=names)


@lru_cache(maxsize=1024)
def _inert(cell: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return "'" + cell if cell.lstrip("'").lstrip().startswith(FORMULA_STARTS) else cell


def render(*talks: Conversation) -> str:
    """One row for each span, in order of time."""
    return render_table(activity_table(talks))
