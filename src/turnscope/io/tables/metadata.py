"""A user's own columns about recordings and participants, to be joined into the tables of a batch."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Cell, Table
from turnscope.io.files import naming, read_text
from turnscope.io.names import recording_key, unguarded
from turnscope.io.tables.header import Column, roles
from turnscope.io.tables.text import read_table

_PEOPLE = re.compile(r"participant|speaker|talker|person", re.IGNORECASE)  # here a name or a role is the user's own
_NEGATIVE = re.compile(r"-\d{1,15}(\.\d+)?")


@dataclass(frozen=True)
class Metadata:
    titles: list[str]
    values: dict[tuple[str, str], list[str]]
    """By recording and participant, either of which may be empty."""
    spelled: dict[str, str]
    """Each recording as the file has it."""

    @classmethod
    def read(cls, path: Path) -> Metadata:
        with naming(path):
            if (table := read_table(read_text(path), _columns)) is None:
                raise InputError("no header row found: metadata needs a column called recording, and one of its own")
            header, where = table[0], _columns(table[0])
            own = [i for i, title in enumerate(header) if title.strip() and i not in {c.index for c in where.values()}]
            values, spelled = dict[tuple[str, str], list[str]](), {}
            for number, cells in table[1]:
                row = [unguarded(cell.strip()) for cell in cells] + [""] * len(header)
                recording, person = (
                    row[where[role].index] if role in where else "" for role in ("recording", "speaker")
                )
                if not recording and not person:
                    raise InputError("the row names no recording", line=number)
                spelled[recording_key(recording)] = recording
                if (
                    values.setdefault((recording_key(recording), recording_key(person)), given := [row[i] for i in own])
                    != given
                ):
                    raise InputError(
                        f"an earlier row says something else of {quoted(person or recording)}", line=number
                    )
        return cls([header[index].strip() for index in own], values, spelled)

    def for_recordings(self, names: Sequence[str]) -> tuple[Metadata, list[str]]:
        """With files' names taken for their recordings', and the recordings that are none of `names`."""
        known = {"", *map(recording_key, names)}
        keys = {key: key if key in known else recording_key(Path(name).stem) for key, name in self.spelled.items()}
        values = {(keys[recording], person): row for (recording, person), row in self.values.items()}
        return Metadata(self.titles, values, {}), [self.spelled[key] for key, own in keys.items() if own not in known]

    @cached_property
    def _of_recordings(self) -> tuple[list[int], dict[str, list[str]]]:
        """The columns that describe whole recordings, and their values.

        A column that is only given by participant is one of them if it is the same for all of each recording.
        """
        columns, rows = range(len(self.titles)), defaultdict[str, list[list[str]]](list)
        for (recording, _), row in self.values.items():
            rows[recording].append(row)
        seen = {recording: [{row[c] for row in own} - {""} for c in columns] for recording, own in rows.items()}
        even = [all(len(own[c]) <= bool(recording) for recording, own in seen.items()) for c in columns]
        stated = {c for (_, person), row in self.values.items() if not person for c in columns if row[c]}
        values = {recording: [max(own[c], default="") * even[c] for c in columns] for recording, own in seen.items()}
        return [c for c in columns if even[c] or c in stated], values

    def joined(self, table: Table) -> Table:
        """Given the rows of one recording. A table without participants gets only the columns of whole recordings."""
        kept, whole = self._of_recordings
        place = table.columns.index("participant") if "participant" in table.columns else None
        kept = kept if place is None else list(range(len(self.titles)))

        @cache
        def cells(name: str, participant: str) -> list[Cell]:
            recording, person = recording_key(name), recording_key(participant)
            rows = [*map(self.values.get, ((recording, person), ("", person), (recording, ""))), whole.get(recording)]
            return [_cell(next((row[c] for row in rows if row and row[c]), "")) for c in kept]

        titles = ["metadata_" * (self.titles[c] in table.columns) + self.titles[c] for c in kept]
        rows = [[*row, *cells(row[0], "" if place is None else row[place])] for row in table.rows]
        return Table([*table.columns, *titles], rows)


def _columns(header: Sequence[str]) -> dict[str, Column]:
    found = {role: column for role, column in roles(header).items() if role in ("recording", "speaker")}
    if "speaker" in found and not _PEOPLE.search(found["speaker"].title):
        del found["speaker"]
    return found if sum(bool(title.strip()) for title in header) > len(found) else {}


def _cell(text: str) -> Cell:
    """A negative number would otherwise be guarded like a formula."""
    return (float(text) if "." in text else int(text)) if _NEGATIVE.fullmatch(text) else text
