"""The CPU time of reading, measuring and scoring timings, beside the peers: python -m benchmarks.timings_speed

Commands are timed as whole processes, and Python calls in a warm process. Each figure is the best of three.
"""

from benchmarks.timing import HEADER, cpu_seconds, process, row

# isort: split
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pympi
import spyder
import webvtt
from praatio import textgrid

import turnscope as ts
from benchmarks.scoring import diarised
from training.corpora import data_folder

PYANNOTE = """
import sys
from pyannote.database.util import load_rttm
for annotation in load_rttm(sys.argv[1]).values():
    talkspurts = annotation.support(collar=0.2)
    talkspurts.chart(), talkspurts.get_overlap().duration()
"""
SPYDER = "from spyder.der import compute_der_from_rttm as main; main()"


def ami(folder: Path, lines: int) -> Path:
    """The first lines of the AMI meetings' RTTM files, repeated under new names if there are too few."""
    paths = sorted((data_folder() / "corpora/ami-rttm/only_words/rttms").glob("*/*.rttm"))
    records = [line.split(" ", 1)[1] for path in paths for line in path.read_text().splitlines(keepends=True)]
    target = folder / f"only_words-{lines}.rttm"
    target.write_text("".join(f"SPEAKER {n // len(records)}{records[n % len(records)]}" for n in range(lines)))
    return target


def statistics(path: Path, job: str) -> None:
    def peer() -> None:
        sys.argv[1:] = [str(path)]
        exec(PYANNOTE, {})

    ours = process("-m", "turnscope", "stats", path, "--json")
    row(f"`turnscope stats`, {job}", ours, "pyannote", process("-c", PYANNOTE, path))
    row(f"`ts.load_all` and `ts.stats`, {job}", lambda: list(map(ts.stats, ts.load_all(path))), "pyannote", peer)


def scoring(reference: Path, job: str) -> None:
    paths = reference, diarised(reference, reference.parent)

    def peer() -> object:
        sides: list[dict] = [{}, {}]
        for side, path in zip(sides, paths, strict=True):
            for f in map(str.split, path.read_text().splitlines()):
                side.setdefault(f[1], []).append((f[7], float(f[3]), float(f[3]) + float(f[4])))
        return spyder.DER(*sides)

    row(
        f"`turnscope score`, {job}",
        process("-m", "turnscope", "score", *paths),
        "spyder",
        process("-c", SPYDER, *paths),
    )
    row(
        f"`ts.load_all` and `ts.score`, {job}",
        lambda: list(map(ts.score, *map(ts.load_all, paths), strict=False)),
        "spyder",
        peer,
    )


def readers(folder: Path) -> None:
    """Four hours of four people, in 20,000 spans."""
    edges = np.cumsum(np.random.default_rng(0).uniform(0.1, 2.8, (4, 10_000)), axis=1).round(3)
    talk = ts.Conversation({name: times.reshape(-1, 2) for name, times in zip("ABCD", edges, strict=True)})
    peers = {
        "TextGrid": ("praatio", lambda path: textgrid.openTextgrid(path, False)),
        "eaf": ("pympi-ling", pympi.Eaf),
        "vtt": ("webvtt-py", webvtt.read),
    }
    for suffix, (peer, read) in peers.items():
        ts.save(talk, path := folder / f"talk.{suffix}")
        row(f"`ts.load`, 20,000 spans as .{suffix}", partial(ts.load, path), peer, partial(read, str(path)))


def scaling(folder: Path) -> None:
    for command in ("stats", "score"):
        times = []
        for lines in (100_000, 1_000_000):
            path = ami(folder, lines)
            paths = [path] if command == "stats" else [path, diarised(path, folder)]
            times.append(cpu_seconds(process("-m", "turnscope", command, *paths, "--json")))
        print(f"`turnscope {command}` on ten times as many lines takes {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    print(HEADER)
    with TemporaryDirectory() as scratch:
        for count in (500, 100_000):
            statistics(ami(Path(scratch), count), f"{count:,} lines")
            scoring(ami(Path(scratch), count), f"{count:,} lines a side")
        readers(Path(scratch))
        scaling(Path(scratch))
