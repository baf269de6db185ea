"""NIST's time-marked words: `recording channel start duration word [confidence [type speaker]]`."""

from collections import defaultdict

from turnscope.core.errors import InputError
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.io.annotations.records import NOT_GIVEN, TimeReader, is_number, records
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts, Word
from turnscope.io.files import naming

_MISSING = {NOT_GIVEN, "NA", "null", "unknown"}


def read(file: TimingFile) -> list[Timings]:
    """The speaker is the eighth field or, in a recording with several channels, the channel."""
    time = TimeReader(file.text)
    words: defaultdict[str, list[tuple[str, Word]]] = defaultdict(list)
    for number, fields in records(file.text, width=5):
        if fields[2:4] == ["*", "*"] or not (
            words or (len(fields) > 3 and is_number(fields[2]) | is_number(fields[3]))
        ):
            continue  # the brackets of alternatives, a title, or column names
        with naming(file.path, number):
            if len(fields) < 5:
                raise InputError(f"{len(fields)} fields, where CTM has recording, channel, start, duration and word")
            start = time(fields[2], "start")
            end = start + time(fields[3], "duration")
        speaker = " ".join(fields[7:]) if len(fields) > 7 and fields[7] not in _MISSING else None
        text = f"(({fields[4]}))" if fields[6:7] in (["non-lex"], ["noscore"]) else fields[4]
        words[fields[0]].append((fields[1], (speaker, start / TICKS_PER_SECOND, end / TICKS_PER_SECOND, text)))
    transcripts = Transcripts(file.path)
    for recording, found in words.items():
        by_channel = len({channel for channel, _ in found}) > 1 and not any(word[0] for _, word in found)
        transcripts.of(recording).add_words((channel, *word[1:]) if by_channel else word for channel, word in found)
    return transcripts.finish()
