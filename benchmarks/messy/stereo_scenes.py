"""Two-channel recordings that are one sound field, and others that are two people although they resemble one."""

import io
from collections.abc import Iterator

import av
import numpy as np
import soxr
from scipy.signal import fftconvolve

from benchmarks.recordings import read
from training.corpora import data_folder
from turnscope.acoustics.decibels import amplitude_gain
from turnscope.acoustics.spectrum import RATE

type Variants = Iterator[tuple[str, np.ndarray]]
"""Each kind's name, and its [2, samples]."""

_CODEC_RATE = 44_100
_REVERBERATION_SECONDS = 0.5
_PREDELAY_SECONDS = 0.01
_SPEED_OF_SOUND = 343  # metres a second


def mixes(voices: np.ndarray, rng: np.random.Generator) -> Variants:
    """Two dry voices as one sound field."""
    yield "centred", pan(voices, 0.5)
    yield "panned 60/40", pan(voices, 0.6)
    yield "panned 70/30", pan(voices, 0.7)
    yield "one voice, panned 70/30", pan(voices * [[1], [0]], 0.7)
    yield "opposite polarities", pan(voices, 0.6) * [[1], [-1]]
    yield "MP3 at 48 kbit/s", _coded(pan(voices, 0.7), "mp3", "libmp3lame", 48_000)
    yield "AAC at 32 kbit/s", _coded(pan(voices, 0.7), "adts", "aac", 32_000)
    for level in (-15, -6):
        yield f"reverberation at {level} dB", pan(voices, 0.65) + _reverberation(voices.sum(axis=0) / 2, level, rng)

    mix = pan(voices, 0.6)
    yield "stereo music under the talk", mix + _music(mix, -12, rng)
    yield "stereo music between the talk", np.hstack([mix, _music(mix, 0, rng)])
    yield "coincident microphones", _stereo_microphone(voices, rng, spacing=0)
    yield "microphones 17 cm apart", _stereo_microphone(voices, rng, spacing=0.17)
    centred = pan(voices, 0.5)
    yield "one side 15 ms late", np.array([centred[0], _late(centred[1], 0.015)])


def pairs(voices: np.ndarray, rng: np.random.Generator) -> Variants:
    """Two dry voices, each on a channel of its own."""
    yield "hard-panned", voices
    yield "hard-panned, MP3 at 48 kbit/s", _coded(voices, "mp3", "libmp3lame", 48_000)
    yield "hard-panned, centred music under the talk", voices + _music(voices, -15, rng)[0]
    jingle = _music(voices, 0, rng)[[0, 0], : voices.shape[1] // 2]
    yield "hard-panned, centred music between the talk", np.hstack([voices, jingle])
    yield "one side silent", voices * [[1], [0]]
    yield "echo", voices + amplitude_gain(-10) * _late(voices[::-1], rng.uniform(0.1, 0.6))
    uneven = [[1], [amplitude_gain(rng.uniform(-8, 8))]]
    yield "crosstalk 20 dB down, not late", (voices + amplitude_gain(-20) * voices[::-1]) * uneven
    for delay_ms in (1, 4):
        bleed = amplitude_gain(-6) * _late(voices[::-1], delay_ms / 1_000)
        yield f"bleed 6 dB down, {delay_ms} ms late", (voices + bleed) * uneven


def pan(voices: np.ndarray, share: float) -> np.ndarray:
    """The first voice with that share of its amplitude on the left, and the second on the right."""
    return np.array([[share, 1 - share], [1 - share, share]]) @ voices


def _late(samples: np.ndarray, seconds: float) -> np.ndarray:
    return np.roll(samples, round(seconds * RATE), axis=-1)


def _reverberation(sound: np.ndarray, level: float, rng: np.random.Generator) -> np.ndarray:
    """[2, samples] of diffuse sound, `level` dB from the direct sound and independent on the two sides."""
    time = np.arange(0, _REVERBERATION_SECONDS, 1 / RATE)
    tails = rng.standard_normal((2, len(time))) * 1e-3 ** (time / _REVERBERATION_SECONDS) * (time > _PREDELAY_SECONDS)
    tails *= amplitude_gain(level) / np.linalg.norm(tails, axis=1, keepdims=True)
    return fftconvolve(sound[None], tails, axes=1)[:, : len(sound)]


def _stereo_microphone(voices: np.ndarray, rng: np.random.Generator, spacing: float) -> np.ndarray:
    """Two cardioids at a right angle and `spacing` metres apart, in a room, with a talker to either side."""
    channels = _reverberation(0.7 * voices.sum(axis=0), -6, rng)
    for voice, side in zip(voices, (1, -1), strict=True):
        angle = side * np.radians(rng.uniform(20, 55))
        for channel, facing in zip(channels, (1, -1), strict=True):
            delay = -facing * spacing / 2 * np.sin(angle) / _SPEED_OF_SOUND
            channel += (1 + np.cos(angle - facing * np.pi / 4)) / 2 * _late(voice, delay)
    return channels


def _music(talk: np.ndarray, level: float, rng: np.random.Generator) -> np.ndarray:
    """Music as long as the talk and `level` dB from it. Its side signal is another part of the same piece."""
    paths = sorted((data_folder() / "audio/music").glob("*.opus"))
    middle = np.resize(read([paths[rng.integers(len(paths))]])[0], talk.shape[1])
    side = 0.7 * _late(middle, 7)
    music = np.array([middle + side, middle - side])
    return music * amplitude_gain(level) * talk.std() / music.std()


def _coded(channels: np.ndarray, container: str, codec: str, bit_rate: int) -> np.ndarray:
    """The channels after a stereo codec, without its delay."""
    samples = np.ascontiguousarray(soxr.resample(channels.T, RATE, _CODEC_RATE).T, np.float32)
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="stereo")
    frame.sample_rate = _CODEC_RATE
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=_CODEC_RATE, layout="stereo", bit_rate=bit_rate)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file) as coded:
        decoded = np.hstack([piece.to_ndarray() for piece in coded.decode(audio=0)])
    delay = 1_024 if codec == "aac" else 0  # ADTS cannot say what to skip
    return soxr.resample(decoded.T[delay:], _CODEC_RATE, RATE).T
