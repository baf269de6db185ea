"""The ICSI meetings' dialog-act files (MRDA): word times, acts, jokes and hot spots."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND, parse_time
from turnscope.io.files import read_text

Word = tuple[int, int] | None
"""Start and end in ticks, or None for a word that the aligner could not place."""


@dataclass(frozen=True)
class Row:
    """One line of a `.dadb` file."""

    key: str
    speaker: str
    words: list[Word]
    tags: str
    hot_spot: str
    _timed_text: str

    @property
    def texts(self) -> list[str]:
        return [word.split("+", 2)[-1] for word in self._timed_text.split("|") if word]

    @property
    def digits(self) -> bool:
        """Whether this is the reading of digits, or other talk that is no part of the meeting."""
        return self.tags == "z"


@dataclass(frozen=True)
class Act:
    """A dialog act as Laskowski (2011), section 14.3, groups them."""

    participant: str
    speech: Spans
    type: str | None
    """`fh`, `h`, `fg`, `b`, `bk`, `aa`, `s` or `q`; None where the row has no tag for speech."""
    ending: str
    """`completed`, `interrupted` or `abandoned`."""
    joke: bool
    involved: bool
    """Whether it is marked as involved speech in a hot spot."""
    amused: bool = False
    """Whether it is involved, and that hot spot's first type is amusement."""

    @property
    def start(self) -> float:
        return int(self.speech.starts[0]) / TICKS_PER_SECOND

    @property
    def end(self) -> float:
        return int(self.speech.ends[-1]) / TICKS_PER_SECOND


def read_rows(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                fields = line.split(",")
                if len(fields) < 12:
                    raise InputError(f"the row is truncated: {len(fields)} fields, where MRDA has 14")
                words = [_word(word) for word in fields[4].split("|") if word]
            except InputError as error:
                raise InputError(error.cause, path, number) from None
            rows.append(Row(fields[2], fields[7], words, fields[5], fields[11], fields[4]))
    return rows


def _word(text: str) -> Word:
    start, _, rest = text.partition("+")
    end = rest.partition("+")[0]
    return None if "XXXX" in (start, end) else (parse_time(start, "start"), parse_time(end, "end"))


def spans_of(words: list[Word]) -> Spans:
    timed = [word for word in words if word]
    return Spans.from_ticks([start for start, _ in timed], [end for _, end in timed])


def read_acts(path: Path) -> list[Act]:
    """A row of several acts is split where the matching `.trans` row has its bars."""
    lines = read_text(path.with_suffix(".trans")).split("\n")
    texts = {line.partition(",")[0]: line.rpartition(",")[2] for line in lines}
    acts, amusing = [], False
    for row in read_rows(path):
        if row.digits:
            continue
        tags = row.tags.split("|")
        counts = _word_counts(texts.get(row.key, "")) if len(tags) > 1 else []
        if len(counts) != len(tags) or sum(counts) != len(row.words):
            tags, counts = tags[-1:], [len(row.words)]  # the last act is nearly always the long one
        involved = bool({"b", "b-"} & set(re.split(r"[.*#]", row.hot_spot)))
        if kinds := re.findall(r"=.*?=(\w)", row.hot_spot):  # a hot spot is described in the row that starts it
            amusing = kinds[-1] == "a"
        for tag, (first, last) in zip(tags, itertools.pairwise([0, *itertools.accumulate(counts)]), strict=True):
            if speech := spans_of(row.words[first:last]):
                joke = "j" in re.split(r"[\^.:]", tag)
                acts.append(Act(row.speaker, speech, _type(tag), _ending(tag), joke, involved, involved and amusing))
    return acts


def _word_counts(text: str) -> list[int]:
    return [sum(bool(re.search(r"[^\W_]|@", token)) for token in part.split()) for part in text.split("|")]


def _type(tag: str) -> str | None:
    general, *specific = tag.partition(":")[0].partition(".")[0].split("^")
    if general in ("fh", "h", "fg", "b"):
        return general
    if general.startswith("q"):
        return "q"
    if general == "s":
        return next((kind for kind in specific if kind in ("bk", "aa")), "s")
    return "s" if general.startswith("%") else None


def _ending(tag: str) -> str:
    return "abandoned" if tag.endswith("%--") else "interrupted" if tag.endswith("%-") else "completed"
