"""NIST's Rich Transcription Time Marked files.

A record is `type recording channel start duration words subtype speaker confidence [look-ahead]`.
Speech is `SPEAKER`, laughter is `NON-LEX` of subtype `laugh`, `SPKR-INFO` declares a participant and
`NOSCORE` marks time that was not observed. The other types say nothing that turnscope uses.
"""

from pathlib import Path

from turnscope.core.conversation import Conversation, check_name, events
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND, decimal
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, is_number, split_record
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Edges, Timings
from turnscope.io.columns import Alike, group_lines
from turnscope.io.names import as_field, clean_name, distinct, recording_key

_USED = {"SPEAKER", "NON-LEX", "SPKR-INFO", "NOSCORE"}
_UNUSED = {"SEGMENT", "NO_RT_METADATA", "LEXEME", "NON-SPEECH", "FILLER", "EDIT", "IP", "SU", "CB", "A/P"}
_TYPES = {"speech": ("SPEAKER", NOT_GIVEN), "laughter": ("NON-LEX", "laugh"), "unobserved": ("NOSCORE", NOT_GIVEN)}
_BLANK = {NOT_GIVEN, "<na>", "<Na>"}
_BLANK_AFTER_NAME = _BLANK | {"NA", "na", "N/A", "-", "None", "nan"}


def read(file: TimingFile) -> list[Timings]:
    """Every recording in the file, in order of first appearance."""
    reader = _Reader(file.path, TimeReader(file.text))
    previous: list[str] = []
    last: list[str] = []
    for number, line, alike in group_lines(file.text):
        fields = split_record(line, width=8)
        if fields and reader.add(fields, number):
            previous, last = last, fields
        if alike is not None:
            reader.add_alike(line, fields, alike)
    if last and not file.text[-1].isspace() and _is_cut(last, previous):
        raise InputError("the file is truncated in the middle of this record", line=number)
    found = [timings for timings in reader.recordings.values() if timings.speech or timings.laughter]
    if not found:
        raise InputError("no SPEAKER records found: expected RTTM, another timing format with its extension, or audio")
    return found


def is_rttm(lines: list[str]) -> bool:
    """Whether any of a file's first lines is a record that nothing but RTTM would hold."""
    for fields in (split_record(line, width=8) for line in lines):
        if len(fields) > 7 and fields[0].upper() in _USED | _UNUSED:
            timed = all(is_number(field) or field in _BLANK for field in fields[3:5])
            if (timed and (fields[0].isupper() or fields[5] in _BLANK)) or fields.count(NOT_GIVEN) > 3:
                return True
    return False


def _is_cut(last: list[str], previous: list[str]) -> bool:
    """Whether a last line without a line break may have lost part of its speaker's name."""
    return last[-1] in ("<", "<N", "<NA") or len(last) == 8 < len(previous)


