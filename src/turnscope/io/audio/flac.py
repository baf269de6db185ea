"""Checking the length that a FLAC file states (RFC 9639) against its last frame."""

import re
import struct

from turnscope.io.audio.byterange import Content

SIGNATURE = b"fLaC"

_STREAM_INFO = struct.Struct(">10xH3x3sQ")
"""The largest block in samples, the largest frame in bytes, and the fields that end with the number of samples."""
_SAMPLE_COUNT_MASK = 2**36 - 1
_UNSTATED_FRAME_BYTES = 2**17
_TAG_BYTES = 128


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
    return _has_frame(tail, last_frame) and not _has_frame(tail, last_frame + 1)


def _has_frame(tail: bytes, number: int) -> bool:
    """Frames begin with a sync code, two bytes of format, and their number, which is coded as UTF-8 would."""
    if number > 0x10FFFF:
        return False
    coded_number = chr(number).encode(errors="surrogatepass")
    return any(tail.startswith(coded_number, sync.end() + 2) for sync in re.finditer(rb"\xff\xf8", tail))
