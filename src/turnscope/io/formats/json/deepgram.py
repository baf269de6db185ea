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


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add the words of each channel's best alternative. With several channels, names are `ch1`, or `ch1-0`..."""
    channels = document.results.channels
    for number, channel in enumerate(channels, 1):
        words = channel.alternatives[0].words if channel.alternatives else []
        speakers = {word.speaker for word in words}
        if len(channels) == 1:
            names = {speaker: speaker_name(speaker) for speaker in speakers}
        elif len(speakers) == 1:
            names = dict.fromkeys(speakers, f"ch{number}")
        else:
            names = {speaker: f"ch{number}-{speaker}" for speaker in speakers}
        transcripts.of().add_words((names[word.speaker], word.start, word.end, word.word) for word in words)
