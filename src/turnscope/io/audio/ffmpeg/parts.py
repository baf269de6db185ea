"""Opening a file in FFmpeg, part by part, without letting it open anything else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av

from turnscope.core.errors import InputError
from turnscope.io.audio import riff
from turnscope.io.audio.byterange import ByteRange, Content
from turnscope.io.audio.containers import FFMPEG_CONTAINERS, SELF_CONTAINED_FORMATS
from turnscope.io.audio.joins import joined_files
from turnscope.io.files import errors_in

_OPTIONS = {"format_whitelist": ",".join(sorted(SELF_CONTAINED_FORMATS)), "protocol_whitelist": "none"}
_WAV_OPTIONS = {**_OPTIONS, "ignore_length": "1"}
"""A WAV file's part ends where its samples do, so the length in its header is not needed."""


@dataclass(frozen=True)
class Part:
    """A file, or one of several that were joined to make it."""

    path: Path
    positions: range
    """Its bytes."""
    container_format: str | None
    """The container's name in FFmpeg, or None to let FFmpeg tell it from the content."""

    @contextmanager
    def open(self) -> Iterator[av.container.InputContainer]:
        options = _WAV_OPTIONS if self.container_format == "wav" else _OPTIONS
        with errors_in(self.path), self.path.open("rb") as file:
            try:
                with av.open(ByteRange(file, self.positions), "r", self.container_format, None, options) as container:
                    yield container
            except InputError:
                raise
            except av.FFmpegError, ValueError:
                raise unreadable(self.path) from None


def parts_of(path: Path, content: Content) -> list[Part]:
    container_format = _container_format(path, len(content))
    parts = []
    for positions in joined_files(content, container_format):
        data = riff.find_chunk(content, b"data", positions.start)
        end = positions.stop if data is None else min(riff.samples_end(content, data.end), positions.stop)
        parts.append(Part(path, range(positions.start, end), container_format))
    return parts


def unreadable(path: Path) -> InputError:
    extension = path.suffix.lower()
    if extension in FFMPEG_CONTAINERS:
        return InputError(f"is truncated, damaged or not {extension[1:].upper()} audio", path)
    return InputError("cannot be read as WAV, FLAC, Ogg or any other audio: it is damaged, or something else", path)


def _container_format(path: Path, size: int) -> str:
    """What the content shows the file to be, or failing that, what its extension says."""
    with suppress(InputError), Part(path, range(size), None).open() as container:
        return container.format.name.split(",")[0]
    if path.suffix.lower() not in FFMPEG_CONTAINERS:
        raise unreadable(path)
    return FFMPEG_CONTAINERS[path.suffix.lower()]
