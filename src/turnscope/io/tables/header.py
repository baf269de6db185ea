"""Recognising the columns of a table by their titles."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from turnscope.core.errors import InputError, quoted
from turnscope.core.time import SECONDS_PER_MILLISECOND, SECONDS_PER_MINUTE
from turnscope.io.annotations import tiernames

# Each role that a column can have, and what such a column may be called, the likeliest first.
_TITLES = {
    "start": "start begin onset tmin xmin beg tbeg sttime stime beginning from in anfang beginn "
    "début debut inicio inizio",
    "end": "end stop offset tmax xmax entime etime finish until to out ende fin fine",
    "duration": "duration dur tdur length dauer durée duree duración duracion durata",
    "speaker": "speaker participant talker spk spkr who person sprecher locuteur hablante parlante source name role",
    "tier": "tier",
    "recording": "recording session meeting conversation dialogue dialog file filename uri interview call clip "
    "discourse disco",
    "behaviour": "behaviour behavior type event kind activity category",
    "text": "text transcript transcription utterance sentence content annotation words word",
    "label": "label",
    "channel": "channel",
}
_ROLE_OF_WORD = {word: role for role, words in _TITLES.items() for word in words.split()}
_RANK_OF_WORD = {word: rank for words in _TITLES.values() for rank, word in enumerate(words.split())}

_SECONDS_WORDS = {"s", "ss", "sec", "secs", "second", "seconds"}
_OTHER_UNITS: dict[str, float] = {
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], SECONDS_PER_MILLISECOND),
    **dict.fromkeys(["min", "mins", "minutes"], SECONDS_PER_MINUTE),
}
_FILLER_WORDS = {"time", "times", "timestamp", "timecode", "t", "segment", "zeit", "id", "h", "hh", "m", "mm", "hms"}
_IGNORED_WORDS = _FILLER_WORDS | _SECONDS_WORDS | set(_OTHER_UNITS)
_IGNORED_BESIDE_OTHERS = {"in", "name", "label", "number"}
"""Words that are passed over in `start in s` or `speaker name`, although some are titles on their own."""
_UNITS_OF_TALK = {"turn", "utterance", "utt", "word", "token", "speech", "unit", "ipu", "phrase", "sentence"}
"""Words that are passed over before one of the roles below, as in `turn start` or `utterance text`."""
_ROLES_AFTER_UNIT_OF_TALK = {"start", "end", "duration", "text"}
_NOT_TIME_WORDS = {"frame", "frames", "sample", "samples", "date", "index", "idx", "pal", "ntsc", "ff"}
"""Words that show a column to count something that cannot be converted to seconds."""
_SORT_OF_SPEAKER = re.compile(r"speaker[ _.-]?(?:type|role|class|code|tag)", re.IGNORECASE)
"""In a table of timings, such a column says who speaks if no other does."""
_ROLES_WITH_ID = {"speaker", "recording", "channel"}

_JOINED_ENDING = re.compile(r"((?<=[a-z])(?:time|name|ms)|(?:(?<=^t)|(?<=^unit))(?:start|end))$", re.IGNORECASE)
"""As in `starttime`, `tend` and `unitstart`."""
_MAX_TITLE_CHARACTERS = 80

TIME_ROLES = ("start", "end", "duration")
ELAN_TIME_TITLE = re.compile(r"(?P<time>.{1,40}) - (?P<notation>hh:mm:ss\.ms|ss\.msec|msec|PAL.{0,8}|NTSC.{0,20})")
"""As in `Begin Time - msec`. The first part is in the language of ELAN's menus."""
_ELAN_UNITS = {"hh:mm:ss.ms": 1.0, "ss.msec": 1.0, "msec": SECONDS_PER_MILLISECOND}
_NO_COLUMN = "none"
"""What a user maps a role to, for a column that has its title to be ignored."""


@dataclass(frozen=True)
class Column:
    """One column of a table."""

    index: int
    title: str
    unit: float | None = None
    """The unit of its times in seconds, if the title states one."""


def timing_columns(header: Sequence[str], chosen: Mapping[str, str] | None = None) -> dict[str, Column]:
    """Return the column for each role if `header` is that of a table of timings, and otherwise none.

    `chosen` is the user's `--columns`, which overrules the titles.
    """
    by_role = columns_by_role(header)
    if not has_times(by_role):
        by_role |= _elan_time_columns(header)
    for index, title in enumerate(header):
        if _SORT_OF_SPEAKER.fullmatch(title.strip()):
            by_role.setdefault("speaker", Column(index, title))
    if chosen:
        by_role = _with_chosen(by_role, header, chosen)
    return by_role if has_times(by_role) else {}


