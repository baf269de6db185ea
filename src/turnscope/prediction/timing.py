"""Who speaks next, from timing alone: a causal network with a logit for each participant."""

import numpy as np
from numpy.typing import NDArray

from turnscope.core.chronogram import Chronogram
from turnscope.core.conversation import Conversation
from turnscope.core.spans import Ticks
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND, ticks
from turnscope.engines.regression import softmax
from turnscope.models.network import NetworkModel
from turnscope.models.registry import shipped_model
from turnscope.turntaking.neural.stream import Stream

type Probabilities = NDArray[np.float32]

STEP_SECONDS = 0.1
"""The network's frame step, in seconds."""
NEXT_SPEAKER_HEAD = 0
"""The output that holds the logit of speaking next. The others only help in training."""
PROBABILITY_MARGIN = 1e-4
"""Added to a probability and to its complement before their logit is taken, which keeps it finite."""

_LEAST_PROBABILITY = 1e-9
"""Lets the others share a shift even where the network gave all of them zero."""


class NextSpeakerNetwork(NetworkModel):
    """The causal network whose output is each participant's logit of speaking next."""

    kind = "next-speaker"


class NextSpeakerStream:
    """Runs the shipped network over a conversation, whose frames may come in blocks of any size."""

    def __init__(self, participants: int) -> None:
        self._stream = Stream(shipped_model("next-speaker", NextSpeakerNetwork).network, participants)

    def follow(self, speech: NDArray[np.bool_], laughter: NDArray[np.bool_] | None = None) -> Probabilities:
        """Take the next [participants, frames] of activity, and return probabilities of the same shape.

        Each is that participant's probability of speaking next, if everyone is silent after that frame.
        """
        logits = np.empty(speech.shape, np.float32)
        for frames, outputs in self._stream.run(speech, laughter):
            logits[:, frames] = outputs[..., NEXT_SPEAKER_HEAD]
        return softmax_over_participants(logits)


def softmax_over_participants(logits: NDArray[np.float32]) -> Probabilities:
    """Turn [participants, frames] logits into probabilities that sum to one in each frame."""
    return softmax(logits.T).T


def input_frames(talk: Conversation) -> Chronogram:
    """The frames that the network reads. Closing short gaps looks ahead, but not beyond a silence of 0.2 s."""
    return talk.chronogram(STEP_SECONDS, bridge=BRIDGE_SECONDS)


def last_frames(frames: Chronogram, instants: Ticks) -> NDArray[np.intp]:
    """The last frame that is over at each instant."""
    frame_starts = np.round(frames.times * TICKS_PER_SECOND)
    return frame_starts.searchsorted(instants - ticks(STEP_SECONDS), "right") - 1


def with_shift(
    probabilities: Probabilities, speakers: NDArray[np.intp], p_shift: NDArray[np.floating]
) -> Probabilities:
    """Rescale [pauses, participants] probabilities so that everyone but each pause's speaker sums to `p_shift`.

    The others keep their proportions. A lone participant can only go on, and is left as they are.
    """
    participants = probabilities.shape[1]
    if participants == 1:
        return probabilities
    is_speaker = np.arange(participants) == speakers[:, None]
    others = np.where(is_speaker, 0, probabilities + _LEAST_PROBABILITY)
    scale = p_shift / others.sum(axis=1)
    return np.where(is_speaker, 1 - p_shift[:, None], others * scale[:, None]).astype(np.float32)
