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
from turnscope.report.index import RecordingSummary

if TYPE_CHECKING:
    import pandas as pd

TABLES = ("recordings", "participants", "transitions")


class Entry(Result, frozen=True):
    """One recording of a batch."""

    recording: str
    """Its name."""
    folder: str | None
    """Its analysis folder, within the batch's. None if it failed."""
    error: str | None = None
    """Why it failed, if it did."""


class Skipped(Result, frozen=True):
    """A file that was not taken for a recording."""

    file: str
    """Its path below the batch's root."""
    reason: str
    """Why it was not."""


class _Listing(stored.Versioned, frozen=True):
    recordings: list[Entry]
    skipped: list[Skipped]


@dataclass(frozen=True)
class Batch:
    """The results of `batch`: a folder for each recording, and tables of them all.

    Examples:
        >>> ts.save(ts.simulate(3, 60, seed=0), "corpus/first.rttm")
        >>> _ = ts.batch("corpus", "results", jobs=1)
        >>> ts.Batch.open("results").to_pandas("participants").shape[0]
        3
    """

    folder: Path
    """Where the results are."""
    recordings: list[Entry]
    """Every recording that was found, with those that failed."""
    skipped: list[Skipped]
    """The files that were not taken for recordings."""
    reused: int = 0
    """How many recordings an earlier run had done."""
    notes: tuple[str, ...] = ()
    """What the user should know about the run, such as metadata that matched no recording."""

    @classmethod
    def open(cls, folder: str | PathLike[str]) -> Batch:
        """Read back the results of an earlier run.

        Args:
            folder: The output folder of `batch`.
        """
        path = Path(folder, "batch.json")
        listing = stored.decode(path, read_text(path), _Listing)
        if any(entry.folder and entry.folder != as_folder(entry.folder) for entry in listing.recordings):
            raise InputError("names a folder that is not one of the batch's", path)
        return cls(Path(folder), listing.recordings, listing.skipped)

    @property
    def failures(self) -> list[Entry]:
        """The recordings that could not be analysed."""
        return [entry for entry in self.recordings if entry.error]

    def analyses(self) -> Iterator[Analysis]:
        """Open the analysis of each recording that did not fail, one at a time."""
        return (Analysis.open(self.folder / entry.folder) for entry in self.recordings if entry.folder)

    def to_pandas(self, table: str = "recordings") -> pd.DataFrame:
        """One of the batch's tables, with any metadata.

        Args:
            table: `recordings`, `participants` or `transitions`.
        """
        if table not in TABLES:
            raise InputError(f"there is no table {quoted(table)}; choose from {', '.join(TABLES)}")
        return csv.read_data_frame(read_text(self.folder / f"{table}.csv"))

    def files(self, summaries: list[RecordingSummary], metadata: Metadata | None, title: str) -> dict[str, str]:
        """The text of each of the batch's own files."""
        from turnscope.report.page import render_index

        texts = {}
        for name in TABLES:
            tables = (summary.table(name) for summary in summaries)
            text = csv.render_tables(map(metadata.join, tables) if metadata else tables)
            texts[f"{name}.csv"] = text or "recording\n"
        skipped = [(entry.file, entry.reason) for entry in self.skipped]
        failures = [(entry.recording, entry.error or "") for entry in self.failures]
        folders = [entry.folder for entry in self.recordings if entry.folder]
        return {
            **texts,
            "failures.csv": csv.render_table(Table(["recording", "error"], failures)),
            "index.html": render_index(title, summaries, folders, failures, skipped),
            "batch.json": _Listing(stored.FORMAT_VERSION, self.recordings, self.skipped).to_json(),
        }
