"""Drawing a conversation from the network.

Most frames repeat the one before. So the network is run ahead on the guess that nothing changes, and its outputs are
used up to the first frame in which something does.

Each decision compares a logit with a threshold drawn from the logistic distribution, which makes it true with that
logit's probability. The corrections for drift move the thresholds, so they are in logits too.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from turnscope.engines.network import Floats, Network
from turnscope.turntaking.base import LAUGHTER, SILENCE, SPEECH, Activity, States
from turnscope.turntaking.neural.history import History, corpus_style_for
from turnscope.turntaking.neural.outputs import GO_ON, laughter_heads, select_logits, speech_heads

_LOOK_AHEAD_FRAMES = 12
_MAX_PENDING_FRAMES = 24
"""Up to this many drawn frames are run again with each guess, which is cheaper than a run of their own."""

_PERSISTENCE_LOGITS = 0.07
"""Fed its own samples, the network drifts towards shorter talkspurts than it learnt."""
_LAUGHTER_FATIGUE_LOGITS = 4.0
"""Laughter begets laughter, and in samples would not die down as it does among people."""
_LAUGHTER_MEMORY_FRAMES = 300
_LARGEST_MEETING = 9
"""A crowd does not start more often than the largest real meeting did, though each of its members would."""

# Everyone asked for should come to speak, so a few of those who have not yet are urged, more strongly as time passes.
_URGED_AT_ONCE = 3
_URGE_LOGITS_PER_FRAME = 1 / 150
_MAX_URGE_LOGITS = 4.0


class Sampler:
    """One conversation, as it is being drawn."""

    def __init__(self, network: Network, participants: int, rng: np.random.Generator) -> None:
        self._network = network
        self._rng = rng
        self._corpus_style = corpus_style_for(participants)
        self._crowding_logits = np.log(max(participants / _LARGEST_MEETING, 1))
        self._history = History.start(participants)
        self._memory = network.start(participants)
        self._pending: States = np.zeros((participants, 1), np.int8)  # drawn, but not yet in the history and memory
        self._yet_to_speak = np.ones(participants, bool)
        self._laughter_share = 0.0  # of the recent frames, those with any laughter

    def frames(self) -> Iterator[States]:
        """Yield each participant's behaviour, frame after frame without end."""
        while True:
            if self._pending.shape[1] > _MAX_PENDING_FRAMES:
                self._commit_pending()
            current = self._pending[:, -1:]
            proposed = self._draw(self._run_ahead(current), current)
            changes = np.flatnonzero((proposed != current).any(axis=0))
            accepted = proposed[:, : changes[0] + 1] if len(changes) else proposed
            self._record(accepted)
            yield from accepted.T

    def _inputs(self, states: States) -> tuple[Floats, History]:
        return self._history.advance(states == SPEECH, states == LAUGHTER, self._corpus_style)

    def _commit_pending(self) -> None:
        """Take all pending frames but the last into the history and the network's memory."""
        inputs, self._history = self._inputs(self._pending[:, :-1])
        _, self._memory = self._network.run(inputs, self._memory)
        self._pending = self._pending[:, -1:]

    def _run_ahead(self, current: States) -> Floats:
        """Return the outputs that predict the next few frames, if each before them repeats the current one."""
        guess = np.hstack([self._pending, current.repeat(_LOOK_AHEAD_FRAMES - 1, axis=1)])
        inputs, _ = self._inputs(guess)
        outputs, _ = self._network.run(inputs, self._memory)
        return outputs[:, -_LOOK_AHEAD_FRAMES:]

    def _draw(self, outputs: Floats, current: States) -> States:
        """Draw a successor of the current frame from each frame of the outputs."""
        speaking = current == SPEECH
        laughing = current == LAUGHTER
        speech_thresholds, laughter_thresholds = self._thresholds(speaking, laughing)
        goes_on = speaking & (outputs[..., GO_ON] > speech_thresholds)
        speech = select_logits(outputs, speech_heads(speaking, goes_on)) > speech_thresholds
        laughter = select_logits(outputs, laughter_heads(laughing)) > laughter_thresholds

        states = np.full(speech.shape, SILENCE, np.int8)
        states[laughter] = LAUGHTER
        states[speech] = SPEECH
        return states

    def _thresholds(self, speaking: Activity, laughing: Activity) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Draw the [participants, frames] thresholds for speech and for laughter, and correct them for drift."""
        speech, laughter = self._rng.logistic(size=(2, len(speaking), _LOOK_AHEAD_FRAMES))
        if speaking.any():
            speech += np.where(speaking, 0.0, self._crowding_logits)

        urged = np.flatnonzero(self._yet_to_speak)[:_URGED_AT_ONCE]
        elapsed_frames = self._history.frames + self._pending.shape[1]
        speech[urged] -= min(elapsed_frames * _URGE_LOGITS_PER_FRAME, _MAX_URGE_LOGITS) + self._crowding_logits
        speech -= np.where(speaking, _PERSISTENCE_LOGITS, 0.0)

        reluctance = self._crowding_logits + _LAUGHTER_FATIGUE_LOGITS * self._laughter_share
        laughter += np.where(laughing, 0.0, reluctance)
        return speech, laughter

    def _record(self, accepted: States) -> None:
        self._pending = np.hstack([self._pending, accepted])
        self._yet_to_speak &= accepted[:, -1] != SPEECH
        laughter_frames = np.count_nonzero((accepted == LAUGHTER).any(axis=0))
        expected_frames = self._laughter_share * accepted.shape[1]
        self._laughter_share += float(laughter_frames - expected_frames) / _LAUGHTER_MEMORY_FRAMES
