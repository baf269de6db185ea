"""One stream of audio, resampled to any rate and put on common time."""

import copy
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import inf

import numpy as np
import soxr

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_HOURS, MAX_SECONDS, MAX_TRACKS
from turnscope.io.audio.clock import Clock
from turnscope.io.audio.reader import Reader, Samples, check_samples, silence
from turnscope.io.files import errors_in

LOWEST_RATE = 1_000
HIGHEST_RATE = 768_000

_RUN_UP_FRAMES = 2_048
_ENDLESS = 2**48
"""More frames than any recording has."""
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
    def seconds(self) -> float:
        """Its length by its own clock."""
        return self.reader.frames / self.reader.rate

    @property
    def end(self) -> float:
        """When it ends, in seconds of common time."""
        return self.clock.end(self.seconds)

    def split(self) -> list[Source]:
        """A source for each of its tracks. Each of them decodes the stream again."""
        if self.track_count == 1:
            return [self]
        return [copy.replace(self, channel=channel) for channel in range(self.channels)]

    def read(self, rate: float, quality: str = "HQ", keep_channels: bool = False) -> Iterator[Samples]:
        """Read [frames, tracks] pieces of any length, from common time zero.

        Without drift and at the reader's own rate, no sample changes.

        Args:
            rate: The sample rate to give, in Hz.
            quality: The quality of resampling, in soxr's terms.
            keep_channels: Whether to give a participant's channels apart, without the downmix.
        """
        channels = self.channels if keep_channels else self.track_count
        tape = _Tape(self._pieces(keep_channels))
        position = 0
        for stretch in self.clock.stretches():
            # A recorder that started late is padded with silence, and so is what it lost.
            begin = round(max(stretch.begin, stretch.start, 0) * rate)
            end = round(stretch.end * rate) if stretch.end < inf else _ENDLESS
            yield from silence(begin - position, channels)
            position = max(position, begin)

            # The resampler starts and stops a little outside the stretch, so that its edges are not heard.
            first = max(round(stretch.own(position / rate) * self.reader.rate) - _RUN_UP_FRAMES, 0)
            last = round(stretch.own(end / rate) * self.reader.rate) + _RUN_UP_FRAMES
            true_rate = self.reader.rate * (1 + stretch.drift)
            pieces = _resampled(tape.between(first, last), true_rate, rate, channels, quality)
            to_skip = position - round(stretch.common(first / self.reader.rate) * rate)
            for piece in pieces:
                part = piece[to_skip:][: max(end - position, 0)]
                to_skip = max(to_skip - len(piece), 0)
                position += len(part)
                if len(part):
                    yield part

    def _pieces(self, keep_channels: bool) -> Iterator[Samples]:
        for piece in self.reader.pieces():
            if self.channel is not None:
                piece = piece[:, [self.channel]]
            elif self.downmixed and not keep_channels:
                piece = _downmix(piece)
            check_samples(piece, self.label)
            yield piece


class _Tape:
    """A stream that is read in ranges, each of which may go back over the run-ups at the end of the last."""

    def __init__(self, pieces: Iterator[Samples]) -> None:
        self._pieces = pieces
        self._decoded = 0
        self._recent: deque[tuple[int, Samples]] = deque()

    def between(self, first: int, last: int) -> Iterator[Samples]:
        """The frames from `first` up to `last`, or up to the end of the stream."""
        for position, piece in chain(list(self._recent), self._decode(last)):
            part = piece[max(first - position, 0) : max(last - position, 0)]
            if len(part):
                yield part

    def _decode(self, last: int) -> Iterator[tuple[int, Samples]]:
        while self._decoded < last and (piece := next(self._pieces, None)) is not None:
            while len(self._recent) > 1 and self._recent[1][0] < self._decoded - 3 * _RUN_UP_FRAMES:
                self._recent.popleft()
            self._recent.append((self._decoded, piece))
            self._decoded += len(piece)
            yield self._recent[-1]


def _resampled(
    pieces: Iterator[Samples], rate: float, new_rate: float, channels: int, quality: str
) -> Iterator[Samples]:
    if rate == new_rate:
        yield from pieces
        return
    resampler = soxr.ResampleStream(rate, new_rate, channels, quality=quality)
    for piece in pieces:
        yield resampler.resample_chunk(piece)
    yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def _downmix(piece: Samples) -> Samples:
    """Add up the channels. A balanced cable in a stereo socket gives opposite polarities, which must not cancel."""
    subsample = np.nan_to_num(piece[::_POLARITY_STRIDE], posinf=0, neginf=0).astype(np.float64)
    products = subsample.T @ subsample
    is_inverted = products[0] < _INVERTED_CORRELATION * np.sqrt(products[0, 0] * np.diagonal(products))
    polarities = np.where(is_inverted, -1, 1).astype(np.float32)
    return np.asarray(piece @ polarities[:, None])
