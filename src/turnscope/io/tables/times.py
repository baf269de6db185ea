"""The times in a table, in whatever unit its titles, its values or the user make plain."""

import math

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import (
    SECONDS_PER_HOUR,
    SECONDS_PER_MILLISECOND,
    SECONDS_PER_MINUTE,
    TICKS_PER_SECOND,
    optional_ticks,
)
from turnscope.io.annotations.records import TimeReader
from turnscope.io.tables.header import TIME_ROLES, Column
from turnscope.io.tables.text import TextTable, summary_title
from turnscope.io.tables.units import are_long_and_whole, find_unit

type Times = list[int | None]
"""A time for each row in ticks, or None where it is missing. It may be negative or huge."""

_MISSING_TIMES = {"", "na", "n/a", "nan", "<na>", "none", "null", "-", "?"}

_WHISPER_TITLES = ["start", "end", "text"]
"""The header of Whisper's TSV files, which hold milliseconds without saying so."""
_OWN_BEHAVIOURS = {"speech", "laughter", "unobserved"}

_MIN_HOUR_WRAP_SECONDS = 55 * SECONDS_PER_MINUTE
"""A step back in time of between this and an hour is taken for a clock that has lost its hours."""
_MAX_ROWS_WITHOUT_HOUR_CHECK = 50
_SORTING_ROLES = ("recording", "speaker", "tier", "behaviour", "label")
"""The columns by which a table may be sorted, so that its times rightly start again."""

_ROUNDING_OF_SUMMARY = 0.002
"""The share by which a total or a mean may differ from the exact one."""


def titled_unit(by_role: dict[str, Column]) -> float | None:
    """Return the unit, in seconds, that the title of the starts or the ends states."""
    return next((by_role[role].unit for role in ("start", "end") if role in by_role and by_role[role].unit), None)


def guess_unit(table: TextTable) -> float:
    """Return the unit, in seconds, of a table of timings whose titles state none."""
    are_durations = "end" not in table.by_role
    if are_durations and table.by_role["duration"].unit:
        return 1.0 if _have_decimals(table.cells("start")) else table.by_role["duration"].unit
    starts = table.cells("start")
    ends = table.cells("duration" if are_durations else "end")
    if table.header == _WHISPER_TITLES and are_long_and_whole(starts, ends):
        return SECONDS_PER_MILLISECOND
    if _have_decimals(starts) and set(table.cells("behaviour")) <= _OWN_BEHAVIOURS:  # as turnscope writes it
        return 1.0
    return find_unit(starts, ends, table.cells("text"), are_durations, holds_words(table))


def holds_words(table: TextTable) -> bool:
    """Whether the text of each row is one word of running speech."""
    return "text" in table.by_role and table.by_role["text"].title.strip().lower() in ("word", "token")


def read_times(table: TextTable, unit: float) -> tuple[Times, Times]:
    """Return the start and the end of each row. `unit` is that of the columns whose titles state none."""
    texts = {role: table.cells(role) for role in TIME_ROLES if role in table.by_role}
    read_time = TimeReader("\n".join("\n".join(column) for column in texts.values()))

    def time_in(role: str, index: int) -> int | None:
        text = texts[role][index]
        if text.lower() in _MISSING_TIMES:
            return None
        try:
            return read_time.unchecked(text, role, table.by_role[role].unit or unit)
        except InputError as error:
            line, _ = table.rows[index]
            raise error.at(line) from None

    def times_in(role: str) -> Times:
        try:  # the usual column, of plain numbers, needs no closer look
            own_unit = table.by_role[role].unit or unit
            return [optional_ticks(float(text) * own_unit, role) for text in texts[role]]
        except ValueError:
            return [time_in(role, index) for index in range(len(table.rows))]

    starts = times_in("start")
    ends: Times = times_in("end") if "end" in texts else [None] * len(starts)
    if "duration" in texts:
        for index, start in enumerate(starts):
            if start is not None and ends[index] is None:
                duration = time_in("duration", index)
                ends[index] = None if duration is None else start + duration
    _check_hours_are_kept(table, texts["start"], starts)
    return starts, ends


def find_summaries(table: TextTable, starts: Times, ends: Times) -> set[int]:
    """Return the indices of the last rows that are called `Total` or the like, and whose times show that they are.

    Those times are the sums or the means of the rows above, or span them all.
    """
    first = len(table.rows)
    while first and summary_title(table.rows[first - 1][1]):
        first -= 1
    if first == len(table.rows):
        return set()
    above_starts = [start for start in starts[:first] if start is not None]
    above_ends = [end for end in ends[:first] if end is not None]
    if len(above_starts) < 2 or not above_ends:
        return set()
    sums = (sum(above_starts), sum(above_ends))
    means = (sums[0] / len(above_starts), sums[1] / len(above_ends))
    earliest = min(above_starts)
    latest = max(above_ends)

    def is_summary(start: int, end: int) -> bool:
        spans_all = start <= earliest and end >= latest
        return spans_all or any(_are_close(start, first) and _are_close(end, last) for first, last in (sums, means))

    return {index for index in range(first, len(starts)) if is_summary(starts[index] or 0, ends[index] or 0)}


def _are_close(time: float, exact: float) -> bool:
    return math.isclose(time, exact, rel_tol=_ROUNDING_OF_SUMMARY)


def _have_decimals(cells: list[str]) -> bool:
    return any("." in cell or "," in cell for cell in cells)


def _check_hours_are_kept(table: TextTable, texts: list[str], starts: Times) -> None:
    """Refuse times in a spreadsheet's `mm:ss.0` format that start again from zero after an hour."""
    if len(texts) <= _MAX_ROWS_WITHOUT_HOUR_CHECK or not any(":" in text for text in texts):
        return
    groups = zip(*map(table.cells, _SORTING_ROLES), strict=True)
    previous_starts: dict[tuple[str, ...], int] = {}
    for (number, _), text, start, group in zip(table.rows, texts, starts, groups, strict=True):
        if start is None or text.count(":") != 1:
            continue
        seconds_back = (previous_starts.get(group, 0) - start) / TICKS_PER_SECOND
        if _MIN_HOUR_WRAP_SECONDS <= seconds_back < SECONDS_PER_HOUR:
            raise InputError(f"the times go back to {quoted(text)} as if hours were missing; use h:mm:ss", line=number)
        previous_starts[group] = start