def _elan_time_columns(header: Sequence[str]) -> dict[str, Column]:
    """Find ELAN's times in any language: its start, end and duration come in that order."""
    by_time: dict[str, Column] = {}
    for index, title in enumerate(header):
        match = ELAN_TIME_TITLE.fullmatch(title.strip())
        if match and match["notation"] in _ELAN_UNITS:
            by_time.setdefault(match["time"], Column(index, title, _ELAN_UNITS[match["notation"]]))
    return dict(zip(TIME_ROLES, by_time.values(), strict=False))


def _with_chosen(by_role: dict[str, Column], header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, Column]:
    """Give roles to the columns that the user names, or return no roles if one of those is not in the header."""
    columns = {}
    for role, name in chosen.items():
        index = _index_of(name, header)
        if index is not None:
            columns[role] = Column(index, header[index], _stated_unit(_title_words(header[index])))
        elif name.lower() != _NO_COLUMN:
            return {}
    taken = {column.index for column in columns.values()}
    overruled = {*chosen, "end"} if "duration" in columns else set(chosen)
    kept = {role: column for role, column in by_role.items() if role not in overruled and column.index not in taken}
    return kept | columns


def _index_of(name: str, header: Sequence[str]) -> int | None:
    """Find a column by its exact title, by its title in any letter case, or by its number from 1."""
    titles = [title.strip() for title in header]
    if name in titles:
        return titles.index(name)
    folded = [title.casefold() for title in titles]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    number = column_number(name)
    return number - 1 if number and number <= len(header) else None


def column_number(name: str) -> int | None:
    """Return the number that the user gave in place of a title, if it is one."""
    if not name.isdecimal() or len(name) > _MAX_TITLE_CHARACTERS:
        return None
    if not int(name):
        raise InputError(f"--columns counts from 1, so there is no column {quoted(name)}")
    return int(name)


def has_times(by_role: dict[str, Column]) -> bool:
    """Whether there is a column of starts, and one of ends or durations."""
    return "start" in by_role and ("end" in by_role or "duration" in by_role)


def columns_by_role(header: Sequence[str]) -> dict[str, Column]:
    """Return the likeliest column for each role that any title suggests."""
    candidates: defaultdict[str, list[Column]] = defaultdict(list)
    ranks = {}
    for index, title in enumerate(header):
        words = _title_words(title)
        keyword = _keyword(words)
        if keyword is not None:
            candidates[_ROLE_OF_WORD[keyword]].append(Column(index, title, _stated_unit(words)))
            ranks[index] = _RANK_OF_WORD[keyword]
    if "start" not in candidates and "duration" in candidates and "end" in candidates:
        # Beside a duration alone, an offset is where the span begins.
        candidates["start"] = [column for column in candidates.pop("end") if "offset" in column.title.lower()]
    return {role: min(rivals, key=lambda column: ranks[column.index]) for role, rivals in candidates.items() if rivals}


def spare_columns(header: Sequence[str], by_role: dict[str, Column]) -> list[Column]:
    """Return the columns that have a title but no role."""
    taken = {column.index for column in by_role.values()}
    return [Column(index, title) for index, title in enumerate(header) if title.strip() and index not in taken]


def _title_words(title: str) -> list[str]:
    title = title[:_MAX_TITLE_CHARACTERS].strip()
    if title.lower() in _ROLE_OF_WORD:
        return [title.lower()]
    return tiernames.tokens(_JOINED_ENDING.sub(r" \1", title))


def _keyword(words: list[str]) -> str | None:
    """Return the word that gives a title its role, if all its other words can be passed over."""
    remaining = [word for word in words if word not in _IGNORED_WORDS]
    if len(remaining) > 1:
        remaining = [word for word in remaining if word not in _IGNORED_BESIDE_OTHERS]
    if len(remaining) == 2:
        first, second = remaining
        if first in _UNITS_OF_TALK and _ROLE_OF_WORD.get(second) in _ROLES_AFTER_UNIT_OF_TALK:
            remaining = [second]
    if len(remaining) != 1:
        return None
    keyword = remaining[0]
    if keyword not in _ROLE_OF_WORD or _NOT_TIME_WORDS.intersection(words):
        return None
    if "id" in words and _ROLE_OF_WORD[keyword] not in _ROLES_WITH_ID:
        return None
    return keyword


def _stated_unit(words: list[str]) -> float | None:
    if _SECONDS_WORDS.intersection(words):
        return 1.0
    return next((_OTHER_UNITS[word] for word in words if word in _OTHER_UNITS), None)
