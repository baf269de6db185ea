"""From starts and stops of speech, as they become known, to predictions at each pause. Times are in ticks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.engines.network import Floats
from turnscope.live.events import Event
from turnscope.prediction.correction import Correction
from turnscope.prediction.pauses import WAIT_TICKS
from turnscope.prediction.timing import STEP_SECONDS, NextSpeakerStream

type Adjustment = Callable[[Floats, int, int], Floats]
"""Revises everyone's probability of speaking next, given the speaker and the time at which they stopped."""

_FRAME_TICKS = ticks(STEP_SECONDS)
_BACKLOG_TICKS = 40 * _FRAME_TICKS
"""Frames wait until a prediction is due or they are this far behind, and one run of the network takes them all."""
_SETTLED_TICKS = 3 * WAIT_TICKS
"""No edge is reported for frames that are this old."""


class _Talkspurt(NamedTuple):
    participant: int
    start: int
    end: int


class _Prediction(NamedTuple):
    """The network's own output at a pause, kept until the outcome is known."""

    probabilities: Floats
    speaker: int


@dataclass
class _Pause:
    speaker: int
    start: int
    next_prediction: int
    """When the next prediction is due."""
    is_reported: bool = False


class TurnTracker:
    """Keeps track of who speaks, and reports pauses, the ends of turns and the likeliest next speaker.

    An edge may be reported up to `WAIT_TICKS` after it happened, and no later than one call of `advance` on.
    """

    def __init__(self, names: Sequence[str], threshold: float, patience: float, adjust: Adjustment | None) -> None:
        self.speaking: dict[int, int] = {}
        """Who is speaking, and since when."""
        self._names = names
        self._threshold = threshold
        self._patience = ticks(patience, "patience")
        self._adjust = adjust
        self._talkspurts: list[_Talkspurt] = []
        """The talkspurts that have ended lately."""
        self._pause: _Pause | None = None

        self._network = NextSpeakerStream(len(names))
        self._network_time = 0
        """The end of the last frame that the network has been given."""
        self._probabilities = np.full(len(names), 1 / len(names), np.float32)
        """Everyone's probability of speaking next, after that frame."""

        self._correction = Correction(len(names))
        self._last_prediction: _Prediction | None = None
        self._first_starts: dict[int, int] = {}
        """Each participant's first start since that prediction."""

    def start(self, participant: int, time: int, now: int) -> Event:
        """Note that someone started to speak at `time`, which ends any pause."""
        self.speaking[participant] = time
        self._pause = None
        self._first_starts.setdefault(participant, time)
        return self._event("speech_started", participant, time, now)

    def stop(self, participant: int, time: int, now: int) -> Event:
        """Note that someone stopped at `time`. A pause begins if they alone were the last to stop."""
        is_last_alone = all(talkspurt.end < time for talkspurt in self._talkspurts)
        self._talkspurts.append(_Talkspurt(participant, self.speaking.pop(participant), time))
        if not self.speaking and (self._pause is None or self._pause.start <= time):
            self._pause = _Pause(participant, time, next_prediction=time + WAIT_TICKS) if is_last_alone else None
        return self._event("speech_stopped", participant, time, now)

    def advance(self, now: int, is_quiet: bool = True) -> Iterator[Event]:
        """Make the prediction that is due, if any. `is_quiet` is false while someone may be starting, to delay it."""
        pause = self._pause
        if pause is not None and is_quiet and now >= pause.next_prediction:
            yield from self._predict(pause, now)
        elif now - _SETTLED_TICKS - self._network_time > _BACKLOG_TICKS:
            self._run_network(until=now - _SETTLED_TICKS)

    def _predict(self, pause: _Pause, now: int) -> Iterator[Event]:
        if pause.is_reported:
            self._run_network(until=now)
        else:
            self._run_network(until=pause.next_prediction)
            self._learn_from_last_pause()
            self._last_prediction = _Prediction(self._probabilities, pause.speaker)
            self._first_starts = {}

        probabilities = self._correction(self._probabilities[None], pause.speaker)[0]
        if self._adjust:
            probabilities = self._adjust(probabilities, pause.speaker, pause.start)
        p_shift = 1 - float(probabilities[pause.speaker])
        if not pause.is_reported:
            yield self._event("pause", pause.speaker, pause.start, now, p_shift)
            pause.is_reported = True

        deadline = pause.start + self._patience
        pause.next_prediction = min(self._network_time + _FRAME_TICKS, deadline)
        if p_shift >= self._threshold or now >= deadline:
            self._pause = None
            yield self._event("turn_over", pause.speaker, pause.start, now, p_shift)
            if len(probabilities) > 1:
                is_speaker = np.arange(len(probabilities)) == pause.speaker
                likeliest = int(np.where(is_speaker, -1, probabilities).argmax())
                yield self._event("next_speaker", likeliest, pause.start, now, float(probabilities[likeliest]))

    def _learn_from_last_pause(self) -> None:
        """Update the correction with how the last pause turned out, if one person alone was next."""
        earliest = min(self._first_starts.values(), default=None)
        next_speakers = [participant for participant, time in self._first_starts.items() if time == earliest]
        if self._last_prediction and len(next_speakers) == 1:
            probabilities, speaker = self._last_prediction
            self._correction.learn(probabilities, speaker, shift=next_speakers[0] != speaker)

    def _run_network(self, until: int) -> None:
        """Give the network the frames that are over by then. A frame is speech if more than half of it is."""
        frame_starts = np.arange(self._network_time, until - _FRAME_TICKS + 1, _FRAME_TICKS)
        if not len(frame_starts):
            return
        frame_ends = frame_starts + _FRAME_TICKS
        ongoing = [_Talkspurt(participant, start, until) for participant, start in self.speaking.items()]
        speech_ticks = np.zeros((len(self._names), len(frame_starts)), np.int64)
        for participant, start, end in self._talkspurts + ongoing:
            speech_ticks[participant] += np.maximum(np.minimum(end, frame_ends) - np.maximum(start, frame_starts), 0)

        self._probabilities = self._network.follow(2 * speech_ticks > _FRAME_TICKS)[:, -1]
        self._network_time = int(frame_ends[-1])
        oldest_needed = self._network_time - _BACKLOG_TICKS
        self._talkspurts = [talkspurt for talkspurt in self._talkspurts if talkspurt.end > oldest_needed]

    def _event(self, kind: str, participant: int, time: int, now: int, probability: float | None = None) -> Event:
        return Event(
            time=time / TICKS_PER_SECOND,
            event=kind,
            participant=self._names[participant],
            decided=now / TICKS_PER_SECOND,
            p=None if probability is None else round(probability, 4),
        )
