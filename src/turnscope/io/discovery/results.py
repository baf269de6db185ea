"""Telling turnscope's own results from a user's files in the same folder."""

from pathlib import Path

from turnscope.io.receipts import was_edited

ACTIVITY_FILES = ("activity.rttm", "activity.TextGrid", "activity.csv")
_TABLES = (
    *("recordings", "participants", "transitions", "turns", "follows", "degrees", "degree_transitions"),
    *("perplexity", "acts", "humour", "hotspots"),
)
ANALYSIS_FILES = ("analysis.json", "report.html", "activity.uem", *ACTIVITY_FILES, *(f"{name}.csv" for name in _TABLES))
BATCH_FILES = ("batch.json", "index.html", "failures.csv", "recordings.csv", "participants.csv", "transitions.csv")


def results_among(files: list[Path]) -> list[Path]:
    """Those of one folder's files that an analysis or a batch wrote."""
    names = {file.name for file in files}
    written = set[str]()
    if {"analysis.json", "report.html"} <= names:
        written.update(ANALYSIS_FILES)
    if {"batch.json", "index.html"} <= names:
        written.update(BATCH_FILES)
    return [file for file in files if file.name in written]


def timings_of_analysis(folder: Path) -> list[Path]:
    """The file that stands for the analysis in a folder. Timings that someone corrected go before the stored ones."""
    edited = [folder / name for name in ACTIVITY_FILES if was_edited(folder / name)]
    return edited or [folder / "analysis.json"]
