"""The one reader of JSON from other programs, wherever a schema says that its segments and words lie."""

from collections.abc import Sequence

import msgspec

from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.time import optional_ticks
from turnscope.io.annotations.labels import Meaning, Style, meaning, meanings
from turnscope.io.annotations.layout import Layout, Part
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import UNNAMED, Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.formats.json.channels import drop_repeated_segments, name_by_channel
from turnscope.io.formats.json.names import Names
from turnscope.io.formats.json.parsing import parse
from turnscope.io.formats.json.recognition import recognise, refusal
from turnscope.io.formats.json.recordings import check_one_recording, find_recordings
from turnscope.io.formats.json.records import MalformedError, Records
from turnscope.io.formats.json.schemas import LABEL_STUDIO, LHOTSE, Schema
from turnscope.io.formats.json.segments import Segments
from turnscope.io.formats.json.speakers import find_speakers


def read(file: TimingFile) -> list[Timings]:
    """Read every recording in a JSON or JSON Lines file."""
    documents = parse(file.text)
    records, schema, other_paths = recognise(documents, file.layout)
    transcripts = Transcripts(file.path)
    notes = [f"Speech was read from {quoted(records.path)}, and not {listed(other_paths)}."] if other_paths else []
    parts = [Part("field", path, "left out: another list cuts the talk more finely") for path in other_paths]
    try:
        if schema is LHOTSE:
            from turnscope.io.formats.json import lhotse

            lhotse.add_documents(transcripts, records)
        else:
            segments = _read_segments(records, schema, file.layout)
            if missing := _missing_columns(segments, file.layout):
                raise refusal(documents, f"no record has {listed(missing)}")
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
    """Return the paths of `--columns` that lead to nothing in any word, any segment or whatever holds them."""
    finest = (segments.words or segments.table).records
    paths = [path for role, path in layout.columns.items() if role != "rows"]
    return [path for path in paths if all(records.first(path) is None for records in finest.lineage())]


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
    table, words = segments.table, segments.words
    word_starts = words.starts if words else []
    word_columns = (words.speakers, words.starts, words.ends, words.texts) if words else ()
    columns = recordings, table.speakers, table.starts, table.ends, table.texts, _activities(segments)
    for recording, speaker, start, end, text, activity, (first, last) in zip(
        *columns, segments.word_ranges, strict=True
    ):
        transcript = transcripts.of(recording or UNNAMED)
        if activity and first < last and word_starts[first:last].count(None) < last - first:
            transcript.add_words(zip(*[column[first:last] for column in word_columns], strict=True), start, end)
        elif start is not None or end is not None or text or first < last:
            transcript.add(speaker, optional_ticks(start, "start"), optional_ticks(end, "end"), activity)


def _activities(segments: Segments) -> Sequence[Meaning]:
    """Say what each segment holds. One with words is speech, unless it is a caption such as `[Music]`."""
    table, schema = segments.table, segments.schema
    texts = table.texts
    without_text = Meaning.NOTHING if schema.has_silent_segments else Meaning.SPEECH
    has_words = [first < last for first, last in segments.word_ranges]
    if schema.style is not Style.CAPTION and segments.words:
        texts = ["" if is_worded else text for text, is_worded in zip(texts, has_words, strict=True)]
    if table.fields.get("text", [""])[0] == "word":
        activities = [meaning(text, Style.WORD) for text in texts]
    else:
        activities = meanings(texts, Style.UTTERANCE if "behaviour" in table.fields else schema.style)
    return [
        activity if text else Meaning.SPEECH if is_worded else without_text
        for text, activity, is_worded in zip(texts, activities, has_words, strict=True)
    ]
