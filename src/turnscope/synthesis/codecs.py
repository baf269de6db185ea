"""Passing a track through a lossy codec and back."""

import io
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE


class Codec(NamedTuple):
    """The settings of a codec, in libsndfile's terms."""

    format: str
    subtype: str
    rate: int
    """In Hz."""
    compression_level: float | None
    """From 0 for the best quality to 1 for the smallest file."""


CODECS = {
    "opus": Codec("OGG", "OPUS", RATE, compression_level=0.93),
    "mp3": Codec("MP3", "MPEG_LAYER_III", RATE, compression_level=0.8),
    "telephone": Codec("WAV", "ULAW", 8_000, compression_level=None),
}


def apply_codec(track: Signal, codec: str) -> Signal:
    """Encode and decode samples at `RATE` with one of `CODECS`. They keep their length, and clip at full scale."""
    settings = CODECS[codec]
    file = io.BytesIO()
    with soundfile.SoundFile(
        file,
        "w",
        samplerate=settings.rate,
        channels=1,
        subtype=settings.subtype,
        format=settings.format,
        compression_level=settings.compression_level,
    ) as encoder:
        encoder.write(soxr.resample(track, RATE, settings.rate).clip(-1, 1))
    file.seek(0)
    decoded, _ = soundfile.read(file, dtype="float32")
    decoded = soxr.resample(decoded, settings.rate, RATE)[: len(track)]
    return np.pad(decoded, (0, len(track) - len(decoded)))
