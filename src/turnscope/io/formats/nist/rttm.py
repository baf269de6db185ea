"""NIST's Rich Transcription Time Marked (RTTM) files.

A record is `type recording channel start duration words subtype speaker confidence [look-ahead]`.
Speech is `SPEAKER`, laughter is `NON-LEX` of subtype `laugh`, `SPKR-INFO` declares a participant and
`NOSCORE` marks time that was not observed. The other types say nothing that turnscope uses.
"""

from collections import deque
from typing import TYPE_CHECKING

from turnscope.core.conversation import Conversation, activity_rows, check_name
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS
from turnscope.core.time import TICKS_PER_SECOND, format_seconds
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, numbered_lines, split_record
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Edges, Timings
from turnscope.io.formats.nist.records import BLANKS, MIN_FIELDS, UNUSED_TYPES, Record, is_title, parse_record
from turnscope.io.names import as_field, clean_name, recording_key, unique_spellings

if TYPE_CHECKING:
    from turnscope.io.formats.nist.bulk import Repeats

BULK_CHARACTERS = 2**17
"""A longer file is parsed in bulk. Below this size, some 2,000 lines, reading line by line is faster."""

_MAX_CACHED_KEYS = 100_000
"""Bounds the reader's memory for a file in which every line has another confidence."""

_FIELDS_BEFORE_WORDS = 5
"""Type, recording, channel, start and duration."""

_PARTS = (
    Part("field", "2", "recording"),
    Part("field", "3", "left out: the channel does not say who speaks"),
    Part("field", "4", "start, in seconds"),
    Part("field", "5", "duration, in seconds"),
    Part("field", "8", "speaker"),
)

_TYPE_AND_SUBTYPE = {
    "speech": ("SPEAKER", NOT_GIVEN),
    "laughter": ("NON-LEX", "laugh"),
    "unobserved": ("NOSCORE", NOT_GIVEN),
}


def read(file: TimingFile) -> list[Timings]:
    """Read every recording in the file, in order of first appearance."""
    reader = _Reader(file)
    if len(file.text) > BULK_CHARACTERS:
        from turnscope.io.formats.nist.bulk import group_lines

        for number, line, repeats in group_lines(file.text):
            reader.add_line(line, number)
            if repeats is not None:
                reader.add_repeats(line, repeats)
    else:
        for number, line in numbered_lines(file.text):
            reader.add_line(line, number)

    if not file.text[-1:].isspace() and reader.last_record_is_cut():
        raise InputError("the file is truncated in the middle of this record", line=file.text.count("\n") + 1)
    recordings = [timings for timings in reader.recordings.values() if timings.speech or timings.laughter]
    if not recordings:
        raise InputError("no SPEAKER records found: expected RTTM, another timing format with its extension, or audio")
    return recordings


