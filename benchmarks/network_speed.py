"""The shipped network beside the same network in PyTorch, on one thread: python -m benchmarks.network_speed

PyTorch gets turnscope's own inputs, and the better of two ways of writing the network.
"""

from benchmarks.timing import HEADER, cpu_seconds, process, row

# isort: split
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import turnscope as ts
from benchmarks.torch_network import run_as_convolutions, run_as_products, score

TORCH_SCRIPT = """
import sys, turnscope as ts
from benchmarks.torch_network import run_as_products, score
print(score(run_as_products, ts.load(sys.argv[1])).mean())
"""
SPEED_JOBS = [(2, 10), (4, 60), (9, 240)]
"""People and minutes."""
MEMORY_JOBS = [(9, 10), (9, 240)]
SAMPLE_MINUTES = 10
SCORE_TOLERANCE = 1e-3
BYTES_PER_MEGABYTE = 2**20


def long_conversation(people: int, minutes: int) -> ts.Conversation:
    """Repeat a sample until it is this long."""
    talk = ts.simulate(people, 60 * SAMPLE_MINUTES, seed=0, model="edo")
    shifts = np.arange(minutes // SAMPLE_MINUTES)[:, None, None] * talk.duration
    speech = {name: (np.array(list(spans)) + shifts).reshape(-1, 2) for name, spans in talk.speech.items()}
    return ts.Conversation(speech)


def compare_speed(people: int, minutes: int) -> None:
    model = ts.turn_taking_model("neural")
    talk = long_conversation(people, minutes)
    job = f"{people} people, {minutes} min"
    assert np.allclose(score(run_as_products, talk), model.score(talk).log_probability, atol=SCORE_TOLERANCE)

    peers = [partial(score, forward, talk) for forward in (run_as_convolutions, run_as_products)]
    row(f"`model.score`, {job}", partial(model.score, talk), "PyTorch", min(peers, key=cpu_seconds))

    with TemporaryDirectory() as scratch:
        path = Path(scratch, "talk.rttm")
        ts.save(talk, path)
        command = process("-m", "turnscope", "perplexity", path)
        row(f"`turnscope perplexity`, {job}", command, "PyTorch", process("-c", TORCH_SCRIPT, path))


def measure_memory(people: int, minutes: int) -> None:
    model = ts.turn_taking_model("neural")
    frames = model.frames(long_conversation(people, minutes))
    tracemalloc.start()
    scores = model.score_frames(frames)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    megabytes = (peak_bytes - scores.nbytes) / BYTES_PER_MEGABYTE
    print(f"{people} people, {minutes} min: {megabytes:.1f} MB beside the scores")


if __name__ == "__main__":
    print(HEADER)
    for size in SPEED_JOBS:
        compare_speed(*size)
    for size in MEMORY_JOBS:
        measure_memory(*size)
