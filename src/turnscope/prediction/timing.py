"""Who speaks next, from timing alone: the causal network with an output for each participant's chance."""

import numpy as np
from numpy.typing import NDArray

from turnscope.core.chronogram import Chronogram
from turnscope.core.conversation import Conversation
from turnscope.core.spans import Ticks
from turnscope.core.time import BRIDGE, TICKS_PER_SECOND, ticks
from turnscope.engines.network import Floats, Network
from turnscope.models.network import NetworkModel
from turnscope.models.registry import shipped_model
from turnscope.turntaking.neural.stream import Stream

STEP = 0.1


class NextSpeakerNetwork(NetworkModel):
    """The causal network whose output is each participant's logit of speaking next."""

    kind = "next-speaker"


def shipped_network() -> Network:
    return shipped_model("next-speaker", NextSpeakerNetwork).network


class Follower:
    """Takes in a conversation frame by frame."""

    def __init__(self, participants: int) -> None:
        self._stream = Stream(shipped_network(), participants)

    def follow(self, speech: NDArray[np.bool_], laughter: NDArray[np.bool_] | None = None) -> Floats:
        """[participants, frames]: each one's chance of being next to speak, if everyone is silent after that frame."""
        scores = np.empty(speech.shape, np.float32)
        for some, outputs in self._stream.run(speech, laughter):
            scores[:, some] = outputs[..., 0]
        return shares(scores)


def shares(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def frames_of(talk: Conversation) -> Chronogram:
    """Closing short gaps looks ahead, but not beyond a silence of 0.2 s."""
    return talk.chronogram(STEP, bridge=BRIDGE)


def last_frames(frames: Chronogram, instants: Ticks) -> NDArray[np.intp]:
    """The last frame that is over at each instant."""
    return np.round(frames.times * TICKS_PER_SECOND).searchsorted(instants - ticks(STEP), "right") - 1


def with_shift(chances: Floats, speakers: NDArray[np.intp], p_shift: NDArray[np.floating]) -> Floats:
    """[pauses, participants] with `p_shift` shared among the others as before. Someone alone can only go on."""
    own = np.arange(chances.shape[1]) == speakers[:, None]
    if chances.shape[1] == 1:
        return chances
    others = np.where(own, 0, chances + 1e-9)
    return np.where(own, 1 - p_shift[:, None], others * (p_shift / others.sum(axis=1))[:, None]).astype(np.float32)
