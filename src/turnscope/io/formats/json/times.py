"""The times of JSON records, in whatever spelling and unit."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import SECONDS_PER_MILLISECOND, parse_seconds
from turnscope.io.formats.json.fields import TIME_ROLES, Fields, stated_unit
from turnscope.io.formats.json.records import Column, MalformedError, Records

type Times = list[float | None]
type Span = tuple[float, float]

_MISSING = {"", "na", "n/a", "nan", "none", "null", "-", "?"}
_SECONDS_PER_NANOSECOND = 1e-9

_JUDGED_RECORDS = 1000
# The usual length of a record, from which its times are not believed to be seconds: if it has text that would be
# spoken far too slowly, if it has no text and the times are whole numbers, and if it has neither.
_LONG_FOR_TEXT = 20
_LONG_FOR_WHOLE_NUMBERS = 60
_LONG_FOR_FRACTIONS = 1000
_SLOWEST_SECONDS_PER_CHARACTER = 4
_MILLISECONDS_PER_CHARACTER = (35, 250)
"""The pace of speech. In hundredths of a second it would be below this, and in samples above it."""
_MIN_CHARACTERS_FOR_PACE = 50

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


def judge_unit(records: Records, fields: Fields, texts: Column, usually_milliseconds: bool) -> float:
    """Return the unit of bare numbers: seconds, unless they would make the usual record far too long.

    They are then milliseconds if the program is known to write those, or if the words are spoken at a usual pace.
    """
    length_role = "end" if "end" in fields else "duration"
    columns = records.column(fields["start"][0]), records.column(fields[length_role][0]), texts
    lengths, characters = [], []
    for start, end_or_duration, text in islice(zip(*columns, strict=True), _JUDGED_RECORDS):
        with suppress(TypeError, ValueError, OverflowError):  # a time that is missing, or that spells out its unit
            length = float(end_or_duration) - (float(start) if length_role == "end" else 0)
            if length > 0:
                lengths.append(length)
                characters.append(len(text))
    paces = [length / count for length, count in zip(lengths, characters, strict=True) if count]
    has_text = len(paces) * 2 > len(lengths)
    if has_text:
        may_be_seconds = _median(lengths) < _LONG_FOR_TEXT or _median(paces) < _SLOWEST_SECONDS_PER_CHARACTER
    else:
        are_whole = all(length.is_integer() for length in lengths)
        may_be_seconds = _median(lengths) < (_LONG_FOR_WHOLE_NUMBERS if are_whole else _LONG_FOR_FRACTIONS)
    if may_be_seconds:
        return 1.0
    fastest, slowest = _MILLISECONDS_PER_CHARACTER
    shows_pace = has_text and sum(characters) >= _MIN_CHARACTERS_FOR_PACE
    if usually_milliseconds or (shows_pace and fastest <= _median(paces) <= slowest):
        return SECONDS_PER_MILLISECOND
    raise InputError(
        f"the times under {quoted(records.spelling(fields['start'][0]))} look like milliseconds; "
        "say what they count with --time-unit, such as ms or s"
    )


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


def _median(values: list[float]) -> float:
    return sorted(values)[len(values) // 2] if values else 0
