"""One stream of audio, resampled to any rate and shifted onto the first track's clock."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import soxr

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS, MAX_TRACKS
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.reader import Reader, Samples, check_samples, silence
from turnscope.io.files import errors_in

LOWEST_RATE = 1_000
HIGHEST_RATE = 768_000

_POLARITY_STRIDE = 7
"""Every so many samples are used to compare the channels' polarities."""
_INVERTED_CORRELATION = -0.5
"""A channel whose correlation with the first lies below this has the opposite polarity."""


@dataclass(frozen=True)
class Source:
    """A reader, which of its channels make which tracks, and its recorder's clock."""

    reader: Reader
    downmixed: bool = False
    """Whether its channels are all one participant's, and so are added up to make one track."""
    channel: int | None = None
    """The only channel that is used, or None for all."""
    clock: Clock = Clock()  # noqa: RUF009

    def __post_init__(self) -> None:
        with errors_in(self.label):
            if not LOWEST_RATE <= self.reader.rate <= HIGHEST_RATE:
                raise InputError(f"the sample rate {self.reader.rate} is outside {LOWEST_RATE} to {HIGHEST_RATE} Hz")
            if not self.reader.frames:
                raise InputError("holds no audio samples")
            if self.end > MAX_SECONDS:
                raise InputError(f"is longer than the limit of {MAX_HOURS} hours")
            if self.track_count > MAX_TRACKS:
                raise InputError(f"{self.track_count} channels are more than the limit of {MAX_TRACKS} tracks")

    @property
    def label(self) -> str:
        """What messages call it."""
        return str(self.reader.path or "audio")

    @property
    def channels(self) -> int:
        """The number of channels that are used, before any downmix."""
        return self.reader.channels if self.channel is None else 1

    @property
    def track_count(self) -> int:
        return 1 if self.downmixed else self.channels

    @property
    def end(self) -> float:
        """When it ends, in seconds on the first track's clock."""
        return self.clock.start + self.reader.frames / self.reader.rate / (1 + self.clock.drift)

    def split(self) -> list[Source]:
        """A source for each of its tracks. Each of them decodes the stream again."""
        if self.track_count == 1:
            return [self]
        return [copy.replace(self, channel=channel) for channel in range(self.channels)]

    def read(self, rate: float, quality: str = "HQ", keep_channels: bool = False) -> Iterator[Samples]:
        """Read [frames, tracks] pieces of any length, from the first track's time zero.

        Without drift and at the reader's own rate, no sample changes.

        Args:
            rate: The sample rate to give, in Hz.
            quality: The quality of resampling, in soxr's terms.
            keep_channels: Whether to give a participant's channels apart, without the downmix.
        """
        channels = self.channels if keep_channels else self.track_count
        true_rate = self.reader.rate * (1 + self.clock.drift)
        resampler = None if rate == true_rate else soxr.ResampleStream(true_rate, rate, channels, quality=quality)

        # A recorder that started late is padded with silence, and one that started early loses its beginning.
        offset = round(self.clock.start * rate)
        yield from silence(offset, channels)
        to_skip = max(-offset, 0)

        for piece in self.reader.pieces():
            if self.channel is not None:
                piece = piece[:, [self.channel]]
            elif self.downmixed and not keep_channels:
                piece = _downmix(piece)
            check_samples(piece, self.label)
            if resampler:
                piece = resampler.resample_chunk(piece)
            yield piece[to_skip:]
            to_skip = max(to_skip - len(piece), 0)
        if resampler:
            tail = resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)
            yield tail[to_skip:]


def _downmix(piece: Samples) -> Samples:
    """Add up the channels. A balanced cable in a stereo socket gives opposite polarities, which must not cancel."""
    subsample = np.nan_to_num(piece[::_POLARITY_STRIDE], posinf=0, neginf=0).astype(np.float64)
    products = subsample.T @ subsample
    is_inverted = products[0] < _INVERTED_CORRELATION * np.sqrt(products[0, 0] * np.diagonal(products))
    polarities = np.where(is_inverted, -1, 1).astype(np.float32)
    return np.asarray(piece @ polarities[:, None])
