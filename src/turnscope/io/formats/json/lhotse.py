"""Lhotse's manifests of aligned supervisions, or of cuts. Times come out on the recording's clock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct, convert

from turnscope.core.errors import InputError
from turnscope.core.time import optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.layout import Layout, Part
from turnscope.io.annotations.transcript import Transcript, Transcripts, speaker_name
from turnscope.io.formats.json.records import Records
from turnscope.io.formats.json.times import Span, best_clock

_CLOCKS = ("recording", "cut", "supervision")
"""From whose start an alignment may count. Lhotse's manual says the first, and its recipes and cuts do all three."""
_SUPERVISIONS_FOR_CLOCK = 200
_PARTS = [
    Part("field", "recording_id", "recording"),
    Part("field", "start", "start of a supervision, in s from the start of its cut"),
    Part("field", "duration", "duration of a supervision, in s"),
    Part("field", "speaker", "speaker of a supervision"),
]


class _Word(Struct, array_like=True):
    """An aligned word. Manifests before Lhotse 1.8 give it as an object."""

    symbol: str
    start: float
    duration: float


class _Alignment(Struct):
    word: list[Any] = []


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


class _Supervision(NamedTuple):
    """A supervision on the clock of its recording, and its words as the file has them."""

    entry: _Entry
    start: float
    end: float
    words: list[_Word]
    origins: tuple[float, float, float]
    """Where each of `_CLOCKS` starts."""


def add_documents(transcripts: Transcripts, documents: Records, layout: Layout) -> None:
    """Add each supervision, whether it stands alone or in a cut."""
    if layout.columns or layout.time_unit not in (None, 1):
        raise InputError("--columns and --time-unit do not apply to the cuts and alignments of Lhotse")
    by_recording = defaultdict[str, list[_Supervision]](list)
    for entry in convert(documents.values, list[_Entry], strict=False):
        if entry.tracks is not None:
            raise InputError("holds mixed cuts, which lie on no one recording's clock; export their supervisions")
        cut_start = 0 if entry.supervisions is None else entry.start
        for supervision in [entry] if entry.supervisions is None else entry.supervisions:
            if supervision.recording_id is None or supervision.duration is None:
                raise InputError("a supervision lacks its recording_id or duration")
            start = cut_start + supervision.start
            end = start + supervision.duration
            placed = _Supervision(supervision, start, end, _words(supervision), (0, cut_start, start))
            by_recording[supervision.recording_id].append(placed)
    for recording, supervisions in by_recording.items():
        _add_recording(transcripts.of(recording), supervisions)


def _add_recording(transcript: Transcript, supervisions: list[_Supervision]) -> None:
    aligned = [supervision for supervision in supervisions if supervision.words]
    clock = best_clock(_extents(aligned[:_SUPERVISIONS_FOR_CLOCK]))
    transcript.timings.parts += _PARTS
    if aligned:
        transcript.timings.parts.append(Part("field", "alignment.word", f"words, timed from their {_CLOCKS[clock]}"))
    if clock:
        note = f"The times of words count from the start of their {_CLOCKS[clock]}, and were moved there."
        transcript.timings.notes.append(note)

    for entry, start, end, words, origins in supervisions:
        speaker = speaker_name(entry.speaker)
        if words:
            origin = origins[clock]
            transcript.add_words(
                (speaker, origin + word.start, origin + word.start + word.duration, word.symbol) for word in words
            )
        else:
            activity = meaning(entry.text, Style.TRANSCRIPT) if entry.text else Meaning.SPEECH
            transcript.add(speaker, optional_ticks(start, "start"), optional_ticks(end, "end"), activity)


def _extents(supervisions: list[_Supervision]) -> Iterator[tuple[Span, Span, Sequence[float]]]:
    for _, start, end, words, origins in supervisions:
        yield (start, end), (words[0].start, words[-1].start + words[-1].duration), origins


def _words(supervision: _Entry) -> list[_Word]:
    """Return the aligned words, without the pauses between them."""
    if not supervision.alignment:
        return []
    items = supervision.alignment.word
    listed = [[*map(item.get, _Word.__struct_fields__)] if isinstance(item, dict) else item for item in items]
    return [word for word in convert(listed, list[_Word], strict=False) if word.symbol]
