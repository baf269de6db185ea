"""Rebuilding the tiers of a table that Praat or ELAN exported, with a column of tiers or a column for each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from turnscope.io.annotations.records import is_number
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.annotations.transcript import Transcripts
from turnscope.io.tables.header import ELAN_TIME_TITLE, TIME_ROLES
from turnscope.io.tables.timed import TimedTable
from turnscope.io.tiers.conversion import add_tiers, check_tier_count
from turnscope.io.tiers.tiermap import Entry, Tier

_ELAN_FILE_TITLES = {"file", "file path", "filename"}
_MOST_ROWS = 0.9
"""A column that is filled in this share of the rows is one that every row is meant to have."""
_MAX_SHARED_ROWS = 0.5
"""The share of rows in which several people's columns may be filled at once."""


class _Annotation(NamedTuple):
    recording: str
    tier: str
    participant: str
    entry: Entry


def find_tier_columns(table: TimedTable) -> list[int]:
    """Return the indices of the columns that each hold one tier, in a table where the filled one says who speaks.

    ELAN's titles give such a table away. In any other, columns of text take turns in being filled.
    """
    by_role = table.by_role
    is_elan = by_role["start"].index == 0 and bool(ELAN_TIME_TITLE.fullmatch(by_role["start"].title.strip()))
    if "tier" in by_role or any(_is_full(table.cells(role)) for role in ("speaker", "label") if role in by_role):
        return []
    if not is_elan and any(role in by_role for role in ("speaker", "label", "text", "channel")):
        return []
    taken = {by_role[role].index for role in (*TIME_ROLES, "recording") if role in by_role}
    indices = [index for index, title in enumerate(table.header) if index not in taken and _may_be_tier(title)]
    check_tier_count(len(indices))
    columns = {index: table.cells_at(index) for index in indices}
    if is_elan:
        # Columns that are all filled in every row describe those rows, as a speaker and a text do.
        full_count = sum(map(all, columns.values()))
        partial_count = sum(map(any, columns.values())) - full_count
        return indices if partial_count > 1 or partial_count == full_count == 1 else []

    partial = {index: cells for index, cells in columns.items() if _holds_text(cells) and not all(cells)}
    filled_counts = [sum(map(bool, cells)) for cells in zip(*partial.values(), strict=True)]
    take_turns = sum(count > 1 for count in filled_counts) <= _MAX_SHARED_ROWS * len(filled_counts)
    return list(partial) if len(partial) > 1 and _is_full(filled_counts) and take_turns else []


def add_table_tiers(transcripts: Transcripts, table: TimedTable, tier_indices: list[int], choice: TierChoice) -> None:
    """Add the tiers in the columns at `tier_indices` or, without any, those that the column of tiers names."""
    entries = defaultdict[str, defaultdict[tuple[str, str], list[Entry]]](lambda: defaultdict(list))
    for recording, name, participant, entry in _by_column(table, tier_indices) if tier_indices else _by_row(table):
        tier_entries = entries[recording][name, participant]
        if entry[2]:
            tier_entries.append(entry)
    for recording, entries_by_tier in entries.items():
        check_tier_count(len(entries_by_tier))
        transcript = transcripts.of(recording)
        add_tiers(transcript, _with_parents(_tiers(entries_by_tier)), choice)
        if transcript.impossible:
            lines = (number for number, _ in table.rows)
            transcript.locate_impossible(dict(zip(zip(table.starts, table.ends, strict=True), lines, strict=True)))


def _may_be_tier(title: str) -> bool:
    title = title.strip()
    return bool(title) and not ELAN_TIME_TITLE.fullmatch(title) and title.lower() not in _ELAN_FILE_TITLES


def _is_full(cells: list[str] | list[int]) -> bool:
    return sum(map(bool, cells)) >= _MOST_ROWS * len(cells)


def _holds_text(cells: list[str]) -> bool:
    return any(cell and not is_number(cell) for cell in cells)


def _by_column(table: TimedTable, indices: list[int]) -> Iterator[_Annotation]:
    recordings = table.recordings()
    for index in indices:
        name = table.header[index].strip()
        for recording, start, end, text in zip(
            recordings, table.starts, table.ends, table.cells_at(index), strict=True
        ):
            if text:
                yield _Annotation(recording, name, "", (start, end, text))


def _by_row(table: TimedTable) -> Iterator[_Annotation]:
    texts = table.cells("text" if "text" in table.by_role else "label")
    if not any(texts):
        texts = ["?"] * len(texts)  # without any labels, every row is speech that is not transcribed
    entries = zip(table.starts, table.ends, texts, strict=True)
    return map(_Annotation, table.recordings(), table.cells("tier"), table.speakers(), entries, strict=True)


def _tiers(entries: dict[tuple[str, str], list[Entry]]) -> list[Tier]:
    """Make the tiers. One that several people share becomes one for each, named as in ELAN: `words@Ann`."""
    participants = defaultdict[str, list[str]](list)
    for name, participant in entries:
        participants[name].append(participant)
    tiers = []
    for (name, participant), tier_entries in entries.items():
        is_shared = participant and len(participants[name]) > 1
        tiers.append(Tier(f"{name}@{participant}" if is_shared else name, tier_entries, participant))
    return tiers


def _with_parents(tiers: list[Tier]) -> list[Tier]:
    """Restore what an export loses: `xds@MOT` depends on `MOT` if it only repeats its times. Parents come first."""
    by_name = {tier.name: tier for tier in tiers if "@" not in tier.name}
    for tier in tiers:
        _, at_sign, parent_name = tier.name.rpartition("@")
        parent = by_name.get(parent_name) if at_sign else None
        if parent and {entry[:2] for entry in tier.entries} <= {entry[:2] for entry in parent.entries}:
            tier.parent = parent
            tier.own_times = False
    return sorted(tiers, key=lambda tier: tier.parent is not None)
