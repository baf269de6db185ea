"""Which column of a table is which."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from turnscope.io.annotations import tiernames

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

# A column's role, and what it may be called, the likeliest first.
_COLUMNS = {
    "start": "start begin onset tmin xmin beg tbeg beginning from in anfang beginn début debut inicio inizio",
    "end": "end stop offset tmax xmax finish until to out ende fin fine",
    "duration": "duration dur tdur length dauer durée duree duración duracion durata",
    "speaker": "speaker participant talker spk spkr who person sprecher locuteur hablante parlante source name role",
    "tier": "tier",
    "recording": "recording session meeting conversation dialogue dialog file filename uri interview call",
    "behaviour": "behaviour behavior type event kind activity category",
    "text": "text transcript transcription utterance sentence content annotation words word",
    "label": "label",
    "channel": "channel",
}
_ROLES = {word: (role, rank) for role, words in _COLUMNS.items() for rank, word in enumerate(words.split())}
_UNITS = {"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "min": 60.0, "mins": 60.0, "minutes": 60.0}
_NO_UNIT = {"frame", "frames", "sample", "samples", "date", "index", "idx", "pal", "ntsc", "ff"}
_FILLERS = {"time", "times", "timestamp", "timecode", "t", "segment", "zeit", "id", "h", "hh", "m", "mm", "hms"}
_SECONDS = {"s", "ss", "sec", "secs", "second", "seconds"}


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    unit: float | None
    """In seconds, if the title states one."""


def columns(header: Sequence[str]) -> dict[str, Column]:
    """The column for each role, if `header` has a start and an end or duration. Otherwise nothing."""
    found = roles(header)
    return found if "start" in found and {"end", "duration"} & set(found) else {}


def roles(header: Sequence[str]) -> dict[str, Column]:
    found: defaultdict[str, list[tuple[int, Column]]] = defaultdict(list)
    for index, title in enumerate(header):
        words = tiernames.tokens(re.sub(r"(?i)(?<=[a-z])(time|name|ms)$", r" \1", title[:80].strip()))
        core = [word for word in words if word not in _FILLERS | _SECONDS and word not in _UNITS]
        if len(core) > 1:
            core = [word for word in core if word not in ("in", "name", "label", "number")]
        if len(core) == 2 and core[0] in ("turn", "utterance", "word", "speech") and core[1] in _ROLES:
            core = core[1:] if _ROLES[core[1]][0] in ("start", "end", "duration", "text") else core
        if len(core) == 1 and core[0] in _ROLES and not _NO_UNIT & set(words):
            role, rank = _ROLES[core[0]]
            if "id" in words and role not in ("speaker", "recording", "channel"):
                continue
            units = [_UNITS[word] for word in words if word in _UNITS]
            seconds = bool(_SECONDS & set(words))
            found[role].append((rank, Column(index, title, 1.0 if seconds else units[0] if units else None)))
    if "start" not in found and "duration" in found and "end" in found:
        # Beside a duration alone, an offset is where the span begins.
        found["start"] = [entry for entry in found.pop("end") if "offset" in entry[1].title.lower()]
    return {role: min(candidates, key=lambda entry: entry[0])[1] for role, candidates in found.items() if candidates}
