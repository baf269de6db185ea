"""One audio file, stream or array, read in blocks at any rate and on any clock."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS, MAX_TRACKS
from turnscope.core.results import Result
from turnscope.io.audio.audiofile import READ_FRAMES, Samples
from turnscope.io.files import naming

LOWEST_RATE, HIGHEST_RATE = 1_000, 768_000


class Clock(Result, frozen=True):
    """A recorder's clock against the first track's: its own time is `(time - start) * (1 + drift)`."""

    start: float = 0.0
    """When it started, in seconds; negative if before the first track did."""
    drift: float = 0.0
    """By what fraction it runs fast: 1e-4 is 100 ppm."""

    def __bool__(self) -> bool:
        return bool(self.start or self.drift)

    def then(self, other: Clock) -> Clock:
        """The clock that stands to this one as `other` says."""
        return Clock(start=self.start + other.start / (1 + self.drift), drift=(1 + self.drift) * (1 + other.drift) - 1)


@dataclass(frozen=True)
class Source:
    label: str
    rate: float
    frames: int
    channels: int
    pieces: Callable[[], Iterator[Samples]]
    """Reads [frames, channels] pieces from the start."""
    coding: tuple[str, str] = ("WAV", "FLOAT")
    """The format and subtype, in libsndfile's words, that hold its samples without loss."""
    mixed: bool = False
    """Whether its channels are all one participant's, and so are added up to make one track."""
    clock: Clock = Clock()  # noqa: RUF009
    path: Path | None = None

    def __post_init__(self) -> None:
        with naming(self.label):
            if not LOWEST_RATE <= self.rate <= HIGHEST_RATE:
                raise InputError(f"the sample rate {self.rate} is outside {LOWEST_RATE} to {HIGHEST_RATE} Hz")
            if not self.frames:
                raise InputError("holds no audio samples")
            if self.seconds > MAX_SECONDS:
                raise InputError(f"is longer than the limit of {MAX_HOURS} hours")
            if self.tracks > MAX_TRACKS:
                raise InputError(f"{self.tracks} channels are more than the limit of {MAX_TRACKS} tracks")

    @property
    def tracks(self) -> int:
        return 1 if self.mixed else self.channels

    @property
    def seconds(self) -> float:
        """When it ends, on the first track's clock."""
        return self.clock.start + self.frames / self.rate / (1 + self.clock.drift)

    def track(self, number: int) -> Source:
        """One participant's channel or channels."""
        if self.tracks == 1:
            return self
        return replace(self, channels=1, pieces=lambda: (piece[:, [number]] for piece in self.pieces()))

    def blocks(self, rate: int, size: int) -> Iterator[Samples]:
        """[size, tracks] blocks at `rate`, the last one filled up with zeros."""
        pieces = map(_added_up, self.pieces()) if self.mixed else self.pieces()
        block, filled = np.zeros((size, self.tracks), dtype=np.float32), 0
        for piece in self.on_clock(pieces, self.tracks, rate, "HQ"):
            while len(piece):
                taken = min(len(piece), size - filled)
                block[filled : filled + taken] = piece[:taken]
                piece, filled = piece[taken:], filled + taken
                if filled == size:
                    yield block
                    block, filled = np.zeros_like(block), 0
        if filled:
            yield block

    def on_clock(self, pieces: Iterator[Samples], channels: int, rate: float, quality: str) -> Iterator[Samples]:
        """Its `pieces` at `rate` from the first track's time zero. Without drift and at its own rate none changes."""
        lead = round(self.clock.start * rate)
        for done in range(0, lead, READ_FRAMES):
            yield np.zeros((min(READ_FRAMES, lead - done), channels), np.float32)
        for piece in self._resampled(pieces, channels, rate, quality):
            yield piece[max(-lead, 0) :]
            lead += len(piece)

    def _resampled(self, pieces: Iterator[Samples], channels: int, rate: float, quality: str) -> Iterator[Samples]:
        own = self.rate * (1 + self.clock.drift)
        stream = None if rate == own else soxr.ResampleStream(own, rate, channels, quality=quality)
        for piece in pieces:
            check_samples(piece, self.label)
            yield stream.resample_chunk(piece) if stream else piece
        if stream:
            yield stream.resample_chunk(np.zeros((0, channels), dtype=np.float32), last=True)


def _added_up(piece: Samples) -> Samples:
    """A balanced cable in a stereo socket gives channels of opposite sign, which must not cancel."""
    some = np.nan_to_num(piece[::7], posinf=0, neginf=0).astype(np.float64)
    products = some.T @ some
    opposed = products[0] < -0.5 * np.sqrt(products[0, 0] * np.diagonal(products))
    return np.asarray(piece @ np.where(opposed, -1, 1).astype(np.float32)[:, None])


def check_samples(samples: Samples, label: str = "audio") -> None:
    if not -(2**32) < float(samples.min()) <= float(samples.max()) < 2**32:
        raise InputError("holds samples that are not finite, or far beyond full scale", label)
