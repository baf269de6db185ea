"""CSV and TSV: reading and writing tables of timings, and writing turnscope's other tables."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation, activity_table
from turnscope.core.errors import InputError, listed
from turnscope.core.results import Table, import_pandas
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.names import FORMULA_STARTS, strip_formula_guard
from turnscope.io.tables.header import timing_columns
from turnscope.io.tables.headerless import read_elan_export, read_numbered_columns
from turnscope.io.tables.rows import read_rows
from turnscope.io.tables.text import read_table

if TYPE_CHECKING:
    import pandas as pd

_NAME_COLUMNS = ("recording", "participant", "speaker", "next", "leader")
"""The columns of turnscope's tables that hold names."""


def read(file: TimingFile) -> list[Timings]:
    """Read the recordings in a table with one row for each span."""
    chosen = {role: name for role, name in file.layout.columns.items() if role != "rows"}
    table = (
        read_numbered_columns(file.text, chosen)
        or read_table(file.text, partial(timing_columns, chosen=chosen), any_titles=bool(chosen))
        or (None if chosen else read_elan_export(file.text))
    )
    if table is not None:
        return read_rows(file, table)
    if chosen:
        raise InputError(
            f"no header row found with a start, an end or duration, and {listed(list(chosen.values()), len(chosen))}; "
            "check --columns, which takes titles, or numbers from 1"
        )
    raise InputError(
        "no header row found: a table needs columns called start, end or duration, and speaker; name others by "
        "title or number, as in --columns speaker=1,start=2,end=3"
    )


def render(*talks: Conversation) -> str:
    """Write one row for each span, in order of time."""
    return render_table(activity_table(talks))


def render_table(table: Table) -> str:
    """Write comma-separated text with a header. A value that is not available is an empty cell."""
    return render_tables([table])


def render_tables(tables: Iterable[Table]) -> str:
    """Write tables that have the same columns under one header."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for table in tables:
        rows = table.rows if text.tell() else [table.columns, *table.rows]
        for row in rows:
            writer.writerow([_escape_formula(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def read_data_frame(text: str) -> pd.DataFrame:
    """Parse a table that turnscope wrote. Names stay text, even `007` and `NA`."""
    return import_pandas().read_csv(io.StringIO(text), converters=dict.fromkeys(_NAME_COLUMNS, strip_formula_guard))


@lru_cache(maxsize=1024)
def _escape_formula(cell: str) -> str:
    """Put an apostrophe in front of text that a spreadsheet would run as a formula."""
    return "'" + cell if cell.lstrip("'").lstrip().startswith(FORMULA_STARTS) else cell
