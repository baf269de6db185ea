"""Finding the cues in a file of captions, and reading their times."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_TEXT_LENGTH
from turnscope.core.time import SECONDS_PER_HOUR, SECONDS_PER_MINUTE, TICKS_PER_MILLISECOND, TICKS_PER_SECOND

# Teams puts a minus before each part of a time that lies before the start of the recording.
_TIME = r"(?:(-?\d{1,4}):)?(-?\d{1,2}):(-?\d{1,2})(?:[.,](-?\d{1,9}))?"
_TIMING_LINE = re.compile(rf"(\[)?{_TIME}\s*+-->\s*+{_TIME}(?(1)\](.*)|(?:\s.*)?)")
"""A cue's times. Whisper's programs print them in square brackets, with the text on the same line."""
_DAMAGED_TIMING_LINE = re.compile(r"-?\d++:\d++\S{0,20}\s*+(?:[-\u2013\u2014]++ ?>|-++$)")
_TIMING_LINE_STARTS = frozenset("0123456789-[")
_OTHER_BLOCK = re.compile(r"(?:NOTE|WEBVTT)(?:\s|$)|(?:STYLE|REGION)$")
_NUMBERED_IDENTIFIER = re.compile(r'\d++(?: ".*)?')
_MILLISECOND_DIGITS = 3
_ROUNDED_UP = "1000"
"""What a program writes that rounds the milliseconds without carrying to the seconds."""


class _Clock(NamedTuple):
    """The digits of one time. A part that is not given is None."""

    hours: str | None
    minutes: str
    seconds: str
    fraction: str | None


@dataclass(slots=True)
class Cue:
    """One cue, whose `start` and `end` are in ticks."""

    line_number: int
    identifier: str
    """The line above the times, if it belongs to this cue."""
    lines: list[str] = field(default_factory=list)
    start: int = 0
    end: int = 0


class Cues(NamedTuple):
    """A file's cues."""

    cues: list[Cue]
    has_unpadded_milliseconds: bool
    """Whether `2.90` is 2 s and 90 ms, as Teams writes it."""


def is_timing_line(line: str) -> bool:
    """Whether a line is meant as a cue's times, valid or not."""
    return "-->" in line and (line[:1].isdigit() or bool(_TIMING_LINE.fullmatch(line.strip())))


def parse(text: str) -> Cues:
    """Find each cue. Its text runs to the next cue, since Google Meet puts empty lines between a cue's speakers."""
    cues: list[Cue] = []
    clocks: list[_Clock] = []
    lines: list[str] = []  # above the first cue and in a comment, this list belongs to no cue
    block_length = 0
    for number, raw_line in enumerate(text.split("\n"), 1):
        line = raw_line.strip()
        if not line:
            block_length = 0
            lines = cues[-1].lines if cues else lines
            continue
        if line[0] in _TIMING_LINE_STARTS and ":" in line:
            if timing := _TIMING_LINE.fullmatch(line):
                parts = timing.groups()
                clocks += (_Clock._make(parts[1:5]), _Clock._make(parts[5:9]))
                identifier = _take_identifier(lines, block_length, cues)
                lines = [parts[9].strip()] if parts[9] else []
                cues.append(Cue(number, identifier, lines))
                block_length = 1 + len(lines)
                continue
            if _DAMAGED_TIMING_LINE.match(line):
                cause = f"{quoted(line)} is not a cue's times, as in 00:01:02.500 --> 00:01:04.000"
                raise InputError(cause, line=number)
        if not block_length and _OTHER_BLOCK.match(line):
            lines = []
        lines.append(line)
        block_length += 1
    if not cues:
        raise InputError("no cues found: expected times such as 00:01:02.500 --> 00:01:04.000")
    return _with_times(cues, clocks)


def text_of(cue: Cue) -> str:
    """Join a cue's lines."""
    text = "\n".join(cue.lines)
    if len(text) > MAX_TEXT_LENGTH:
        cause = f"a cue's text is longer than the limit of {MAX_TEXT_LENGTH:,} characters"
        raise InputError(cause, line=cue.line_number)
    return text


def _take_identifier(lines: list[str], block_length: int, earlier: Sequence[Cue]) -> str:
    """Remove the last line above a cue's times and return it, unless it is the text of the cue before.

    An identifier follows an empty line, or else is a number in a file whose first cue has one.
    """
    if not lines:
        return ""
    may_be_numbered = not earlier or (earlier[0].identifier[:1].isdigit() and (block_length or len(lines) > 1))
    if block_length == 1 or (may_be_numbered and _NUMBERED_IDENTIFIER.fullmatch(lines[-1])):
        return lines.pop()
    return ""


def _with_times(cues: list[Cue], clocks: list[_Clock]) -> Cues:
    """Give each cue its two clocks' times, now that the whole file shows how they are written."""
    fractions = {clock.fraction.lstrip("-") for clock in clocks if clock.fraction} - {_ROUNDED_UP}
    is_padded = all(len(fraction) == _MILLISECOND_DIGITS for fraction in fractions)
    is_unpadded = not is_padded and _are_unpadded_milliseconds(fractions, clocks)
    in_milliseconds = is_padded or is_unpadded
    for cue, start, end in zip(cues, clocks[::2], clocks[1::2], strict=True):
        try:
            cue.start = _ticks(start, in_milliseconds, "start")
            cue.end = _ticks(end, in_milliseconds, "end")
        except InputError as error:
            raise error.at(cue.line_number) from None
    return Cues(cues, is_unpadded)


def _are_unpadded_milliseconds(fractions: set[str], clocks: list[_Clock]) -> bool:
    """Whether the digits after the point count milliseconds, rather than being decimals.

    A count never starts with a zero. Decimals have one length throughout, or else no zeros at their end.
    """
    longer = [fraction for fraction in fractions if len(fraction) > 1]
    if not longer or any(fraction[0] == "0" or len(fraction) > _MILLISECOND_DIGITS for fraction in longer):
        return False
    lengths_vary = len(set(map(len, fractions))) > 1
    end_in_zero = [fraction[-1] == "0" for fraction in longer]
    if lengths_vary and any(end_in_zero):
        return True
    nothing_is_padded = any(clock.hours and len(clock.minutes) == 1 for clock in clocks)
    return nothing_is_padded and (all(end_in_zero) or max(map(len, longer)) == _MILLISECOND_DIGITS)


def _ticks(clock: _Clock, in_milliseconds: bool, what: str) -> int:
    hours, minutes, seconds, fraction = clock
    whole_seconds = int(seconds)
    if whole_seconds > SECONDS_PER_MINUTE:
        raise InputError(f"{what} has {whole_seconds} seconds in one minute")
    whole_seconds += int(minutes) * SECONDS_PER_MINUTE + int(hours or 0) * SECONDS_PER_HOUR
    if not fraction:
        part = 0
    elif in_milliseconds:
        part = int(fraction) * TICKS_PER_MILLISECOND
    else:
        part = round(int(fraction) * TICKS_PER_SECOND / 10 ** len(fraction))
    return whole_seconds * TICKS_PER_SECOND + part
