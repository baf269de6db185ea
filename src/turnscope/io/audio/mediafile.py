"""The reader for the audio streams of compressed audio and of video, through FFmpeg.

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
from turnscope.io.audio.reader import READ_FRAMES, TRUNCATED, Coding, Samples, silence
from turnscope.io.files import errors_in

SPHERE = "nistsphere"
"""FFmpeg's name for NIST SPHERE. Its packets, compressed with Shorten, do not state their length."""

_TIMESTAMP_JITTER_SECONDS = 0.05
"""How far timestamps may run ahead of the samples without there being a gap."""
# How far the packets may end before the stated duration without the file counting as truncated.
_STREAM_SHORTFALL_SECONDS = 0.2
_MATROSKA_SHORTFALL_SECONDS = 1
_PCM_16_BITS = 16


@dataclass(frozen=True)
class MediaStream:
    """One audio stream of a file. The file is open only while it is read."""

    path: Path
    container_format: str
    """The container's name in FFmpeg."""
    index: int
    """The stream's position among the file's audio streams."""
    title: str
    origin: float
    """The timestamp in seconds at which the file begins. A stream that begins later is silent until then."""
    rate: int
    frames: int
    channels: int
    coding: Coding

    time_reference = None
    notes = ()

    def pieces(self) -> Iterator[Samples]:
        remaining = self.frames  # codecs pad their last packet, and the padding is cut off here
        for piece in self._decode():
            if not remaining:
                return
            yield piece[:remaining]
            remaining -= min(remaining, len(piece))
        if self.container_format == SPHERE and remaining:
            raise InputError(TRUNCATED, self.path)

    def _decode(self) -> Iterator[Samples]:
        """Decode the stream, with silence wherever the timestamps skip, as when a muted caller sends nothing."""
        with _open_container(self.path, self.container_format) as container:
            stream = container.streams.audio[self.index]
            converter = self._new_converter(stream)
            position = 0.0
            for frame in container.decode(stream):
                gap = 0.0 if frame.time is None else frame.time - self.origin - position
                if gap > _TIMESTAMP_JITTER_SECONDS:
                    yield from self._convert(converter, None)
                    yield from silence(round(gap * self.rate), self.channels)
                    converter = self._new_converter(stream)
                    position += gap
                position += frame.samples / frame.sample_rate
                yield from self._convert(converter, frame)
            yield from self._convert(converter, None)

    def _new_converter(self, stream: av.AudioStream) -> av.AudioResampler:
        """A converter to interleaved floats, which also gathers the codec's short frames into long pieces."""
        return av.AudioResampler("flt", stream.codec_context.layout, self.rate, frame_size=READ_FRAMES)

    def _convert(self, converter: av.AudioResampler, frame: av.AudioFrame | None) -> Iterator[Samples]:
        """The pieces that this frame completes. None flushes the converter."""
        for converted in converter.resample(frame):
            yield np.asarray(converted.to_ndarray(), np.float32).reshape(-1, self.channels)


def media_streams(path: Path, container_format: str) -> list[MediaStream]:
    """Describe each audio stream of a file, and refuse a file that is truncated or has none."""
    with _open_container(path, container_format) as container:
        if not container.streams.audio:
            raise InputError("holds no audio stream")
        origin = max(container.start_time or 0, 0) / av.time_base
        packet_ends = _last_packet_ends(container)
        shortfall = (container.duration or 0) / av.time_base - max(packet_ends.values(), default=0)
        if container_format == "matroska" and shortfall > _MATROSKA_SHORTFALL_SECONDS:
            raise InputError(TRUNCATED)

        streams = []
        for index, stream in enumerate(container.streams.audio):
            codec = stream.codec_context
            if codec is None:
                raise InputError(f"audio stream {index + 1} is in a coding that FFmpeg cannot decode")
            end = _stream_end(stream, container_format, packet_ends[stream.index])
            title = stream.metadata.get("title") or stream.metadata.get("name", "")
            description = MediaStream(
                path=path,
                container_format=container_format,
                index=index,
                title=title.strip(),
                origin=origin,
                rate=codec.rate,
                frames=max(0, round((end - origin) * codec.rate)),
                channels=codec.channels,
                coding=_lossless_coding(codec),
            )
            streams.append(description)
        return streams


def _last_packet_ends(container: av.container.InputContainer) -> dict[int, float]:
    """For each stream's index, the timestamp in seconds at which its last packet ends."""
    ends: defaultdict[int, int] = defaultdict(int)  # in units of each stream's time base
    for packet in container.demux():
        start = ends[packet.stream_index] if packet.pts is None else packet.pts
        ends[packet.stream_index] = max(ends[packet.stream_index], start + (packet.duration or 0))
    return {stream.index: float(ends[stream.index] * (stream.time_base or 0)) for stream in container.streams}


def _stream_end(stream: av.AudioStream, container_format: str, last_packet_end: float) -> float:
    """When a stream ends, in seconds: as its header states where that is dependable, and else as its packets show."""
    # An MP3 states its length, rather than having it guessed, in the header that gives its encoder delay.
    states_length = container_format in ("mov", SPHERE) or (container_format == "mp3" and stream.start_time)
    if not stream.duration or not states_length:
        return last_packet_end
    stated_end = float(((stream.start_time or 0) + stream.duration) * (stream.time_base or 0))
    if container_format != SPHERE and stated_end - last_packet_end > _STREAM_SHORTFALL_SECONDS:
        raise InputError(TRUNCATED)
    return stated_end


def _lossless_coding(codec: av.AudioCodecContext) -> Coding:
    if codec.name.startswith("pcm_f"):
        return Coding("WAV", "FLOAT")
    if codec.format and codec.format.bits <= _PCM_16_BITS:
        return Coding("WAV", "PCM_16")
    return Coding("WAV", "PCM_24")


@contextmanager
def _open_container(path: Path, container_format: str) -> Iterator[av.container.InputContainer]:
    with errors_in(path), path.open("rb") as file:
        try:
            with av.open(file, "r", format=container_format) as container:
                yield container
        except InputError:
            raise
        except av.FFmpegError, ValueError:
            raise InputError(f"is truncated, damaged or not {path.suffix[1:].upper()} audio") from None
