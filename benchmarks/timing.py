"""Timing turnscope and a peer side by side, on one thread. Import this before NumPy."""

import compileall
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import turnscope

os.environ["OPENBLAS_NUM_THREADS"] = "1"
compileall.compile_dir(turnscope.__path__[0], quiet=1)  # as pip does for the peers

HEADER = "| job | CPU s | peer | its CPU s | times as fast |\n|---|---|---|---|---|"


def cpu_seconds(job: Callable[[], object], runs: int = 3) -> float:
    def used() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    times = []
    for _ in range(runs):
        before = used()
        job()
        times.append(used() - before)
    return min(times)


def process(*arguments: object) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)


def row(job: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object], runs: int = 3) -> None:
    mine, other = cpu_seconds(ours, runs), cpu_seconds(theirs, runs)
    print(f"| {job} | {mine:.3g} | {peer} | {other:.3g} | {other / mine:.1f} |", flush=True)
