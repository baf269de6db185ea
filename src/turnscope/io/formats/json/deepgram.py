"""Deepgram's JSON for recorded audio. Speakers are numbered within each channel."""

from msgspec import Struct

from turnscope.io.annotations.transcript import Transcripts, speaker_name


class _Word(Struct):
    start: float
    end: float
    word: str = ""
    speaker: int | str | None = None


class _Alternative(Struct):
    words: list[_Word] = []


class _Channel(Struct):
    alternatives: list[_Alternative] = []


class _Results(Struct):
    channels: list[_Channel]


class Document(Struct):
    results: _Results


def add(transcripts: Transcripts, document: Document) -> None:
    channels = document.results.channels
    for number, channel in enumerate(channels, 1):
        words = channel.alternatives[0].words if channel.alternatives else []
        voices = {word.speaker for word in words}
        if len(channels) == 1:
            names = {voice: speaker_name(voice) for voice in voices}
        else:
            names = {voice: f"ch{number}-{voice}" if len(voices) > 1 else f"ch{number}" for voice in voices}
        transcripts.of().add_words((names[word.speaker], word.start, word.end, word.word) for word in words)
