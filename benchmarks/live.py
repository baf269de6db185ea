"""The listener's error and cost: python -m benchmarks.live [development]

Needs Smart Turn's model file: pip install --no-deps pipecat-ai
"""

from benchmarks.timing import HEADER, cpu_seconds

# isort: split

import sys
from collections import defaultdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime

import turnscope as ts
from benchmarks.detection import pooled
from training.scenes import SECONDS, scene, scenes
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import detection_error


def listen(names: tuple[str, ...], blocks: np.ndarray, rate: int, size: int) -> list:
    listener = ts.Listener(names, rate)
    events = [event for at in range(0, blocks.shape[1], size) for event in listener.push(blocks[:, at : at + size])]
    return events + listener.finish()


def spoken(events: list, reference: ts.Conversation) -> ts.Conversation:
    edges = {
        name: [e.time for e in events if e.participant == name and "speech" in e.event] for name in reference.speech
    }
    return ts.Conversation(
        {name: np.reshape(times, (-1, 2)) for name, times in edges.items()}, observed=reference.observed
    )


def errors(split: str, count: int) -> None:
    found, delays = defaultdict(list), defaultdict(list)
    for kind, item in scenes(split, count):
        events = listen(item.reference.participants, item.tracks, RATE, RATE)
        live, offline = spoken(events, item.reference), ts.detect(item.tracks, RATE)
        found[kind].append(
            [detection_error(item.reference, talk) for talk in (offline.crop(60), live.crop(60), live.crop(0, 60))]
        )
        for event in events:
            delays[event.event].append(event.decided - event.time)
    print("| microphones | offline, % | live, % | ratio | live in the first minute, % |\n|---|---|---|---|---|")
    for kind, rows in found.items():
        offline, live, early = (100 * pooled(column).rate for column in zip(*rows, strict=True))
        print(f"| {kind} | {offline:.1f} | {live:.1f} | {live / offline:.2f} | {early:.1f} |")
    for name in ("speech_started", "speech_stopped", "pause"):
        print(f"Delay of {name}: median and 95th percentile", np.percentile(delays[name], [50, 95]).round(2))


def costs(split: str) -> None:
    item = scene(split, "lapel", 0)
    names, tracks = item.reference.participants, np.tile(item.tracks, 3)
    used = cpu_seconds(partial(listen, names, tracks, RATE, RATE // 50))
    print(f"\nFour tracks in blocks of 20 ms: {used / 3 / SECONDS:.1%} of one core\n\n{HEADER}")

    # All the work on a stream of activity is counted, and shared among its pauses.
    active = np.tile(item.reference.chronogram(0.1).speech, 10)
    ours = partial(listen, names, active, 10, 10)
    pauses = sum(event.event == "pause" for event in ours())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    peer = onnxruntime.InferenceSession(
        next(Path(find_spec("pipecat").origin).parent.rglob("smart-turn*.onnx")), options
    )
    features = {"input_features": np.random.default_rng(0).normal(size=(1, 80, 800)).astype(np.float32)}
    theirs = cpu_seconds(lambda: [peer.run(None, features) for _ in range(10)]) / 10
    mine = cpu_seconds(ours) / pauses
    print(f"| a decision | {mine:.2g} | Smart Turn, without its features | {theirs:.2g} | {theirs / mine:.0f} |")


def main(split: str = "test", count: int = 12) -> None:
    errors(split, count)
    costs(split)


if __name__ == "__main__":
    main(*sys.argv[1:])
