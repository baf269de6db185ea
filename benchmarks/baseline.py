"""What a capable user builds without turnscope: Silero VAD on each track, and a level rule across tracks."""

import numpy as np

import turnscope as ts
from benchmarks.silero import HOP, RATE, silero

MARGINS = (0, 3, 6, 9)


def baselines(tracks: np.ndarray) -> dict[float, ts.Conversation]:
    """For each margin: speech where a track's level over its noise floor is within that of the loudest.

    An infinite margin gives Silero alone.
    """
    speech = np.array([silero(track) for track in tracks])
    frames = np.pad(tracks, ((0, 0), (0, -tracks.shape[1] % HOP))).reshape(len(tracks), -1, HOP)
    level = 10 * np.log10(np.square(frames).mean(axis=2) + 1e-10)
    level -= np.percentile(level, 10, axis=1, keepdims=True)
    return {
        margin: ts.Conversation(
            {
                f"ch{number}": ts.Spans.from_frames(row, HOP / RATE).bridge(0.2)
                for number, row in enumerate(speech & (level >= level.max(axis=0) - margin), 1)
            },
            observed=[(0, tracks.shape[1] / RATE)],
        )
        for margin in (*MARGINS, np.inf)
    }
