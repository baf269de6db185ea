"""Telling the fields of one RTTM record apart, also where the recording's or the speaker's name holds spaces."""

from typing import NamedTuple

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations.records import NOT_GIVEN, is_number, split_record

USED_TYPES = {"SPEAKER", "NON-LEX", "SPKR-INFO", "NOSCORE"}
UNUSED_TYPES = {"SEGMENT", "NO_RT_METADATA", "LEXEME", "NON-SPEECH", "FILLER", "EDIT", "IP", "SU", "CB", "A/P"}

BLANKS = {NOT_GIVEN, "<na>", "<Na>"}
"""The spellings of a field that is not given."""
_BLANKS_AFTER_NAME = BLANKS | {"NA", "na", "N/A", "-", "None", "nan"}

# The places of the fields in a record whose names hold no spaces.
_START = 3
_DURATION = 4
_WORDS = 5
_SUBTYPE = 6
_SPEAKER = 7
_CONFIDENCE = 8

MIN_FIELDS = _SPEAKER + 1
"""The standard asks for 9 or 10 fields, but a record can be read once it has its speaker."""
_STANDARD_FIELD_COUNTS = (9, 10)
_MAX_CHANNEL_LENGTH = 2


class Record(NamedTuple):
    """The fields that turnscope uses, as text."""

    kind: str
    """The record's type, in capitals."""
    recording: str
    start: str
    duration: str
    subtype: str = NOT_GIVEN
    speaker: str = NOT_GIVEN


def is_rttm(lines: list[str]) -> bool:
    """Whether any of a file's first lines is a record that no other format would hold."""
    for line in lines:
        fields = split_record(line, MIN_FIELDS)
        if len(fields) < MIN_FIELDS or fields[0].upper() not in USED_TYPES | UNUSED_TYPES:
            continue
        timed = all(is_number(field) or field in BLANKS for field in fields[_START:_WORDS])
        if timed and (fields[0].isupper() or fields[_WORDS] in BLANKS):
            return True
        if fields.count(NOT_GIVEN) > 3:
            return True
    return False


def is_title(fields: list[str]) -> bool:
    """Whether a line above the first record is prose or column names rather than a record, whole or damaged."""
    if _is_timed(fields) or any(field in BLANKS for field in fields):
        return False
    return fields[0] not in USED_TYPES or not any(map(is_number, fields[2:_DURATION]))


def parse_record(fields: list[str]) -> Record:
    """Parse a record of one of the `USED_TYPES`, and refuse any other line."""
    kind = fields[0].upper()
    if kind not in USED_TYPES:
        raise InputError(f"{quoted(fields[0])} is not an RTTM record type such as SPEAKER")
    needed = _DURATION + 1 if kind == "NOSCORE" else MIN_FIELDS
    if len(fields) < needed:
        raise InputError(f"the record is truncated: {len(fields)} fields, where RTTM has 9 or 10")
    if kind == "NOSCORE":
        return Record(kind, fields[1], fields[_START], fields[_DURATION])
    is_standard = len(fields) in _STANDARD_FIELD_COUNTS and fields[_WORDS] == fields[_CONFIDENCE] == NOT_GIVEN
    if is_standard and _is_timed(fields):
        return Record(kind, fields[1], fields[_START], fields[_DURATION], fields[_SUBTYPE], fields[_SPEAKER])

    shift = 0 if kind == "SPKR-INFO" else _spaces_in_recording(fields)
    recording = " ".join(fields[1 : 2 + shift])
    speaker = _speaker_name(fields[_SPEAKER + shift :])
    return Record(kind, recording, fields[_START + shift], fields[_DURATION + shift], fields[_SUBTYPE + shift], speaker)


def _is_timed(fields: list[str]) -> bool:
    return len(fields) > _DURATION and is_number(fields[_START]) and is_number(fields[_DURATION])


def _spaces_in_recording(fields: list[str]) -> int:
    """By how many places the recording's name moves the later fields. The times come just before the first `<NA>`."""
    shift = next((shift for shift, field in enumerate(fields[_WORDS:]) if field in BLANKS), 0)
    if len(fields) <= _CONFIDENCE + shift or not is_number(fields[_DURATION + shift]):
        return 0
    channel = fields[2 + shift]
    if shift and len(channel) > _MAX_CHANNEL_LENGTH:
        raise InputError(f"{_WORDS + shift} fields come before the first <NA>, where RTTM has 5")
    return shift


def _speaker_name(fields: list[str]) -> str:
    """The name at the start of `fields`, without the confidence, look-ahead time or comment after it."""
    if len(fields) == 3 and fields[1].isdigit() and fields[1].strip("0") not in ("", "1"):
        raise InputError(
            f"{quoted(' '.join(fields[:2]))} may be a name, or a name and a confidence; write names without spaces"
        )
    if len(fields) == 2 and fields[1] in BLANKS:
        return fields[0]
    for _ in ("look-ahead", "confidence"):
        last = fields[-1]
        if len(fields) > 1 and (last in _BLANKS_AFTER_NAME or last[0] in "<;#" or is_number(last)):
            fields = fields[:-1]
    words = fields[:1]
    for field in fields[1:]:
        if field in BLANKS or field[0] in ";#":
            break
        words.append(field)
    return " ".join(words)
