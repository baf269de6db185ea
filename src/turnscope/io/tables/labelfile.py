"""A table of labels: `recording,participant,label`, and for stretches of talk also `start,end` and perhaps `ending`."""

from collections.abc import Sequence
from pathlib import Path

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.labels import ENDINGS, Label
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.files import naming, read_text
from turnscope.io.names import clean_name, unguarded
from turnscope.io.tables.header import Column, roles
from turnscope.io.tables.text import read_table
from turnscope.io.tables.times import read_times

_PLACING = ("recording", "speaker", "start", "end", "duration")
_MISSING = ("", "NA", "N/A", "n/a", "nan", "NaN", "<NA>")


def read_labels(path: Path) -> list[Label]:
    """Without a column of recordings or of labels, those are empty. A row whose label is empty is left out."""
    with naming(path):
        if (table := read_table(read_text(path), _columns)) is None:
            raise InputError("no header row found: labels need columns called recording, participant and label")
        header, where = table[0], _columns(table[0])
        rows = [(number, [*map(str.strip, cells), *[""] * (len(header) - len(cells))]) for number, cells in table[1]]
        if "label" not in where and (others := [column.title for column in _others(header, where)]):
            raise InputError(f"no column is called label; rename the one of {listed(others)} that holds the labels")
        timed = "start" in where and bool({"end", "duration"} & set(where))
        times = zip(*read_times(where, rows), strict=True) if timed else [(None, None)] * len(rows)
        labels = []
        for (number, cells), (start, end) in zip(rows, times, strict=True):
            texts = (
                cells[where[role].index] if role in where else ""
                for role in ("recording", "speaker", "label", "ending")
            )
            with naming(path, number):
                recording, person, label, ending = (
                    "" if text in _MISSING else clean_name(unguarded(text)) for text in texts
                )
                if "label" in where and not label:
                    continue
                if "recording" in where and not recording:
                    raise InputError("the row names no recording")
                if ending and ending.lower() not in ENDINGS:
                    raise InputError(f"an ending is {', '.join(ENDINGS)} or empty, not {quoted(ending)}")
                if (start is None) != (end is None) or (end or 0) < (start or 0):
                    raise InputError("a stretch needs a start, and an end that does not come before it")
            one = Label(recording, person or None, label, ending=ending.lower() or None)
            labels.append(
                one
                if start is None or end is None
                else one._replace(start=start / TICKS_PER_SECOND, end=end / TICKS_PER_SECOND)
            )
    return labels


def _columns(header: Sequence[str]) -> dict[str, Column]:
    """The label is in the column of that name, or of types, or else in the only one that is left."""
    known = roles(header)
    where = {role: column for role, column in known.items() if role in (*_PLACING, "label")}
    if "ending" in (titles := [title.strip().lower() for title in header]):
        where["ending"] = Column(titles.index("ending"), "ending", None)
    if (
        "label" not in where
        and len(others := [known["behaviour"]] if "behaviour" in known else _others(header, where)) == 1
    ):
        where["label"] = others[0]
    return where if len(where) > 1 and {"recording", "speaker", "start"} & set(where) else {}


def _others(header: Sequence[str], where: dict[str, Column]) -> list[Column]:
    taken = {column.index for column in where.values()}
    return [Column(index, title, None) for index, title in enumerate(header) if index not in taken and title.strip()]
