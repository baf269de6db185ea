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

import turnscope as ts
from benchmarks.detection import percent, pooled, print_header, print_row
from benchmarks.silero import one_thread_session
from training.scenes import SECONDS, scene, scenes
from turnscope.acoustics.spectrum import RATE
from turnscope.live.events import Event
from turnscope.measures.detection_error import detection_error

_WARM_UP_SECONDS = 60
_BLOCK_SAMPLES = RATE // 50  # 20 ms
_AUDIO_REPEATS = 3
_ACTIVITY_REPEATS = 10
_ACTIVITY_RATE = 10
_SMART_TURN_INPUT_SHAPE = (1, 80, 800)
_SMART_TURN_RUNS = 10


def listen(names: tuple[str, ...], stream: np.ndarray, rate: int, block_size: int) -> list[Event]:
    """All events of a [tracks, samples] stream that is pushed in blocks."""
    listener = ts.Listener(names, rate)
    events = []
    for first in range(0, stream.shape[1], block_size):
        events += listener.push(stream[:, first : first + block_size])
    return events + listener.finish()


def to_conversation(events: list[Event], reference: ts.Conversation) -> ts.Conversation:
    edges = {name: [] for name in reference.participants}
    for event in events:
        if event.event in ("speech_started", "speech_stopped"):
            edges[event.participant].append(event.time)
    speech = {name: np.reshape(times, (-1, 2)) for name, times in edges.items()}
    return ts.Conversation(speech, observed=reference.observed)


def print_errors(split: str, count: int) -> None:
    """Print the live error beside the offline one after the first minute, and the delays of events."""
    offline_errors = defaultdict(list)
    live_errors = defaultdict(list)
    early_errors = defaultdict(list)
    delays = defaultdict(list)
    for kind, item in scenes(split, count):
        events = listen(item.reference.participants, item.tracks, RATE, block_size=RATE)
        live = to_conversation(events, item.reference)
        offline = ts.detect(item.tracks, RATE)
        offline_errors[kind].append(detection_error(item.reference, offline.crop(_WARM_UP_SECONDS)))
        live_errors[kind].append(detection_error(item.reference, live.crop(_WARM_UP_SECONDS)))
        early_errors[kind].append(detection_error(item.reference, live.crop(0, _WARM_UP_SECONDS)))
        for event in events:
            delays[event.event].append(event.decided - event.time)

    print_header("microphones", "offline, %", "live, %", "ratio", "live in the first minute, %")
    for kind in offline_errors:
        offline_rate = pooled(offline_errors[kind]).rate
        live_rate = pooled(live_errors[kind]).rate
        early_rate = pooled(early_errors[kind]).rate
        print_row(
            kind, percent(offline_rate), percent(live_rate), f"{live_rate / offline_rate:.2f}", percent(early_rate)
        )
    for name in ("speech_started", "speech_stopped", "pause"):
        print(f"Delay of {name}: median and 95th percentile", np.percentile(delays[name], [50, 95]).round(2))


def print_costs(split: str) -> None:
    item = scene(split, "lapel", 0)
    names = item.reference.participants
    audio = np.tile(item.tracks, _AUDIO_REPEATS)
    audio_seconds = cpu_seconds(partial(listen, names, audio, RATE, _BLOCK_SAMPLES))
    print(f"\nFour tracks in blocks of 20 ms: {audio_seconds / _AUDIO_REPEATS / SECONDS:.1%} of one core\n\n{HEADER}")

    # All the work on a stream of activity is counted, and shared among its pauses.
    activity = np.tile(item.reference.chronogram(1 / _ACTIVITY_RATE).speech, _ACTIVITY_REPEATS)
    follow_activity = partial(listen, names, activity, _ACTIVITY_RATE, block_size=_ACTIVITY_RATE)
    pauses = sum(event.event == "pause" for event in follow_activity())
    theirs = _smart_turn_seconds()
    ours = cpu_seconds(follow_activity) / pauses
    print_row("a decision", f"{ours:.2g}", "Smart Turn, without its features", f"{theirs:.2g}", f"{theirs / ours:.0f}")


def _smart_turn_seconds() -> float:
    """The CPU time of one run of Smart Turn's network."""
    session = one_thread_session(next(Path(find_spec("pipecat").origin).parent.rglob("smart-turn*.onnx")))
    inputs = {"input_features": np.random.default_rng(0).normal(size=_SMART_TURN_INPUT_SHAPE).astype(np.float32)}
    return cpu_seconds(lambda: [session.run(None, inputs) for _ in range(_SMART_TURN_RUNS)]) / _SMART_TURN_RUNS


def main(split: str = "test", count: int = 12) -> None:
    print_errors(split, count)
    print_costs(split)


if __name__ == "__main__":
    main(*sys.argv[1:])
