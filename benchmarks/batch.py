"""`batch` on two whole corpora, with one and two workers and through trouble: python -m benchmarks.batch"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client, LocalCluster

from training.corpora import data_folder
from turnscope.batching.corpus import TABLES


def started(root: Path, output: Path, *options: str) -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-m", "turnscope", "batch", root, "-o", output, *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def timed(root: Path, output: Path, *options: str) -> float:
    begun = time.monotonic()
    assert started(root, output, *options).wait() == 0
    return time.monotonic() - begun


def until(process: subprocess.Popen, output: Path, done: int) -> None:
    while len(list(output.glob("*/.turnscope/batch"))) < done:
        assert process.poll() is None
        time.sleep(0.2)


def measure(root: Path, scratch: Path) -> str:
    one, two = (timed(root, scratch / f"{jobs}", "--jobs", f"{jobs}") for jobs in (1, 2))
    count = len(list((scratch / "1").glob("*/report.html")))
    again = timed(root, scratch / "2")

    until(process := started(root, scratch / "killed"), scratch / "killed", count // 2)
    process.kill()
    process.wait()
    timed(root, scratch / "killed")

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            victim = next(iter(client.run(os.getpid).values()))
        until(
            process := started(root, scratch / "cluster", "--scheduler", cluster.scheduler_address),
            scratch / "cluster",
            count // 2,
        )
        os.kill(victim, signal.SIGKILL)
        assert process.wait() == 0
    versions = {tuple((folder / f"{name}.csv").read_bytes() for name in TABLES) for folder in scratch.iterdir()}
    return f"{count} | {one:.1f} | {two:.1f} | {one / two:.2f} | {again:.1f} | {'yes' if len(versions) == 1 else 'NO'}"


if __name__ == "__main__":
    print(
        "| corpus | recordings | one worker, s | two, s | times as fast | nothing to do, s | same tables |\n"
        + "|---" * 7
        + "|"
    )
    for name in ("ami-rttm/only_words", "voxconverse"):
        with TemporaryDirectory() as scratch:
            print(f"| {name} | {measure(data_folder() / 'corpora' / name, Path(scratch))} |", flush=True)
