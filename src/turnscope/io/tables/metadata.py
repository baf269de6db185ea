"""A user's own columns about recordings and participants, to be joined into the tables of a batch."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Cell, Table
from turnscope.io.files import errors_in, read_text
from turnscope.io.names import recording_key, strip_formula_guard
from turnscope.io.tables.header import Column, columns_by_role, spare_columns
from turnscope.io.tables.text import Row, read_table, tidy_rows

# Among metadata, a column called `name` or `role` is the user's own, and does not say who a row is about.
_PARTICIPANT_TITLE = re.compile(r"participant|speaker|talker|person", re.IGNORECASE)
_NEGATIVE_NUMBER = re.compile(r"-\d{1,15}(\.\d+)?")

_ANY = ""
"""The key of a row that holds for every recording, or for every participant."""


class _Subject(NamedTuple):
    """What a row is about. Both names are spelled by `recording_key`."""

    recording: str
    participant: str


@dataclass(frozen=True)
class Metadata:
    """The contents of a metadata file."""

    titles: list[str]
    """The title of each of the user's own columns."""
    values: dict[_Subject, list[str]]
    """The cells in those columns, by what their row is about."""
    recording_names: dict[str, str]
    """Each recording's name as the file spells it, by its key."""

    @classmethod
    def read(cls, path: Path) -> Metadata:
        """Read a table with a column of recordings, of participants or of both."""
        with errors_in(path):
            table = read_table(read_text(path), _find_columns)
            if table is None:
                raise InputError("no header row found: metadata needs a column called recording, and one of its own")
            return cls._from_rows(table.header, table.rows)

    @classmethod
    def _from_rows(cls, header: list[str], rows: list[Row]) -> Metadata:
        by_role = _find_columns(header)
        user_columns = spare_columns(header, by_role)
        values: dict[_Subject, list[str]] = {}
        recording_names = {}
        for number, cells in tidy_rows(rows, len(header)):
            names = {role: strip_formula_guard(cells[column.index]) for role, column in by_role.items()}
            recording = names.get("recording", _ANY)
            participant = names.get("speaker", _ANY)
            if not recording and not participant:
                raise InputError("the row names no recording", line=number)
            subject = _Subject(recording_key(recording), recording_key(participant))
            row = [strip_formula_guard(cells[column.index]) for column in user_columns]
            if subject in values and values[subject] != row:
                name = quoted(participant or recording)
                raise InputError(f"an earlier row says something else of {name}", line=number)
            values[subject] = row
            recording_names[subject.recording] = recording
        return cls([column.title.strip() for column in user_columns], values, recording_names)

    def for_recordings(self, names: Sequence[str]) -> tuple[Metadata, list[str]]:
        """Match the rows to the recordings of a batch, where a row may give a file's name in place of its stem.

        Return the matched metadata, and the recordings that it mentions but that are none of `names`.
        """
        known_keys = {_ANY, *map(recording_key, names)}
        matched_keys = {}
        unknown = []
        for key, name in self.recording_names.items():
            matched_keys[key] = key if key in known_keys else recording_key(Path(name).stem)
            if matched_keys[key] not in known_keys:
                unknown.append(name)
        values = {_Subject(matched_keys[key], participant): row for (key, participant), row in self.values.items()}
        return Metadata(self.titles, values, {}), unknown

    def join(self, table: Table) -> Table:
        """Add the user's columns to a table whose first column is the recording.

        A table without participants gets only the columns that describe whole recordings.
        """
        if "participant" in table.columns:
            participant_index = table.columns.index("participant")
            columns = list(range(len(self.titles)))
        else:
            participant_index = None
            columns = self._recording_columns

        @cache
        def added_cells(recording: str, participant: str) -> list[Cell]:
            subject = _Subject(recording_key(recording), recording_key(participant))
            return [_as_cell(self._value(subject, column)) for column in columns]

        titles = [self.titles[column] for column in columns]
        titles = [f"metadata_{title}" if title in table.columns else title for title in titles]
        rows = []
        for row in table.rows:
            participant = _ANY if participant_index is None else row[participant_index]
            rows.append([*row, *added_cells(row[0], participant)])
        return Table([*table.columns, *titles], rows)

    def _value(self, subject: _Subject, column: int) -> str:
        """Return the most specific value there is: for the participant here, or anywhere, or for the recording."""
        for candidate in (subject, _Subject(_ANY, subject.participant), _Subject(subject.recording, _ANY)):
            if candidate in self.values and self.values[candidate][column]:
                return self.values[candidate][column]
        return self._uniform_columns.get(column, {}).get(subject.recording, "")

    @cached_property
    def _uniform_columns(self) -> dict[int, dict[str, str]]:
        """The columns on which all the rows of each recording agree, with their value for each recording."""
        uniform = {}
        for column in range(len(self.titles)):
            values_by_recording: defaultdict[str, set[str]] = defaultdict(set)
            for subject, row in self.values.items():
                if row[column]:
                    values_by_recording[subject.recording].add(row[column])
            if _ANY not in values_by_recording and all(len(values) == 1 for values in values_by_recording.values()):
                uniform[column] = {recording: values.pop() for recording, values in values_by_recording.items()}
        return uniform

    @cached_property
    def _recording_columns(self) -> list[int]:
        """The columns that describe whole recordings: those that are uniform, or filled in a row for a recording."""
        recording_rows = [row for subject, row in self.values.items() if subject.participant == _ANY]
        return [
            column
            for column in range(len(self.titles))
            if column in self._uniform_columns or any(row[column] for row in recording_rows)
        ]


def _find_columns(header: Sequence[str]) -> dict[str, Column]:
    """Recognise a header that says what each row is about, and has at least one more title."""
    by_role = {role: column for role, column in columns_by_role(header).items() if role in ("recording", "speaker")}
    if "speaker" in by_role and not _PARTICIPANT_TITLE.search(by_role["speaker"].title):
        del by_role["speaker"]
    return by_role if spare_columns(header, by_role) else {}


def _as_cell(text: str) -> Cell:
    """Convert a negative number, which as text would be guarded like a formula when the table is written."""
    if not _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)
