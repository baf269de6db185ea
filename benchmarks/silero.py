"""Silero VAD in its fastest form. Needs the model file only: pip install --no-deps silero-vad"""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr

RATE = 16_000
HOP = 512

_CONTEXT_SAMPLES = 64
_STATE_SHAPE = (1, 1, 128)
_BLOCK_FRAMES = 512
# Silero's default thresholds.
_START_THRESHOLD = 0.5
_STOP_THRESHOLD = 0.35


def one_thread_session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


@cache
def _session() -> onnxruntime.InferenceSession:
    return one_thread_session(Path(find_spec("silero_vad").origin).parent / "data" / "silero_vad_16k_sequence.onnx")


def silero(track: np.ndarray) -> np.ndarray:
    """Whether each 32 ms frame of a 16 kHz track is speech."""
    padded = np.pad(track.astype(np.float32), (_CONTEXT_SAMPLES, -len(track) % HOP))
    frames = np.lib.stride_tricks.sliding_window_view(padded, HOP + _CONTEXT_SAMPLES)[::HOP]
    hidden = cell = np.zeros(_STATE_SHAPE, dtype=np.float32)
    blocks = []
    for first in range(0, len(frames), _BLOCK_FRAMES):
        inputs = {"input": np.ascontiguousarray(frames[first : first + _BLOCK_FRAMES]), "h": hidden, "c": cell}
        block, hidden, cell = _session().run(None, inputs)
        blocks.append(block.ravel())
    probabilities = np.concatenate(blocks)

    # A frame between the two thresholds keeps the decision of the last frame outside them.
    is_decisive = (probabilities >= _START_THRESHOLD) | (probabilities < _STOP_THRESHOLD)
    last_decisive = np.maximum.accumulate(np.where(is_decisive, np.arange(len(probabilities)), 0))
    return probabilities[last_decisive] >= _START_THRESHOLD


def silero_on(paths: Iterable[str | Path]) -> list[np.ndarray]:
    """Read each mono file, resample it as cheaply as possible, and run Silero on it."""
    decisions = []
    for path in paths:
        track, rate = soundfile.read(path, dtype="float32")
        if rate != RATE:
            track = soxr.resample(track, rate, RATE, "LQ")
        decisions.append(silero(track))
    return decisions


if __name__ == "__main__":
    silero_on(sys.argv[1:])
