"""WhisperX's JSON, Whisper's own, and a bare list of segments such as WhisperX's diarisation."""

import statistics

from msgspec import Struct

from turnscope.core.errors import InputError
from turnscope.core.time import optional_ticks
from turnscope.io.annotations.labels import Style, meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name


class _Word(Struct):
    start: float | None = None
    end: float | None = None
    speaker: str | int | None = None
    word: str | None = None
    text: str | None = None


class _Segment(_Word):
    words: list[_Word] | None = None


class _Result(Struct):
    segments: list[_Segment] = []
    word_segments: list[_Segment] = []


Document = _Result | list[_Segment]


def add(transcripts: Transcripts, document: Document) -> None:
    segments = document if isinstance(document, list) else document.segments or document.word_segments
    lengths = [(s.end or 0) - (s.start or 0) for s in segments]
    if lengths and statistics.median(lengths) >= 120 and all(float(length).is_integer() for length in lengths):
        raise InputError("the times look like milliseconds, where segments have seconds")
    transcript = transcripts.of()
    for segment in segments:
        what = meaning(segment.text or segment.word or "?", Style.WORD if segment.word else Style.CAPTION)
        own = speaker_name(segment.speaker)
        if segment.words and what and any(word.start is not None for word in segment.words):
            words = [(speaker_name(w.speaker) or own, w.start, w.end, w.word or w.text or "") for w in segment.words]
            transcript.add_words(words, segment.start, segment.end)
        else:
            transcript.add(own, optional_ticks(segment.start, "start"), optional_ticks(segment.end, "end"), what)
