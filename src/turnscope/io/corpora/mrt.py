"""Laugh bouts from the ICSI meetings' transcripts (`.mrt`), following Laskowski (2011), section 12.4.2.

A transcript times only whole segments, and marks a laugh by its place among a segment's words. The laugh's own times
come from the times of those words, which are in the MRDA files.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from turnscope.core.spans import Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.io.corpora.base import read_xml, time_attribute
from turnscope.io.files import errors_in

_LAUGHED_SPEECH_TICKS = ticks(2)
"""How much of a segment's end counts as laughed speech, since a comment does not say which words were laughed."""
_WORD = re.compile(r"[^\s-]*[^\W_][^\s-]*|@+")

# How many gaps before and after the expected one may hold a laugh, where the two files count words differently.
_GAPS_BEFORE = 1
_GAPS_AFTER = 2


@dataclass(frozen=True)
class Laugh:
    """One laugh that a transcriber marked."""

    participant: str
    """The id of the one who laughs, such as `me011`."""
    start: float
    """The start, in seconds."""
    end: float
    """The end, in seconds. It equals the start where the words leave the laugh no space."""
    laughed_speech: bool
    """Whether it is laughing while speaking, rather than a laugh between words."""


def read_laughs(path: Path, word_edges: Mapping[str, Ticks]) -> list[Laugh]:
    """Read the laughs on close microphones.

    Args:
        path: The transcript.
        word_edges: For each participant, the start and end of their words in order: [words, 2], in ticks. Anyone
            else's laughs are left out.
    """
    laughs = []
    word_middles = {participant: edges.sum(axis=1) // 2 for participant, edges in word_edges.items()}
    with errors_in(path):
        for segment in read_xml(path).iter("Segment"):
            participant = segment.get("Participant", "")
            start = time_attribute(segment, "StartTime")
            end = time_attribute(segment, "EndTime")
            if participant not in word_edges or start is None or end is None or segment.get("CloseMic") == "false":
                continue
            if any(map(_describes_laugh, segment.iter("Comment"))):
                laugh_start = max(start, end - _LAUGHED_SPEECH_TICKS)
                laughs.append(_laugh_from_ticks(participant, laugh_start, end, laughed_speech=True))
            if any(map(_describes_laugh, segment.iter("VocalSound"))):
                middles = word_middles[participant]
                words = word_edges[participant][(middles > start) & (middles < end)]
                for bout_start, bout_end in _place_bouts(segment, words, start, end):
                    laughs.append(_laugh_from_ticks(participant, bout_start, bout_end, laughed_speech=False))
    return laughs


def _describes_laugh(element: Element) -> bool:
    return "laugh" in element.get("Description", "").lower()


def _laugh_from_ticks(participant: str, start: int, end: int, *, laughed_speech: bool) -> Laugh:
    return Laugh(participant, start / TICKS_PER_SECOND, max(start, end) / TICKS_PER_SECOND, laughed_speech)


def _place_bouts(segment: Element, words: Ticks, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield each laugh's start and end: it fills the gap between the words, or the segment's edges, around it."""
    positions, transcribed_count = _locate_laughs(segment)
    gaps = np.concatenate([[start], words.ravel(), [end]]).reshape(-1, 2)
    for position in positions:
        if not transcribed_count:
            yield start, end
        elif not len(words):
            yield end, end
        else:
            gap_start, gap_end = gaps[_choose_gap(gaps, position, transcribed_count)]
            yield int(gap_start), int(gap_end)


def _locate_laughs(segment: Element) -> tuple[list[int], int]:
    """Return how many of a segment's words come before each of its laughs, and how many words it has in all."""
    positions = []
    word_count = 0
    pending: list[Element | str | None] = [segment]  # a stack, which gives elements and texts in document order
    while pending:
        item = pending.pop()
        if isinstance(item, Element):
            if item.tag == "VocalSound" and _describes_laugh(item):
                positions.append(word_count)
            for child in reversed(item):
                pending += [child.tail, child]
            pending.append(item.text)
        elif item:
            word_count += len(_WORD.findall(item))
    return positions, word_count


def _choose_gap(gaps: Ticks, position: int, transcribed_count: int) -> int:
    """Return the index of the gap for a laugh that follows `position` of a segment's transcribed words.

    Gap `n` follows `n` timed words, so the first and the last reach to the segment's edges.
    """
    timed_count = len(gaps) - 1
    if position == transcribed_count:
        return timed_count
    if position == 0 or timed_count in (1, transcribed_count):
        return min(position, timed_count)
    # The two files count words differently, so take the widest gap between words near the expected one.
    expected = position * timed_count // transcribed_count
    first = max(1, expected - _GAPS_BEFORE)
    last = min(timed_count - 1, expected + _GAPS_AFTER)
    candidates = gaps[first : last + 1]
    return first + int(np.argmax(candidates[:, 1] - candidates[:, 0]))
