"""The audio that a report can play."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_EMBEDDED_HOURS
from turnscope.core.progress import tracked
from turnscope.core.time import TICKS_PER_SECOND

_SECONDS_PER_HOUR = 3600
_RATE_HZ = 16_000
_BLOCK_SECONDS = 10
_BLOCK_SAMPLES = _BLOCK_SECONDS * _RATE_HZ
_TARGET_PEAK = 0.9
_LEAST_PEAK = 1e-3
"""A mix whose peak is lower still is amplified no further."""
_OPUS_COMPRESSION = 0.92
"""On libsndfile's scale from 0 to 1. It gives about 15 MB an hour."""


class Sound(NamedTuple):
    """Audio for the page, with its clock as a `Track` gives it."""

    address: str
    """The URL of a file, or a data URL."""
    start: float = 0.0
    drift: float = 0.0
    jumps: tuple[tuple[float, float, float], ...] = ()


def playable_sounds(talk: Conversation, folder: Path, audio: str) -> list[Sound]:
    """What a report in `folder` plays together, when `audio` is `link`, `embed` or `none`."""
    if audio == "none" or not talk.tracks:
        return []
    if audio == "embed":
        return [_embedded_sound(talk)]
    # A soundtrack has no name. Several channels of one file are played once.
    by_path = {track.path: track for track in talk.tracks if not track.name or track.name in talk.speech}
    return [Sound(_link(Path(path), folder), track.start, track.drift, track.jumps) for path, track in by_path.items()]


def _link(path: Path, folder: Path) -> str:
    """A relative URL, so that the report still plays when it is moved together with the audio."""
    try:
        relative = Path(os.path.relpath(path, folder))
    except ValueError:  # on another drive
        return path.as_uri()
    return "./" + quote(os.fsencode(relative.as_posix()))


def _embedded_sound(talk: Conversation) -> Sound:
    import base64

    ((start, end),) = talk.observed.extent or [(0, 0)]
    if end - start > MAX_EMBEDDED_HOURS * _SECONDS_PER_HOUR:
        raise InputError(f"audio is embedded up to the limit of {MAX_EMBEDDED_HOURS} hours; link it, or choose a part")
    return Sound(f"data:audio/ogg;base64,{base64.b64encode(_opus_mix(talk)).decode()}", start)


def _opus_mix(talk: Conversation) -> bytes:
    """The tracks, mixed to mono, as an Ogg Opus file.

    What was not observed is cut off or silenced, so that the report of a part gives away only that part.
    """
    import io

    import soundfile

    from turnscope.io.audio.tracks import Tracks

    tracks = Tracks.of(talk.tracks)
    peak = max(float(np.abs(block.sum(axis=0)).max()) for block in tracks.blocks(_RATE_HZ, _BLOCK_SAMPLES))
    gain = _TARGET_PEAK / max(peak, _LEAST_PEAK)
    region_edges = np.column_stack([talk.observed.starts, talk.observed.ends]).ravel() * _RATE_HZ // TICKS_PER_SECOND

    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", _RATE_HZ, 1, "OPUS", format="OGG", compression_level=_OPUS_COMPRESSION) as opus:
        blocks = tracks.blocks(_RATE_HZ, _BLOCK_SAMPLES)
        for number, block in enumerate(tracked("Embedding the audio", blocks, tracks.seconds / _BLOCK_SECONDS)):
            samples = np.arange(number * _BLOCK_SAMPLES, (number + 1) * _BLOCK_SAMPLES)
            edges_passed = region_edges.searchsorted(samples, "right")
            observed = edges_passed % 2 == 1
            within_extent = (edges_passed > 0) & (edges_passed < len(region_edges))
            mix = block.sum(axis=0) * np.where(observed, gain, 0.0)
            opus.write(mix[within_extent])
    return file.getvalue()
