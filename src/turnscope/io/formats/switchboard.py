"""Mississippi State's Switchboard transcripts and word alignments (ms98): `utterance start end text`."""

import re

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.records import TimeReader, records
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts

_UTTERANCE = re.compile(r'"?(?P<call>sw\d{1,9})(?P<side>[AB])-ms98-[a-z]-\d++', re.IGNORECASE)  # sw2001A-ms98-a-0002
_FIELDS_BEFORE_TEXT = 3
_ASIDE = re.compile(r"<[be]_aside>")
"""Where talk to somebody in the room begins or ends."""

_PARTS = (
    Part("field", "1", "recording and speaker"),
    Part("field", "2", "start, in seconds"),
    Part("field", "3", "end, in seconds"),
    Part("field", "4", "text, to tell speech from laughter and noise"),
)


def is_ms98(lines: list[str]) -> bool:
    """Whether any of a file's first lines starts with the name of an utterance of this release."""
    return any(map(_UTTERANCE.match, lines))


def read(file: TimingFile) -> list[Timings]:
    """Read one or more sides of calls. The speakers are `A` and `B`, and a recording is called like `sw2001`."""
    read_time = TimeReader(file.text)
    transcripts = Transcripts(file.path)
    seen_record = False
    for number, fields in records(file.text, _FIELDS_BEFORE_TEXT + 1):
        utterance = _UTTERANCE.fullmatch(fields[0])
        if utterance is None and not seen_record:
            continue  # a title, or column names
        seen_record = True
        try:
            if utterance is None or len(fields) < _FIELDS_BEFORE_TEXT:
                raise InputError(f"{quoted(fields[0])} does not begin a line of utterance, start, end and text")
            start = read_time.unchecked(fields[1], "start")
            end = read_time.unchecked(fields[2], "end")
            text = " ".join(fields[_FIELDS_BEFORE_TEXT:])
            what = meaning(_ASIDE.sub("", text), Style.WORD) if text else Meaning.SPEECH
            transcripts.of(utterance["call"]).add(utterance["side"].upper(), start, end, what, number)
        except InputError as error:
            raise error.at(number) from None
    transcripts.describe("Switchboard ms98 transcript", _PARTS)
    transcripts.note_not_vocal("line")
    return transcripts.finish()
