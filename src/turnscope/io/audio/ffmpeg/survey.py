"""Going through a file's packets, to learn what its headers cannot be trusted for: its length and its timing."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import av
import numpy as np

from turnscope.core.errors import InputError
from turnscope.io.audio import ogg
from turnscope.io.audio.byterange import Content
from turnscope.io.audio.ffmpeg.lengths import SHORTFALL_SECONDS, SPHERE, checked_end, file_is_truncated
from turnscope.io.audio.ffmpeg.oggtimes import opus_times
from turnscope.io.audio.ffmpeg.packets import Listing, list_packets
from turnscope.io.audio.ffmpeg.parts import Part
from turnscope.io.audio.ffmpeg.timeline import Packets, Times, end_to_end, on_one_clock, steady
from turnscope.io.audio.reader import Coding

_UNTIMED_FORMATS = ("aac", "ac3", "amr", "dts", "eac3", "g722", "gsm", "loas", "mp3", SPHERE, "wav")
"""These have no timestamps but those that FFmpeg makes up."""
_BROADCAST_FORMATS = ("mpegts", "mpeg")
"""These may change to another clock at any point, also to one that is ahead."""
_LONGEST_BROADCAST_GAP_SECONDS = 60
_LONGEST_GAP_SECONDS = 12 * 3600
"""A WebRTC server's 32-bit timestamps leap by 25 hours when packets arrive out of order."""

_PCM_16_BITS = 16


@dataclass(frozen=True, eq=False)
class Plan:
    """What one stream of one part holds."""

    part: Part
    index: int
    """The stream's position among the part's audio streams."""
    title: str
    rate: int
    """The highest rate that it has at any point."""
    channels: int
    """The most channels that it has at any point."""
    coding: Coding
    seconds: float
    due: Times | None
    """When each packet is due, in seconds from the start of the part, or None if each follows the one before."""


class Survey(NamedTuple):
    """What one part holds."""

    plans: list[Plan]
    restarts: list[float]
    """When its timestamps start anew."""
    damaged: list[float]
    """When it first lacks something that the decoder will not miss."""
    is_truncated: bool

    @property
    def seconds(self) -> float:
        return max(plan.seconds for plan in self.plans)


def survey(part: Part, content: Content, decode_all: bool = False) -> list[Survey]:
    """Describe a part, or each of the parts that it turns out to be.

    Its audio is decoded only if the packets do not show how long it is.
    """
    with part.open() as container:
        audio = container.streams.audio
        if not audio:
            raise InputError("holds no audio stream")
        for number, stream in enumerate(audio, 1):
            if stream.codec_context is None:
                raise InputError(f"audio stream {number} is in a coding that FFmpeg cannot decode")

        listing = list_packets(container, decode_all)
        streams = [listing.packets[stream.index] for stream in audio]
        if part.container_format == "mpegts" and len(programmes := _programmes(part, streams)) > 1:
            return [found for programme in programmes for found in survey(programme, content)]
        lengths_are_known = part.container_format == SPHERE or all(packets.durations[1:].all() for packets in streams)
        if not decode_all and (not lengths_are_known or any(len(formats) > 1 for formats in listing.formats.values())):
            return survey(part, content, decode_all=True)

        return [_summary(part, content, container, listing)]


def _programmes(part: Part, streams: list[Packets]) -> list[Part]:
    """Cut a transport stream wherever all its audio streams have ended and others begin, as in joined recordings."""
    extents = sorted(
        (int(packets.positions[0]), int(packets.positions[-1])) for packets in streams if len(packets.times)
    )
    ends_so_far = accumulate((end for _, end in extents), max)
    cuts = [start for (start, _), end in zip(extents[1:], ends_so_far, strict=False) if start > end]
    edges = pairwise([0, *cuts, len(part.positions)])
    return [replace(part, positions=part.positions[start:stop]) for start, stop in edges]


def _summary(part: Part, content: Content, container: av.container.InputContainer, listing: Listing) -> Survey:
    streams, origin, restarts = _schedule(part, content, container, listing)
    is_truncated = file_is_truncated(part, content, container, listing)
    plans = []
    for index, (stream, packets) in enumerate(zip(container.streams.audio, streams, strict=True)):
        end, falls_short = checked_end(part, container, stream, _end(packets, origin))
        is_truncated |= falls_short
        rates, channels = zip(*listing.formats[stream.index], strict=True)
        plan = Plan(
            part=part,
            index=index,
            title=(stream.metadata.get("title") or stream.metadata.get("name", "")).strip(),
            rate=max(rates),
            channels=max(channels),
            coding=_lossless_coding(stream.codec_context),
            seconds=max(end - origin, 0),
            due=None if part.container_format in _UNTIMED_FORMATS else packets.times - origin,
        )
        plans.append(plan)
    damaged = [time - origin for time in _lost_pages(part, content, streams[0])]
    return Survey(plans, [time - origin for time in restarts], damaged, is_truncated)


def _schedule(
    part: Part, content: Content, container: av.container.InputContainer, listing: Listing
) -> tuple[list[Packets], float, list[float]]:
    """The packets at the times when they are due, the time at which the part begins, and the restarts of its clock."""
    streams = [listing.packets[stream.index] for stream in container.streams.audio]
    origin = max(container.start_time or 0, 0) / av.time_base
    if part.container_format in _UNTIMED_FORMATS:
        return [end_to_end(stream) for stream in streams], origin, []

    for index, stream in enumerate(container.streams.audio):
        if part.container_format == "ogg" and stream.codec_context.name == "opus":
            streams[index] = opus_times(streams[index], stream, content, part.positions.start)
            origin = 0.0 if len(container.streams) == 1 else origin

    is_broadcast = part.container_format in _BROADCAST_FORMATS
    longest_gap = _LONGEST_BROADCAST_GAP_SECONDS if is_broadcast else _LONGEST_GAP_SECONDS
    videos = [listing.packets[stream.index] for stream in container.streams.video]
    streams, restarts = on_one_clock(streams, videos, longest_gap)
    return [steady(stream) for stream in streams], origin, restarts


def _lost_pages(part: Part, content: Content, packets: Packets) -> list[float]:
    """When an Ogg file first lacks a page, which FFmpeg passes over without a word."""
    position = ogg.first_damage(content, part.positions) if part.container_format == "ogg" else None
    if position is None:
        return []
    return [float(packets.ends[packets.positions < position - part.positions.start].max(initial=0))]


def _end(packets: Packets, origin: float) -> float:
    """When a stream ends. Where its samples outrun its timestamps, it is the samples that count."""
    if not len(packets.times):
        return origin
    remaining = np.cumsum(packets.durations[::-1])[::-1]
    samples_end = float((packets.times + remaining).max())
    timestamps_end = float(packets.ends[-1])
    return samples_end if samples_end - timestamps_end > SHORTFALL_SECONDS / 2 else timestamps_end


def _lossless_coding(codec: av.AudioCodecContext) -> Coding:
    if codec.name.startswith("pcm_f"):
        return Coding("WAV", "FLOAT")
    if codec.format and codec.format.bits <= _PCM_16_BITS:
        return Coding("WAV", "PCM_16")
    return Coding("WAV", "PCM_24")
