"""Choosing the decoder for a file by its content: libsndfile where it reads the whole of it, and otherwise FFmpeg.

FFmpeg could read everything, but it takes longer to load than libsndfile takes to read minutes of audio.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import soundfile

from turnscope.io.audio import flac, ogg, riff
from turnscope.io.audio.audiofile import HEADER_BYTES, AudioFile
from turnscope.io.audio.byterange import Content, content_of
from turnscope.io.audio.joins import joined_files
from turnscope.io.audio.reader import Reader
from turnscope.io.files import check_readable

_UNCOMPRESSED_WAV_TAGS = (b"\1\0", b"\3\0", b"\6\0", b"\7\0", b"\xfe\xff")
"""PCM, floats, A-law, mu-law, and the extensible form of those."""
_MP3_WAV_TAG = b"\x55\0"
_OTHER_SIGNATURES = (b"RIFX", b"riff", b"FORM", b".snd", b"dns.", b"caff")
"""Big-endian WAV, Wave64, AIFF, AU in both byte orders, and CAF."""


def open_streams(path: Path) -> Sequence[Reader]:
    """A reader for each audio stream of a file."""
    check_readable(path)
    with content_of(path) as content:
        if _suits_libsndfile(content):
            with suppress(soundfile.LibsndfileError):
                return [AudioFile.open(path, content)]

        from turnscope.io.audio.ffmpeg.streams import media_streams

        return media_streams(path, content)


def _suits_libsndfile(content: Content) -> bool:
    """Whether the file is one stream, of a length that libsndfile gets right or that `AudioFile` can correct."""
    signature = content[:4]
    if signature == ogg.SIGNATURE:
        return ogg.is_unbroken(content)
    if signature == flac.SIGNATURE:
        return flac.ends_as_stated(content)
    if signature in riff.SIGNATURES:
        return _is_plain_wav(content)
    if signature == b"NIST":
        return b"embedded-shorten" not in content[:HEADER_BYTES]
    return signature in _OTHER_SIGNATURES


def _is_plain_wav(content: Content) -> bool:
    if len(joined_files(content, "wav")) > 1:
        return False
    description = riff.find_chunk(content, b"fmt ")
    data = riff.find_chunk(content, b"data")
    if description is None or data is None:
        return True  # libsndfile finds its way through some malformed headers
    tag = content[description.start : description.start + 2]
    return tag in _UNCOMPRESSED_WAV_TAGS or (tag != _MP3_WAV_TAG and riff.samples_end(content, data.end) <= data.end)
