"""Lhotse's manifests of supervisions, or of cuts that hold them. Times come out on the recording's clock."""

from msgspec import Struct, convert

from turnscope.core.errors import InputError
from turnscope.core.time import ticks
from turnscope.io.annotations.labels import meaning
from turnscope.io.annotations.transcript import Transcripts, speaker_name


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


Document = list[_Entry]


def add(transcripts: Transcripts, document: Document) -> None:
    for entry in document:
        if entry.tracks is not None:
            raise InputError("holds mixed cuts, which lie on no one recording's clock; export their supervisions")
        if entry.supervisions is None:
            _add_supervision(transcripts, entry, 0)
        for supervision in entry.supervisions or ():
            _add_supervision(transcripts, supervision, entry.start)


def _add_supervision(transcripts: Transcripts, entry: _Entry, offset: float) -> None:
    """A supervision counts from the start of its cut, but its alignment from the start of the recording."""
    if entry.recording_id is None or entry.duration is None:
        raise InputError("a supervision lacks its recording_id or duration")
    transcript = transcripts.of(entry.recording_id)
    speaker = speaker_name(entry.speaker)
    if entry.alignment and entry.alignment.word:
        words = map(_as_word, entry.alignment.word)
        transcript.add_words((speaker, w.start, w.start + w.duration, w.symbol) for w in words if w.symbol)
    else:
        start = ticks(round(offset + entry.start, 6), "start")
        transcript.add(speaker, start, start + ticks(entry.duration, "duration"), meaning(entry.text or "?"))


def _as_word(item: _Word | tuple[object, ...]) -> _Word:
    """Newer manifests give symbol, start, duration and score as a list."""
    return item if isinstance(item, _Word) else convert(dict(zip(_Word.__struct_fields__, item, strict=False)), _Word)
