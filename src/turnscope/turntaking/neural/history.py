"""The network's inputs: each frame, and a running summary of all that came before it.

The convolutions see the last few seconds. The summary adds how long ago things last happened and how often they have
been happening, which tells the network who is talkative, and how finely these timings are cut.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.engines.network import Floats

Flags = NDArray[np.bool_]

LONGEST_BLOCK = 1024
"""Frames at a time. Running means are taken in closed form, which needs the block to be short."""

# What is averaged, over how many frames, and the rate below which it is as good as none.
_MEANS = (
    ("speech", 30, 0.02),
    ("speech", 150, 0.01),
    ("speech", 900, 0.003),
    ("speech", 6000, 0.002),
    ("onset", 150, 1e-3),
    ("onset", 900, 3e-4),
    ("onset", 6000, 1e-4),
    ("laughter", 100, 3e-3),
    ("short talkspurt", 3000, 1e-4),
    ("shortest gap", 3000, 1e-4),
    ("short gap", 3000, 1e-4),
    ("onset in overlap", 3000, 1e-4),
    ("onset at an offset", 3000, 1e-4),
)
_KEEP = np.exp(-1 / np.array([span for _, span, _ in _MEANS]))[:, None, None]
_FLOORS = np.array([floor for _, _, floor in _MEANS], np.float32)[:, None, None]
_POWERS = _KEEP ** np.arange(1, LONGEST_BLOCK + 1)
_DECAYS, _GROWTHS = _POWERS.astype(np.float32), ((1 - _KEEP) / _POWERS).astype(np.float32)
_NEVER = 6000  # frames; what lies further back might as well not have happened

AMI_STYLE, ICSI_STYLE = 1, -1
INPUTS = 2 * len(_MEANS) + 19


@dataclass(frozen=True)
class History:
    frames: int
    speaking: Flags
    """[participants, 1], the last frame."""
    ages: Floats
    """[4, participants, 1]: frames since the last onset, offset, moment of speaking alone, and of anyone's speech."""
    means: Floats

    @classmethod
    def start(cls, participants: int) -> History:
        ages = np.full((4, participants, 1), _NEVER, np.float32)
        return cls(0, np.zeros((participants, 1), bool), ages, np.zeros((len(_MEANS), participants, 1), np.float32))

    def advance(self, speech: Flags, laughter: Flags | None, style: int = 0) -> tuple[Floats, History]:
        """[participants, frames, INPUTS] for the next frames, and the history after them.

        Scoring leaves `style` at 0. Sampling sets it to a corpus's, since samples would drift from one to another.
        """
        participants, frames = speech.shape
        before = np.concatenate([self.speaking, speech[:, :-1]], axis=1)
        onsets, offsets = speech > before, speech < before
        speakers = speech.sum(axis=0, dtype=np.float32)
        others = speakers - speech
        clock = np.arange(1, frames + 1, dtype=np.float32)
        events = np.array([onsets, offsets, speech & (speakers == 1), speech | (speakers > 0)])
        latest = np.maximum.accumulate(np.where(events, clock, -self.ages), axis=2)
        ages = np.minimum(clock - latest, _NEVER)

        marks = {
            "speech": speech,
            "onset": onsets,
            "laughter": np.zeros_like(speech) if laughter is None else laughter,
            "short talkspurt": offsets & (ages[0] <= 6),
            "shortest gap": onsets & (ages[1] <= 1),
            "short gap": onsets & (ages[1] <= 4),
            "onset in overlap": onsets & (others > 0),
            "onset at an offset": onsets & offsets.any(axis=0),
        }
        means = np.cumsum(np.array([marks[name] for name, _, _ in _MEANS]) * _GROWTHS[..., :frames], axis=2)
        means += self.means
        means *= _DECAYS[..., :frames]
        # Early on, a mean has had less than its span to fill. The margin keeps the first frames from ruling it.
        rates = means / ((1 - _DECAYS[..., :frames] * (_KEEP ** (self.frames + 50)).astype(np.float32)) * _FLOORS)

        inputs = np.empty((INPUTS, participants, frames), np.float32)
        own, total, rest = inputs[: len(_MEANS)], inputs[len(_MEANS) : 2 * len(_MEANS)], inputs[2 * len(_MEANS) :]
        total[:] = np.log(rates.sum(axis=1, keepdims=True) + 1) / 2 - 1.5
        own[:] = np.log(rates + 1) / 2 - 1
        rest[:4] = np.log(ages + 1) / 3 - 1
        rest[4:8] = 4 / (ages + 4)
        rest[8] = np.log(np.abs(ages[0] - ages[1]) + 1) / 3 - 1
        rest[9] = ages[2] == ages[2].min(axis=0)
        rest[10], rest[11], rest[12], rest[13] = speech, marks["laughter"], others > 0, others > 1
        rest[14] = np.log(np.minimum(clock + self.frames, 2 * _NEVER)) / 3 - 2
        # Beyond the sizes that it was trained on, the network is better off not knowing how far beyond.
        rest[15], rest[16] = np.log(min(participants, 24)) - 1.5, participants == 1
        rest[17], rest[18] = laughter is not None, style
        after = History(self.frames + frames, speech[:, -1:], ages[..., -1:], means[..., -1:])
        return inputs.transpose(1, 2, 0), after


def all_inputs(speech: Flags, laughter: Flags | None, style: int = 0) -> Floats:
    history, blocks = History.start(len(speech)), []
    for first in range(0, speech.shape[1], LONGEST_BLOCK):
        some = np.s_[:, first : first + LONGEST_BLOCK]
        inputs, history = history.advance(speech[some], None if laughter is None else laughter[some], style)
        blocks.append(inputs)
    return np.concatenate(blocks, axis=1)


def style_for(participants: int) -> int:
    """The corpus that has most to say about this size: nearly all AMI meetings have four people."""
    return AMI_STYLE if participants == 4 else ICSI_STYLE
