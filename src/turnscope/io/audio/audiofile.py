"""The reader for files that libsndfile decodes, with the checks for truncation that it leaves to its caller."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import soundfile

from turnscope.core.errors import InputError
from turnscope.io.audio.reader import READ_FRAMES, TRUNCATED, Coding, Samples
from turnscope.io.audio.riff import time_reference
from turnscope.io.files import check_readable, errors_in

UNKNOWN_LENGTH = 2**63 - 1
"""The number of frames that libsndfile reports for a file that does not state its length."""
HEADER_BYTES = 1024
"""How much of a file's start is searched for header fields. A SPHERE header usually has this size."""

_UNCOMPRESSED_SUBTYPES = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")

# Lines of libsndfile's log.
_SIZE_MISMATCH = re.compile(r"^\s*(?:data|SSND|Data Size|riff)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_CUT_SHORT = re.compile(r"does not match value from 'ds64'|lacks an end-of-stream bit\.\nOgg ?: Junk")

# Programs that write to a pipe cannot know the size, and state one of about 2 or 4 GiB.
_PLACEHOLDER_SIZES = (range(2**31 - 2**24, 2**31 + 2**8 + 1), range(2**32 - 2**8, 2**32))


@dataclass(frozen=True)
class AudioFile:
    """A file's header. The file is open only while it is read."""

    path: Path
    format: str
    subtype: str
    rate: int
    frames: int
    channels: int

    notes = ()

    @property
    def time_reference(self) -> float | None:
        return time_reference(self.path, self.rate)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read the header, and refuse a file that is shorter than it says."""
        check_readable(path)
        with _open_sound_file(path) as file:
            if _is_truncated(file, path):
                raise InputError(TRUNCATED, path)
            return cls(path, file.format, file.subtype, file.samplerate, file.frames, file.channels)

    @property
    def coding(self) -> Coding:
        """The file's own coding, or WAV in place of a compressed subtype, so that nothing is coded twice."""
        if self.subtype.startswith(_UNCOMPRESSED_SUBTYPES):
            return Coding(self.format, self.subtype)
        return Coding("WAV", "PCM_16" if self.subtype == "ALAC_16" else "PCM_24")

    def pieces(self) -> Iterator[Samples]:
        frames_read = 0
        with _open_sound_file(self.path) as file, suppress(soundfile.LibsndfileError):
            while len(piece := file.read(READ_FRAMES, dtype="float32", always_2d=True)):
                frames_read += len(piece)
                yield piece
        if frames_read < self.frames:
            raise InputError("the audio file is truncated or damaged: it cannot be read to its end", self.path)


def _open_sound_file(path: Path) -> soundfile.SoundFile:
    with errors_in(path):
        path.open("rb").close()  # raises the operating system's own message for a file that may not be read
        try:
            return soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)
        except soundfile.LibsndfileError as error:
            cause = error.error_string.rstrip(".")
            raise InputError(f"cannot be read as WAV, FLAC, Ogg, Opus or AIFF audio ({cause})") from None


def _is_truncated(file: soundfile.SoundFile, path: Path) -> bool:
    """libsndfile opens most truncated files as shorter ones, and says so only in its log, or not at all."""
    if file.format == "NIST":
        with path.open("rb") as raw:
            sample_count = re.search(rb"sample_count -i (\d+)", raw.read(HEADER_BYTES))
        return sample_count is not None and int(sample_count[1]) > file.frames
    for stated_size, actual_size in _SIZE_MISMATCH.findall(file.extra_info):
        is_placeholder = any(int(stated_size) in sizes for sizes in _PLACEHOLDER_SIZES)
        if int(stated_size) > int(actual_size) + 1 and not is_placeholder:
            return True
    return bool(_CUT_SHORT.search(file.extra_info))
