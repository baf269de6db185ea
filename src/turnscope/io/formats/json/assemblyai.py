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


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add the words of each utterance or, where the transcript has no utterances, its list of words."""
    if document.status != "completed":
        raise InputError(f"holds no timed speech: the transcript's status is {quoted(document.status)}")
    utterances = document.utterances or [_Utterance(start=0, end=0, words=document.words)]
    for utterance in utterances:
        words = utterance.words or []
        if not words and utterance.end:
            words = [utterance]  # it counts as one long word
        transcripts.of().add_words(
            (_speaker(word) or _speaker(utterance), word.start / 1000, word.end / 1000, word.text) for word in words
        )


def _speaker(word: _Word) -> str | None:
    """The speaker's label, or else the channel's."""
    return speaker_name(word.channel if word.speaker is None else word.speaker)
