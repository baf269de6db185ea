"""The CPU time of detection beside the peers, one thread, in one run: python -m benchmarks.speed

Commands are timed as whole processes, and Python calls in a warm process. Each figure is the best of three.
"""

from benchmarks.timing import HEADER, process, row

# isort: split

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr
from hmmlearn import _hmmc

import turnscope as ts
from benchmarks.silero import silero_on
from training import sounds as stock
from training.scenes import scene
from turnscope.acoustics.spectrum import RATE
from turnscope.engines.decoder import Topology, decode
from turnscope.turntaking.registry import turn_taking_model

_USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def written(folder: Path, tracks: np.ndarray, minutes: float, rate: int = RATE) -> list[Path]:
    paths = [folder / f"{number}.wav" for number in range(len(tracks))]
    for path, track in zip(paths, tracks, strict=True):
        soundfile.write(path, np.resize(soxr.resample(track, RATE, rate), round(minutes * 60 * rate)), rate)
    return paths


def detection(folder: Path) -> None:
    tracks = scene("test", "lapel", 0, laughing=True).tracks
    for minutes, rate in ((1, RATE), (10, 48_000), (60, RATE)):
        paths, job = written(folder, tracks, minutes, rate), f"4 tracks of {minutes} min at {rate // 1000} kHz"
        ours = process("-m", "turnscope", "detect", *paths, "-o", folder / "out.rttm")
        row(f"`turnscope detect`, {job}", ours, "Silero VAD", process("-m", "benchmarks.silero", *paths))
        row(f"`ts.detect`, {job}", partial(ts.detect, paths), "Silero VAD", partial(silero_on, paths))


def scale(folder: Path) -> None:
    """Time and peak memory of the command on many and on long tracks."""
    print("\n| tracks | hours | CPU s | CPU s per track-hour | peak memory, MB |\n|---|---|---|---|---|")
    eight = scene("test", "lapel", 5).tracks[:8]
    sixteen = ts.render(ts.simulate(16, 90, seed=0), stock.voices("development"), seed=0).tracks
    for tracks, hours in ((eight, 1), (eight, 4), (sixteen, 1)):
        paths = written(folder, tracks, 60 * hours)
        command = [sys.executable, "-m", "turnscope", "detect", *paths, "-o", folder / "out.rttm"]
        # A fresh launcher, because a child inherits its parent's peak memory.
        cpu, peak = map(float, subprocess.check_output([sys.executable, "-c", _USAGE, *command]).split())
        print(
            f"| {len(paths)} | {hours} | {cpu:.0f} | {cpu / len(paths) / hours:.1f} | {peak / 1024:.0f} |", flush=True
        )


def decoder() -> None:
    """Eight participants' 256 joint states with every transition allowed, for an hour of 100 ms frames."""
    states = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.int64)
    sources, targets = np.indices((256, 256)).reshape(2, -1)
    speaking = states.sum(axis=1)
    weights = turn_taking_model("edo").log_transition(
        8, speaking[sources], (states @ states.T).ravel(), speaking[targets]
    )
    emissions = np.random.default_rng(0).normal(scale=2, size=(36_000, 8)) @ states.T
    ours = partial(decode, Topology.from_arcs(sources, targets, weights, np.zeros(256)), [emissions])
    theirs = partial(_hmmc.viterbi, np.ones(256), np.exp(weights).reshape(256, 256), emissions)
    assert np.array_equal(ours(), theirs()[1])
    row("decoder, 256 fully linked states, 36,000 frames", ours, "hmmlearn", theirs)


if __name__ == "__main__":
    print(HEADER)
    with TemporaryDirectory() as scratch:
        detection(Path(scratch))
        decoder()
        scale(Path(scratch))
