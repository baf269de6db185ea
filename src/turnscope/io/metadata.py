"""A user's own columns about recordings and participants, to be joined into the tables of a batch."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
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
            values, spelled = {}, {}
            for number, cells in table[1]:
                row = [unguarded(cell.strip()) for cell in cells] + [""] * len(header)
                recording, person = (row[where[role].index] if role in where else "" for role in ("recording", "speaker"))
                if not recording and not person:
                    raise InputError("the row names no recording", line=number)
                spelled[recording_key(recording)] = recording
                if values.setdefault((recording_key(recording), recording_key(person)), given := [row[i] for i in own]) != given:
                    raise InputError(f"an earlier row says something else of {quoted(person or recording)}", line=number)
        return cls([header[index].strip() for index in own], values, spelled)

    def for_recordings(self, names: Sequence[str]) -> tuple[Metadata, list[str]]:
        """With files' names taken for their recordings', and the recordings that are none of `names`."""
        known = {"", *map(recording_key, names)}
        keys = {key: key if key in known else recording_key(Path(name).stem) for key, name in self.spelled.items()}
        values = {(keys[recording], person): row for (recording, person), row in self.values.items()}
        return Metadata(self.titles, values, {}), [self.spelled[key] for key, own in keys.items() if own not in known]

    def joined(self, table: Table) -> Table:
        """A table without participants gets the columns that have one value for each whole recording."""
        whole, seen = dict[str, list[str]](), defaultdict[str, list[list[str]]](list)
        for (recording, _), row in self.values.items():
            seen[recording].append(row)
        columns = range(len(self.titles))
        if "participant" not in table.columns:
            stated = {c for (_, person), row in self.values.items() for c in columns if row[c] and not person}
            varies = {c for key, rows in seen.items() for c in columns if len({row[c] for row in rows} - {""}) > bool(key)}
            kept = [c for c in columns if c in stated or c not in varies]
            whole = {key: [next(filter(None, (row[c] for row in rows)), "") * (c not in varies) for c in columns] for key, rows in seen.items()}
        else:
            kept = list(columns)
        place, found, rows = table.columns.index("participant") if "participant" in table.columns else 0, {}, []
        for row in table.rows:
            if (key := (row[0], row[place])) not in found:
                recording, person = recording_key(str(row[0])), recording_key(str(row[place])) * bool(place)
                choices = [self.values.get(one) for one in ((recording, person), ("", person), (recording, ""))]
                given = [one for one in (*choices, whole.get(recording)) if one]
                found[key] = [_cell(next(filter(None, (one[c] for one in given)), "")) for c in kept]
            rows.append([*row, *found[key]])
        return Table([*table.columns, *("metadata_" * (self.titles[c] in table.columns) + self.titles[c] for c in kept)], rows)


def _columns(header: Sequence[str]) -> dict[str, Column]:
    found = {role: column for role, column in roles(header).items() if role in ("recording", "speaker")}
    if "speaker" in found and not _PEOPLE.search(found["speaker"].title):
        del found["speaker"]
    return found if sum(bool(title.strip()) for title in header) > len(found) else {}


def _cell(text: str) -> Cell:
    """A negative number would otherwise be guarded like a formula."""
    return (float(text) if "." in text else int(text)) if _NEGATIVE.fullmatch(text) else text
