"""What all result objects share: plain data out, and tidy tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    import pandas as pd

Cell = str | float | int | None
_SHOWN = 40  # rows, in a notebook


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """A frozen record whose fields are exactly the keys of its JSON form."""

    def to_dict(self) -> dict[str, Any]:
        """The result as `--json` prints it: dictionaries, lists, text and numbers."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    def to_json(self) -> str:
        """One line of JSON, with its line break."""
        return msgspec.json.encode(self).decode() + "\n"


@dataclass(frozen=True)
class Table:
    """A tidy table. `None` stands for a value that is not available."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def to_pandas(self) -> pd.DataFrame:
        return pandas().DataFrame(self.rows, columns=self.columns)

    def _repr_html_(self) -> str:
        from html import escape

        def row(tag: str, cells: Sequence[Cell]) -> str:
            texts = ("n/a" if c is None else f"{round(c, 3):g}" if isinstance(c, float) else str(c) for c in cells)
            return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"

        rest = f"<p>The first {_SHOWN} of {len(self.rows):,} rows.</p>" * (len(self.rows) > _SHOWN)
        return (
            f"<table>{row('th', self.columns)}{''.join(row('td', cells) for cells in self.rows[:_SHOWN])}</table>{rest}"
        )


def pandas() -> Any:
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError("to_pandas() needs pandas: pip install pandas") from error
    return pd
