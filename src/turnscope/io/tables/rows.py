"""Reading who speaks or laughs in each row of a table of timings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations import speakers, tiernames
from turnscope.io.annotations.labels import Meaning, Style, meaning
from turnscope.io.annotations.speakers import AttributedMeaning
from turnscope.io.annotations.tiermap import Tier
from turnscope.io.annotations.tiers import add_tiers
from turnscope.io.annotations.timingfile import TimingFile
from turnscope.io.annotations.timings import Timings
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.names import strip_formula_guard
from turnscope.io.tables.header import timing_columns
from turnscope.io.tables.text import Row, tidy_rows
from turnscope.io.tables.times import read_times

_GAP_CORPUS_SPEAKER = re.compile(r"\d+\.(\D+)\.\d+")  # group, speaker and utterance, as in `9.Green.1`
_PAUSES_AS_SPEAKERS = {"silence", "pause", "noise", "nonspeech", "gap"}
_MISSING_SPEAKERS = {"NA", "N/A", "n/a", "nan", "NaN", "<NA>", "None", "null", "?"}
_MAX_CODE_CHARACTERS = 80
_CACHED_CODES = 1024


def read_rows(file: TimingFile, header: list[str], rows: list[Row]) -> list[Timings]:
    """Return the timings of each recording in a table whose header `columns` recognises."""
    table = _TimedTable(header, rows)
    transcripts = Transcripts(file.path)
    if "tier" in table.by_role:
        for recording, tiers in _tiers_by_recording(table).items():
            add_tiers(transcripts.of(recording), list(tiers.values()), file.tiers)
    else:
        _add_utterances(transcripts, table)
    return transcripts.finish()


class _TimedTable:
    """A table with its times read, and its other columns at hand by role."""

    def __init__(self, header: list[str], rows: list[Row]) -> None:
        self.header = header
        self.by_role = timing_columns(header)
        self.rows = tidy_rows(rows, len(header))
        self.starts, self.ends = read_times(self.by_role, self.rows)

    def cells_at(self, index: int) -> list[str]:
        return [cells[index] for _, cells in self.rows]

    def cells(self, role: str) -> list[str]:
        """Return the column of a role, or empty cells if the table has none."""
        if role not in self.by_role:
            return [""] * len(self.rows)
        return self.cells_at(self.by_role[role].index)

    def recordings(self) -> list[str]:
        return [strip_formula_guard(cell) for cell in self.cells("recording")]

    def speakers(self) -> list[str]:
        names = [strip_formula_guard(cell) for cell in self.cells("speaker")]
        if all(_GAP_CORPUS_SPEAKER.fullmatch(name) for name in names if name):
            return [_GAP_CORPUS_SPEAKER.sub(r"\1", name) for name in names]
        return names


def _tiers_by_recording(table: _TimedTable) -> dict[str, dict[str, Tier]]:
    """Rebuild the tiers of a table that Praat or ELAN exported, by recording and by name."""
    texts = table.cells("text" if "text" in table.by_role else "label")
    if not any(texts):
        texts = ["?"] * len(texts)  # without any labels, every row is speech that is not transcribed
    tiers: defaultdict[str, dict[str, Tier]] = defaultdict(dict)
    for recording, name, speaker, start, end, text in zip(
        table.recordings(), table.cells("tier"), table.speakers(), table.starts, table.ends, texts, strict=True
    ):
        if name not in tiers[recording]:
            tiers[recording][name] = Tier(name, [], speaker)
        if text:
            tiers[recording][name].entries.append((start, end, text))
    return tiers


def _add_utterances(transcripts: Transcripts, table: _TimedTable) -> None:
    for (number, _), recording, start, end, (speaker, what) in zip(
        table.rows, table.recordings(), table.starts, table.ends, _attribute_rows(table), strict=True
    ):
        try:
            transcripts.of(recording).add(speaker, start, end, what, number)
        except InputError as error:
            raise error.at(number) from None


def _attribute_rows(table: _TimedTable) -> Iterator[AttributedMeaning]:
    """Yield each row's speaker and meaning. A row is speech unless its speaker, a code or its text says otherwise."""
    attributed, texts = _find_speakers(table)
    holds_words = "text" in table.by_role and table.by_role["text"].title.strip().lower() == "word"
    style = Style.WORD if holds_words else Style.UTTERANCE
    for (speaker, what), behaviour, text in zip(attributed, table.cells("behaviour"), texts, strict=True):
        if behaviour in ("speech", "laughter") and not text:  # as turnscope writes it: even `NA` is a name here
            yield speaker, _meaning_of_code(behaviour)
            continue
        if speaker and speaker.strip("[]()<>{}").lower() in _PAUSES_AS_SPEAKERS:
            what = Meaning.NOTHING
        if what is Meaning.SPEECH:
            what = _meaning_of_code(behaviour)
        if what is Meaning.SPEECH and text:
            what = meaning(text, style)
        if speaker in _MISSING_SPEAKERS:
            speaker = None
        yield speaker, what


def _find_speakers(table: _TimedTable) -> tuple[list[AttributedMeaning], list[str]]:
    """Look for the speakers in their own column, in the labels, in front of the text, and last in the channels.

    Return each row's speaker with what its label means, and each row's text without the speaker's name.
    """
    texts = table.cells("text")
    if "speaker" in table.by_role:
        meanings = map(_meaning_of_code, table.cells("label"))
        return list(zip(table.speakers(), meanings, strict=True)), texts
    if "label" in table.by_role:
        return speakers.attribute_labels(table.cells("label")), texts
    split = speakers.split_speaker_prefixes(texts)
    if split:
        return [(speaker, Meaning.SPEECH) for speaker, _ in split], [text for _, text in split]
    channels = table.cells("channel")
    if len(set(channels)) > 1:
        return [(channel, Meaning.SPEECH) for channel in channels], texts
    _check_no_column_of_names(table)
    return [("", Meaning.SPEECH)] * len(texts), texts


def _check_no_column_of_names(table: _TimedTable) -> None:
    """Refuse to read a table as one person's if a column with an unknown title seems to name the speakers."""
    known_indices = {column.index for column in table.by_role.values()}
    for index, title in enumerate(table.header):
        if index in known_indices:
            continue
        values = table.cells_at(index)
        values_recur = 1 < len(set(values)) < len(values)
        has_decimals = any("." in value for value in values)
        if values_recur and not has_decimals and speakers.are_names(values):
            raise InputError(f"no column is called speaker; if {quoted(title)} names the speakers, rename it")


@lru_cache(maxsize=_CACHED_CODES)
def _meaning_of_code(code: str) -> Meaning:
    """Classify a user's code for a row. Any code is speech but a known word for laughter, noise, gaze and the like."""
    if code == "unobserved":
        return Meaning.UNOBSERVED
    if tiernames.parse(code[:_MAX_CODE_CHARACTERS]).kind is tiernames.Kind.OTHER:
        return Meaning.NOTHING
    has_letters = any(map(str.isalpha, code))
    return meaning(code) if has_letters else Meaning.SPEECH
