"""Choosing the decoder for a file: libsndfile where it reads the whole of it, and otherwise FFmpeg."""

from collections.abc import Sequence
from pathlib import Path

from turnscope.io.audio.audiofile import HEADER_BYTES, UNKNOWN_LENGTH, AudioFile
from turnscope.io.audio.containers import FFMPEG_CONTAINERS
from turnscope.io.audio.reader import Reader
from turnscope.io.files import errors_in

_OGG_FIRST_PAGE = b"OggS\0\2"
"""How the first page of each stream in an Ogg file begins."""


def open_streams(path: Path) -> Sequence[Reader]:
    """A reader for each audio stream of a file."""
    container_format = FFMPEG_CONTAINERS.get(path.suffix.lower()) or _format_beyond_libsndfile(path)
    if container_format is None:
        file = AudioFile.open(path)
        # libsndfile opens an MP3 under another extension, and a FLAC that was written to a pipe, but not whole.
        is_piped_flac = file.format == "FLAC" and file.frames == UNKNOWN_LENGTH
        if file.format != "MP3" and not is_piped_flac:
            return [file]
        container_format = file.format.lower()

    from turnscope.io.audio.mediafile import media_streams  # FFmpeg is slow to load

    return media_streams(path, container_format)


def _format_beyond_libsndfile(path: Path) -> str | None:
    """FFmpeg's name for the file's container, if its header shows something that libsndfile cannot read.

    libsndfile refuses SPHERE that is compressed with Shorten, and reads only the first of an Ogg file's streams.
    """
    with errors_in(path), path.open("rb") as file:
        header = file.read(HEADER_BYTES)
    if header.startswith(b"NIST_1A") and b"embedded-shorten" in header:
        return "nistsphere"
    if header.startswith(b"OggS") and header.count(_OGG_FIRST_PAGE) > 1:
        return "ogg"
    return None
