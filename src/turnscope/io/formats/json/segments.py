"""A file's segments and their words as the columns that matter: times, speakers and texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from turnscope.core.errors import InputError
from turnscope.io.annotations.labels import Meaning, meaning
from turnscope.io.annotations.layout import SECONDS_PER_UNIT, Layout, Part
from turnscope.io.formats.json.fields import TIME_ROLES, Fields, Given, find_fields, has_times, is_word_list
from turnscope.io.formats.json.names import Names, is_event, read_names
from turnscope.io.formats.json.records import ANY_KEY, POSITION, Column, Records, coalesce
from turnscope.io.formats.json.schemas import Schema
from turnscope.io.formats.json.times import Span, Times, best_clock, judge_unit, read_spans, stated_units

NO_COLUMN = "none"
"""In `--columns`, this takes a role away."""

_WORDLESS_TYPES = {"punctuation", "punct", "spacing", "speaker_change"}
_SOUND_TYPE = "audio_event"
_NO_WORD = " "
"""Text that means nothing, whereas a record without any text is speech."""
_UNIT_NAMES = {seconds: name for name, seconds in SECONDS_PER_UNIT.items()}
_MAX_TYPES = 1000
"""A key with more different values than this holds ids."""
_SEGMENTS_FOR_CLOCK = 200


@dataclass
class Table:
    """The columns of one list of records."""

    records: Records
    fields: Fields
    starts: Times
    ends: Times
    speakers: Names
    texts: list[str]


class Segments:
    """The segments of some documents and the words in them, found by a schema and the user's options."""

    def __init__(self, documents: Records, schema: Schema, layout: Layout) -> None:
        self.documents = documents
        self.schema = schema
        self.given = given_fields(schema, layout)
        self.notes: list[str] = []
        self.parts: list[Part] = []
        self._users_unit = layout.time_unit
        self._unit = schema.unit

        records = first_records(documents, schema.segments)
        word_fields = {role: "" if path in (ANY_KEY, POSITION) else path for role, path in self.given.items()}
        word_records = find_words(records, schema, word_fields)
        self.words = self.read_table(word_records, "word", word_fields) if word_records else None
        self.table = self.read_table(records, "segment", self.given)
        self.word_ranges = (
            list(pairwise(word_records.bounds(records))) if word_records else [(0, 0)] * len(records.values)
        )
        """For each segment, the index of its first word and that after its last."""
        if self.words:
            self._correct_word_times(self.words)

    def read_table(self, records: Records, noun: str, given: Given) -> Table:
        """Read the columns of the segments, the words or the turns. `noun` is what one record is."""
        fields = find_fields(records, given)
        texts = _read_texts(records, fields)
        units = self._units(records, fields, texts, are_words=noun == "word" or is_word_list(fields))
        starts, ends = read_spans(records, fields, units)
        self.parts += _describe(records, fields, units, noun)
        speakers = read_names(records, fields.get("speaker", []), self.schema.nobody)
        return Table(records, fields, starts, ends, speakers, texts)

    def inherited(self, role: str) -> Names:
        """Return a role's value for each segment, from its own keys or else from those of a record that holds it."""
        own = self.table.records
        for records in own.lineage():
            fields = self.table.fields if records is own else find_fields(records, self.given)
            if role in fields:
                if records is not own:
                    self.parts += [Part("field", records.spelling(path), role) for path in fields[role]]
                return own.inherit(records, read_names(records, fields[role], self.schema.nobody))
        return [None] * len(own.values)

    def timed_words(self, index: int) -> Iterator[tuple[float | None, float | None, str]]:
        """Yield the start, end and text of each word of a segment that has a time, or of the segment as a whole."""
        first, last = self.word_ranges[index]
        if self.words and first < last:
            table = self.words
            rows = slice(first, last)
        else:
            table = self.table
            rows = slice(index, index + 1)
        words = zip(table.starts[rows], table.ends[rows], table.texts[rows], strict=True)
        return (word for word in words if word[0] is not None)

    def drop(self, index: int) -> None:
        """Empty a segment."""
        first, last = self.word_ranges[index]
        self.word_ranges[index] = (first, first)
        self.table.starts[index] = self.table.ends[index] = None
        self.table.texts[index] = _NO_WORD
        if self.words:
            self.words.starts[first:last] = [None] * (last - first)

    def _units(self, records: Records, fields: Fields, texts: list[str], are_words: bool) -> dict[str, float]:
        """Return the seconds that a bare number counts in each time: by the user, the key, the schema or its size."""
        if self._users_unit:
            return dict.fromkeys(TIME_ROLES, self._users_unit)
        if units := stated_units(fields):
            return units
        if self._unit is None and has_times(fields):
            self._unit = self._judged_unit(records, fields, texts, are_words)
        return dict.fromkeys(TIME_ROLES, self._unit or 1.0)

    def _judged_unit(self, records: Records, fields: Fields, texts: list[str], are_words: bool) -> float:
        are_integers = set(map(type, records.column(fields["start"][0]))) == {int}
        if are_integers and self.schema.usually_milliseconds and not self.schema.is_loose:
            return SECONDS_PER_UNIT["ms"]
        try:
            unit = judge_unit(records, fields, texts, are_words)
        except InputError:
            if self.schema.usually_milliseconds:
                return SECONDS_PER_UNIT["ms"]
            raise
        if unit != 1 and not self.schema.usually_milliseconds:
            self.notes.append("By the rate of speech, the times are milliseconds. --time-unit can say otherwise.")
        return unit

    def _correct_word_times(self, words: Table) -> None:
        """Put in the zeros that the program leaves out, and move words that count from their segment's start."""
        if self.schema.omits_zero:
            pairs = zip(words.starts, words.ends, strict=True)
            words.starts = [0.0 if start is None and end is not None else start for start, end in pairs]
        if not best_clock(islice(self._word_extents(words), _SEGMENTS_FOR_CLOCK)):
            return
        origins = words.records.inherit(self.table.records, self.table.starts)
        for times in (words.starts, words.ends):
            pairs = zip(times, origins, strict=True)
            times[:] = [None if time is None or origin is None else time + origin for time, origin in pairs]
        self.notes.append("The times of words count from the start of their segment, and were moved there.")

    def _word_extents(self, words: Table) -> Iterator[tuple[Span, Span, Sequence[float]]]:
        for start, end, (first, last) in zip(self.table.starts, self.table.ends, self.word_ranges, strict=True):
            if start is None or end is None:
                continue
            starts = [time for time in words.starts[first:last] if time is not None]
            ends = [time for time in words.ends[first:last] if time is not None]
            if starts and ends:
                yield (start, end), (starts[0], ends[-1]), (0, start)


