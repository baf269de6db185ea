"""What `stats` returns, and its tidy tables. docs/measures.md defines the terms."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Cell, Result, Table
from turnscope.measures.records import (
    Degrees,
    DegreeTransition,
    Follows,
    Histogram,
    ParticipantStats,
    Summary,
    Transfer,
    Turn,
)

if TYPE_CHECKING:
    import pandas as pd

_HIDDEN_IN_NOTEBOOK = ("_count", "_mean", "_p90", "_p99")
"""Of each summary, a notebook shows only the median."""


class Stats(Result, frozen=True, kw_only=True):
    """The turn-taking statistics of one conversation, as `stats` returns them.

    A field is None where the input cannot give it: those of overlap if it never marks any, and those of laughter if
    it says nothing about laughter.

    Examples:
        >>> result = ts.stats(ts.Conversation({"Ann": [(0, 4), (9, 12)], "Bob": [(3.5, 8)]}))
        >>> result
        <Stats 'conversation': 3 turns in 12.0 s; Ann: 7.0 s, Bob: 4.5 s>
        >>> result.overlap_seconds, result.gaps.median, result.laugh_bouts
        (0.5, 1.0, None)
        >>> result.transitions[0]
        Transfer(time=4.0, speaker='Ann', next='Bob', offset=-0.5)
    """

    recording: str
    """The conversation's name."""
    duration: float
    """The observed time, in seconds."""
    bridge: float
    """Gaps in one participant's speech that are shorter than this many seconds were closed first."""
    talk_seconds: float
    """The seconds in which anyone speaks."""
    silence_seconds: float
    """The seconds in which nobody speaks."""
    overlap_seconds: float
    """The seconds in which two or more speak."""
    balance: float | None
    """The entropy of the talk shares over that of equal shares: 1 if all talk equally, 0 if only one talks."""
    pauses: Summary
    """The lengths of the silences after which the same speaker goes on, in seconds."""
    gaps: Summary
    """The lengths of the silences after which someone else speaks, in seconds."""
    within_overlaps: Summary | None
    """The lengths of the overlaps after which the same speaker goes on, in seconds."""
    between_overlaps: Summary | None
    """The lengths of the overlaps after which someone else speaks, in seconds."""
    floor_transfer_offset: Summary
    """The offsets of all floor transfers, in seconds. An offset is negative in overlap."""
    offset_histogram: Histogram
    """The same offsets, counted in bins of 0.2 s from -3 to 3 s."""
    participants: list[ParticipantStats]
    """Each participant's statistics, in the conversation's order."""
    follows: list[Follows]
    """How often the floor passes from each participant to each other one."""
    turns: list[Turn]
    """Every turn, in order of time."""
    transitions: list[Transfer]
    """Every floor transfer, in order of time."""
    notes: list[str]
    """Sentences about the input, such as that its timings are too coarse for a measure."""
    laugh_bouts: Summary | None = None
    """The lengths of laughs, in seconds."""
    between_bouts: Summary | None = None
    """The times from one person's laugh to their next, in seconds."""
    laugh_islands: Summary | None = None
    """The lengths of the unbroken stretches in which anyone laughs, in seconds."""
    between_islands: Summary | None = None
    """The times from one such stretch to the next, in seconds."""
    degrees: list[Degrees] | None = None
    """The seconds of speech and of laughter, by how many people are active at once."""
    degree_transitions: list[DegreeTransition] | None = None
    """How that number of people changes from frame to frame."""

    def tables(self) -> dict[str, Table]:
        """All the tidy tables, by the names that `table` takes."""
        return {name: self.table(name) for name in TABLES}

    def table(self, name: str = "participants") -> Table:
        """One of the tidy tables that `analyze` writes.

        Args:
            name: `participants`, `recordings`, `transitions`, `turns`, `follows`, `degrees` or `degree_transitions`.

        Returns:
            A row for each record, which starts with the recording's name. A summary takes a column for each of its
            fields, such as `response_time_median`.

        Raises:
            InputError: If there is no such table.
        """
        if name not in TABLES:
            raise InputError(f"there is no table {quoted(name)}; choose from {', '.join(TABLES)}")
        fields = TABLES[name].__struct_fields__
        records: Sequence[Result]
        if name == "recordings":
            records = [self]
            fields = tuple(field for field in fields if field not in _NOT_IN_RECORDINGS_TABLE)
        else:
            records = getattr(self, name) or []
        rows = [[self.recording, *_cells(record, fields)] for record in records]
        return Table(["recording", *_columns(fields)], rows)

    def to_pandas(self, table: str = "participants") -> pd.DataFrame:
        """One of the tidy tables as a data frame. This needs pandas.

        Args:
            table: The table's name, as for the method `table`.
        """
        return self.table(table).to_pandas()

    def _repr_html_(self) -> str:
        table = self.table()
        shown = [
            place
            for place, column in enumerate(table.columns)
            if column != "recording" and not column.endswith(_HIDDEN_IN_NOTEBOOK)
        ]
        columns = [table.columns[place] for place in shown]
        rows = [[row[place] for place in shown] for row in table.rows]
        return Table(columns, rows)._repr_html_()

    def __repr__(self) -> str:
        talk_times = ", ".join(f"{person.name}: {person.speech_seconds:.1f} s" for person in self.participants)
        return f"<Stats {self.recording!r}: {len(self.turns)} turns in {self.duration:.1f} s; {talk_times}>"


TABLES: dict[str, type[Result]] = {
    "recordings": Stats,
    "participants": ParticipantStats,
    "transitions": Transfer,
    "turns": Turn,
    "follows": Follows,
    "degrees": Degrees,
    "degree_transitions": DegreeTransition,
}
"""Each table's name, with the record that makes one of its rows."""

_NOT_IN_RECORDINGS_TABLE = {"recording", "offset_histogram", "notes", *TABLES}
_SUMMARY_FIELDS = {
    field.name
    for field in (*msgspec.structs.fields(Stats), *msgspec.structs.fields(ParticipantStats))
    if field.type in (Summary, Summary | None)
}


def _columns(fields: Sequence[str]) -> Iterator[str]:
    for field in fields:
        if field in _SUMMARY_FIELDS:
            yield from (f"{field}_{part}" for part in Summary.__struct_fields__)
        else:
            yield "participant" if field == "name" else field


def _cells(record: Result, fields: Sequence[str]) -> Iterator[Cell]:
    for field in fields:
        value = getattr(record, field)
        if field in _SUMMARY_FIELDS:
            yield from (getattr(value, part, None) for part in Summary.__struct_fields__)
        else:
            yield value
