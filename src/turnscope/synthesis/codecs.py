"""Passing a track through a lossy coding and back."""

import io

import numpy as np
import soundfile
import soxr

from turnscope.acoustics.spectrum import RATE, Signal

CODECS = {
    "opus": ("OGG", "OPUS", RATE, 0.93),
    "mp3": ("MP3", "MPEG_LAYER_III", RATE, 0.8),
    "telephone": ("WAV", "ULAW", 8_000, None),
}
"""Each one's format, subtype, sample rate and compression level in libsndfile."""


def coded(track: Signal, codec: str) -> Signal:
    kind, subtype, rate, compression = CODECS[codec]
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", rate, 1, subtype, format=kind, compression_level=compression) as output:
        output.write(soxr.resample(track, RATE, rate).clip(-1, 1))
    file.seek(0)
    back = soxr.resample(soundfile.read(file, dtype="float32")[0], rate, RATE)[: len(track)]
    return np.pad(back, (0, len(track) - len(back)))