class _Reader:
    def __init__(self, path: Path, time: TimeReader) -> None:
        self.recordings: dict[str, Timings] = {}
        self._path = path
        self._time = time
        self._begun = False
        # Where the times of records with the same other fields go. Most lines need no more than this look-up.
        self._targets: dict[tuple[str, ...], Edges] = {}

    def add(self, fields: list[str], number: int) -> bool:
        """Take one line, and say whether it was a record that counts."""
        try:
            return self._add(fields)
        except InputError as error:
            raise error.at(number) from None

    def add_alike(self, line: str, fields: list[str], alike: Alike) -> None:
        """Take the lines that differ only in their times from the one just added."""
        edges = self._targets.get((*fields[:2], *fields[5:]))
        if edges is not None and fields == line.split():
            edges.frombytes(alike.edges)
        elif fields and fields[0].upper() not in _UNUSED:
            for number, other in alike.lines():
                self.add(split_record(other, width=8), number)

    def _add(self, fields: list[str]) -> bool:
        key = (*fields[:2], *fields[5:])
        edges = self._targets.get(key)
        if edges is None:
            record = self._standard(fields)
            if record is None or (edges := self._target(record)) is None:
                return False
            if record[1] == fields[1] and len(fields) > 5 and len(self._targets) < 100_000:
                self._targets[key] = edges
            fields = record
        try:
            start, length = float(fields[3]), float(fields[4])
        except ValueError:
            start = length = -1
        if start >= 0 and length >= 0 and start + length <= MAX_SECONDS:
            first = round(start * TICKS_PER_SECOND)
            edges.extend((first, first + round(length * TICKS_PER_SECOND)))
        else:  # another spelling, or a fault that needs naming
            first = self._time(fields[3], "start")
            edges.extend((first, first + self._time(fields[4], "duration")))
            if edges[-1] > MAX_SECONDS * TICKS_PER_SECOND:
                raise InputError(f"the record ends beyond the limit of {MAX_HOURS} hours")
        return True

    def _standard(self, fields: list[str]) -> list[str] | None:
        """The first eight fields with names in one piece, or None for a line to pass over."""
        kind = fields[0].upper()
        if kind in _UNUSED:
            return None
        timed = len(fields) > 4 and is_number(fields[3]) and is_number(fields[4])
        if not self._begun and not timed and _is_title(fields):
            return None
        if kind not in _USED:
            raise InputError(f"{quoted(fields[0])} is not an RTTM record type such as SPEAKER")
        self._begun = True
        if len(fields) < (5 if kind == "NOSCORE" else 8):
            raise InputError(f"the record is truncated: {len(fields)} fields, where RTTM has 9 or 10")
        if kind == "NOSCORE":
            return [kind, *fields[1:5], NOT_GIVEN, NOT_GIVEN, NOT_GIVEN]
        if len(fields) in (9, 10) and fields[5] == fields[8] == NOT_GIVEN and timed:
            return [kind, *fields[1:8]]
        # In a recording's name with spaces, the times come later: just before the first <NA>.
        times_end = next((at for at, field in enumerate(fields) if at > 4 and field in _BLANK), 5)
        if kind == "SPKR-INFO" or len(fields) < times_end + 4 or not is_number(fields[times_end - 1]):
            times_end = 5
        if times_end > 5 and len(fields[times_end - 3]) > 2:
            raise InputError(f"{times_end} fields come before the first <NA>, where RTTM has 5")
        recording = " ".join(fields[1 : times_end - 3])
        return [kind, recording, *fields[times_end - 3 : times_end + 2], _speaker(fields[times_end + 2 :])]

    def _target(self, record: list[str]) -> Edges | None:
        """The list that takes this record's times, if they are wanted."""
        kind, recording, speaker = record[0], record[1], record[7]
        if kind == "NON-LEX" and record[6].lower() not in ("laugh", "laughter"):
            return None
        if recording in _BLANK:
            recording = self._path.stem
        if (key := recording_key(recording)) not in self.recordings:
            check_name(recording)
            self.recordings[key] = Timings(recording, self._path)
        timings = self.recordings[key]
        if kind == "NOSCORE":
            return timings.unobserved
        if speaker in _BLANK:
            if kind != "SPEAKER":
                return None  # laughter that belongs to nobody
            raise InputError("the record names no speaker in its eighth field")
        edges = timings.edges(clean_name(speaker), laughter=kind == "NON-LEX")
        return None if kind == "SPKR-INFO" else edges


def _is_title(fields: list[str]) -> bool:
    """Whether a line above the first record is prose or column names rather than a damaged record."""
    if any(field in _BLANK for field in fields):
        return False
    return fields[0] not in _USED or not any(is_number(field) for field in fields[2:4])


def _speaker(rest: list[str]) -> str:
    """The name, which may hold spaces, without the confidence and look-ahead time after it."""
    if len(rest) == 3 and rest[1].isdigit() and rest[1].strip("0") not in ("", "1"):
        raise InputError(
            f"{quoted(' '.join(rest[:2]))} may be a name, or a name and a confidence; write names without spaces"
        )
    if len(rest) == 2 and rest[1] in _BLANK:
        return rest[0]
    for _ in range(2):
        if len(rest) > 1 and (rest[-1] in _BLANK_AFTER_NAME or rest[-1][0] in "<;#" or is_number(rest[-1])):
            rest = rest[:-1]
    ends = [at for at, field in enumerate(rest) if at and (field in _BLANK or field[0] in ";#")]
    return " ".join(rest[: min(ends, default=len(rest))])


def render(*talks: Conversation) -> str:
    """Records in order of time. Silent participants are declared, and unobserved holes are `NOSCORE`."""
    return "".join(map(_render_one, talks))


def _render_one(talk: Conversation) -> str:
    recording = as_field(talk.name)
    names = distinct(talk.participants, as_field)
    timed = sorted((start, end, *_TYPES[what], names.get(who, NOT_GIVEN)) for start, end, who, what in events(talk))
    lines = [
        f"SPKR-INFO {recording} 1 <NA> <NA> <NA> unknown {names[who]} <NA> <NA>\n"
        for who, spans in talk.speech.items()
        if not spans
    ]
    lines += (
        f"{kind} {recording} 1 {decimal(start)} {decimal(end - start)} <NA> {subtype} {who} <NA> <NA>\n"
        for start, end, kind, subtype, who in timed
    )
    return "".join(lines)
