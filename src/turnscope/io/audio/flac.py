"""Checking the length that a FLAC file states (RFC 9639) against its last frame."""

import re
import struct
import sys

from turnscope.io.audio.byterange import Content

SIGNATURE = b"fLaC"

_STREAM_INFO = struct.Struct(">10xH3x3sQ")
"""The largest block in samples, the largest frame in bytes, and the fields that end with the number of samples."""
_SAMPLE_COUNT_MASK = 2**36 - 1
_UNSTATED_FRAME_BYTES = 2**17
_TAG_BYTES = 128
_RATE_AND_SAMPLE_SIZE = 0x0F0F


def ends_as_stated(content: Content) -> bool:
    """Whether the frame that the header's length makes the last is the one at the end of the file."""
    if len(content) < _STREAM_INFO.size:
        return False
    block_size, largest_frame, fields = _STREAM_INFO.unpack(content[: _STREAM_INFO.size])
    samples = fields & _SAMPLE_COUNT_MASK
    if not samples or not block_size:
        return False
    tail = content[-(int.from_bytes(largest_frame) or _UNSTATED_FRAME_BYTES) - _TAG_BYTES :]
    last_frame = (samples - 1) // block_size
    return bool(_formats_of_frame(tail, last_frame) - _formats_of_frame(tail, last_frame + 1))


def _formats_of_frame(tail: bytes, number: int) -> set[int]:
    """The rate and sample size of all that looks like this frame. One that only looks so by chance has others.

    A frame begins with a sync code, two bytes of format, and its number, which is coded as in UTF-8.
    """
    if number > sys.maxunicode:
        return set()
    coded_number = chr(number).encode(errors="surrogatepass")
    starts = (sync.end() for sync in re.finditer(rb"\xff\xf8", tail) if tail.startswith(coded_number, sync.end() + 2))
    return {int.from_bytes(tail[start : start + 2]) & _RATE_AND_SAMPLE_SIZE for start in starts}
