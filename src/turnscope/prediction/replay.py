"""What a listener would have predicted at each pause of a whole recording."""

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.time import ticks
from turnscope.engines.network import Floats
from turnscope.prediction.correction import Correction
from turnscope.prediction.pauses import WAIT, Pauses
from turnscope.prediction.timing import STEP, Follower, frames_of, last_frames


def replay(talk: Conversation, pauses: Pauses, moments: int = 1) -> Floats:
    """[pauses, moments, participants]: who is next, 0.2 s into each pause and at each 0.1 s after that."""
    frames, participants = frames_of(talk), len(talk.participants)
    followed = Follower(participants).follow(frames.speech, frames.laughter if talk.laughter else None)
    chances = followed.T[last_frames(frames, pauses.times[:, None] + WAIT + ticks(STEP) * np.arange(moments))]
    correction = Correction(participants)
    for own, speaker, known, shift in zip(
        chances, pauses.speakers.tolist(), pauses.known, pauses.shifts.tolist(), strict=True
    ):
        corrected = correction(own, speaker)
        if known:
            correction.learn(own[0], speaker, shift)
        own[:] = corrected
    return chances
