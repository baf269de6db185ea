"""What a listener would have predicted at each pause of a whole recording."""

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.time import ticks
from turnscope.prediction.correction import Correction
from turnscope.prediction.pauses import WAIT_TICKS, Pauses
from turnscope.prediction.timing import STEP_SECONDS, NextSpeakerStream, Probabilities, input_frames, last_frames


def replay(talk: Conversation, pauses: Pauses, moments: int = 1) -> Probabilities:
    """The [pauses, moments, participants] probabilities of speaking next.

    The first moment is 0.2 s into the pause, and each further one is 0.1 s later.
    """
    participants = len(talk.participants)
    frames = input_frames(talk)
    by_frame = NextSpeakerStream(participants).follow(frames.speech, frames.laughter if talk.laughter else None)
    instants = pauses.times[:, None] + WAIT_TICKS + ticks(STEP_SECONDS) * np.arange(moments)
    probabilities = by_frame.T[last_frames(frames, instants)]

    # Each pause is corrected by what the earlier ones taught, and only then learnt from.
    correction = Correction(participants)
    outcomes = zip(pauses.speakers.tolist(), pauses.known.tolist(), pauses.shifts.tolist(), strict=True)
    for pause, (speaker, known, shift) in enumerate(outcomes):
        uncorrected = probabilities[pause]
        corrected = correction(uncorrected, speaker)
        if known:
            correction.learn(uncorrected[0], speaker, shift)
        probabilities[pause] = corrected
    return probabilities
