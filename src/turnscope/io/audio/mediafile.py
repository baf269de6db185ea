"""The audio streams of compressed audio and of video, through FFmpeg.

libsndfile stops at its estimate of an MP3's length, which without a length header can be a tenth of the truth.
Here the length is counted from the packets.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from turnscope.core.errors import InputError
from turnscope.io.audio.audiofile import READ_FRAMES, TRUNCATED, Samples
from turnscope.io.files import naming

_JITTER = 0.05  # seconds by which timestamps may run ahead of the samples without there being a gap


@dataclass(frozen=True)
class MediaStream:
    path: Path
    kind: str
    """The container's name in FFmpeg."""
    index: int
    title: str
    origin: float
    """The timestamp at which the file begins. A stream that begins later is silent until then."""
    rate: int
    frames: int
    channels: int
    coding: tuple[str, str]
    """The format and subtype, in libsndfile's words, in which to write it again."""

    def pieces(self) -> Iterator[Samples]:
        """[frames, channels] pieces from the start."""
        left = self.frames  # codecs pad their last packet
        for piece in self._padded():
            if not left:
                return
            yield piece[:left]
            left -= min(left, len(piece))
        if self.kind == "nistsphere" and left:  # Shorten's packets say nothing of their length
            raise InputError(TRUNCATED, self.path)

    def _padded(self) -> Iterator[Samples]:
        """With silence wherever the timestamps skip, as they do when a muted side of a call sends nothing."""
        with _opened(self.path, self.kind) as container:
            stream = container.streams.audio[self.index]
            position, converter = 0.0, self._converter(stream)
            for frame in container.decode(stream):
                if frame.time is not None and (gap := frame.time - self.origin - position) > _JITTER:
                    yield from self._arrays(converter, None)
                    silence = round(gap * self.rate)
                    for done in range(0, silence, READ_FRAMES):
                        yield np.zeros((min(READ_FRAMES, silence - done), self.channels), np.float32)
                    position, converter = position + gap, self._converter(stream)
                position += frame.samples / frame.sample_rate
                yield from self._arrays(converter, frame)
            yield from self._arrays(converter, None)

    def _converter(self, stream: av.AudioStream) -> av.AudioResampler:
        return av.AudioResampler("flt", stream.codec_context.layout, self.rate, frame_size=READ_FRAMES)

    def _arrays(self, converter: av.AudioResampler, frame: av.AudioFrame | None) -> Iterator[Samples]:
        for converted in converter.resample(frame):
            yield np.asarray(converted.to_ndarray(), np.float32).reshape(-1, self.channels)


def media_streams(path: Path, kind: str) -> list[MediaStream]:
    with _opened(path, kind) as container:
        if not container.streams.audio:
            raise InputError("holds no audio stream")
        origin = max(container.start_time or 0, 0) / av.time_base
        ends = _ends(container)
        if kind == "matroska" and (container.duration or 0) / av.time_base - max(ends.values(), default=0) > 1:
            raise InputError(TRUNCATED)
        found = []
        for index, stream in enumerate(container.streams.audio):
            if (codec := stream.codec_context) is None:
                raise InputError(f"audio stream {index + 1} is in a coding that FFmpeg cannot decode")
            end = ends[stream.index]
            # An MP3 states its length, rather than having it guessed, in the header that gives its encoder delay.
            if stream.duration and (kind in ("mov", "nistsphere") or (kind == "mp3" and stream.start_time)):
                end = float(((stream.start_time or 0) + stream.duration) * (stream.time_base or 0))
                if kind != "nistsphere" and end - ends[stream.index] > 0.2:
                    raise InputError(TRUNCATED)
            frames = max(0, round((end - origin) * codec.rate))
            title = stream.metadata.get("title") or stream.metadata.get("name", "")
            floats = codec.name.startswith("pcm_f")
            coding = "WAV", "FLOAT" if floats else "PCM_16" if codec.format and codec.format.bits <= 16 else "PCM_24"
            size = codec.rate, frames, codec.channels
            found.append(MediaStream(path, kind, index, title.strip(), origin, *size, coding))
        return found


def _ends(container: av.container.InputContainer) -> defaultdict[int, float]:
    """The timestamp, in seconds, at which each stream's last packet ends."""
    ticks: defaultdict[int, int] = defaultdict(int)
    for packet in container.demux():
        start = ticks[packet.stream_index] if packet.pts is None else packet.pts
        ticks[packet.stream_index] = max(ticks[packet.stream_index], start + (packet.duration or 0))
    return defaultdict(float, {s.index: float(ticks[s.index] * (s.time_base or 0)) for s in container.streams})


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[av.container.InputContainer]:
    with naming(path), path.open("rb") as file:
        try:
            with av.open(file, "r", format=kind) as container:
                yield container
        except InputError:
            raise
        except av.FFmpegError, ValueError:
            raise InputError(f"is truncated, damaged or not {path.suffix[1:].upper()} audio") from None
