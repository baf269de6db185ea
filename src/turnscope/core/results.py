"""What all result objects share: conversion to plain data, and tidy tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    import pandas as pd

type Cell = str | float | int | None

_NOTEBOOK_ROWS = 40
_NOTEBOOK_DECIMALS = 3


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """A frozen record whose fields are exactly the keys of its JSON form."""

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to plain data.

        Returns:
            What `--json` prints, as dictionaries, lists, text and numbers.
        """
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def to_json(self) -> str:
        """Convert the result to JSON.

        Returns:
            One line of JSON, with its line break.
        """
        return msgspec.json.encode(self).decode() + "\n"


@dataclass(frozen=True)
class Table:
    """A tidy table, which shows itself in a notebook."""

    columns: Sequence[str]
    """The title of each column."""
    rows: Sequence[Sequence[Cell]]
    """The cells of each row. None stands for a value that is not available."""

    def to_pandas(self) -> pd.DataFrame:
        """Convert the table to a data frame.

        Returns:
            A `pandas.DataFrame` with the same columns and rows.

        Raises:
            ImportError: If pandas is not installed.
        """
        return import_pandas().DataFrame(self.rows, columns=self.columns)

    def _repr_html_(self) -> str:
        header = _html_row("th", self.columns)
        body = "".join(_html_row("td", cells) for cells in self.rows[:_NOTEBOOK_ROWS])
        html = f"<table>{header}{body}</table>"
        if len(self.rows) > _NOTEBOOK_ROWS:
            html += f"<p>The first {_NOTEBOOK_ROWS} of {len(self.rows):,} rows.</p>"
        return html


def _html_row(tag: str, cells: Sequence[Cell]) -> str:
    from html import escape  # slow to import, and only notebooks need it

    elements = [f"<{tag}>{escape(_format_cell(cell))}</{tag}>" for cell in cells]
    return f"<tr>{''.join(elements)}</tr>"


def _format_cell(cell: Cell) -> str:
    if cell is None:
        return "n/a"
    if isinstance(cell, float):
        return f"{round(cell, _NOTEBOOK_DECIMALS):g}"
    return str(cell)


def import_pandas() -> Any:
    """Import pandas, which is optional, or say how to install it."""
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError('to_pandas() needs pandas; in the clone, run: pip install ".[pandas]"') from error
    return pd
