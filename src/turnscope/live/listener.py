"""Push a stream in, and get events out."""

from collections.abc import Sequence
from functools import lru_cache
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from turnscope.core.conversation import check_name
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_TRACKS
from turnscope.engines.network import Floats
from turnscope.io.audio.source import HIGHEST_RATE, LOWEST_RATE, check_samples
from turnscope.live.events import Event
from turnscope.live.feeds import ActivityFeed, AudioFeed
from turnscope.live.turns import Turns
from turnscope.prediction.timing import with_shift

if TYPE_CHECKING:
    from turnscope.prediction.speaker_change import SpeakerChange

_PIECE = 2**14


class Listener:
    """Follows one conversation, with one track for each of `names` at `rate` samples or frames a second.

    A turn is over once the chance of a speaker change reaches `threshold`, or the silence lasts `patience` seconds.
    Memory is constant, and events depend neither on the sizes of the blocks nor on anything later in the stream.
    """

    def __init__(
        self,
        names: Sequence[str],
        rate: float,
        *,
        threshold: float = 0.5,
        patience: float = 1.5,
        model: str | PathLike[str] | SpeakerChange | None = None,
    ) -> None:
        if isinstance(names, str) or not 1 <= len(set(names)) == len(names) <= MAX_TRACKS:
            raise InputError(f"give a list of 1 to {MAX_TRACKS} different names, one for each track")
        for name in names:
            check_name(name)
        if not 0 < rate <= HIGHEST_RATE or not 0 <= threshold <= 1 or not patience >= 0:
            raise InputError(
                f"the rate must be from 0 to {HIGHEST_RATE}, the threshold from 0 to 1, and patience a time"
            )
        self._model = None
        if model is not None:
            from turnscope.prediction.speaker_change import SpeakerChange

            self._model = SpeakerChange.of(model)
        self.names, self.rate = tuple(names), rate
        self._turns = Turns(self.names, threshold, patience, self._adjusted if self._model else None)
        self._feed: ActivityFeed | AudioFeed | None = None
        self._time_first = True
        self._ending = lru_cache(maxsize=1)(self._measure_ending)

    def push(self, block: ArrayLike) -> list[Event]:
        """Take the next audio, or as booleans the next frames of who speaks, and return what is newly known.

        A block is [samples, tracks] or [tracks, samples]. A square one is read like the last, or as the former.
        """
        values = self._by_track(np.asarray(block))
        if not values.size:
            return []
        self._feed = self._feed or self._new_feed(values.dtype.kind == "b")
        if isinstance(self._feed, ActivityFeed) != (values.dtype.kind == "b"):
            raise InputError("one listener takes either audio or booleans, not both")
        if isinstance(self._feed, ActivityFeed):
            return list(self._feed.push(values))
        check_samples(values)
        scale = np.float32(2.0 ** (-31 if values.dtype == np.int32 else -15) if values.dtype.kind == "i" else 1)
        pieces = (values[:, at : at + _PIECE].astype(np.float32) * scale for at in range(0, values.shape[1], _PIECE))
        return [event for piece in pieces for event in self._feed.push(piece)]

    def finish(self) -> list[Event]:
        """At the end of the stream: a stop for everyone who is still speaking."""
        return self._feed.finish() if self._feed else []

    def _by_track(self, block: NDArray[Any]) -> NDArray[Any]:
        tracks = len(self.names)
        if block.ndim == 1 and block.dtype.kind in "bif" and (tracks == 1 or len(block) in (0, tracks)):
            return block.reshape(tracks, -1)
        if block.ndim != 2 or tracks not in block.shape or block.dtype.kind not in "bif":
            raise InputError(
                f"a block must be [samples, {tracks}] or [{tracks}, samples] of floats, signed integers or booleans"
            )
        if block.shape != (tracks, tracks):
            self._time_first = block.shape[1] == tracks
        return block.T if self._time_first else block

    def _new_feed(self, activity: bool) -> ActivityFeed | AudioFeed:
        if activity and self._model and self._model.needs_audio:
            raise InputError("this model listens to prosody, so it needs audio")
        if not activity and self.rate < LOWEST_RATE:
            raise InputError(f"audio needs a rate of at least {LOWEST_RATE} Hz; give activity as booleans")
        return ActivityFeed(self._turns, self.rate) if activity else AudioFeed(self._turns, len(self.names), self.rate)

    def _adjusted(self, chances: Floats, speaker: int, time: int) -> Floats:
        assert self._model is not None
        heard = self._ending(speaker, time) if self._model.needs_audio else None
        p_shift = self._model.p_shift(1 - chances[[speaker]].astype(np.float64), heard)
        return np.asarray(with_shift(chances[None], np.array([speaker]), p_shift)[0])

    def _measure_ending(self, speaker: int, time: int) -> NDArray[np.float64]:
        from turnscope.prediction.intonation import SAMPLES, ending

        assert isinstance(self._feed, AudioFeed)
        return ending(self._feed.before(speaker, time, SAMPLES))[None]
