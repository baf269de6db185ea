"""The pages of an Ogg file (RFC 3533), which show without decoding whether it is one unbroken stream."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from turnscope.io.audio.byterange import Content

SIGNATURE = b"OggS"
FIRST_PAGE = b"OggS\0\2"
"""How the first page of each stream begins."""
LARGEST_PAGE_BYTES = 65_307

_PAGE_HEADER = struct.Struct("<4sxBqIIxxxxB")
"""The signature, flags, granule position, serial number, page number and number of segments."""
_CHECKSUM = slice(22, 26)
_CONTINUED, _LAST = 1, 4
_FULL_SEGMENT = 255
"""A segment of this size does not end its packet."""
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

_OPUS_FRAME_SAMPLES = [480, 960, 1920, 2880] * 3 + [480, 960] * 2 + [120, 240, 480, 960] * 4
"""The length of a frame at 48 kHz in each configuration (RFC 6716, section 3.1)."""
_OPUS_HEADER_PACKETS = 2


class Page(NamedTuple):
    flags: int
    granule: int
    """When the last packet that ends on it ends, in samples."""
    serial: int
    number: int
    segments: bytes
    """The size of each segment."""
    body: int
    """Where its segments begin in the file."""
    end: int

    @property
    def ends_its_packet(self) -> bool:
        return self.segments[-1:] != bytes([_FULL_SEGMENT])


def page_at(content: Content, position: int) -> Page | None:
    """The page that begins here, if there is a whole one."""
    head = content[position : position + _PAGE_HEADER.size + 255]
    if len(head) < _PAGE_HEADER.size or not head.startswith(SIGNATURE):
        return None
    _, flags, granule, serial, number, segment_count = _PAGE_HEADER.unpack_from(head)
    segments = head[_PAGE_HEADER.size : _PAGE_HEADER.size + segment_count]
    body = position + _PAGE_HEADER.size + segment_count
    end = body + sum(segments)
    return Page(flags, granule, serial, number, segments, body, end) if end <= len(content) else None


def is_unbroken(content: Content) -> bool:
    """Whether the file is one stream, with every page from the first to the last, and no jump in its timestamps."""
    is_opus = b"OpusHead" in content[: _PAGE_HEADER.size + 16]
    packets = samples = 0
    for number, page in enumerate(_pages(content, 0)):
        if page.number != number:
            return False
        ended_packets = len(page.segments) - page.segments.count(_FULL_SEGMENT)
        if is_opus and ended_packets and packets >= _OPUS_HEADER_PACKETS:
            if not _opus_packets_fill(content, page, ended_packets, page.granule - samples):
                return False
            samples = page.granule
        packets += ended_packets
        if page.flags & _LAST:
            return next(content.occurrences(SIGNATURE, page.end), None) is None
    return False


def is_closed(content: Content) -> bool:
    """Whether the file's last page is whole, and marked as the last of its stream."""
    starts = list(content.occurrences(SIGNATURE + b"\0", max(len(content) - 2 * LARGEST_PAGE_BYTES, 0)))
    page = page_at(content, starts[-1]) if starts else None
    return page is not None and bool(page.flags & _LAST)


def first_damage(content: Content, positions: range) -> int | None:
    """Where a page is first missing or corrupt, in bytes, if good pages follow it."""
    position = positions.start
    numbers: dict[int, int] = {}
    for page in _pages(content, position):
        if page.end > positions.stop:
            break
        data = content[position : page.end]
        if page.number > numbers.get(page.serial, page.number) + 1:
            return position
        if data[_CHECKSUM] != checksum(data[: _CHECKSUM.start] + bytes(4) + data[_CHECKSUM.stop :]):
            return position
        if page.granule > 0:  # a capture of a broadcast has its headers, and then pages from the middle
            numbers[page.serial] = page.number
        position = page.end
    following = next(content.occurrences(SIGNATURE, position + 1), positions.stop)
    return position if following < positions.stop else None


def checksum(page: bytes) -> bytes:
    """The checksum of a page that has zeros in its place. It is zlib's, with the bits of each byte reversed."""
    mirrored = zlib.crc32(page.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4).translate(_REVERSED_BITS)


def _pages(content: Content, position: int) -> Iterator[Page]:
    while page := page_at(content, position):
        yield page
        position = page.end


def _opus_packets_fill(content: Content, page: Page, count: int, elapsed: int) -> bool:
    """Whether the `count` packets that end on a page last as long as its granule position has advanced."""
    is_continued = page.flags & _CONTINUED
    if not is_continued and elapsed == count * _opus_samples(content[page.body : page.body + 2]):
        return True  # packets are nearly always of one length

    body = content[page.body : page.end]
    lengths = []
    start = end = 0
    for size in page.segments:
        end += size
        if size < _FULL_SEGMENT:
            lengths.append(_opus_samples(body[start : start + 2]))
            start = end
    if is_continued:  # the first packet's header is on the page before, so it is taken to be like the last
        lengths[0] = lengths[-1]
    return 0 <= elapsed <= sum(lengths) if page.flags & _LAST else elapsed == sum(lengths)


def _opus_samples(header: bytes) -> int:
    """The length at 48 kHz of the packet that begins with these two bytes."""
    contents, count = header.ljust(2, b"\0")
    frames = (1, 2, 2, count & 0x3F)[contents & 3]
    return frames * _OPUS_FRAME_SAMPLES[contents >> 3]
