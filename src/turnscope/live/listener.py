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
from turnscope.io.audio.reader import check_samples
from turnscope.io.audio.source import HIGHEST_RATE, LOWEST_RATE
from turnscope.live.events import Event
from turnscope.live.feeds import ActivityFeed, AudioFeed
from turnscope.live.turns import TurnTracker
from turnscope.prediction.timing import with_shift

if TYPE_CHECKING:
    from turnscope.prediction.speaker_change import SpeakerChange

_PIECE_SAMPLES = 2**14
"""A long block is converted to floats in pieces of this length, so that it is never copied whole."""
_INT16_FULL_SCALE = 2**15
_INT32_FULL_SCALE = 2**31


class Listener:
    """Follows one conversation as it happens: who starts and stops, when a turn is over, and who speaks next.

    Memory is constant, and events depend neither on the sizes of the blocks nor on anything later in the stream.

    Args:
        names: The participants, one for each track.
        rate: Samples a second for audio, or frames a second for booleans.
        threshold: The probability of a speaker change at which a turn is over.
        patience: The seconds of silence after which a turn is over in any case.
        model: A model from `train_speaker_change`, or its file, that revises the probability of a speaker change.

    Raises:
        InputError: If names repeat, a number is out of range or the model cannot be read.

    Examples:
        >>> listener = ts.Listener(["Ann", "Bob"], rate=10, threshold=1, patience=0.8)
        >>> ann = [True] * 20 + [False] * 10
        >>> bob = [False] * 30
        >>> for event in listener.push([ann, bob]):
        ...     print(event.decided, event.event, event.participant)
        0.1 speech_started Ann
        2.2 speech_stopped Ann
        2.2 pause Ann
        2.8 turn_over Ann
        2.8 next_speaker Bob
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
        if not (0 < rate <= HIGHEST_RATE and 0 <= threshold <= 1 and patience >= 0):
            raise InputError(
                f"the rate must be from 0 to {HIGHEST_RATE}, the threshold from 0 to 1, and patience a time"
            )
        self.names = tuple(names)
        """The participants, in the order of the tracks."""
        self.rate = rate
        """Samples or frames a second."""
        self._model = None
        if model is not None:
            from turnscope.prediction.speaker_change import SpeakerChange

            self._model = SpeakerChange.of(model)
        self._turns = TurnTracker(self.names, threshold, patience, self._apply_model if self._model else None)
        self._feed: ActivityFeed | AudioFeed | None = None
        self._time_is_first_axis = True
        # Every prediction within a pause needs the same measurement.
        self._cached_intonation = lru_cache(maxsize=1)(self._measure_intonation)

    def push(self, block: ArrayLike) -> list[Event]:
        """Take the next part of the stream, and return what is newly known.

        Args:
            block: Audio as floats or signed integers, or frames of who speaks as booleans. It is [samples, tracks] or
                [tracks, samples]. A square block is read like the one before it, or as [samples, tracks].

        Returns:
            The events that this block settles, in the order in which they became known.

        Raises:
            InputError: If the block has the wrong shape or type, holds samples that are not finite, or is audio after
                booleans or the other way round.
        """
        values = self._tracks_first(np.asarray(block))
        if not values.size:
            return []
        is_activity = values.dtype.kind == "b"
        if self._feed is None:
            self._feed = self._new_feed(is_activity)
        if isinstance(self._feed, ActivityFeed) != is_activity:
            raise InputError("one listener takes either audio or booleans, not both")
        if isinstance(self._feed, ActivityFeed):
            return list(self._feed.push(values))

        check_samples(values)
        scale = np.float32(1 / _full_scale(values.dtype))
        events: list[Event] = []
        for first in range(0, values.shape[1], _PIECE_SAMPLES):
            events += self._feed.push(values[:, first : first + _PIECE_SAMPLES].astype(np.float32) * scale)
        return events

    def finish(self) -> list[Event]:
        """End the stream.

        Returns:
            A `speech_stopped` event for everyone who is still speaking.
        """
        return self._feed.finish() if self._feed else []

    def _tracks_first(self, block: NDArray[Any]) -> NDArray[Any]:
        """The block as [tracks, samples]."""
        tracks = len(self.names)
        has_usable_type = block.dtype.kind in "bif"
        if block.ndim == 1 and has_usable_type and (tracks == 1 or len(block) in (0, tracks)):
            return block.reshape(tracks, -1)
        if block.ndim != 2 or tracks not in block.shape or not has_usable_type:
            raise InputError(
                f"a block must be [samples, {tracks}] or [{tracks}, samples] of floats, signed integers or booleans"
            )
        if block.shape != (tracks, tracks):
            self._time_is_first_axis = block.shape[1] == tracks
        return block.T if self._time_is_first_axis else block

    def _new_feed(self, is_activity: bool) -> ActivityFeed | AudioFeed:
        if is_activity:
            if self._model and self._model.needs_audio:
                raise InputError("this model listens to prosody, so it needs audio")
            return ActivityFeed(self._turns, self.rate)
        if self.rate < LOWEST_RATE:
            raise InputError(f"audio needs a rate of at least {LOWEST_RATE} Hz; give activity as booleans")
        return AudioFeed(self._turns, len(self.names), self.rate)

    def _apply_model(self, probabilities: Floats, speaker: int, time: int) -> Floats:
        """Revise everyone's probability of speaking next with the user's model of speaker changes."""
        assert self._model is not None
        intonation = self._cached_intonation(speaker, time) if self._model.needs_audio else None
        timing_p_shift = 1 - probabilities[[speaker]].astype(np.float64)
        p_shift = self._model.p_shift(timing_p_shift, intonation)
        return np.asarray(with_shift(probabilities[None], np.array([speaker]), p_shift)[0])

    def _measure_intonation(self, speaker: int, time: int) -> NDArray[np.float64]:
        """The prosodic features of the speaker's last sounds before that time."""
        from turnscope.prediction.intonation import SAMPLES, ending

        assert isinstance(self._feed, AudioFeed)
        return ending(self._feed.samples_before(speaker, time, SAMPLES))[None]


def _full_scale(dtype: np.dtype[Any]) -> int:
    """The sample value that is read as 1. Integers other than int32 are taken to hold 16-bit samples."""
    if dtype.kind != "i":
        return 1
    return _INT32_FULL_SCALE if dtype == np.int32 else _INT16_FULL_SCALE
