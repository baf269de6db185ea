"""Silero VAD in its fastest form. Needs the model file only: pip install --no-deps silero-vad"""

import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile
import soxr

HOP, RATE = 512, 16_000
_CONTEXT = 64


@cache
def _session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    model = Path(find_spec("silero_vad").origin).parent / "data" / "silero_vad_16k_sequence.onnx"
    return onnxruntime.InferenceSession(model, options)


def silero(track: np.ndarray) -> np.ndarray:
    """Whether each 32 ms frame of a 16 kHz track is speech, with Silero's default thresholds."""
    padded = np.pad(track.astype(np.float32), (_CONTEXT, -len(track) % HOP))
    frames = np.lib.stride_tricks.sliding_window_view(padded, HOP + _CONTEXT)[::HOP]
    hidden = cell = np.zeros((1, 1, 128), dtype=np.float32)
    blocks = []
    for first in range(0, len(frames), 512):
        feed = {"input": np.ascontiguousarray(frames[first : first + 512]), "h": hidden, "c": cell}
        probabilities, hidden, cell = _session().run(None, feed)
        blocks.append(probabilities.ravel())
    probability = np.concatenate(blocks)
    decided = np.where((probability >= 0.5) | (probability < 0.35), np.arange(len(probability)), 0)
    return probability[np.maximum.accumulate(decided)] >= 0.5


def silero_on(paths: list) -> list[np.ndarray]:
    files = (soundfile.read(path, dtype="float32") for path in paths)
    return [silero(track if rate == RATE else soxr.resample(track, rate, RATE, "LQ")) for track, rate in files]


if __name__ == "__main__":
    silero_on(sys.argv[1:])
