"""The ICSI Meeting Recorder Dialog Act (MRDA) files: word times, dialog acts, jokes and hot spots.

A `.dadb` file has a comma-separated row for each utterance. Its words are `start+end+word`, with bars between them.
Its tags have bars between the acts of one utterance. One tag, such as `s^bk^j.%--`, is a general tag, specific tags
after carets, and after a full stop the way in which the act was cut short.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from turnscope.core.errors import InputError
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND, parse_time
from turnscope.io.files import read_text

# The places of the fields in a row of a `.dadb` file.
_ID = 2
_WORDS = 4
_TAGS = 5
_SPEAKER = 7
_HOT_SPOT = 11

_NO_TIME = "XXXX"
_SPOKEN_TOKEN = re.compile(r"[^\W_]|@")
"""What a token of a `.trans` file holds if it is a word rather than punctuation."""
_TAG_SEPARATOR = re.compile(r"[\^.:]")
_HOT_SPOT_SEPARATOR = re.compile(r"[.*#]")
_HOT_SPOT_TYPE = re.compile(r"=.*?=(\w)")
"""The first type in the description of a hot spot, such as `a` (amusement) in `10=l=a`."""
_INVOLVED_MARKS = {"b", "b-"}

type WordTimes = tuple[int, int] | None
"""A word's start and end in ticks, or None if the aligner could not place it."""


@dataclass(frozen=True)
class Row:
    """One utterance: a row of a `.dadb` file."""

    utterance_id: str
    speaker: str
    word_times: list[WordTimes]
    tags: str
    hot_spot: str
    _words_field: str

    @property
    def words(self) -> list[str]:
        """The spelling of each word in `word_times`."""
        return [word.split("+", 2)[-1] for word in self._words_field.split("|") if word]

    @property
    def is_digits(self) -> bool:
        """Whether this is the reading of digits, or other talk that is no part of the meeting."""
        return self.tags == "z"


@dataclass(frozen=True)
class Act:
    """A dialog act, with the types of Laskowski (2011), section 14.3."""

    participant: str
    """The speaker's id, such as `me011`."""
    speech: Spans
    """The times of its words."""
    type: str | None
    """`fh` (floor holder), `h` (hold), `fg` (floor grabber), `b` (backchannel), `bk` (acknowledgment), `aa` (accept),
    `s` (statement) or `q` (question). None where the row has no tag for speech.
    """
    ending: str
    """`completed`, `interrupted` or `abandoned`."""
    joke: bool
    """Whether it is tagged as a joke."""
    involved: bool
    """Whether it is marked as involved speech in a hot spot."""
    amused: bool = False
    """Whether it is involved, and that hot spot's first type is amusement."""

    @property
    def start(self) -> float:
        """The start of its first word, in seconds."""
        return int(self.speech.starts[0]) / TICKS_PER_SECOND

    @property
    def end(self) -> float:
        """The end of its last word, in seconds."""
        return int(self.speech.ends[-1]) / TICKS_PER_SECOND


def read_rows(path: Path) -> list[Row]:
    """Read the utterances of a `.dadb` file."""
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                rows.append(_parse_row(line))
            except InputError as error:
                raise InputError(error.cause, path, number) from None
    return rows


def _parse_row(line: str) -> Row:
    fields = line.split(",")
    if len(fields) <= _HOT_SPOT:
        raise InputError(f"the row is truncated: {len(fields)} fields, where MRDA has 14")
    word_times = [_parse_word_times(word) for word in fields[_WORDS].split("|") if word]
    return Row(fields[_ID], fields[_SPEAKER], word_times, fields[_TAGS], fields[_HOT_SPOT], fields[_WORDS])


def _parse_word_times(word: str) -> WordTimes:
    start, _, rest = word.partition("+")
    end, _, _ = rest.partition("+")
    if _NO_TIME in (start, end):
        return None
    return parse_time(start, "start"), parse_time(end, "end")


def spans_of(word_times: list[WordTimes]) -> Spans:
    """Return the time that the timed words cover."""
    timed = [times for times in word_times if times]
    return Spans.from_ticks([start for start, _ in timed], [end for _, end in timed])


def read_acts(path: Path) -> list[Act]:
    """Read the dialog acts of a `.dadb` file, with the help of the `.trans` file beside it."""
    transcriptions = _read_transcriptions(path.with_suffix(".trans"))
    acts = []
    in_amusement = False
    for row in read_rows(path):
        if row.is_digits:
            continue
        involved = not _INVOLVED_MARKS.isdisjoint(_HOT_SPOT_SEPARATOR.split(row.hot_spot))
        # A hot spot is described only in the row that starts it.
        hot_spot_types = _HOT_SPOT_TYPE.findall(row.hot_spot)
        if hot_spot_types:
            in_amusement = hot_spot_types[-1] == "a"
        amused = involved and in_amusement
        for tag, word_times in _split_into_acts(row, transcriptions.get(row.utterance_id, "")):
            speech = spans_of(word_times)
            if speech:
                joke = "j" in _TAG_SEPARATOR.split(tag)
                acts.append(Act(row.speaker, speech, _act_type(tag), _act_ending(tag), joke, involved, amused))
    return acts


def _read_transcriptions(path: Path) -> dict[str, str]:
    """Return each utterance's text, which is the last field of its row, by its id, which is the first."""
    return {line.partition(",")[0]: line.rpartition(",")[2] for line in read_text(path).split("\n")}


def _split_into_acts(row: Row, transcription: str) -> list[tuple[str, list[WordTimes]]]:
    """Return the tag and the words of each act in a row. They are divided where the transcription has its bars."""
    tags = row.tags.split("|")
    word_counts = [_count_words(part) for part in transcription.split("|")] if len(tags) > 1 else []
    if len(word_counts) != len(tags) or sum(word_counts) != len(row.word_times):
        return [(tags[-1], row.word_times)]  # of several acts, the last is nearly always the long one
    acts = []
    first = 0
    for tag, count in zip(tags, word_counts, strict=True):
        acts.append((tag, row.word_times[first : first + count]))
        first += count
    return acts


def _count_words(text: str) -> int:
    return sum(1 for token in text.split() if _SPOKEN_TOKEN.search(token))


def _act_type(tag: str) -> str | None:
    """Reduce a tag to one of the eight types of `Act.type`."""
    unquoted, _, _ = tag.partition(":")
    without_ending, _, _ = unquoted.partition(".")
    general, *specific = without_ending.split("^")
    if general in ("fh", "h", "fg", "b"):
        return general
    if general.startswith("q"):
        return "q"
    if general == "s":
        return next((kind for kind in specific if kind in ("bk", "aa")), "s")
    return "s" if general.startswith("%") else None


def _act_ending(tag: str) -> str:
    if tag.endswith("%--"):
        return "abandoned"
    if tag.endswith("%-"):
        return "interrupted"
    return "completed"
