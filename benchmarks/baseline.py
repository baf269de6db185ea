"""What a capable user builds without turnscope: Silero VAD on each track, and a level rule across tracks."""

import numpy as np

import turnscope as ts
from benchmarks.silero import HOP, RATE, silero

MARGINS_DB = (0, 3, 6, 9)
SILERO_ALONE = np.inf
"""The margin at which the level rule lets everything through."""

_NOISE_PERCENTILE = 10
_POWER_FLOOR = 1e-10
_BRIDGE_SECONDS = 0.2


def baselines(tracks: np.ndarray) -> dict[float, ts.Conversation]:
    """For each margin: Silero's speech, where a track's level over its noise is within that margin of the highest."""
    is_speech = np.array([silero(track) for track in tracks])
    frames = np.pad(tracks, ((0, 0), (0, -tracks.shape[1] % HOP))).reshape(len(tracks), -1, HOP)
    levels = 10 * np.log10(np.square(frames).mean(axis=2) + _POWER_FLOOR)
    levels -= np.percentile(levels, _NOISE_PERCENTILE, axis=1, keepdims=True)

    conversations = {}
    for margin in (*MARGINS_DB, SILERO_ALONE):
        is_wearer = is_speech & (levels >= levels.max(axis=0) - margin)
        speech = {
            f"ch{number}": ts.Spans.from_frames(row, HOP / RATE).bridge(_BRIDGE_SECONDS)
            for number, row in enumerate(is_wearer, 1)
        }
        conversations[margin] = ts.Conversation(speech, observed=[(0, tracks.shape[1] / RATE)])
    return conversations
