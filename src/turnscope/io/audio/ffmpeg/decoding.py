"""Decoding one stream of one part, with each sample at its time and in one format."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat

import av
import numpy as np

from turnscope.io.audio.ffmpeg.packets import packets_of
from turnscope.io.audio.ffmpeg.survey import Plan
from turnscope.io.audio.ffmpeg.timeline import GAP_SECONDS
from turnscope.io.audio.reader import READ_FRAMES, Samples, silence

_LARGEST_PACKET_BYTES = {"mp3": 2_881, "aac": 8_191}
"""Where a bare stream is damaged, FFmpeg passes over the bytes by adding them to a packet."""


class Decoder:
    """One pass over a stream. It is silent where timestamps skip, as when a muted caller sends nothing."""

    def __init__(self, plan: Plan, rate: int, channels: int) -> None:
        self.damaged: list[float] = []
        """When each packet that could not be decoded is due, in seconds."""
        self.gaps: list[float] = []
        """The length of each gap after the first sample, in seconds."""
        self._plan = plan
        self._rate = rate
        self._channels = channels
        self._position = 0.0
        """How much has been decoded, in seconds."""

    def pieces(self) -> Iterator[Samples]:
        converter = _Converter(self._rate, self._channels)
        for frame, due in self._frames():
            gap = due - self._position
            if gap > GAP_SECONDS:
                yield from converter.flush()
                gap_frames = round(gap * self._rate)
                yield from silence(gap_frames, self._channels)
                if self._position:
                    self.gaps.append(gap)
                self._position += gap_frames / self._rate
            self._position += frame.samples / frame.sample_rate
            yield from converter.add(frame)
        yield from converter.flush()

    def _frames(self) -> Iterator[tuple[av.AudioFrame, float]]:
        """Each frame, and the time before which it must not begin."""
        due = self._plan.due
        largest_packet = _LARGEST_PACKET_BYTES.get(self._plan.part.container_format or "", sys.maxsize)
        with self._plan.part.open() as container:
            stream = container.streams.audio[self._plan.index]
            codec = stream.codec_context
            unit = float(stream.time_base or 1)
            timestamps = repeat(None) if due is None else memoryview(np.round(due / unit).astype(np.int64))
            lost_seconds = 0.0
            with suppress(av.FFmpegError):  # the survey has found where the file breaks off
                for packet, timestamp in zip(packets_of(container, stream), timestamps, strict=False):
                    packet.pts = timestamp  # the decoder passes it on to the frame, however much later that comes
                    if packet.size > largest_packet and self._position:
                        self.damaged.append(self._position)
                    try:
                        frames = codec.decode(packet)
                    except av.FFmpegError:
                        self.damaged.append(self._position + lost_seconds)
                        lost_seconds += (packet.duration or 0) * unit
                        continue
                    for frame in frames:
                        time = frame.pts
                        yield frame, self._position + lost_seconds if time is None else time * unit
                        lost_seconds = 0.0
            with suppress(av.FFmpegError):
                for frame in codec.decode(None):
                    yield frame, 0.0


class _Converter:
    """Gathers a codec's short frames, in whatever format, into long pieces of floats at one rate."""

    def __init__(self, rate: int, channels: int) -> None:
        self._rate = rate
        self._channels = channels
        self._format: tuple[str, int, int] | None = None
        self._gathered = av.AudioFifo()
        self._resampler = av.AudioResampler()

    def add(self, frame: av.AudioFrame) -> list[Samples]:
        """The pieces that this frame completes."""
        pieces = []
        frame_format = (frame.format.name, frame.sample_rate, frame.layout.nb_channels)
        if frame_format != self._format:
            pieces = self.flush()
            self._format = frame_format
            self._gathered = av.AudioFifo()
            self._resampler = av.AudioResampler("flt", frame.layout, self._rate, frame_size=READ_FRAMES)
        frame.pts = None
        self._gathered.write(frame)
        if self._gathered.samples >= READ_FRAMES:
            pieces += self._convert(self._gathered.read())
        return pieces

    def flush(self) -> list[Samples]:
        """All that has not been given yet."""
        if self._format is None:
            return []
        self._format = None
        rest = self._convert(self._gathered.read()) if self._gathered.samples else []
        return rest + self._convert(None)

    def _convert(self, frame: av.AudioFrame | None) -> list[Samples]:
        converted = self._resampler.resample(frame)
        arrays = (np.asarray(piece.to_ndarray(), np.float32).reshape(piece.samples, -1) for piece in converted)
        return [_widened(array, self._channels) for array in arrays]


def _widened(piece: Samples, channels: int) -> Samples:
    """Put a lone channel on all channels, or add silent ones to several."""
    if piece.shape[1] >= channels:
        return piece[:, :channels]
    if piece.shape[1] == 1:
        return piece.repeat(channels, axis=1)
    return np.pad(piece, ((0, 0), (0, channels - piece.shape[1])))
