"""Laugh bouts from the ICSI meetings' transcripts (Laskowski 2011, section 12.4.2)."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from turnscope.core.spans import Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.io.corpora.base import read_xml, time_of
from turnscope.io.files import naming

_LAUGHED_SPEECH = ticks(2)  # a comment does not say which words were laughed
_WORD = re.compile(r"[^\s-]*[^\W_][^\s-]*|@+")


@dataclass(frozen=True)
class Laugh:
    """One laugh that a transcriber marked. Times are seconds, and are equal where the words leave it no space."""

    participant: str
    start: float
    end: float
    laughed_speech: bool


def read_laughs(path: Path, words: Mapping[str, Ticks]) -> list[Laugh]:
    """The laughs of those who have `words`: [words, 2] in ticks, in order."""
    laughs: list[Laugh] = []
    middles = {name: own.sum(axis=1) // 2 for name, own in words.items()}
    with naming(path):
        for segment in read_xml(path).iter("Segment"):
            name = segment.get("Participant", "")
            start, end = time_of(segment.get("StartTime")), time_of(segment.get("EndTime"))
            if name not in words or start is None or end is None or segment.get("CloseMic") == "false":
                continue
            found = [(max(start, end - _LAUGHED_SPEECH), end, True)] * any(map(_is_laugh, segment.iter("Comment")))
            if any(map(_is_laugh, segment.iter("VocalSound"))):
                own = words[name][(middles[name] > start) & (middles[name] < end)]
                found += ((*bout, False) for bout in _bouts(list(_items(segment)), own, start, end))
            laughs += (
                Laugh(name, a / TICKS_PER_SECOND, max(a, b) / TICKS_PER_SECOND, spoken) for a, b, spoken in found
            )
    return laughs


def _is_laugh(element: Element) -> bool:
    return "laugh" in element.get("Description", "").lower()


def _items(segment: Element) -> Iterator[bool]:
    """In order, true for each laugh and false for each word."""
    pending: list[Element | str | None] = [segment]
    while pending:
        item = pending.pop()
        if isinstance(item, Element):
            if item.tag == "VocalSound" and _is_laugh(item):
                yield True
            pending += [*(part for child in reversed(item) for part in (child.tail, child)), item.text]
        elif item:
            yield from [False] * len(_WORD.findall(item))


def _bouts(items: list[bool], words: Ticks, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A laugh takes the space between the words, or the segment's edges, on either side of it."""
    total = items.count(False)
    spaces = np.concatenate([[start], words.ravel(), [end]]).reshape(-1, 2)
    before = 0
    for is_laugh in items:
        if not is_laugh:
            before += 1
        elif not total:
            yield start, end
        elif not len(words):
            yield end, end
        elif before in (0, total) or total == len(words) or len(words) < 2:
            first, last = spaces[min(before, len(words)) if before < total else len(words)]
            yield int(first), int(last)
        else:  # the two files count words differently, so take the widest space near the expected one
            near = before * len(words) // total
            choices = spaces[max(1, near - 1) : min(len(words), near + 3)]
            first, last = choices[np.argmax(choices[:, 1] - choices[:, 0])]
            yield int(first), int(last)
