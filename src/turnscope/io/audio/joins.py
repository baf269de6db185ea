"""Finding the files in a file: chained Ogg, and MP3, WebM, FLAC or WAV files that were joined end to end.

Each has headers of its own, with its length, rate and encoder delay, so each is given to the decoder by itself.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from turnscope.io.audio import flac, ogg, riff
from turnscope.io.audio.byterange import Content

_HEADERS = {
    "flac": (flac.SIGNATURE, re.compile(rb"fLaC[\0\x80]\0\0\x22")),
    "matroska": (b"\x1a\x45\xdf\xa3", re.compile(rb".{5,48}\x42\x82.{1,8}(?:webm|matroska)", re.DOTALL)),
}
"""The signature of a format, and a pattern for its header, which compressed audio will not match by chance."""
_HEADER_BYTES = 64
_ID3_HEADER = re.compile(rb"ID3[\2-\4]\0[\0\x10\x40\x80][\0-\x7f]{4}(?=[A-Z0-9]{3}|\0\0\0)")
_PADDING_BYTES = 2**14
_SMALLEST_MP3_BYTES = 256
"""Less than this is a footer or an old tag."""
_MP3_LENGTH_HEADERS = (b"Xing\0\0\0", b"Info\0\0\0")
_MP3_EMPTY_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb].{4}\0{7,30}\Z", re.DOTALL)
"""How the frame that holds an MP3's length begins: a frame header and side information of zeros."""
_MP3_EMPTY_FRAME_BYTES = 36


def joined_files(content: Content, container_format: str) -> list[range]:
    """The bytes of each file, given FFmpeg's name for the first one's format."""
    match container_format:
        case "ogg":
            starts = _ogg_starts(content)
        case "mp3":
            return _mp3_files(content)
        case "wav":
            starts = _wav_starts(content)
        case "flac" | "matroska":
            headers = _headers(content, *_HEADERS[container_format])
            starts = islice((position for position, _ in headers), 1, None)  # a tag may come before the first
        case _:
            starts = iter(())
    return _between(starts, content)


def _between(starts: Iterable[int], content: Content) -> list[range]:
    return [range(start, stop) for start, stop in pairwise(sorted({0, *starts, len(content)}))]


def _ogg_starts(content: Content) -> Iterator[int]:
    """Streams that run side by side have their first pages together. Any other first page begins a new link."""
    end_of_first_pages = 0
    for position in content.occurrences(ogg.FIRST_PAGE):
        if page := ogg.page_at(content, position):
            if position != end_of_first_pages:
                yield position
            end_of_first_pages = page.end


def _mp3_files(content: Content) -> list[range]:
    """An MP3 begins after a tag or with a length header. Tags are left out, as a picture may look like audio."""
    tags = {}
    for position, tag in _headers(content, b"ID3", _ID3_HEADER):
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[-4:])))
        end = position + len(tag) + size
        padding = content[end : end + _PADDING_BYTES]  # some taggers add more than they state
        tags[position] = min(end + len(padding) - len(padding.lstrip(b"\0")), len(content))
    starts = [*tags, *tags.values()]
    for marker in _MP3_LENGTH_HEADERS:
        for position in content.occurrences(marker):
            if frame := _MP3_EMPTY_FRAME.search(content[max(position - _MP3_EMPTY_FRAME_BYTES, 0) : position]):
                starts.append(position - len(frame[0]))
    files = [file for file in _between(starts, content) if file.start not in tags and len(file) > _SMALLEST_MP3_BYTES]
    return files or [range(len(content))]


def _wav_starts(content: Content) -> Iterator[int]:
    start = 0
    while content[start : start + 4] == b"RIFF":
        yield start
        size = int.from_bytes(content[start + 4 : start + 8], "little")
        start += 8 + size
        if size % 2 and content[start : start + 4] not in riff.SIGNATURES:
            start += 1


def _headers(content: Content, signature: bytes, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
    """The position and the bytes of each header that begins with the signature and matches the pattern."""
    for position in content.occurrences(signature):
        if header := pattern.match(content[position : position + _HEADER_BYTES]):
            yield position, header[0]
