"""SegLST, the list of segments that MeetEval and the CHiME challenges use."""

from msgspec import Struct

from turnscope.core.time import optional_ticks, parse_time
from turnscope.io.annotations.labels import meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name


class _Segment(Struct):
    session_id: str | int = ""
    speaker: str | int | None = None
    start_time: float | str | None = None
    end_time: float | str | None = None
    words: str | None = None


Document = list[_Segment]


def add(transcripts: Transcripts, document: Document) -> None:
    for segment in document:
        start, end = (
            parse_time(time, what) if isinstance(time, str) else optional_ticks(time, what)
            for time, what in ((segment.start_time, "start"), (segment.end_time, "end"))
        )
        speaker = speaker_name(segment.speaker)
        transcripts.of(str(segment.session_id)).add(speaker, start, end, meaning(segment.words or "?"))