def given_fields(schema: Schema, layout: Layout) -> Given:
    """Return the schema's paths for some roles, with the user's in their place. In JSON, a tier is a speaker."""
    given = dict(schema.fields)
    for role, path in layout.columns.items():
        if role != "rows":
            given["speaker" if role == "tier" else role] = "" if path.lower() == NO_COLUMN else path
    return given


def first_records(documents: Records, paths: str) -> Records:
    """Return the records at the first of some paths that has any."""
    for path in paths.split("|"):
        records = documents.at(path)
        if records.values:
            break
    return records


def find_words(segments: Records, schema: Schema, given: Given) -> Records | None:
    """Return the segments' words, if they have any with times."""
    for path in schema.words.split("|"):
        if not path or not isinstance(segments.first(path), list):
            continue
        example = next(filter(None, segments.column(path)), None)
        if isinstance(example, list) and isinstance(example[0], dict | list):
            words = segments.at(path)
            if has_times(find_fields(words, given)):
                return words
    return None


def as_sound(label: str) -> str:
    """Spell a label so that it can mean laughter or nothing, but never speech."""
    return "[laughter]" if Meaning.LAUGHTER in meaning(label) else _NO_WORD


def _describe(records: Records, fields: Fields, units: dict[str, float], noun: str) -> Iterator[Part]:
    """Say what is made of each key."""
    for role, paths in fields.items():
        if role == "duration" and ("end" in fields or "start" not in fields):
            continue
        use = f"{role} of a {noun}"
        if role in TIME_ROLES and isinstance(records.first(paths[0]), int | float):
            use += f", in {_UNIT_NAMES.get(units[role], f'units of {units[role]:g} s')}"
        yield from (Part("field", records.spelling(path), use) for path in paths)


def _read_texts(records: Records, fields: Fields) -> list[str]:
    """Return what each record says, as far as its type lets it say anything."""
    values: Column = [None] * len(records.values)
    for number, path in enumerate(fields.get("behaviour", []) + fields.get("text", [])):
        values = coalesce(values, records.column(path)) if number else records.column(path)
    texts = [value if isinstance(value, str) else "" for value in values]
    for path in fields.get("type", []):
        kinds = [kind if isinstance(kind, str) else "" for kind in records.column(path)]
        distinct = set(kinds)
        if len(distinct) <= _MAX_TYPES and (unspoken := set(filter(_is_unspoken, distinct))):
            pairs = zip(kinds, texts, strict=True)
            texts = [_text_of_unspoken(kind, text) if kind in unspoken else text for kind, text in pairs]
    return texts


def _is_unspoken(kind: str) -> bool:
    return kind.lower() in _WORDLESS_TYPES or kind == _SOUND_TYPE or is_event(kind)


def _text_of_unspoken(kind: str, text: str) -> str:
    """A type such as `laughter` or `silence` speaks for a record that has no text."""
    if kind.lower() in _WORDLESS_TYPES:
        return _NO_WORD
    if kind == _SOUND_TYPE:
        return as_sound(text or kind)
    return text or as_sound(kind)
