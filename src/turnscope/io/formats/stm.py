"""NIST's segment time marks: `recording channel speaker start end [<labels>] text`."""

from turnscope.core.errors import InputError
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, is_number, records
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.files import naming

_NOT_SCORED = {"ignore_time_segment_in_scoring", "excluded_region"}
_NOBODY = {"inter_segment_gap", "intersegment_gap", "inter-segment-gap"}


def read(file: TimingFile) -> list[Timings]:
    time = TimeReader(file.text)
    transcripts = Transcripts(file.path)
    begun = False
    for number, fields in records(file.text, width=5):
        at = _times_at(fields)
        if not begun and not any(map(is_number, fields[3:5])) and at is None:
            continue  # a title, or column names
        begun = True
        with naming(file.path, number):
            if len(fields) < 5:
                raise InputError(f"{len(fields)} fields, where STM has recording, channel, speaker, start and end")
            at = at or 3
            speaker, words = " ".join(fields[2:at]), [field for field in fields[at + 2 :] if field != NOT_GIVEN]
            if words and words[0][0] + words[0][-1] == "<>" and ("," in words[0] or len(words[0]) < 5):
                del words[0]
            text = " ".join(words)
            if _NOT_SCORED & {speaker.lower(), text.lower()}:
                what = Meaning.UNOBSERVED
            else:  # files that come from a diariser have no text
                what = Meaning.NOTHING if speaker.lower() in _NOBODY else meaning(text or "?")
            start, end = time(fields[at], "start"), time(fields[at + 1], "end")
            transcripts.of(fields[0]).add(None if speaker == NOT_GIVEN else speaker, start, end, what)
    return transcripts.finish()


def _times_at(fields: list[str]) -> int | None:
    """The times come later after a name with spaces. `Speaker 1 0.5 2.0` has a whole number before them."""
    for at in range(3, min(len(fields) - 1, 7)):
        if is_number(fields[at]) and is_number(fields[at + 1]):
            after = fields[at + 2] if len(fields) > at + 2 else ""
            numbered = (
                fields[at].isdigit() and not fields[at + 1].isdigit() and is_number(after) and not after.isdigit()
            )
            return at + numbered
    return None
