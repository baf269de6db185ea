"""Parsing the times of a long RTTM file with NumPy, many lines at once.

Most RTTM lines repeat an earlier line in everything but their start and duration. This module groups such lines.
The reader in `rttm.py` then interprets only the first line of each group, and takes the times of the rest from here.
A line that is unusual in any way forms a group of its own, so every check and message stays in that reader.

On a file of 100,000 lines this parses about twice as fast as reading line by line, but on a short file it is
slower. `benchmarks/timings_speed.py` has a row for the gain.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from turnscope.core.limits import MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.records import EMPTY_ROWS

BLOCK_CHARACTERS = 2**21
"""How much text is grouped at a time, so that the work stays in the processor's cache."""

_MIN_FIELDS = 8
_MAX_LINE_BYTES = 248
"""Longer lines are not grouped, since the longest line sets the width of every line's key."""
_MAX_NUMBER_BYTES = 24
_POWERS_OF_TEN = 10.0 ** np.arange(_MAX_NUMBER_BYTES + 1)

_WORD_BYTES = 8
_LOW_BYTE_MASKS = np.array([256**count - 1 for count in range(_WORD_BYTES + 1)], "<u8")
"""Mask `n` keeps the first `n` bytes of a little-endian 64-bit word."""
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
"""The multiplier of Fibonacci hashing: 2**64 divided by the golden ratio."""
_SPAN_BYTES = 16
"""A start and an end as 64-bit ticks."""

type _Bytes = NDArray[np.uint8]
type _Indices = NDArray[np.intp]
type _Seconds = NDArray[np.float64]


@dataclass(frozen=True)
class _Block:
    """Whole lines of a file, in UTF-8."""

    data: bytes
    line_starts: list[int]
    """The offset of each line, and then the length of `data`."""
    first_number: int
    """The line number in the file of row 0."""

    def line(self, row: int) -> str:
        return self.data[self.line_starts[row] : self.line_starts[row + 1] - 1].decode()


@dataclass(frozen=True)
class Repeats:
    """The later lines that differ from a group's first line only in their times."""

    edges: bytes
    """Start, end, start, end... as 64-bit ticks."""
    _block: _Block
    _rows: _Indices

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line's number and text."""
        for row in self._rows.tolist():
            yield self._block.first_number + row, self._block.line(row)


class LineGroup(NamedTuple):
    """The number and text of a group's first line, and its other lines if there are any."""

    number: int
    line: str
    repeats: Repeats | None


class _Layout(NamedTuple):
    """Where the times lie in each line of a block, as byte offsets into the block."""

    line_starts: _Indices
    """One more than there are lines: the last is the length of the block."""
    before_start: _Indices
    before_duration: _Indices
    after_duration: _Indices
    regular: NDArray[np.bool_]
    """Whether the line is a full record whose fourth and fifth fields lie between those three separators."""


def group_lines(text: str) -> Iterator[LineGroup]:
    """Yield the groups of a file's lines, in the order of their first lines.

    The last two lines are never grouped, since the reader compares them to notice a truncated file.
    """
    last_break = max(text.rfind("\n"), 0)
    tail_start = text.rfind("\n", 0, last_break) + 1
    start = 0
    number = 1
    while start < tail_start:
        stop = text.index("\n", min(start + BLOCK_CHARACTERS, tail_start) - 1) + 1
        if EMPTY_ROWS.fullmatch(text, start, stop):
            number += text.count("\n", start, stop)
        else:
            number += yield from _group_block(text[start:stop].encode(), number)
        start = stop
    for offset, line in enumerate(text[tail_start:].split("\n")):
        yield LineGroup(number + offset, line, None)


def _group_block(data: bytes, first_number: int) -> Generator[LineGroup, None, int]:
    """Yield the groups of the lines in `data`, which ends in a line break, and return how many lines it has."""
    # The padding lets `_packed` take a window of full width from the last line too.
    padded = np.frombuffer(data + bytes(_MAX_LINE_BYTES + _WORD_BYTES), np.uint8)
    layout = _find_layout(padded[: len(data)])
    starts = _parse_decimals(padded, layout.before_start + 1, layout.before_duration)
    durations = _parse_decimals(padded, layout.before_duration + 1, layout.after_duration)
    groupable = layout.regular & (starts + durations <= MAX_SECONDS)  # false also where either is NaN

    order, group_starts = _sort_into_groups(_keys(padded, layout, groupable), groupable)
    group_ends = np.append(group_starts[1:], len(order))
    ticks = np.rint(np.where(groupable, [starts, durations], 0) * TICKS_PER_SECOND).astype(np.int64)
    edges = np.cumsum(ticks, axis=0).T[order].tobytes()

    block = _Block(data, layout.line_starts.tolist(), first_number)
    first_rows = order[group_starts]
    groups = np.column_stack([first_rows, group_starts + 1, group_ends])
    groups = groups[np.diff(layout.line_starts)[first_rows] > 1]  # an empty line needs no look
    for row, second, end in groups[np.argsort(first_rows)].tolist():
        repeats = None
        if second < end:
            repeats = Repeats(edges[_SPAN_BYTES * second : _SPAN_BYTES * end], block, order[second:end])
        yield LineGroup(first_number + row, block.line(row), repeats)
    return len(order)


