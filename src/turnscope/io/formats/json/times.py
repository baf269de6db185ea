"""The times of JSON records, in whatever spelling and unit."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from turnscope.core.errors import InputError
from turnscope.core.time import parse_seconds
from turnscope.io.formats.json.fields import TIME_ROLES, Fields, stated_unit
from turnscope.io.formats.json.records import MalformedError, Records

type Times = list[float | None]
type Span = tuple[float, float]

_MISSING = {"", "na", "n/a", "nan", "none", "null", "-", "?"}
_SECONDS_PER_NANOSECOND = 1e-9

_JUDGED_RECORDS = 200
_SHORT_RECORD = 10
"""Records that are all shorter than this cannot be in milliseconds, and need no closer look."""

_TOLERANCE_SECONDS = 0.1
"""Aligners let words stick out of their segment by this much."""
_MAX_OVERHANG_SECONDS = 2
"""One segment with faulty times counts for no more than this."""
_MAX_OVERHANG_RATIO = 0.2
"""Another clock than the usual one must leave at most this share of the time that sticks out."""


class _Duration(msgspec.Struct, forbid_unknown_fields=True):
    """A time as the clients of Protocol Buffers save it."""

    seconds: float = 0
    nanos: float = 0


def read_spans(records: Records, fields: Fields, units: dict[str, float]) -> tuple[Times, Times]:
    """Return the start and the end of each record in seconds. `units` says what a bare number counts in each role."""

    def read(role: str) -> Times:
        if role not in fields:
            return [None] * len(records.values)
        return _read_column(records, fields[role][0], role, units[role])

    starts = read("start")
    if "end" in fields or "duration" not in fields:
        return starts, read("end")
    pairs = zip(starts, read("duration"), strict=True)
    return starts, [None if start is None or duration is None else start + duration for start, duration in pairs]


def stated_units(fields: Fields) -> dict[str, float]:
    """Return the unit of each time, if the keys state any. A key that states none has that of the others."""
    units = {role: stated_unit(fields[role][0]) for role in TIME_ROLES if role in fields}
    shared = units.get("start") or units.get("end") or (None if "end" in units else units.get("duration"))
    return {role: unit or shared for role, unit in units.items()} if shared else {}


def judge_unit(records: Records, fields: Fields, texts: Sequence[str], are_words: bool) -> float:
    """Return the unit of bare numbers by the rule for tables, which refuses those that may be milliseconds."""
    are_durations = "end" not in fields
    paths = fields["start"][0], fields["duration" if are_durations else "end"][0]
    starts, ends = ([_bare_number(value) for value in records.column(path)[:_JUDGED_RECORDS]] for path in paths)
    lengths = ends if are_durations else [end - start for start, end in zip(starts, ends, strict=True)]
    if not any(length >= _SHORT_RECORD for length in lengths):
        return 1.0

    from turnscope.io.tables.units import find_unit

    start_cells, end_cells = ([f"{number:.6f}" for number in numbers] for numbers in (starts, ends))
    spoken = [text.strip() for text in texts[:_JUDGED_RECORDS]]
    return find_unit(start_cells, end_cells, spoken, are_durations, are_words)


def best_clock(segments: Iterable[tuple[Span, Span, Sequence[float]]]) -> int:
    """Return the index of the clock on which words lie inside their segments, or 0 for the usual one if in doubt.

    Each item is a segment's span on the recording's clock, the span of its words as the file has it, and the time at
    which each possible clock starts.
    """
    overhangs: dict[int, float] = {}
    for (start, end), (first, last), origins in segments:
        for clock, origin in enumerate(origins):
            overhang = max(start - origin - first, origin + last - end) - _TOLERANCE_SECONDS
            if math.isfinite(origins[-1] + overhang):
                overhangs[clock] = overhangs.get(clock, 0) + min(max(overhang, 0), _MAX_OVERHANG_SECONDS)
    best = min(overhangs, key=overhangs.__getitem__, default=0)
    return best if best and overhangs[best] < _MAX_OVERHANG_RATIO * overhangs.get(0, 0) else 0


def _read_column(records: Records, path: str, role: str, unit: float) -> Times:
    values = records.column(path)
    with suppress(msgspec.ValidationError):
        numbers = msgspec.convert(values, list[float | None], strict=False)
        return numbers if unit == 1 else [None if number is None else number * unit for number in numbers]
    times: Times = []
    try:
        for value in values:
            times.append(_read_value(value, role, unit))
    except InputError as error:
        raise MalformedError.of(records, len(times), path, error.cause) from None
    return times


def _read_value(value: object, role: str, unit: float) -> float | None:
    """Read a number, text such as `1.5s`, `0:01.5` or ISO 8601's `PT1.5S`, or an object of seconds and nanos."""
    if isinstance(value, str):
        return None if value.strip().lower() in _MISSING else parse_seconds(value.removeprefix("PT"), role, unit)
    try:
        if isinstance(value, dict):
            duration = msgspec.convert(value, _Duration, strict=False)
            return duration.seconds + duration.nanos * _SECONDS_PER_NANOSECOND
        return None if value is None else msgspec.convert(value, float) * unit
    except msgspec.ValidationError:
        advice = f"; name the key within it with --columns {role}=PATH" if isinstance(value, dict) else ""
        raise InputError(f"{role} is not a time{advice}") from None


def _bare_number(value: Any) -> float:
    """Return NaN for a time that is missing, or that spells out its unit."""
    try:
        return float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan
