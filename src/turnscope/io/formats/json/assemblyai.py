"""AssemblyAI's JSON, whose times are milliseconds."""

from msgspec import Struct

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations.transcript import Transcripts, speaker_name


class _Word(Struct):
    start: float
    end: float
    text: str = ""
    speaker: str | int | None = None
    channel: str | int | None = None


class _Utterance(_Word):
    words: list[_Word] | None = None


class Document(Struct):
    status: str = "completed"
    words: list[_Word] | None = None
    utterances: list[_Utterance] | None = None


def add(transcripts: Transcripts, document: Document) -> None:
    if document.status != "completed":
        raise InputError(f"holds no timed speech: the transcript's status is {quoted(document.status)}")
    for utterance in document.utterances or [_Utterance(0, 0, words=document.words)]:
        transcripts.of().add_words(
            (_speaker(word) or _speaker(utterance), word.start / 1000, word.end / 1000, word.text)
            for word in utterance.words or [utterance] * bool(utterance.end)
        )


def _speaker(word: _Word) -> str | None:
    return speaker_name(word.channel if word.speaker is None else word.speaker)
