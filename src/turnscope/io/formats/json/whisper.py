"""WhisperX's JSON, Whisper's own, and a bare list of segments such as WhisperX's diarisation."""

import statistics

from msgspec import Struct

from turnscope.core.errors import InputError
from turnscope.core.time import optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name

_IMPLAUSIBLE_SEGMENT_SECONDS = 120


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


type Document = _Result | list[_Segment]


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add the words of each segment or, where they have no times, the segment as a whole."""
    segments = document if isinstance(document, list) else (document.segments or document.word_segments)
    _check_unit(segments)
    transcript = transcripts.of()
    for segment in segments:
        activity = _activity(segment)
        speaker = speaker_name(segment.speaker)
        if segment.words and activity and any(word.start is not None for word in segment.words):
            words = [
                (speaker_name(word.speaker) or speaker, word.start, word.end, word.word or word.text or "")
                for word in segment.words
            ]
            transcript.add_words(words, segment.start, segment.end)
        else:
            start = optional_ticks(segment.start, "start")
            end = optional_ticks(segment.end, "end")
            transcript.add(speaker, start, end, activity)


def _check_unit(segments: list[_Segment]) -> None:
    """Refuse times in whole numbers that, as seconds, would make the usual segment minutes long."""
    durations = [(segment.end or 0) - (segment.start or 0) for segment in segments]
    are_whole = all(duration.is_integer() for duration in durations)
    if durations and are_whole and statistics.median(durations) >= _IMPLAUSIBLE_SEGMENT_SECONDS:
        raise InputError("the times look like milliseconds, where segments have seconds")


def _activity(segment: _Segment) -> Meaning:
    text = segment.text or segment.word
    if not text:
        return Meaning.SPEECH  # a diariser's segment
    return meaning(text, Style.WORD if segment.word else Style.CAPTION)
