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
from benchmarks.detection import print_header, print_row
from benchmarks.silero import silero_on
from training import sounds as stock
from training.scenes import scene
from turnscope.acoustics.spectrum import RATE
from turnscope.engines.decoder import Topology, decode
from turnscope.turntaking.registry import turn_taking_model

_MINUTES_AND_RATES = ((1, RATE), (10, 48_000), (60, RATE))
_DECODER_PARTICIPANTS = 8
_DECODER_FRAMES = 36_000  # an hour of 100 ms
_KB_PER_MB = 1024

_USAGE_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
"""Prints a command's CPU seconds and peak memory. It is a fresh process, since a child inherits its parent's peak."""


def write_looped(folder: Path, tracks: np.ndarray, minutes: float, rate: int = RATE) -> list[Path]:
    """Write each 16 kHz track as a WAV file at `rate`, looped to that length, and return the paths."""
    paths = [folder / f"{number}.wav" for number in range(len(tracks))]
    for path, track in zip(paths, tracks, strict=True):
        looped = np.resize(soxr.resample(track, RATE, rate), round(minutes * 60 * rate))
        soundfile.write(path, looped, rate)
    return paths


def time_detection(folder: Path) -> None:
    tracks = scene("test", "lapel", 0, laughing=True).tracks
    for minutes, rate in _MINUTES_AND_RATES:
        paths = write_looped(folder, tracks, minutes, rate)
        job = f"4 tracks of {minutes} min at {rate // 1000} kHz"
        command = process("-m", "turnscope", "detect", *paths, "-o", folder / "out.rttm")
        row(f"`turnscope detect`, {job}", command, "Silero VAD", process("-m", "benchmarks.silero", *paths))
        row(f"`ts.detect`, {job}", partial(ts.detect, paths), "Silero VAD", partial(silero_on, paths))


def time_large_inputs(folder: Path) -> None:
    """Print the time and peak memory of the command on many and on long tracks."""
    print()
    print_header("tracks", "hours", "CPU s", "CPU s per track-hour", "peak memory, MB")
    eight_tracks = scene("test", "lapel", 5).tracks[:8]
    sixteen_tracks = ts.render(ts.simulate(16, 90, seed=0), stock.voices("development"), seed=0).tracks
    for tracks, hours in ((eight_tracks, 1), (eight_tracks, 4), (sixteen_tracks, 1)):
        paths = write_looped(folder, tracks, 60 * hours)
        command = [sys.executable, "-m", "turnscope", "detect", *paths, "-o", folder / "out.rttm"]
        usage = subprocess.check_output([sys.executable, "-c", _USAGE_LAUNCHER, *command])
        seconds, peak_kb = map(float, usage.split())
        per_track_hour = seconds / len(paths) / hours
        print_row(len(paths), hours, f"{seconds:.0f}", f"{per_track_hour:.1f}", f"{peak_kb / _KB_PER_MB:.0f}")


def time_decoder() -> None:
    """Decode eight participants' 256 joint states, with every transition allowed."""
    state_count = 2**_DECODER_PARTICIPANTS
    states = np.unpackbits(np.arange(state_count, dtype=np.uint8)[:, None], axis=1).astype(np.int64)
    sources, targets = np.indices((state_count, state_count)).reshape(2, -1)
    speaking = states.sum(axis=1)
    continuing = (states @ states.T).ravel()
    model = turn_taking_model("edo")
    log_transitions = model.log_transition(_DECODER_PARTICIPANTS, speaking[sources], continuing, speaking[targets])
    emissions = np.random.default_rng(0).normal(scale=2, size=(_DECODER_FRAMES, _DECODER_PARTICIPANTS)) @ states.T

    topology = Topology.from_arcs(sources, targets, log_transitions, np.zeros(state_count))
    ours = partial(decode, topology, [emissions])
    transitions = np.exp(log_transitions).reshape(state_count, state_count)
    theirs = partial(_hmmc.viterbi, np.ones(state_count), transitions, emissions)
    _, their_path = theirs()
    assert np.array_equal(ours(), their_path)
    row(f"decoder, {state_count} fully linked states, {_DECODER_FRAMES:,} frames", ours, "hmmlearn", theirs)


def main() -> None:
    print(HEADER)
    with TemporaryDirectory() as scratch:
        time_detection(Path(scratch))
        time_decoder()
        time_large_inputs(Path(scratch))


if __name__ == "__main__":
    main()