class _Reader:
    """Sorts the times of a file's records into lists of edges, one for each recording, speaker and behaviour.

    Most lines repeat an earlier one in all but their times, so the list that a line's times belong in is cached.
    """

    def __init__(self, file: TimingFile) -> None:
        self.recordings: dict[str, Timings] = {}
        self._path = file.path
        self._read_time = TimeReader(file.text)
        self._seen_record = False
        self._last_lines: deque[str] = deque(maxlen=2)
        # Both are keyed by all but the times. The first serves any separator, and the second spares a line that is
        # separated by white space from being split in full.
        self._edges_by_fields: dict[tuple[str, ...], Edges] = {}
        self._edges_by_text: dict[tuple[str, ...], Edges] = {}

    def add_line(self, line: str, number: int) -> None:
        """Take one line of any kind: a record, a comment or a title."""
        parts = line.split(None, _FIELDS_BEFORE_WORDS)
        if not parts:
            return
        text_key = None
        if len(parts) > _FIELDS_BEFORE_WORDS:
            kind, recording, channel, start, duration, rest = parts
            text_key = (kind, recording, channel, rest)
            edges = self._edges_by_text.get(text_key)
            if edges is not None and _add_seconds(edges, start, duration):
                self._last_lines.append(line)
                return

        fields = split_record(line, MIN_FIELDS)
        if not fields or not self._add_fields(fields, number):
            return
        self._last_lines.append(line)
        edges = self._cached_edges(line, fields)
        if text_key and edges is not None and len(self._edges_by_text) < _MAX_CACHED_KEYS:
            self._edges_by_text[text_key] = edges

    def add_repeats(self, line: str, repeats: Repeats) -> None:
        """Take the lines that differ only in their times from `line`, which has just been added."""
        fields = split_record(line, MIN_FIELDS)
        edges = self._cached_edges(line, fields)
        if edges is not None:
            edges.frombytes(repeats.edges)
        elif fields and fields[0].upper() not in UNUSED_TYPES:
            for number, repeat in repeats.lines():
                self._add_fields(split_record(repeat, MIN_FIELDS), number)

    def last_record_is_cut(self) -> bool:
        """Whether the last record, if no line break follows it, may have lost part of its speaker's name."""
        if not self._last_lines:
            return False
        last = split_record(self._last_lines[-1], MIN_FIELDS)
        previous = split_record(self._last_lines[0], MIN_FIELDS)
        return last[-1] in ("<", "<N", "<NA") or len(last) == MIN_FIELDS < len(previous)

    def _cached_edges(self, line: str, fields: list[str]) -> Edges | None:
        """The list that took this line's times, if white space alone splits the line into its fields."""
        edges = self._edges_by_fields.get(_key_of(fields))
        return edges if edges is not None and fields == line.split() else None

    def _add_fields(self, fields: list[str], number: int) -> bool:
        """Take the fields of one line, and return whether its times were wanted."""
        key = _key_of(fields)
        try:
            edges = self._edges_by_fields.get(key)
            if edges is not None:
                self._add_times(edges, fields[3], fields[4])
                return True
            record = self._parse(fields)
            edges = None if record is None else self._find_edges(record)
            if record is None or edges is None:
                return False
            # A recording's name with spaces moves the times, and the key then holds them.
            times_in_place = record.recording == fields[1] and len(fields) > _FIELDS_BEFORE_WORDS
            if times_in_place and len(self._edges_by_fields) < _MAX_CACHED_KEYS:
                self._edges_by_fields[key] = edges
            self._add_times(edges, record.start, record.duration)
        except InputError as error:
            raise error.at(number) from None
        return True

    def _parse(self, fields: list[str]) -> Record | None:
        """Parse a record, or return None for a title or a type of record that turnscope does not use."""
        if fields[0].upper() in UNUSED_TYPES or (not self._seen_record and is_title(fields)):
            return None
        self._seen_record = True
        return parse_record(fields)

    def _find_edges(self, record: Record) -> Edges | None:
        """Declare the record's recording and speaker, and return the list for its times if they are wanted."""
        if record.kind == "NON-LEX" and record.subtype.lower() not in ("laugh", "laughter"):
            return None
        timings = self._timings_of(self._path.stem if record.recording in BLANKS else record.recording)
        if record.kind == "NOSCORE":
            return timings.unobserved
        if record.speaker in BLANKS:
            if record.kind != "SPEAKER":
                return None  # laughter that belongs to nobody
            raise InputError("the record names no speaker in its eighth field")
        edges = timings.edges(clean_name(record.speaker), laughter=record.kind == "NON-LEX")
        return None if record.kind == "SPKR-INFO" else edges

    def _timings_of(self, recording: str) -> Timings:
        key = recording_key(recording)
        if key not in self.recordings:
            check_name(recording)
            self.recordings[key] = Timings(recording, self._path, format="RTTM", parts=[*_PARTS])
        return self.recordings[key]

    def _add_times(self, edges: Edges, start: str, duration: str) -> None:
        """Append a span whose times may have any spelling, or name what is wrong with them."""
        if _add_seconds(edges, start, duration):
            return
        # NIST puts an asterisk after a time that is an estimate.
        start_ticks = self._read_time(start.removesuffix("*"), "start")
        end_ticks = start_ticks + self._read_time(duration.removesuffix("*"), "duration")
        if end_ticks > MAX_SECONDS * TICKS_PER_SECOND:
            raise InputError(f"the record ends beyond the limit of {MAX_HOURS} hours")
        edges.extend((start_ticks, end_ticks))


def _key_of(fields: list[str]) -> tuple[str, ...]:
    """A record's fields without its channel and its times."""
    return (*fields[:2], *fields[_FIELDS_BEFORE_WORDS:])


def _add_seconds(edges: Edges, start: str, duration: str) -> bool:
    """Append a span if its times are plain seconds within the limits, and return whether they were."""
    try:
        start_seconds = float(start)
        duration_seconds = float(duration)
    except ValueError:
        return False
    if not (start_seconds >= 0 and duration_seconds >= 0 and start_seconds + duration_seconds <= MAX_SECONDS):
        return False
    start_ticks = round(start_seconds * TICKS_PER_SECOND)
    edges.append(start_ticks)
    edges.append(start_ticks + round(duration_seconds * TICKS_PER_SECOND))
    return True


def render(*talks: Conversation) -> str:
    """Write records in order of time. Silent participants are declared, and unobserved holes are `NOSCORE`."""
    return "".join(map(_render_recording, talks))


def _render_recording(talk: Conversation) -> str:
    recording = as_field(talk.name)
    spellings = unique_spellings(talk.participants, as_field)
    lines = [
        f"SPKR-INFO {recording} 1 <NA> <NA> <NA> unknown {spellings[participant]} <NA> <NA>\n"
        for participant, spans in talk.speech.items()
        if not spans
    ]
    records = sorted(
        (start, end, *_TYPE_AND_SUBTYPE[behaviour], spellings.get(participant, NOT_GIVEN))
        for start, end, participant, behaviour in activity_rows(talk)
    )
    for start, end, kind, subtype, speaker in records:
        times = f"{format_seconds(start)} {format_seconds(end - start)}"
        lines.append(f"{kind} {recording} 1 {times} <NA> {subtype} {speaker} <NA> <NA>\n")
    return "".join(lines)
