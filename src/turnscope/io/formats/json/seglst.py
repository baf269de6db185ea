"""SegLST, the list of segments that MeetEval and the CHiME challenges use."""

from msgspec import Struct

from turnscope.core.time import optional_ticks, parse_time
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name


class _Segment(Struct):
    session_id: str | int = ""
    speaker: str | int | None = None
    start_time: float | str | None = None
    end_time: float | str | None = None
    words: str | None = None


type Document = list[_Segment]


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add each segment to the recording that its session names. A segment without words is speech."""
    for segment in document:
        start = _to_ticks(segment.start_time, "start")
        end = _to_ticks(segment.end_time, "end")
        activity = meaning(segment.words) if segment.words else Meaning.SPEECH
        transcripts.of(str(segment.session_id)).add(speaker_name(segment.speaker), start, end, activity)


def _to_ticks(time: float | str | None, name: str) -> int | None:
    """Convert seconds that are given as a number or as text."""
    return parse_time(time, name) if isinstance(time, str) else optional_ticks(time, name)
