"""The reader for files that libsndfile decodes, with the checks of their length that it leaves to its caller."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import soundfile

from turnscope.io.audio import notes, ogg, riff
from turnscope.io.audio.byterange import ByteRange, Content, content_of
from turnscope.io.audio.reader import READ_FRAMES, Coding, Samples, silence
from turnscope.io.files import errors_in

HEADER_BYTES = 1024
"""How much of a file's start is searched for header fields. A SPHERE header usually has this size."""

_SAMPLE_BYTES = {
    **dict.fromkeys(["PCM_S8", "PCM_U8", "ULAW", "ALAW"], 1),
    "PCM_16": 2,
    "PCM_24": 3,
    "PCM_32": 4,
    "FLOAT": 4,
    "DOUBLE": 8,
}
"""The size of a sample in each uncompressed subtype."""
_BIG_ENDIAN_FORMATS = ("AIFF", "AU", "CAF")

# Lines of libsndfile's log.
_SIZE_MISMATCH = re.compile(r"^\s*(?:data|SSND|Data Size|riff)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_RF64_MISMATCH = re.compile(r"Calculated frame count (\d+) does not match value from 'ds64' chunk of (\d+)")


@dataclass(frozen=True)
class AudioFile:
    """A file's header. The file is open only while it is read."""

    path: Path
    format: str
    subtype: str
    byte_order: str
    rate: int
    frames: int
    channels: int
    time_reference: float | None
    notes: list[str] = field(default_factory=list, compare=False)
    sample_bytes: range | None = None
    """Where the samples lie, if the header is wrong about it. They are then read as if there were no header."""

    @classmethod
    def open(cls, path: Path, content: Content) -> Self:
        """Read the header, and check the length that it states against the file's content.

        Raises:
            soundfile.LibsndfileError: If libsndfile cannot read the file.
        """
        with path.open("rb", buffering=0) as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            samples_start = raw.tell()  # libsndfile stops where the header ends
            usual_order = "BIG" if file.format in _BIG_ENDIAN_FORMATS else "LITTLE"
            stated = cls(
                path=path,
                format=file.format,
                subtype=file.subtype,
                byte_order=usual_order if file.endian == "FILE" else file.endian,
                rate=file.samplerate,
                frames=file.frames,
                channels=file.channels,
                time_reference=riff.time_reference(content, file.samplerate),
            )
            if _is_truncated(file, content):
                return replace(stated, notes=[notes.truncated(path, stated.frames / stated.rate)])
        if stated.format == "FLAC" or stated.subtype not in _SAMPLE_BYTES:
            return stated
        return stated._with_all_samples(content, samples_start)

    @property
    def coding(self) -> Coding:
        """The file's own coding, or WAV in place of a compressed subtype, so that nothing is coded twice."""
        if self.subtype in _SAMPLE_BYTES:
            return Coding(self.format, self.subtype)
        return Coding("WAV", "PCM_16" if self.subtype == "ALAC_16" else "PCM_24")

    def pieces(self) -> Iterator[Samples]:
        frames_read = 0
        if not self._has_corrupt_page():
            with suppress(soundfile.LibsndfileError), self._open() as file:
                while len(piece := file.read(READ_FRAMES, dtype="float32", always_2d=True)):
                    frames_read += len(piece)
                    yield piece
        if frames_read < self.frames:
            yield from self._rescued_pieces(frames_read)

    def _has_corrupt_page(self) -> bool:
        """libsndfile leaves out such a page of an Ogg file, and with it its time."""
        if self.format != "OGG":
            return False
        with content_of(self.path) as content:
            return ogg.first_damage(content, range(len(content))) is not None

    def _rescued_pieces(self, first: int) -> Iterator[Samples]:
        """The samples from `first` on, decoded by FFmpeg, which finds its way past damage."""
        from turnscope.io.audio.ffmpeg.streams import media_streams

        with content_of(self.path) as content:
            stream = replace(media_streams(self.path, content)[0], rate=self.rate, channels=self.channels)
        position = 0
        for piece in stream.pieces():
            if len(wanted := piece[max(first - position, 0) : max(self.frames - position, 0)]):
                yield wanted
            position += len(piece)
        yield from silence(self.frames - max(position, first), self.channels)
        self.notes[:] = stream.notes or [notes.undecodable(self.path, [first / self.rate])]

    def _with_all_samples(self, content: Content, start: int) -> Self:
        """The same file, with any samples that follow those which its header counts."""
        frame_bytes = self.channels * _SAMPLE_BYTES[self.subtype]
        stated_size = self.frames * frame_bytes
        size = riff.samples_end(content, start + stated_size) - start
        frames = size // frame_bytes
        if frames <= self.frames:
            return self
        could_not_be_stated = size >= riff.SIZE_LIMIT or riff.is_placeholder(stated_size + frame_bytes)
        note = notes.stale_length(self.path, self.frames / self.rate, frames / self.rate)
        sample_bytes = range(start, start + frames * frame_bytes)
        return replace(self, frames=frames, sample_bytes=sample_bytes, notes=[] if could_not_be_stated else [note])

    @contextmanager
    def _open(self) -> Iterator[soundfile.SoundFile]:
        with errors_in(self.path), self.path.open("rb", buffering=0) as raw:
            if self.sample_bytes is None:
                file = soundfile.SoundFile(raw.fileno(), closefd=False)
            else:
                samples = ByteRange(raw, self.sample_bytes)
                file = soundfile.SoundFile(samples, "r", self.rate, self.channels, self.subtype, self.byte_order, "RAW")
            with file:
                yield file


def _is_truncated(file: soundfile.SoundFile, content: Content) -> bool:
    """libsndfile opens most truncated files as shorter ones, and says so only in its log, or not at all."""
    if file.format == "NIST":
        sample_count = re.search(rb"sample_count -i (\d+)", content[:HEADER_BYTES])
        return sample_count is not None and int(sample_count[1]) > file.frames
    log = file.extra_info
    sizes = [(int(stated), int(actual)) for stated, actual in _SIZE_MISMATCH.findall(log)]
    sizes += [(int(stated), int(actual)) for actual, stated in _RF64_MISMATCH.findall(log)]
    if data := riff.find_chunk(content, b"data"):  # much metadata fills the log before it gets to the samples
        sizes.append((data.size, len(content) - data.start))
    return any(stated > actual + 1 and not riff.is_placeholder(stated) for stated, actual in sizes)
