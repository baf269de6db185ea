"""The times in a table, in whatever unit its titles or its values make plain."""

import re
import statistics

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.time import SECONDS_PER_HOUR, SECONDS_PER_MILLISECOND, SECONDS_PER_MINUTE, TICKS_PER_SECOND
from turnscope.io.annotations.records import TimeReader
from turnscope.io.tables.header import Column
from turnscope.io.tables.text import Row

_TIME_ROLES = ("start", "end", "duration")
_MISSING_TIMES = {"", "na", "n/a", "nan", "<na>", "none", "null", "-", "?"}

_WHOLE_NUMBER = re.compile(r"\d{1,15}(\.0)?")
_IMPLAUSIBLE_UTTERANCE_SECONDS = 120
"""Whole numbers that would make the median utterance this long are more likely milliseconds."""
_WHISPER_TITLES = ["start", "end", "text"]
"""The header of Whisper's TSV files, which hold milliseconds without saying so."""

_MIN_HOUR_WRAP_SECONDS = 55 * SECONDS_PER_MINUTE
"""A step back in time of between this and an hour is taken for a clock that has lost its hours."""
_MAX_ROWS_WITHOUT_HOUR_CHECK = 50
_SORTING_ROLES = ("recording", "speaker", "tier", "behaviour", "label")
"""The columns by which a table may be sorted, so that its times rightly start again."""


def read_times(by_role: dict[str, Column], rows: list[Row]) -> tuple[list[int | None], list[int | None]]:
    """Return the start and the end of each row in ticks, or None where one is missing."""
    time_columns = {role: by_role[role] for role in _TIME_ROLES if role in by_role}
    texts = {role: [cells[column.index] for _, cells in rows] for role, column in time_columns.items()}
    read_time = TimeReader("\n".join("\n".join(column) for column in texts.values()))
    default_unit = _default_unit(by_role, texts)

    def time_in(role: str, index: int) -> int | None:
        if role not in texts:
            return None
        text = texts[role][index]
        if text.lower() in _MISSING_TIMES:
            return None
        try:
            return read_time(text, role, time_columns[role].unit or default_unit)
        except InputError as error:
            line, _ = rows[index]
            raise error.at(line) from None

    starts = [time_in("start", index) for index in range(len(rows))]
    ends = [time_in("end", index) for index in range(len(rows))]
    for index, start in enumerate(starts):
        if start is not None and ends[index] is None:
            duration = time_in("duration", index)
            ends[index] = None if duration is None else start + duration
    _check_hours_are_kept(starts, by_role, rows)
    return starts, ends


def _default_unit(by_role: dict[str, Column], texts: dict[str, list[str]]) -> float:
    """Return the unit, in seconds, of the time columns whose titles state none."""
    for role in ("start", "end"):
        unit = by_role[role].unit if role in by_role else None
        if unit:
            return unit
    if not _look_like_milliseconds(texts):
        return 1.0
    if [column.title for column in by_role.values()] == _WHISPER_TITLES:
        return SECONDS_PER_MILLISECOND
    titles = listed([by_role[role].title for role in texts])
    raise InputError(f"the times look like milliseconds; add (ms) or (s) to the titles {titles}")


def _look_like_milliseconds(texts: dict[str, list[str]]) -> bool:
    """Whether the times are whole numbers that, as seconds, would make the usual utterance minutes long."""
    has_ends = "end" in texts
    lengths = []
    for start, end_or_duration in zip(texts["start"], texts["end" if has_ends else "duration"], strict=True):
        if not start or not end_or_duration:
            continue
        if not _WHOLE_NUMBER.fullmatch(start) or not _WHOLE_NUMBER.fullmatch(end_or_duration):
            return False
        origin = float(start) if has_ends else 0.0
        lengths.append(float(end_or_duration) - origin)
    return bool(lengths) and statistics.median(lengths) >= _IMPLAUSIBLE_UTTERANCE_SECONDS


def _check_hours_are_kept(starts: list[int | None], by_role: dict[str, Column], rows: list[Row]) -> None:
    """Refuse times in a spreadsheet's `mm:ss.0` format that start again from zero after an hour."""
    if len(rows) <= _MAX_ROWS_WITHOUT_HOUR_CHECK:
        return
    start_index = by_role["start"].index
    group_indices = [by_role[role].index for role in _SORTING_ROLES if role in by_role]
    previous_starts: dict[tuple[str, ...], int] = {}
    for (number, cells), start in zip(rows, starts, strict=True):
        text = cells[start_index]
        if start is None or text.count(":") != 1:
            continue
        group = tuple(cells[index] for index in group_indices)
        seconds_back = (previous_starts.get(group, 0) - start) / TICKS_PER_SECOND
        if _MIN_HOUR_WRAP_SECONDS <= seconds_back < SECONDS_PER_HOUR:
            raise InputError(f"the times go back to {quoted(text)} as if hours were missing; use h:mm:ss", line=number)
        previous_starts[group] = start
