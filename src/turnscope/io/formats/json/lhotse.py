"""Lhotse's manifests of supervisions, or of cuts that hold them. Times come out on the recording's clock."""

from msgspec import Struct, convert

from turnscope.core.errors import InputError
from turnscope.core.time import ticks
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name

_TICK_DECIMALS = 6
"""A sum of times is rounded to this many decimals, so that one just below zero is not refused as negative."""


class _Word(Struct):
    symbol: str
    start: float
    duration: float


class _Alignment(Struct):
    word: list[_Word | tuple[str | float | None, ...]] = []


class _Entry(Struct):
    """A supervision or a cut."""

    start: float = 0
    duration: float | None = None
    recording_id: str | None = None
    speaker: str | int | None = None
    text: str | None = None
    alignment: _Alignment | None = None
    supervisions: list[_Entry] | None = None
    tracks: list[object] | None = None


type Document = list[_Entry]


def add_document(transcripts: Transcripts, document: Document) -> None:
    """Add each supervision, whether it stands alone or in a cut."""
    for entry in document:
        if entry.tracks is not None:
            raise InputError("holds mixed cuts, which lie on no one recording's clock; export their supervisions")
        if entry.supervisions is None:
            _add_supervision(transcripts, entry, cut_start=0)
        else:
            for supervision in entry.supervisions:
                _add_supervision(transcripts, supervision, cut_start=entry.start)


def _add_supervision(transcripts: Transcripts, supervision: _Entry, cut_start: float) -> None:
    """A supervision counts from the start of its cut, but its alignment from the start of the recording."""
    if supervision.recording_id is None or supervision.duration is None:
        raise InputError("a supervision lacks its recording_id or duration")
    transcript = transcripts.of(supervision.recording_id)
    speaker = speaker_name(supervision.speaker)
    if supervision.alignment and supervision.alignment.word:
        words = map(_as_word, supervision.alignment.word)
        transcript.add_words(
            (speaker, word.start, word.start + word.duration, word.symbol) for word in words if word.symbol
        )
    else:
        start = ticks(round(cut_start + supervision.start, _TICK_DECIMALS), "start")
        end = start + ticks(supervision.duration, "duration")
        activity = meaning(supervision.text) if supervision.text else Meaning.SPEECH
        transcript.add(speaker, start, end, activity)


def _as_word(item: _Word | tuple[object, ...]) -> _Word:
    """Newer manifests give symbol, start, duration and score as a list."""
    if isinstance(item, _Word):
        return item
    return convert(dict(zip(_Word.__struct_fields__, item, strict=False)), _Word)
