"""What `stats` returns. docs/measures.md defines every field. Times are seconds; None is "not available"."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Cell, Result, Table
from turnscope.core.spans import Ticks
from turnscope.core.time import TICKS_PER_SECOND

if TYPE_CHECKING:
    import pandas as pd


class Summary(Result, frozen=True):
    """How many durations there were, and how they are spread. Percentiles interpolate linearly."""

    count: int
    mean: float | None = None
    median: float | None = None
    p90: float | None = None
    p99: float | None = None

    @classmethod
    def of(cls, durations: Ticks) -> Summary:
        if not (count := len(durations)):
            return cls(0)
        percentiles = np.interp(np.array([0.5, 0.9, 0.99]) * (count - 1), np.arange(count), np.sort(durations))
        values = (int(durations.sum()) / count, *percentiles.tolist())
        return cls(count, *(round(value) / TICKS_PER_SECOND for value in values))


class Histogram(Result, frozen=True):
    """`counts[i]` values lie from `edges[i]` up to, but not including, `edges[i + 1]`."""

    edges: list[float]
    counts: list[int]
    below: int
    above: int


class ParticipantStats(Result, frozen=True, kw_only=True):
    name: str
    speech_seconds: float
    talk_share: float | None
    talkspurts: int
    turns: int
    longest_monologue: float
    short_feedback: int
    overlaps_started: int | None
    overlaps_won: int | None
    overlaps_lost: int | None
    times_interrupted: int | None
    response_time: Summary
    time_to_stop: Summary | None
    laughter_seconds: float | None
    laughs: int | None


class Turn(Result, frozen=True, gc=False):
    participant: str
    start: float
    end: float


class Transfer(Result, frozen=True, gc=False):
    """The floor passes from `speaker`, whose turn ends at `time`, to `next`, who starts `offset` later."""

    time: float
    speaker: str
    next: str
    offset: float


class Follows(Result, frozen=True):
    speaker: str
    next: str
    count: int


class Degrees(Result, frozen=True):
    """Seconds of one behaviour: summed over people, by anyone, and by exactly so many at once."""

    behaviour: str
    participant_seconds: float
    seconds: float
    one: float
    two: float
    three: float
    four_or_more: float


class DegreeTransition(Result, frozen=True):
    """From a frame with `before` people active to one with `after`, of whom `both` were active in each."""

    behaviour: str
    step: float
    before: int
    both: int
    after: int
    count: int
    probability: float


class Stats(Result, frozen=True, kw_only=True):
    """The turn-taking statistics of one conversation."""

    recording: str
    duration: float
    bridge: float
    talk_seconds: float
    silence_seconds: float
    overlap_seconds: float
    balance: float | None
    pauses: Summary
    gaps: Summary
    within_overlaps: Summary | None
    between_overlaps: Summary | None
    floor_transfer_offset: Summary
    offset_histogram: Histogram
    participants: list[ParticipantStats]
    follows: list[Follows]
    turns: list[Turn]
    transitions: list[Transfer]
    notes: list[str]
    laugh_bouts: Summary | None = None
    between_bouts: Summary | None = None
    laugh_islands: Summary | None = None
    between_islands: Summary | None = None
    degrees: list[Degrees] | None = None
    degree_transitions: list[DegreeTransition] | None = None

    def tables(self) -> dict[str, Table]:
        """The tidy tables that `analyze` writes, by name."""
        return {name: self.table(name) for name in TABLES}

    def table(self, name: str = "participants") -> Table:
        if name not in TABLES:
            raise InputError(f"there is no table {quoted(name)}; choose from {', '.join(TABLES)}")
        kind = TABLES[name]
        records: Sequence[Result] = [self] if kind is Stats else getattr(self, name) or []
        fields = [field for field in kind.__struct_fields__ if kind is not Stats or field not in _NOT_CELLS]
        columns = [column for field in fields for column in _columns(field)]
        rows = [[self.recording, *_cells(record, fields)] for record in records]
        return Table(["recording", *("participant" if c == "name" else c for c in columns)], rows)

    def to_pandas(self, table: str = "participants") -> pd.DataFrame:
        """One of the tables that `analyze` writes, as a data frame."""
        return self.table(table).to_pandas()

    def _repr_html_(self) -> str:
        table = self.table()
        plain = [
            place
            for place, column in enumerate(table.columns)
            if place and not column.endswith(("_count", "_mean", "_p90", "_p99"))
        ]
        return Table(
            [table.columns[place] for place in plain], [[row[place] for place in plain] for row in table.rows]
        )._repr_html_()

    def __repr__(self) -> str:
        talk = ", ".join(f"{person.name}: {person.speech_seconds:.1f} s" for person in self.participants)
        return f"<Stats {self.recording!r}: {len(self.turns)} turns in {self.duration:.1f} s; {talk}>"


TABLES: dict[str, type[Result]] = {
    "recordings": Stats,
    "participants": ParticipantStats,
    "transitions": Transfer,
    "turns": Turn,
    "follows": Follows,
    "degrees": Degrees,
    "degree_transitions": DegreeTransition,
}
_NOT_CELLS = {"recording", "offset_histogram", "notes", *TABLES}
_SUMMARIES = {
    field.name
    for kind in (Stats, ParticipantStats)
    for field in msgspec.structs.fields(kind)
    if field.type in (Summary, Summary | None)
}


def _columns(field: str) -> list[str]:
    return [f"{field}_{part}" for part in Summary.__struct_fields__] if field in _SUMMARIES else [field]


def _cells(record: Result, fields: list[str]) -> Iterator[Cell]:
    for field in fields:
        value = getattr(record, field)
        if field in _SUMMARIES:
            yield from (getattr(value, part, None) for part in Summary.__struct_fields__)
        else:
            yield value
