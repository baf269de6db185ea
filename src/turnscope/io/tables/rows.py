"""Reading who speaks or laughs in each row of a table of timings."""

from collections.abc import Iterator
from functools import lru_cache
from statistics import median_low

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations import speakers, tiernames
from turnscope.io.annotations.labels import Meaning, Style, meaning, meanings
from turnscope.io.annotations.speakers import AttributedMeaning
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tables.text import TextTable
from turnscope.io.tables.tiered import add_table_tiers, find_tier_columns
from turnscope.io.tables.timed import TimedTable
from turnscope.io.tables.times import holds_words

_PAUSES_AS_SPEAKERS = {"silence", "pause", "noise", "nonspeech", "gap"}
_MISSING_SPEAKERS = {"NA", "N/A", "n/a", "nan", "NaN", "<NA>", "None", "null", "?"}
_MAX_CODE_CHARACTERS = 80
_MAX_WORDS_IN_CODE = 3
_CACHED_CODES = 1024


def read_rows(file: TimingFile, text_table: TextTable) -> list[Timings]:
    """Return the timings of each recording in a table that has columns of times."""
    table = TimedTable(text_table, file.layout.time_unit)
    transcripts = Transcripts(file.path)
    speakers_are_chosen = "speaker" in file.layout.columns
    tier_indices = [] if speakers_are_chosen else find_tier_columns(table)
    if tier_indices or "tier" in table.by_role:
        add_table_tiers(transcripts, table, tier_indices, file.tiers)
    else:
        _add_utterances(transcripts, table, speakers_are_chosen)
        transcripts.note_not_vocal("row")
    format_name = "table with a column for each tier" if tier_indices else table.format
    transcripts.describe(format_name, table.parts(tier_indices), table.notes())
    return transcripts.finish()


def _add_utterances(transcripts: Transcripts, table: TimedTable, speakers_are_chosen: bool) -> None:
    attributed = _attribute_rows(table, speakers_are_chosen)
    for (number, _), recording, start, end, (speaker, what) in zip(
        table.rows, table.recordings(), table.starts, table.ends, attributed, strict=True
    ):
        try:
            transcripts.of(recording).add(speaker, start, end, what, number)
        except InputError as error:
            raise error.at(number) from None


def _attribute_rows(table: TimedTable, speakers_are_chosen: bool) -> Iterator[AttributedMeaning]:
    """Yield each row's speaker and meaning. A row is speech unless its speaker, a code or its text says otherwise."""
    attributed, texts = _find_speakers(table, speakers_are_chosen)
    said = [meaning(text, Style.WORD) for text in texts] if holds_words(table) else meanings(texts)
    rows = zip(attributed, table.cells("behaviour"), texts, said, strict=True)
    for (speaker, what), behaviour, text, meaning_of_text in rows:
        if behaviour in ("speech", "laughter") and not text:  # as turnscope writes it: even `NA` is a name here
            yield speaker, _meaning_of_code(behaviour)
            continue
        if speaker and speaker.strip("[]()<>{}").lower() in _PAUSES_AS_SPEAKERS:
            what = Meaning.NOTHING
        if what is Meaning.SPEECH:
            what = _meaning_of_code(behaviour)
        if what is Meaning.SPEECH and text:
            what = meaning_of_text
        if speaker in _MISSING_SPEAKERS:
            speaker = None
        yield speaker, what


def _find_speakers(table: TimedTable, speakers_are_chosen: bool) -> tuple[list[AttributedMeaning], list[str]]:
    """Look for the speakers in their own column, in the labels, in front of the text, and last in the channels.

    Return each row's speaker with what its label means, and each row's text without the speaker's name.
    """
    texts = table.cells("text")
    if "speaker" in table.by_role or speakers_are_chosen:
        labels = table.cells("label")
        if not any(texts) and any(label.count(" ") >= _MAX_WORDS_IN_CODE for label in set(labels)):
            texts, labels = labels, texts  # the labels are what was said
        return list(zip(table.speakers(), map(_meaning_of_code, labels), strict=True)), texts
    if "label" in table.by_role:
        return speakers.attribute_labels(table.cells("label")), texts
    split = speakers.split_speaker_prefixes(texts)
    if split:
        return [(speaker, Meaning.SPEECH) for speaker, _ in split], [text.strip() for _, text in split]
    channels = table.cells("channel")
    if len(set(channels)) > 1:
        return [(channel, Meaning.SPEECH) for channel in channels], texts
    _check_no_column_of_names(table)
    return [("", Meaning.SPEECH)] * len(texts), texts


def _check_no_column_of_names(table: TimedTable) -> None:
    """Refuse to read a table as one person's if a column with an unknown title seems to name the speakers."""
    known_indices = {column.index for column in table.by_role.values()}
    usual_width = median_low([len(cells) for _, cells in table.rows] or [0])
    for index in range(min(len(table.header), usual_width)):
        if index in known_indices:
            continue
        values = table.cells_at(index)
        values_recur = 1 < len(set(values)) < len(values)
        has_decimals = any("." in value for value in values)
        if values_recur and not has_decimals and speakers.are_names(values):
            raise InputError(
                f"no column is called speaker; if {quoted(table.header[index])} names the speakers, pass "
                f"--columns speaker={index + 1}, or else --columns speaker=none"
            )


@lru_cache(maxsize=_CACHED_CODES)
def _meaning_of_code(code: str) -> Meaning:
    """Classify a user's code for a row. Any code is speech but a known word for laughter, noise, gaze and the like."""
    if code == "unobserved":
        return Meaning.UNOBSERVED
    if tiernames.parse(code[:_MAX_CODE_CHARACTERS]).kind is tiernames.Kind.OTHER:
        return Meaning.NOTHING
    has_letters = any(map(str.isalpha, code))
    return meaning(code) if has_letters else Meaning.SPEECH
