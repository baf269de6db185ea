"""What every decoder of audio provides."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError

type Samples = NDArray[np.float32]

READ_FRAMES = 2**16
"""How many samples of each channel are decoded at a time."""

_LARGEST_SAMPLE = 2**32


class Coding(NamedTuple):
    """A way to store samples, in libsndfile's terms, such as `WAV` and `PCM_16`."""

    format: str
    subtype: str


class Reader(Protocol):
    """One stream of samples, in a file or in memory."""

    @property
    def path(self) -> Path | None:
        """The file, or None for an array."""

    @property
    def rate(self) -> float:
        """The sample rate in Hz."""

    @property
    def frames(self) -> int:
        """The number of samples in each channel."""

    @property
    def channels(self) -> int:
        """The number of channels."""

    @property
    def coding(self) -> Coding:
        """The coding that stores its samples again without further loss."""

    @property
    def time_reference(self) -> float | None:
        """When the recorder started, in seconds since midnight, if it is a Broadcast WAV file that says so."""

    @property
    def notes(self) -> Sequence[str]:
        """What was wrong with the file. Some of it is known only once the file has been read to its end."""

    def pieces(self) -> Iterator[Samples]:
        """Decode it from the start, in [frames, channels] pieces of at most `READ_FRAMES` frames."""


def silence(frames: int, channels: int) -> Iterator[Samples]:
    """So many frames of zeros, in pieces like those of a reader."""
    for first in range(0, frames, READ_FRAMES):
        yield np.zeros((min(READ_FRAMES, frames - first), channels), np.float32)


def check_samples(samples: Samples, label: str = "audio") -> None:
    """Refuse samples that are NaN, infinite or absurdly large. `label` names the input in the message."""
    if not -_LARGEST_SAMPLE < float(samples.min()) <= float(samples.max()) < _LARGEST_SAMPLE:
        raise InputError("holds samples that are not finite, or far beyond full scale", label)
