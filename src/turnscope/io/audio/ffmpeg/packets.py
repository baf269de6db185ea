"""Listing a file's packets, with as little decoding as tells their length and format."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import av
import numpy as np

from turnscope.io.audio.ffmpeg.timeline import Packets

_CHANGEABLE_CODECS = ("aac", "aac_latm", "ac3", "eac3", "mp1", "mp2", "mp3", "mp2float", "mp3float")
"""Each packet of these states its own rate and channels, unless the container does so once for all."""
_SAMPLED_PACKETS = 64
"""Every so many of their packets are decoded, to see whether those change."""
_ADTS_RATE_FIELD = slice(2, 3)
_NO_TIME = -(2**62)
_FIELDS = 4


class Listing(NamedTuple):
    """What a pass over a container found, for each stream's index."""

    packets: dict[int, Packets]
    formats: dict[int, set[tuple[int, int]]]
    """Each rate and number of channels that an audio stream has."""
    breaks_off: bool
    """Whether the last packet is incomplete, or is followed by something that cannot be read."""


def list_packets(container: av.container.InputContainer, decode_all: bool) -> Listing:
    """Go through all packets. With `decode_all`, durations are those of the decoded audio, whatever is stated."""
    codecs = {stream.index: stream.codec_context for stream in container.streams.audio}
    formats = {index: {(codec.rate, codec.channels)} for index, codec in codecs.items()}
    may_change = "mov" not in container.format.name
    sampled = {index for index, codec in codecs.items() if may_change and codec.name in _CHANGEABLE_CODECS}
    is_adts = container.format.name in ("aac", "mpegts")  # where FFmpeg misses a change in the length of AAC packets
    rate_fields = {index: b"" for index, codec in codecs.items() if is_adts and codec.name == "aac"}
    rows = {stream.index: array("q") for stream in container.streams}
    decoded_seconds = {index: array("d") for index in codecs if decode_all}

    packet = None
    try:
        for packet in packets_of(container):
            index = packet.stream_index
            time = packet.pts
            fields = rows[index]
            fields.fromlist([_NO_TIME if time is None else time, packet.duration or 0, packet.pos or 0, packet.size])
            if index in decoded_seconds:
                decoded_seconds[index].append(_decode(codecs[index], packet, formats[index]))
            elif index in rate_fields and (field := bytes(packet)[_ADTS_RATE_FIELD]) != rate_fields[index]:
                rate_fields[index] = field
                _decode(codecs[index], packet, formats[index])
            elif not len(fields) % (_FIELDS * _SAMPLED_PACKETS) and index in sampled:
                _decode(codecs[index], packet, formats[index])
        breaks_off = packet is not None and packet.is_corrupt
    except av.FFmpegError:
        breaks_off = True

    packets = {
        index: _as_packets(fields, float(container.streams[index].time_base or 0), decoded_seconds.get(index))
        for index, fields in rows.items()
    }
    return Listing(packets, formats, breaks_off)


def packets_of(
    container: av.container.InputContainer, *streams: av.stream.Stream
) -> Iterator[av.Packet[av.stream.Stream]]:
    """The packets of some streams or of all, without the empty ones that mark their ends."""
    return (packet for packet in container.demux(*streams) if packet.size)


def _decode(codec: av.AudioCodecContext, packet: av.Packet[av.stream.Stream], formats: set[tuple[int, int]]) -> float:
    """Add the packet's format to `formats`, and return its length in seconds."""
    seconds = 0.0
    with suppress(av.FFmpegError):
        for frame in codec.decode(packet):
            formats.add((frame.sample_rate, frame.layout.nb_channels))
            seconds += frame.samples / frame.sample_rate
    return seconds


def _as_packets(fields: array[int], unit: float, decoded_seconds: array[float] | None) -> Packets:
    """Convert to seconds. A packet without a timestamp follows the one before."""
    stamps, stated_durations, positions, sizes = np.frombuffer(fields, np.int64).reshape(-1, _FIELDS).T
    durations = stated_durations.astype(np.float64) * unit
    if decoded_seconds is not None:
        durations = np.where(np.array(decoded_seconds) > 0, decoded_seconds, durations)
    has_time = stamps != _NO_TIME
    last_timed = np.maximum.accumulate(np.where(has_time, np.arange(len(stamps)), 0))
    elapsed = np.cumsum(durations) - durations
    times = np.where(has_time, stamps * unit, 0)[last_timed] + (elapsed - elapsed[last_timed])
    return Packets(times, durations, np.maximum.accumulate(positions), sizes)  # not every packet has a position
