"""One audio file, through libsndfile, with the checks for truncation that it leaves to its caller."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.io.files import check_readable, naming

Samples = NDArray[np.float32]

READ_FRAMES = 2**16
UNKNOWN_LENGTH = 2**63 - 1
TRUNCATED = "the audio file is truncated: it ends before its header says it does"

_SIZE_MISMATCH = re.compile(r"^\s*(?:data|SSND|Data Size|riff)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_CUT_SHORT = re.compile(r"does not match value from 'ds64'|lacks an end-of-stream bit\.\nOgg ?: Junk")


@dataclass(frozen=True)
class AudioFile:
    path: Path
    format: str
    subtype: str
    rate: int
    frames: int
    channels: int

    @classmethod
    def open(cls, path: Path) -> AudioFile:
        check_readable(path)
        with _opened(path) as file:
            if _is_truncated(file, path):
                raise InputError(TRUNCATED, path)
            return cls(path, file.format, file.subtype, file.samplerate, file.frames, file.channels)

    @property
    def coding(self) -> tuple[str, str]:
        """The format and subtype in which to write it again. Lossy audio is not coded a second time."""
        if not self.subtype.startswith(("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")):
            return "WAV", "PCM_16" if self.subtype == "ALAC_16" else "PCM_24"
        return self.format, self.subtype

    def pieces(self) -> Iterator[Samples]:
        """[frames, channels] pieces from the start."""
        frames = 0
        with _opened(self.path) as file, suppress(soundfile.LibsndfileError):
            while len(piece := file.read(READ_FRAMES, dtype="float32", always_2d=True)):
                frames += len(piece)
                yield piece
        if frames < self.frames:
            raise InputError("the audio file is truncated or damaged: it cannot be read to its end", self.path)


def _opened(path: Path) -> soundfile.SoundFile:
    with naming(path):
        path.open("rb").close()  # for the system's own words on a file that may not be read
        try:
            return soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)
        except soundfile.LibsndfileError as error:
            cause = error.error_string.rstrip(".")
            raise InputError(f"cannot be read as WAV, FLAC, Ogg, Opus or AIFF audio ({cause})") from None


def _is_truncated(file: soundfile.SoundFile, path: Path) -> bool:
    """libsndfile opens most truncated files as shorter ones, and says so only in its log, or not at all."""
    if file.format == "NIST":
        with path.open("rb") as raw:
            stated = re.search(rb"sample_count -i (\d+)", raw.read(1024))
        return stated is not None and int(stated[1]) > file.frames
    for said, found in _SIZE_MISMATCH.findall(file.extra_info):
        # Programs that write to a pipe cannot know the size, and state one of about 2 or 4 GiB.
        placeholder = -(2**24) <= int(said) - 2**31 <= 2**8 or 0 < 2**32 - int(said) <= 2**8
        if int(said) > int(found) + 1 and not placeholder:
            return True
    return bool(_CUT_SHORT.search(file.extra_info))
