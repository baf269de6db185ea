"""The reader for samples that are already in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.errors import InputError
from turnscope.io.audio.reader import READ_FRAMES, Coding, Samples


@dataclass(frozen=True, eq=False)
class AudioArray:
    """A user's array, which is converted piece by piece so that it is never copied whole."""

    samples: NDArray[Any]
    """[frames, channels]."""
    rate: float
    full_scale: float
    """The sample value that is read as 1."""

    path = None
    time_reference = None
    notes = ()
    coding = Coding("WAV", "FLOAT")

    @classmethod
    def wrap(cls, samples: ArrayLike, rate: float) -> Self:
        """Check an array of one or two axes, and take its longer axis for time."""
        try:
            array = np.asarray(samples)
        except ValueError:
            raise InputError("the tracks of an array must have the same length") from None
        if array.ndim not in (1, 2) or array.dtype.kind not in "fi" or not array.size:
            raise InputError("audio must be a non-empty array of floats or signed integers, in one or two axes")
        array = array.reshape(len(array), -1)
        if array.shape[0] < array.shape[1]:
            array = array.T
        if array.dtype.kind == "f":
            return cls(array, rate, full_scale=1.0)
        # Integers have no dependable full scale (16-bit samples often come as int64), so their peak stands in for it.
        return cls(array, rate, full_scale=max(1.0, float(array.max()), -float(array.min())))

    @property
    def frames(self) -> int:
        return len(self.samples)

    @property
    def channels(self) -> int:
        return int(self.samples.shape[1])

    def pieces(self) -> Iterator[Samples]:
        for first in range(0, self.frames, READ_FRAMES):
            piece = np.array(self.samples[first : first + READ_FRAMES], np.float32, order="C")
            yield piece / np.float32(self.full_scale)
