"""The one reader of JSON from other programs, wherever a schema says that its segments and words lie."""

from bisect import bisect_left
from collections.abc import Sequence

import msgspec

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.time import optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning, meanings
from turnscope.io.annotations.layout import Layout, Part
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.formats.json.bulk import add_ordinary
from turnscope.io.formats.json.channels import drop_repeated_segments, name_by_channel
from turnscope.io.formats.json.fields import has_times, is_word_list
from turnscope.io.formats.json.names import Names
from turnscope.io.formats.json.parsing import parse
from turnscope.io.formats.json.recognition import recognise, refusal
from turnscope.io.formats.json.recordings import check_one_recording, find_recordings
from turnscope.io.formats.json.records import MalformedError, Records
from turnscope.io.formats.json.schemas import LABEL_STUDIO, LHOTSE, Schema
from turnscope.io.formats.json.segments import NO_COLUMN, Segments, Table, first_records
from turnscope.io.formats.json.speakers import find_speakers

_LHOTSE_CLOCK_KEYS = ("supervisions", "tracks", "alignment")
"""A manifest without these has a single clock, and is a plain list of segments."""
_ANY_WORDS = "words"
"""Stands for the text of a segment that its words give."""


def read(file: TimingFile) -> list[Timings]:
    """Read every recording in a JSON or JSON Lines file."""
    documents = parse(file.text)
    records, schema, other_paths = recognise(documents, file.layout)
    transcripts = Transcripts(file.path)
    notes = [f"Speech was read from {quoted(records.path)}, and not {listed(other_paths)}."] if other_paths else []
    parts = [Part("field", path, "left out: another list cuts the talk more finely") for path in other_paths]
    try:
        if schema is LHOTSE and any(records.first(key) is not None for key in _LHOTSE_CLOCK_KEYS):
            from turnscope.io.formats.json import lhotse

            lhotse.add_documents(transcripts, records, file.layout)
        else:
            segments = _read_segments(records, schema, file.layout)
            if missing := _missing_columns(segments, file.layout):
                raise refusal(documents, f"no record has {listed(missing)}")
            if schema.is_loose and not segments.words and _lacks_times(segments.table):
                raise refusal(documents, "its segments have no start and end")
            _add_segments(transcripts, segments)
            notes += segments.notes
            parts += segments.parts
    except (MalformedError, msgspec.ValidationError) as error:
        raise InputError(f"not as {schema.program} writes it: {error}" if schema.program else str(error)) from None

    recordings = transcripts.finish()
    for timings in recordings:
        timings.format = f"{schema.program} JSON".strip()
        timings.notes += notes
        timings.parts += parts
    return recordings


def _read_segments(records: Records, schema: Schema, layout: Layout) -> Segments:
    if schema is not LABEL_STUDIO:
        return Segments(records, schema, layout)
    from turnscope.io.formats.json import labelstudio

    regions, notes = labelstudio.as_segments(records)
    segments = Segments(regions, schema, layout)
    segments.notes += notes
    return segments


def _missing_columns(segments: Segments, layout: Layout) -> list[str]:
    """Return the paths of `--columns` that lead to nothing in any word, segment or turn, or whatever holds them."""
    if not layout.columns:
        return []
    lists = [
        *(segments.words or segments.table).records.lineage(),
        first_records(segments.documents, segments.schema.turns),
    ]
    paths = [path for role, path in layout.columns.items() if role != "rows" and path.lower() != NO_COLUMN]
    return [path for path in paths if all(records.first(path) is None for records in lists)]


def _lacks_times(table: Table) -> bool:
    return bool(table.records.values) and not has_times(table.fields)


def _add_segments(transcripts: Transcripts, segments: Segments) -> None:
    """Settle whose each segment is and in which recording, and add it."""
    find_speakers(segments)
    recordings = find_recordings(segments)
    channels = segments.inherited("channel")
    if segments.schema.repeats_words:
        drop_repeated_segments(segments, recordings, channels)
    name_by_channel(segments, channels)
    if not any(recordings):
        check_one_recording(segments)
    _add_each(transcripts, segments, recordings)


def _add_each(transcripts: Transcripts, segments: Segments, recordings: Names) -> None:
    """Add the words of each segment or, where they have no times, the segment as a whole."""
    table = segments.table
    words = segments.words
    activities = _activities(segments)
    for recording in dict.fromkeys(recordings):  # keeps them in the file's order
        transcripts.of(recording or UNNAMED)
    if words:
        indices: Sequence[int] = range(len(activities))
        remaining = _add_ordinary_words(transcripts, segments, words, recordings, activities)
        rows = [
            (words.speakers[index], words.starts[index], words.ends[index], words.texts[index]) for index in remaining
        ]
    else:
        indices = add_ordinary(transcripts, table, recordings, [what is Meaning.SPEECH for what in activities])
        remaining = []
        rows = []

    for index in indices:
        transcript = transcripts.of(recordings[index] or UNNAMED)
        speaker = table.speakers[index]
        start = table.starts[index]
        end = table.ends[index]
        activity = activities[index]
        first, last = segments.word_ranges[index]
        own_words = rows[bisect_left(remaining, first) : bisect_left(remaining, last)]
        if activity and any(word_start is not None for _, word_start, _, _ in own_words):
            transcript.add_words(own_words, start, end)
        elif (start, end) != (None, None) or table.texts[index] or (own_words if words else speaker):
            transcript.add(speaker, optional_ticks(start, "start"), optional_ticks(end, "end"), activity)


def _add_ordinary_words(
    transcripts: Transcripts, segments: Segments, words: Table, recordings: Names, activities: Sequence[Meaning]
) -> list[int]:
    """Add most words at once, and return the indices of the rest."""
    silent = {text for text in set(words.texts) if text and meaning(text, Style.WORD) is not Meaning.SPEECH}
    is_speech = [text not in silent for text in words.texts]
    for activity, (first, last) in zip(activities, segments.word_ranges, strict=True):
        if not activity:
            is_speech[first:last] = [False] * (last - first)
    word_recordings = words.records.inherit(segments.table.records, recordings)
    return add_ordinary(transcripts, words, word_recordings, is_speech, [first for first, _ in segments.word_ranges])


def _activities(segments: Segments) -> list[Meaning]:
    """Say what each segment holds. One with words is speech, unless it is a caption such as `[Music]`."""
    table = segments.table
    schema = segments.schema
    texts = table.texts
    if segments.words and schema.style is not Style.CAPTION:
        pairs = zip(texts, segments.word_ranges, strict=True)
        texts = [_ANY_WORDS if first < last else text for text, (first, last) in pairs]
    if is_word_list(table.fields):
        activities = [meaning(text, Style.WORD) for text in texts]
    else:
        activities = meanings(texts, Style.UTTERANCE if "behaviour" in table.fields else schema.style)
    without_text = Meaning.NOTHING if schema.has_silent_segments else Meaning.SPEECH
    return [activity if text else without_text for text, activity in zip(texts, activities, strict=True)]
