"""The CPU time of reading, measuring and scoring timings, beside the peers: python -m benchmarks.timings_speed

Commands are timed as whole processes, and Python calls in a warm process. Each figure is the best of three.
"""

from benchmarks.timing import HEADER, cpu_seconds, process, row

# isort: split
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pympi
import spyder
import webvtt
from praatio import textgrid

import turnscope as ts
from benchmarks.scoring import simulate_diariser
from training.corpora import data_folder
from turnscope.io.formats.nist import rttm

SHORT_LINES = 500
LONG_LINES = 100_000

SPANS_PER_PARTICIPANT = 5_000
SPAN_AND_PAUSE_SECONDS = (0.1, 2.8)
"""The range of their lengths, which makes that many spans last four hours."""

PYANNOTE_STATS = """
import sys
from pyannote.database.util import load_rttm
for annotation in load_rttm(sys.argv[1]).values():
    talkspurts = annotation.support(collar=0.2)
    talkspurts.chart(), talkspurts.get_overlap().duration()
"""
SPYDER_SCORE = "from spyder.der import compute_der_from_rttm as main; main()"


def write_ami_rttm(folder: Path, line_count: int) -> Path:
    """Write the first lines of the AMI meetings' RTTM files as one, repeated under new names if there are too few."""
    paths = sorted((data_folder() / "corpora/ami-rttm/only_words/rttms").glob("*/*.rttm"))
    originals = [line for path in paths for line in path.read_text().splitlines(keepends=True)]
    lines = []
    for index, line in enumerate(islice(cycle(originals), line_count)):
        repetition = index // len(originals)
        lines.append(f"SPEAKER {repetition}{line.removeprefix('SPEAKER ')}")
    target = folder / f"only_words-{line_count}.rttm"
    target.write_text("".join(lines))
    return target


def time_stats(path: Path, size: str) -> None:
    """Print the rows for `stats`, as a command and as a call."""

    def turnscope_call() -> object:
        return [ts.stats(talk) for talk in ts.load_all(path)]

    def pyannote_call() -> None:
        sys.argv[1:] = [str(path)]
        exec(PYANNOTE_STATS, {})

    command = process("-m", "turnscope", "stats", path, "--json")
    row(f"`turnscope stats`, {size}", command, "pyannote", process("-c", PYANNOTE_STATS, path))
    row(f"`ts.load_all` and `ts.stats`, {size}", turnscope_call, "pyannote", pyannote_call)


def time_score(reference: Path, size: str) -> None:
    """Print the rows for `score`, as a command and as a call."""
    hypothesis = simulate_diariser(reference, reference.parent)

    def turnscope_call() -> object:
        return list(map(ts.score, ts.load_all(reference), ts.load_all(hypothesis), strict=True))

    def spyder_call() -> object:
        return spyder.DER(read_for_spyder(reference), read_for_spyder(hypothesis))

    command = process("-m", "turnscope", "score", reference, hypothesis)
    row(f"`turnscope score`, {size}", command, "spyder", process("-c", SPYDER_SCORE, reference, hypothesis))
    row(f"`ts.load_all` and `ts.score`, {size}", turnscope_call, "spyder", spyder_call)


def read_for_spyder(path: Path) -> dict[str, list[tuple[str, float, float]]]:
    """Return each recording's speaker, start and end for every line of an RTTM file."""
    turns = {}
    for line in path.read_text().splitlines():
        _, recording, _, start, duration, _, _, speaker, _, _ = line.split()
        turns.setdefault(recording, []).append((speaker, float(start), float(start) + float(duration)))
    return turns


def time_bulk_parsing(path: Path, size: str) -> None:
    """Print what parsing a long RTTM file in bulk gains over the reader's own way with short files."""

    def line_by_line() -> object:
        with patch.object(rttm, "BULK_CHARACTERS", sys.maxsize):
            return ts.load_all(path)

    row(f"`ts.load_all`, {size} parsed in bulk", partial(ts.load_all, path), "itself, line by line", line_by_line)


def time_readers(folder: Path) -> None:
    """Print the rows for other formats, on four hours of four people in 20,000 spans."""
    lengths = np.random.default_rng(0).uniform(*SPAN_AND_PAUSE_SECONDS, (4, 2 * SPANS_PER_PARTICIPANT))
    edges = np.cumsum(lengths, axis=1).round(3)
    talk = ts.Conversation({name: times.reshape(-1, 2) for name, times in zip("ABCD", edges, strict=True)})
    peers = {
        "TextGrid": ("praatio", partial(textgrid.openTextgrid, includeEmptyIntervals=False)),
        "eaf": ("pympi-ling", pympi.Eaf),
        "vtt": ("webvtt-py", webvtt.read),
    }
    for suffix, (peer, peer_read) in peers.items():
        path = folder / f"talk.{suffix}"
        ts.save(talk, path)
        row(f"`ts.load`, 20,000 spans as .{suffix}", partial(ts.load, path), peer, partial(peer_read, str(path)))


def time_scaling(folder: Path) -> None:
    """Print how much longer each command takes on ten times as many lines."""
    references = [write_ami_rttm(folder, line_count) for line_count in (LONG_LINES, 10 * LONG_LINES)]
    for command in ("stats", "score"):
        seconds = []
        for reference in references:
            paths = [reference] if command == "stats" else [reference, simulate_diariser(reference, folder)]
            seconds.append(cpu_seconds(process("-m", "turnscope", command, *paths, "--json")))
        print(f"`turnscope {command}` on ten times as many lines takes {seconds[1] / seconds[0]:.1f} times as long.")


def main() -> None:
    print(HEADER)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        paths = {line_count: write_ami_rttm(folder, line_count) for line_count in (SHORT_LINES, LONG_LINES)}
        for line_count, path in paths.items():
            time_stats(path, f"{line_count:,} lines")
            time_score(path, f"{line_count:,} lines a side")
        time_bulk_parsing(paths[LONG_LINES], f"{LONG_LINES:,} lines")
        time_readers(folder)
        time_scaling(folder)


if __name__ == "__main__":
    main()
