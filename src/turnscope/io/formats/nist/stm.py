"""NIST's segment time marks (STM): `recording channel speaker start end [<labels>] text`."""

from turnscope.core.errors import InputError
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, is_number, records
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.files import errors_in

_MIN_FIELDS = 5
# The places of the fields in a record whose speaker's name holds no spaces.
_SPEAKER = 2
_START = 3
_MAX_NAME_WORDS = 4
_MAX_SINGLE_LABEL_LENGTH = 4
"""Of a list of labels without a comma, such as `<o>`. A longer one, such as `<unk>`, is part of the text."""

_NOT_SCORED = {"ignore_time_segment_in_scoring", "excluded_region"}
_GAP_SPEAKERS = {"inter_segment_gap", "intersegment_gap", "inter-segment-gap"}

_PARTS = (
    Part("field", "1", "recording"),
    Part("field", "2", "left out: the channel does not say who speaks"),
    Part("field", "3", "speaker"),
    Part("field", "4", "start, in seconds"),
    Part("field", "5", "end, in seconds"),
    Part("field", "6", "text, to tell speech from laughter and noise"),
)


def read(file: TimingFile) -> list[Timings]:
    """Read every recording in the file. Time that is marked as not scored counts as unobserved."""
    read_time = TimeReader(file.text)
    transcripts = Transcripts(file.path)
    seen_record = False
    for number, fields in records(file.text, _MIN_FIELDS):
        start_index = _find_start(fields)
        if not seen_record and start_index is None and not any(map(is_number, fields[_START : _START + 2])):
            continue  # a title, or column names
        seen_record = True
        with errors_in(file.path, number):
            if len(fields) < _MIN_FIELDS:
                raise InputError(f"{len(fields)} fields, where STM has recording, channel, speaker, start and end")
            start_index = start_index or _START
            speaker = " ".join(fields[_SPEAKER:start_index])
            start = read_time.unchecked(fields[start_index], "start")
            end = read_time.unchecked(fields[start_index + 1], "end")
            activity = _activity(speaker, _text(fields[start_index + 2 :]))
            transcripts.of(fields[0]).add(None if speaker == NOT_GIVEN else speaker, start, end, activity, number)
    transcripts.describe("STM", _PARTS)
    transcripts.note_not_vocal("segment")
    return transcripts.finish()


def _find_start(fields: list[str]) -> int | None:
    """Return the place of the start time, which comes later after a speaker's name with spaces."""
    for index in range(_START, min(len(fields) - 1, _START + _MAX_NAME_WORDS)):
        first = fields[index]
        second = fields[index + 1]
        if is_number(first) and is_number(second):
            third = fields[index + 2] if index + 2 < len(fields) else ""
            # In `Speaker 1 0.5 2.0`, the whole number before the two decimals belongs to the name.
            ends_name = first.isdigit() and not second.isdigit() and is_number(third) and not third.isdigit()
            return index + 1 if ends_name else index
    return None


def _text(fields: list[str]) -> str:
    """Join the fields after the times, without the list of labels that may come first, such as `<o,f0,male>`."""
    words = [field for field in fields if field != NOT_GIVEN]
    first = words[0] if words else ""
    if first.startswith("<") and first.endswith(">") and ("," in first or len(first) <= _MAX_SINGLE_LABEL_LENGTH):
        del words[0]
    return " ".join(words)


def _activity(speaker: str, text: str) -> Meaning:
    if speaker.lower() in _NOT_SCORED or text.lower() in _NOT_SCORED:
        return Meaning.UNOBSERVED
    if speaker.lower() in _GAP_SPEAKERS:
        return Meaning.NOTHING
    return meaning(text, Style.TRANSCRIPT) if text else Meaning.SPEECH  # files that come from a diariser have no text
