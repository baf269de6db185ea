"""The times in a table, in whatever unit its titles or its values make plain."""

import re
import statistics

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.records import TimeReader
from turnscope.io.tables.header import Column, Row

_MISSING = {"", "na", "n/a", "nan", "<na>", "none", "null", "-", "?"}


def read_times(where: dict[str, Column], rows: list[Row]) -> tuple[list[int | None], list[int | None]]:
    timed = {role: where[role] for role in ("start", "end", "duration") if role in where}
    texts: dict[str, list[str]] = {role: [row[column.index] for _, row in rows] for role, column in timed.items()}
    reader = TimeReader("\n".join(cell for cells in texts.values() for cell in cells))
    unit = timed["start"].unit or next((c.unit for role, c in timed.items() if role == "end" and c.unit), None)
    if unit is None and _look_like_milliseconds(texts):
        if [column.title for column in where.values()] != ["start", "end", "text"]:  # as Whisper writes its TSV
            titles = listed([column.title for column in timed.values()])
            raise InputError(f"the times look like milliseconds; add (ms) or (s) to the titles {titles}")
        unit = 1e-3

    def time(role: str, row: int) -> int | None:
        if role not in timed or (text := texts[role][row]).lower() in _MISSING:
            return None
        scale = timed[role].unit or unit or 1.0
        try:
            return reader(text, role, scale)
        except InputError as error:
            raise error.at(rows[row][0]) from None

    starts, ends = [time("start", row) for row in range(len(rows))], [time("end", row) for row in range(len(rows))]
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if start is not None and end is None and (length := time("duration", row)) is not None:
            ends[row] = start + length
    _check_hours(starts, texts["start"], where, rows)
    return starts, ends


def _look_like_milliseconds(texts: dict[str, list[str]]) -> bool:
    """Whether the times are whole numbers that, as seconds, would make the usual utterance minutes long."""
    ends = texts.get("end") or texts.get("duration") or []
    pairs = [(start, end) for start, end in zip(texts["start"], ends, strict=True) if start and end]
    if not pairs or not all(re.fullmatch(r"\d{1,15}(\.0)?", cell) for pair in pairs for cell in pair):
        return False
    return statistics.median(float(end) - float(start) * ("end" in texts) for start, end in pairs) >= 120


def _check_hours(starts: list[int | None], texts: list[str], where: dict[str, Column], rows: list[Row]) -> None:
    """A spreadsheet's `mm:ss.0` format drops the hours, so that times start again from zero."""
    late: dict[tuple[str, ...], int] = {}
    keys = [where[role].index for role in ("recording", "speaker", "tier", "behaviour", "label") if role in where]
    for (number, row), start, text in zip(rows, starts, texts, strict=True):
        if start is not None and text.count(":") == 1:
            key = tuple(row[index] for index in keys)
            if 3300 <= (late.get(key, 0) - start) / TICKS_PER_SECOND < 3600 and len(rows) > 50:
                raise InputError(
                    f"the times go back to {quoted(text)} as if hours were missing; use h:mm:ss", line=number
                )
            late[key] = start
