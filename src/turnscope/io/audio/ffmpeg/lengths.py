"""Checking what the packets show against the lengths and sizes that each container states."""

import re

import av

from turnscope.io.audio import riff
from turnscope.io.audio.byterange import Content
from turnscope.io.audio.ffmpeg.packets import Listing
from turnscope.io.audio.ffmpeg.parts import Part

SHORTFALL_SECONDS = 0.2
"""How far two measures of a stream's length may differ, through padding and encoder delay."""
SPHERE = "nistsphere"
"""Its packets, compressed with Shorten, do not state their length."""

_FORMATS_WITH_STREAM_LENGTHS = (
    "aiff",
    "ape",
    "avi",
    "caf",
    "flac",
    "mov",
    "mp3",
    "mxf",
    "nistsphere",
    "ogg",
    "tta",
    "wv",
)
_FORMATS_WITH_FILE_LENGTH = ("flv", "matroska")
_FILE_SHORTFALL_SECONDS = 1
_TRANSPORT_PACKET_BYTES = (188, 192, 204)
_ASF_FILE_SIZE = re.compile(rb"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11.{32}(.{8})", re.DOTALL)
"""The start of the identifier of ASF's file properties, and the size that they state."""
_ASF_HEADER_BYTES = 2**16
_FORMATS_WITH_RAGGED_ENDS = ("au", "g722", "gsm", "w64", SPHERE)
"""FFmpeg cuts these into packets of a size of its own, so the last is incomplete in a whole file too."""


def checked_end(
    part: Part, container: av.container.InputContainer, stream: av.AudioStream, end: float
) -> tuple[float, bool]:
    """When a stream ends whose packets end at `end`, and whether that is well before its header says."""
    has_length = part.container_format in _FORMATS_WITH_STREAM_LENGTHS
    # An MP3 states its length, rather than having it guessed, in the header that gives its encoder delay.
    is_guessed = container.duration_estimation_method != "stream" or (
        part.container_format == "mp3" and not stream.start_time
    )
    if not stream.duration or not has_length or is_guessed:
        return end, False
    stated_end = float(((stream.start_time or 0) + stream.duration) * (stream.time_base or 0))
    if part.container_format == SPHERE or 0 < end - stated_end < SHORTFALL_SECONDS:  # the rest is padding
        return stated_end, False
    # The length of an Ogg stream is not in a header: it is the timestamp of the last page.
    return end, part.container_format != "ogg" and stated_end - end > SHORTFALL_SECONDS


def file_is_truncated(part: Part, content: Content, container: av.container.InputContainer, listing: Listing) -> bool:
    """Whether a part breaks off, or ends before the length or the size that it states for all streams together."""
    if part.container_format in ("avi", "wav"):
        return riff.is_cut_short(content, part.positions)
    if part.container_format == "mpegts" and all(len(part.positions) % size for size in _TRANSPORT_PACKET_BYTES):
        return True
    if part.container_format == "asf" and (size := _ASF_FILE_SIZE.search(content[:_ASF_HEADER_BYTES])):
        return int.from_bytes(size[1], "little") > len(content)
    if part.container_format in _FORMATS_WITH_FILE_LENGTH and container.duration_estimation_method == "stream":
        last_end = max(packets.ends.max(initial=0) for packets in listing.packets.values())
        if (container.duration or 0) / av.time_base - last_end > _FILE_SHORTFALL_SECONDS:
            return True
    return listing.breaks_off and part.container_format not in _FORMATS_WITH_RAGGED_ENDS
