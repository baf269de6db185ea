"""A batch's folder as a whole: its list of recordings, its tables and its index page."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from turnscope.analysis.pipeline import Analysis
from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Result, Table
from turnscope.io.files import read_text
from turnscope.io.formats import csv, stored
from turnscope.io.names import as_folder
from turnscope.io.tables.metadata import Metadata
from turnscope.report.index import Summary

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("recordings", "participants", "transitions")
FILES = ("batch.json", "index.html", "failures.csv", *(f"{name}.csv" for name in TABLES))


class Entry(Result, frozen=True):
    recording: str
    folder: str | None
    """Within the batch's folder. None if the recording failed."""
    error: str | None = None


class Skipped(Result, frozen=True):
    file: str
    reason: str


class _Listing(stored.Versioned, frozen=True):
    recordings: list[Entry]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Batch:
    folder: Path
    recordings: list[Entry]
    skipped: list[Skipped]
    """Files that were not taken for recordings."""
    reused: int = 0
    """How many recordings an earlier run had done."""
    notes: tuple[str, ...] = ()

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Batch:
        path = Path(folder, "batch.json")
        listing = stored.decode(path, read_text(path), _Listing)
        if any(entry.folder and entry.folder != as_folder(entry.folder) for entry in listing.recordings):
            raise InputError("names a folder that is not one of the batch's", path)
        return cls(Path(folder), listing.recordings, listing.skipped)

    @property
    def failures(self) -> list[Entry]:
        return [entry for entry in self.recordings if entry.error]

    def analyses(self) -> Iterator[Analysis]:
        return (Analysis.open(self.folder / entry.folder) for entry in self.recordings if entry.folder)

    def to_pandas(self, table: str = "recordings") -> pd.DataFrame:
        """One of the three tables, with any metadata."""
        if table not in TABLES:
            raise InputError(f"there is no table {quoted(table)}; choose from {', '.join(TABLES)}")
        return csv.data_frame(read_text(self.folder / f"{table}.csv"))

    def files(self, summaries: list[Summary], metadata: Metadata | None, title: str) -> dict[str, str]:
        from turnscope.report.page import render_index

        texts = {}
        for name in TABLES:
            tables = (summary.table(name) for summary in summaries)
            texts[f"{name}.csv"] = (
                csv.render_tables(map(metadata.joined, tables) if metadata else tables) or "recording\n"
            )
        failures = [(entry.recording, entry.error or "") for entry in self.failures]
        folders = [entry.folder for entry in self.recordings if entry.folder]
        return {
            **texts,
            "failures.csv": csv.render_table(Table(["recording", "error"], failures)),
            "index.html": render_index(title, summaries, folders, failures, [(x.file, x.reason) for x in self.skipped]),
            "batch.json": _Listing(stored.FORMAT_VERSION, self.recordings, self.skipped).to_json(),
        }
