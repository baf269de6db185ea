"""The audio that a report can play."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_EMBEDDED_HOURS

_RATE = 16_000


class Sound(NamedTuple):
    """Its own time is `(time - start) * (1 + drift)`."""

    address: str
    start: float = 0.0
    drift: float = 0.0


def sounds(talk: Conversation, folder: Path, how: str) -> list[Sound]:
    if how == "none" or not talk.tracks:
        return []
    if how == "embed":
        return [_embedded(talk)]
    files = {track.path: track for track in talk.tracks if not track.name or track.name in talk.speech}
    return [Sound(_link(Path(path), folder), track.start, track.drift) for path, track in files.items()]


def _link(path: Path, folder: Path) -> str:
    """Relative, so that the report still plays when both are moved."""
    try:
        return "./" + quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix()))
    except ValueError:  # on another drive
        return path.as_uri()


def _embedded(talk: Conversation) -> Sound:
    """The tracks mixed, as Opus. What was not observed is left out or silent, so a part gives away only that part."""
    import base64
    import io

    import numpy as np
    import soundfile

    from turnscope.core.progress import tracked
    from turnscope.io.audio.tracks import Tracks

    ((first, last),) = talk.observed.extent or [(0, 0)]
    if last - first > MAX_EMBEDDED_HOURS * 3600:
        raise InputError(f"audio is embedded up to the limit of {MAX_EMBEDDED_HOURS} hours; link it, or choose a part")
    tracks, file, size = Tracks.of(talk.tracks), io.BytesIO(), 10 * _RATE
    peak = max(float(np.abs(block.sum(axis=0)).max()) for block in tracks.blocks(_RATE, size))
    edges = np.column_stack([talk.observed.starts, talk.observed.ends]).ravel() * _RATE // 1_000_000
    with soundfile.SoundFile(file, "w", _RATE, 1, "OPUS", format="OGG", compression_level=0.92) as opus:
        for number, block in enumerate(tracked("Embedding the audio", tracks.blocks(_RATE, size), tracks.seconds / 10)):
            places = edges.searchsorted(np.arange(number * size, (number + 1) * size), "right")
            mix = block.sum(axis=0) * (places % 2) * (0.9 / max(peak, 1e-3))
            opus.write(mix[(places > 0) & (places < len(edges))])
    return Sound(f"data:audio/ogg;base64,{base64.b64encode(file.getvalue()).decode()}", first)
