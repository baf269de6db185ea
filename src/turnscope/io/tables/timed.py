"""A table of timings with its times read, and an account of what was made of its columns."""

import re

from turnscope.core.errors import counted
from turnscope.io.annotations.layout import Part
from turnscope.io.annotations.transcript import name_lines
from turnscope.io.names import strip_formula_guard
from turnscope.io.tables.header import ELAN_TIME_TITLE, TIME_ROLES
from turnscope.io.tables.text import TextTable
from turnscope.io.tables.times import find_summaries, guess_unit, read_times, titled_unit
from turnscope.io.tables.units import unit_name

_GAP_CORPUS_SPEAKER = re.compile(r"\d+\.(\D+)\.\d+")  # group, speaker and utterance, as in `9.Green.1`

_USES = {
    "text": "text, to tell speech from laughter and noise",
    "behaviour": "behaviour: a row is speech unless this names something else",
    "label": "label: the speaker or the behaviour",
    "channel": "speaker, if nothing else names one",
}


class TimedTable(TextTable):
    """A table of timings without its totals. `time_unit` is the user's, for the columns whose titles state none."""

    def __init__(self, table: TextTable, time_unit: float | None) -> None:
        stated_unit = titled_unit(table.by_role) or time_unit
        self.unit = stated_unit or guess_unit(table)
        self._unit_is_guessed = not stated_unit and self.unit != 1
        self.starts, self.ends = read_times(table, self.unit)
        rows = table.rows.copy()
        other_lines = table.other_lines.copy()
        for index in sorted(find_summaries(table, self.starts, self.ends), reverse=True):
            number, _ = rows.pop(index)
            other_lines.append(number)
            del self.starts[index], self.ends[index]
        super().__init__(table.header, table.by_role, rows, sorted(other_lines), table.format)

    def recordings(self) -> list[str]:
        """Return each row's recording. ELAN gives it as the name of its own file."""
        cells = self.cells("recording")
        names = {cell: strip_formula_guard(cell).removesuffix(".eaf") for cell in set(cells)}
        return [names[cell] for cell in cells]

    def speakers(self) -> list[str]:
        """Return each row's cell in the column of speakers, as a name."""
        cells = self.cells("speaker")
        names = {cell: strip_formula_guard(cell) for cell in set(cells)}
        if all(_GAP_CORPUS_SPEAKER.fullmatch(name) for name in names.values() if name):
            names = {cell: _GAP_CORPUS_SPEAKER.sub(r"\1", name) for cell, name in names.items()}
        return [names[cell] for cell in cells]

    def parts(self, tier_indices: list[int]) -> list[Part]:
        """Say what was made of each column. Those at `tier_indices` are described as tiers instead."""
        uses = {column.index: _USES.get(role, role) for role, column in self.by_role.items()}
        for role in TIME_ROLES:
            if column := self.by_role.get(role):
                uses[column.index] = f"{role}, in {unit_name(column.unit or self.unit)}"
        parts = []
        for index in sorted(set(range(len(self.header))).difference(tier_indices)):
            title = self.header[index].strip()
            reason = "another column has the same time" if ELAN_TIME_TITLE.fullmatch(title) else "it has no known role"
            if title or index in uses:
                parts.append(Part("column", title or str(index + 1), uses.get(index, f"left out: {reason}")))
        return parts

    def notes(self) -> list[str]:
        """Say what was decided and left out in the table as a whole."""
        notes = []
        if self._unit_is_guessed:
            notes.append(f"The times were read as {unit_name(self.unit)}.")
        if self.other_lines:
            rows = counted(len(self.other_lines), "row") + name_lines(self.other_lines)
            notes.append(f"Left out as headings, comments or totals: {rows}.")
        return notes
