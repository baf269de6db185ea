"""Who speaks in each segment and word: by a label, or by a separate list of turns."""

from bisect import bisect_right
from itertools import accumulate

from turnscope.core.errors import quoted
from turnscope.io.annotations.layout import Part
from turnscope.io.formats.json.fields import find_fields
from turnscope.io.formats.json.names import Names, is_event, label_key, read_names
from turnscope.io.formats.json.records import coalesce
from turnscope.io.formats.json.segments import Segments, Table, as_sound
from turnscope.io.formats.json.times import Span, Times


def find_speakers(segments: Segments) -> None:
    """Give a word without a speaker that of its segment or its turn, and a segment that of what holds it."""
    table = segments.table
    words = segments.words
    if "speaker" not in table.fields:
        table.speakers = segments.inherited("speaker")
    if not any(table.speakers) and not (words and any(words.speakers)) and "speaker" not in segments.given:
        _use_labels(segments)
    if segments.schema.omits_same_speaker:
        table.speakers = list(accumulate(table.speakers, _latest_named))
    if not words or None not in words.speakers:
        return
    if any(table.speakers):
        words.speakers = coalesce(words.speakers, words.records.inherit(table.records, table.speakers))
    elif segments.schema.turns:
        _use_turns(segments, words)


def _use_labels(segments: Segments) -> None:
    """Read a key such as `label` if it names speakers. Some of its values may say what is heard instead."""
    table = segments.table
    if key := label_key(table.records):
        labels = read_names(table.records, [key])
        events = set(filter(is_event, set(labels)))
        table.speakers = [None if label in events else label for label in labels]
        pairs = zip(table.texts, labels, strict=True)
        table.texts = [as_sound(label) if label and label in events else text for text, label in pairs]
        path = table.records.spelling(key)
        segments.parts.append(Part("field", path, "speaker of a segment, by its values"))
        if label_key(table.records, must_be_numbered=True) is None:
            segments.notes.append(f"The values of {quoted(path)} were taken for speakers. --columns can say otherwise.")


def _use_turns(segments: Segments, words: Table) -> None:
    if all(speaker or start is None for speaker, start in zip(words.speakers, words.starts, strict=True)):
        return
    for path in segments.schema.turns.split("|"):
        records = segments.documents.at(path)
        given = {role: paths for role, paths in segments.given.items() if role == "speaker"}
        if not given and "speaker" not in find_fields(records, {}):
            given = {"speaker": "name|label"}
        turns = segments.read_table(records, "turn", given)
        if any(turns.speakers):
            words.speakers = coalesce(words.speakers, _speakers_by_time(words.starts, words.ends, turns))
            return


def _speakers_by_time(starts: Times, ends: Times, table: Table) -> Names:
    """Give each span the speaker of the turn that has the same times, or else of that which it overlaps most."""
    same_times = dict(zip(zip(table.starts, table.ends, strict=True), table.speakers, strict=True))
    turns = sorted((start, end) for start, end in same_times if start is not None and end is not None and start < end)
    # Of the turns up to each one, that which lasts longest. It may go on through many shorter ones.
    longest = list(accumulate(turns, _later_ending))

    def most_overlapped(start: float | None, end: float | None) -> str | None:
        if start is None or end is None or not turns:
            return None
        last_begun = max(bisect_right(turns, ((start + end) / 2,)) - 1, 0)
        rivals = [*turns[last_begun : last_begun + 2], longest[last_begun]]
        overlaps = [min(end, turn_end) - max(start, turn_start) for turn_start, turn_end in rivals]
        most = max(overlaps)
        return same_times[rivals[overlaps.index(most)]] if most > 0 else None

    spans = zip(starts, ends, strict=True)
    return [same_times[span] if span in same_times else most_overlapped(*span) for span in spans]


def _latest_named(previous: str | None, speaker: str | None) -> str | None:
    return speaker or previous


def _later_ending(first: Span, second: Span) -> Span:
    return first if first[1] > second[1] else second
