"""Telling seconds from milliseconds in a table that does not say."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import SECONDS_PER_MILLISECOND, SECONDS_PER_MINUTE, parse_seconds
from turnscope.io.annotations.records import WITH_THOUSANDS_COMMAS

_BARE_NUMBER = re.compile(r"\d[\d.,\s]{0,40}(?:[eE][-+]?\d\d?)?")
_SAMPLED_ROWS = 200
"""The first so many timed rows of a table are enough to judge its unit."""
_FIRST_CELLS = 4
"""The times of the first two rows, of which some are under a second if they are milliseconds."""

# As seconds, the usual length or distance of these would be unlike any talk.
_LONG_UTTERANCE = 120
_LONG_UTTERANCE_WITH_DECIMALS = 300
_LONG_SPARSE_UTTERANCE = 30
_LONG_GAP = 60
_LONG_WORD = 10

_MIN_SECONDS_PER_CHARACTER = 0.035
_MAX_SECONDS_PER_CHARACTER = 0.3
"""Speech takes about 0.07 s a letter. These bounds keep out hundredths of a second, and samples at 8 kHz or more."""
_MIN_ROWS_FOR_RATE = 4

_UNIT_NAMES = {1.0: "seconds", SECONDS_PER_MILLISECOND: "milliseconds", SECONDS_PER_MINUTE: "minutes"}


class _Span(NamedTuple):
    """A row whose length is a bare number, in the table's own unit."""

    start: float | None
    """None if it is no bare number."""
    length: float
    text: str


def unit_name(unit: float) -> str:
    """Name a unit that is given in seconds."""
    return _UNIT_NAMES.get(unit, f"units of {unit:g} s")


def are_long_and_whole(starts: Sequence[str], ends: Sequence[str], are_durations: bool = False) -> bool:
    """Whether the times are whole numbers that, as seconds, would make the usual row minutes long."""
    spans = _spans(starts, ends, (), are_durations)
    return bool(spans) and _are_whole(spans) and median(span.length for span in spans) >= _LONG_UTTERANCE


def find_unit(
    starts: Sequence[str],
    ends: Sequence[str],
    texts: Sequence[str] = (),
    are_durations: bool = False,
    are_words: bool = False,
) -> float:
    """Return the seconds that a bare number counts, and refuse times that look like milliseconds but need not be.

    Args:
        starts: The cells of each row's start.
        ends: Those of its end or, with `are_durations`, its duration.
        texts: What was said, if that is known. The rate of speech then settles the unit.
        are_durations: Whether `ends` are durations.
        are_words: Whether each row is one word.
    """
    spans = _spans(starts, ends, texts, are_durations)
    if not spans:
        return 1.0
    per_character = _length_per_character(spans)
    if _is_rate_of_speech(per_character):
        return 1.0
    fits_milliseconds = _is_rate_of_speech(per_character * SECONDS_PER_MILLISECOND)
    if fits_milliseconds and _are_whole(spans):
        return SECONDS_PER_MILLISECOND
    if fits_milliseconds or _are_too_long(spans, are_words):
        raise InputError("the times look like milliseconds; pass --time-unit ms if they are, or else --time-unit s")
    return 1.0


def _spans(starts: Sequence[str], ends: Sequence[str], texts: Sequence[str], are_durations: bool) -> list[_Span]:
    """Return the first rows that have a length, passing over missing and impossible times."""
    sampled = list(islice((index for index, end in enumerate(ends) if end[:1].isdigit()), _SAMPLED_ROWS))
    cells = [column[index] for index in sampled for column in (starts, ends)]
    if _marks_thousands(".", cells):
        example = quoted(next(cell for cell in cells if "." in cell))
        raise InputError(
            f"{example} may be seconds, or thousands of milliseconds; pass --time-unit s, or remove the points and "
            "pass --time-unit ms"
        )
    comma = "" if _marks_thousands(",", cells) else ","
    spans = []
    for index in sampled:
        start = _number(starts[index], comma)
        end = _number(ends[index], comma)
        origin = 0.0 if are_durations else start
        if origin is not None and end is not None and end > origin:
            spans.append(_Span(start, end - origin, texts[index] if texts else ""))
    return spans


def _number(cell: str, comma: str) -> float | None:
    try:
        return parse_seconds(cell.replace(",", comma)) if _BARE_NUMBER.fullmatch(cell) else None
    except InputError:
        return None  # it is refused with its line when the times are read


def _marks_thousands(mark: str, cells: list[str]) -> bool:
    """Whether the numbers are like `420` and `2,870`, in the order of their rows, so that `mark` is no decimal mark."""
    marked = [cell.replace(mark, ",") for cell in cells if mark in cell]
    if not marked or not all(map(WITH_THOUSANDS_COMMAS.fullmatch, marked)):
        return False
    begins_in_hundreds = any(len(cell) == len("999") and cell.isdecimal() for cell in cells[:_FIRST_CELLS])
    return begins_in_hundreds or any(cell.count(",") > 1 for cell in marked)


def _are_whole(spans: list[_Span]) -> bool:
    return all(span.length.is_integer() and (span.start or 0.0).is_integer() for span in spans)


def _length_per_character(spans: list[_Span]) -> float:
    """Return the usual length of one character of text, or 0 unless the texts are varied words in an alphabet."""
    spoken = [span for span in spans if span.text[:1].isalpha() and (" " in span.text or span.text.isascii())]
    different_texts = len({span.text for span in spoken})
    if different_texts < max(_MIN_ROWS_FOR_RATE, len(spans) ** 0.5):
        return 0.0
    return median(span.length / len(span.text) for span in spoken)


def _is_rate_of_speech(seconds_per_character: float) -> bool:
    return _MIN_SECONDS_PER_CHARACTER <= seconds_per_character <= _MAX_SECONDS_PER_CHARACTER


def _are_too_long(spans: list[_Span], are_words: bool) -> bool:
    """Whether, as seconds, the usual row would be too long for talk, or long and far from the next."""
    length = median(span.length for span in spans)
    if are_words:
        return length >= _LONG_WORD
    if not _are_whole(spans):
        durations_are_whole = all(span.length.is_integer() for span in spans)
        is_enough = durations_are_whole or len(spans) >= _MIN_ROWS_FOR_RATE
        return is_enough and length >= _LONG_UTTERANCE_WITH_DECIMALS
    placed = sorted((span.start, span.start + span.length) for span in spans if span.start is not None)
    gaps = [start - end for (_, end), (start, _) in pairwise(placed)]
    are_sparse = len(gaps) > 1 and median(gaps) >= _LONG_GAP
    return length >= (_LONG_SPARSE_UTTERANCE if are_sparse else _LONG_UTTERANCE)
