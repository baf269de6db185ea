"""NIST's time-marked words (CTM): `recording channel start duration word [confidence [type speaker]]`."""

from collections import defaultdict

from turnscope.core.errors import InputError
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, is_number, records
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts, Word
from turnscope.io.files import errors_in

# The places of the fields.
_START = 2
_DURATION = 3
_WORD = 4
_TYPE = 6
_SPEAKER = 7
_MIN_FIELDS = _WORD + 1

_NO_SPEAKER = {NOT_GIVEN, "NA", "null", "unknown"}
_NOT_WORDS = {"non-lex", "noscore"}

_PARTS = (
    Part("field", "1", "recording"),
    Part("field", "2", "speaker, if there are several channels and no eighth field"),
    Part("field", "3", "start, in seconds"),
    Part("field", "4", "duration, in seconds"),
    Part("field", "5", "word, to tell speech from laughter and noise"),
    Part("field", "8", "speaker, if there is one"),
)


def read(file: TimingFile) -> list[Timings]:
    """Read every recording. The speaker is the eighth field or, in a recording with several channels, the channel."""
    read_time = TimeReader(file.text)
    words: defaultdict[str, list[Word]] = defaultdict(list)
    channels: defaultdict[str, list[str]] = defaultdict(list)
    lines: defaultdict[str, list[int]] = defaultdict(list)
    for number, fields in records(file.text, _MIN_FIELDS):
        times = fields[_START:_WORD]
        if times == ["*", "*"]:
            continue  # the brackets around alternatives, such as <ALT_BEGIN>
        if not words and not (len(times) == 2 and any(map(is_number, times))):
            continue  # a title, or column names
        with errors_in(file.path, number):
            word = _parse_word(fields, read_time)
        recording, channel = fields[:2]
        words[recording].append(word)
        channels[recording].append(channel)
        lines[recording].append(number)

    transcripts = Transcripts(file.path)
    for recording in words:
        transcripts.of(recording).add_words(
            _with_speakers(words[recording], channels[recording]), lines=lines[recording]
        )
    transcripts.describe("CTM", _PARTS)
    transcripts.note_not_vocal("word")
    return transcripts.finish()


def _parse_word(fields: list[str], read_time: TimeReader) -> Word:
    if len(fields) < _MIN_FIELDS:
        raise InputError(f"{len(fields)} fields, where CTM has recording, channel, start, duration and word")
    start = read_time.finite_seconds(fields[_START], "start")
    end = start + read_time.finite_seconds(fields[_DURATION], "duration")
    speaker = None
    if len(fields) > _SPEAKER and fields[_SPEAKER] not in _NO_SPEAKER:
        speaker = " ".join(fields[_SPEAKER:])
    text = fields[_WORD]
    if len(fields) > _TYPE and fields[_TYPE] in _NOT_WORDS:
        text = f"(({text}))"  # as a transcript describes a sound
    return speaker, start, end, text


def _with_speakers(words: list[Word], channels: list[str]) -> list[Word]:
    """Give each word its channel as its speaker, if no word has a speaker and there are several channels."""
    if len(set(channels)) == 1 or any(speaker for speaker, _, _, _ in words):
        return words
    return [(channel, start, end, text) for channel, (_, start, end, text) in zip(channels, words, strict=True)]
