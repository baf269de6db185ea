"""Time as whole microseconds ("ticks"), so that a gap of exactly 0.2 s is the same gap everywhere."""

import math
import re

from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS

TICKS_PER_SECOND = 1_000_000
TICKS_PER_MILLISECOND = 1000
SECONDS_PER_MILLISECOND = 1e-3
SECONDS_PER_MINUTE = 60
SECONDS_PER_HOUR = 3600

BRIDGE_SECONDS = 0.2
"""Gaps in one participant's speech that are shorter than this many seconds lie inside a talkspurt."""

_FAR_BEYOND_LIMIT_SECONDS = 10**12
"""Larger times are cut down to this, so that the sum of two still fits 64 bits as ticks."""

# The mark between thousands in `1,283.5`, `1.283,5` and `1 283`.
_THOUSANDS_MARK = re.compile(r"(?<=\d)(?:,(?=\d{3}\.)|\.(?=\d{3},)|\s(?=\d{3}\b))")
# `83.5 sec` or `83500ms`.
_WITH_UNIT = re.compile(r"(?P<number>.*\d) ?(?P<milli>m)?s(?:ecs?)?", re.IGNORECASE)
# `1h 2m 3.5s`, or any part of it.
_HMS_LETTERS = re.compile(r"(?:(\d{1,9}) ?h ?)?(?:(\d{1,9}) ?m(?:in)? ?)?(?:(\d{1,9}(?:\.\d+)?) ?s)?", re.IGNORECASE)
# `1:02:03.5` or `62:03.5`.
_HMS_COLONS = re.compile(r"(?:(\d{1,9}):)?(\d{1,9}):([0-5]?\d(?:\.\d*)?)")


def ticks(seconds: float, what: str = "time") -> int:
    """Convert a time or a length to ticks. `what` names it in the error for a negative, infinite or huge value."""
    if 0 <= seconds <= MAX_SECONDS:
        return round(seconds * TICKS_PER_SECOND)
    if not math.isfinite(seconds):
        raise InputError(f"{what} is not a finite number ({seconds})")
    if seconds < 0:
        raise InputError(f"{what} is negative ({seconds:g})")
    raise InputError(f"{what} ({seconds:g} s) is beyond the limit of {MAX_HOURS} hours")


def optional_ticks(seconds: float | None, what: str) -> int | None:
    """Convert a time that a file gives an utterance. It may be negative or huge, which `Transcript` deals with.

    Return None for a missing time, which Python programs also write as NaN.
    """
    if seconds is None:
        return None
    if -_FAR_BEYOND_LIMIT_SECONDS < seconds < _FAR_BEYOND_LIMIT_SECONDS:
        return round(seconds * TICKS_PER_SECOND)
    if seconds != seconds:  # NaN; `math.isnan` fails on a huge integer
        return None
    if abs(seconds) == math.inf:
        raise InputError(f"{what} is not a finite number ({seconds})")
    return _FAR_BEYOND_LIMIT_SECONDS * TICKS_PER_SECOND * (1 if seconds > 0 else -1)


def parse_time(text: str, what: str = "time", unit: float = 1.0) -> int:
    """Convert a time in any spelling of `parse_seconds` to ticks, and refuse one that is negative or huge."""
    return ticks(parse_seconds(text, what, unit), what)


def parse_seconds(text: str, what: str = "time", unit: float = 1.0) -> float:
    """Convert `83.5`, `83,5`, `83.5s`, `1m23.5s`, `1:23.5`, `0:01:23.5` or `1,283.5` to seconds.

    A number that states no unit of its own is in units of `unit` seconds. `what` names the time in errors.
    """
    if text.replace(".", "", 1).isdecimal():  # the usual case, which needs no regular expression
        return float(text) * unit

    spelling = text if ":" in text else _THOUSANDS_MARK.sub("", text)
    spelling = spelling.strip().replace(",", ".")
    if spelling[-1:].isalpha():
        if match := _HMS_LETTERS.fullmatch(spelling):
            return _total_seconds(match)
        if match := _WITH_UNIT.fullmatch(spelling):
            spelling = match["number"]
            unit = SECONDS_PER_MILLISECOND if match["milli"] else 1.0
    if match := _HMS_COLONS.fullmatch(spelling.removeprefix("-")):
        return -_total_seconds(match) if spelling[0] == "-" else _total_seconds(match)
    try:
        number = float(spelling)
    except ValueError:
        raise InputError(f"{what} {quoted(text)} is neither seconds nor h:mm:ss") from None
    return number * unit


def _total_seconds(match: re.Match[str]) -> float:
    hours, minutes, seconds = match.groups("0")
    return int(hours) * SECONDS_PER_HOUR + int(minutes) * SECONDS_PER_MINUTE + float(seconds)


def format_seconds(seconds: float) -> str:
    """Format seconds exactly, with three to six decimals."""
    text = f"{seconds:.6f}"
    return text[:-3] + text[-3:].rstrip("0")


def format_clock(seconds: float) -> str:
    """Format a time as `m:ss` or `h:mm:ss`, to the nearest second."""
    total_minutes, whole_seconds = divmod(round(seconds), SECONDS_PER_MINUTE)
    hours, minutes = divmod(total_minutes, 60)
    if hours:
        return f"{hours}:{minutes:02}:{whole_seconds:02}"
    return f"{minutes}:{whole_seconds:02}"


def milliseconds(seconds: float) -> int:
    """Round to whole milliseconds, halves upward, for the formats that can hold nothing finer."""
    return (round(seconds * TICKS_PER_SECOND) + TICKS_PER_MILLISECOND // 2) // TICKS_PER_MILLISECOND