def _find_layout(data: _Bytes) -> _Layout:
    """Locate the lines and their time fields. Every space, tab and control character counts as a separator."""
    separators = np.flatnonzero(data <= ord(" "))
    # These two are indices into `separators`. A line's last separator is its line break.
    last_in_line = np.flatnonzero(data[separators] == ord("\n"))
    first_in_line = np.append(0, last_in_line[:-1] + 1)
    line_starts = np.append(0, separators[last_in_line] + 1)

    def after_field(field: int) -> _Indices:
        return np.asarray(separators.take(first_in_line + field, mode="clip"))

    after_type = after_field(0)
    after_recording = after_field(1)
    before_start = after_field(2)
    before_duration = after_field(3)
    after_duration = after_field(4)

    regular = last_in_line - first_in_line >= _MIN_FIELDS - 1
    regular &= np.diff(line_starts) <= _MAX_LINE_BYTES
    # An empty field means a run of spaces, as in lined-up columns, and the times then lie elsewhere.
    regular &= after_type > line_starts[:-1]
    regular &= after_recording > after_type + 1
    regular &= before_start > after_recording + 1
    # The separator between the two times is no part of a line's key, so it must be an ordinary one.
    between_times = data[before_duration]
    regular &= between_times == data[after_duration]
    regular &= (between_times == ord(" ")) | (between_times == ord("\t"))
    return _Layout(line_starts, before_start, before_duration, after_duration, regular)


def _keys(data: _Bytes, layout: _Layout, groupable: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Return [lines, words]: each line's bytes before and after its times, or zeros if it is not groupable."""
    starts = layout.line_starts[:-1]
    ends = layout.line_starts[1:]
    head_lengths = np.where(groupable, layout.before_start + 1 - starts, 0)
    tail_lengths = np.where(groupable, ends - layout.after_duration, 0)
    return np.hstack([_packed(data, starts, head_lengths), _packed(data, layout.after_duration, tail_lengths)])


def _sort_into_groups(keys: NDArray[np.uint64], groupable: NDArray[np.bool_]) -> tuple[_Indices, _Indices]:
    """Return an order of the lines that brings equal keys together, and the places in it where groups start.

    One hash for each line sorts faster than its whole key. The keys decide, so a collision only splits a group.
    """
    hashes = keys @ (_HASH_BASE ** np.arange(1, keys.shape[1] + 1, dtype=np.uint64))
    order = np.argsort(hashes, kind="stable")
    sorted_keys = keys[order]
    key_changes = np.append(True, (sorted_keys[1:] != sorted_keys[:-1]).any(axis=1))
    return order, np.flatnonzero(key_changes | ~groupable[order])


def _packed(data: _Bytes, starts: _Indices, lengths: _Indices) -> NDArray[np.uint64]:
    """Return [stretches, words]: stretches of `data` as 64-bit words, padded with zeros to the longest."""
    word_count = max(1, (int(lengths.max()) + _WORD_BYTES - 1) // _WORD_BYTES)
    width = _WORD_BYTES * word_count
    words = sliding_window_view(data, width)[starts].view("<u8")
    # Row `n` of this table says how many bytes of each word belong to a stretch of `n` bytes.
    bytes_in_word = np.clip(np.arange(width + 1)[:, None] - _WORD_BYTES * np.arange(word_count), 0, _WORD_BYTES)
    masked: NDArray[np.uint64] = words & _LOW_BYTE_MASKS[bytes_in_word].take(lengths, axis=0)
    return masked


def _parse_decimals(data: _Bytes, starts: _Indices, ends: _Indices) -> _Seconds:
    """Return the values of fields such as `12.5`, and NaN for any other spelling.

    All fields advance together, one character at a time. Arithmetic on the masks is faster here than `np.where`.
    """
    lengths = np.where(ends - starts > _MAX_NUMBER_BYTES, 0, np.maximum(ends - starts, 0))
    by_position = np.ascontiguousarray(_packed(data, starts, lengths).view(np.uint8).T[: lengths.max()])
    mantissas = np.zeros(len(starts))
    digit_counts = np.zeros(len(starts), np.uint8)
    decimal_places = np.zeros(len(starts), np.uint8)
    point_counts = np.zeros(len(starts), np.uint8)
    for characters in by_position:
        digits = characters - np.uint8(ord("0"))  # characters below "0" wrap round to large values
        is_digit = digits < 10
        mantissas *= is_digit * np.uint8(10 - 1) + np.uint8(1)  # times ten at a digit, and times one elsewhere
        mantissas += digits * is_digit
        digit_counts += is_digit
        decimal_places += is_digit & (point_counts > 0)
        point_counts += characters == ord(".")
    valid = (digit_counts > 0) & (point_counts <= 1) & (digit_counts + point_counts == lengths)
    return np.where(valid, mantissas / _POWERS_OF_TEN[decimal_places], np.nan)
