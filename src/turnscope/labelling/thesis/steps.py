"""A chronogram as the recogniser walks it: each frame of speech is a step, and so is each whole gap.

Speech and silence are given, so a gap's length fixes the path through its subtopology. Its scores are summed in
advance, which leaves one state for each kind of gap in place of ten.
"""

from dataclasses import dataclass

import numpy as np

from turnscope.core.chronogram import Chronogram, counting_up
from turnscope.core.conversation import Conversation
from turnscope.labelling.sequences import Rows, Seconds

STEP = 0.1
GAP_STATES = 10


@dataclass(frozen=True, eq=False)
class Steps:
    """By participant, from each one's first speech to their last."""

    chronogram: Chronogram
    rows: Rows
    frames: Rows
    gaps: Rows
    """The length of a gap in frames, and 0 for speech."""

    @classmethod
    def of(cls, talk: Conversation) -> Steps:
        chronogram = talk.chronogram(STEP)
        rows, frames = np.nonzero(chronogram.speech)
        lengths = (np.diff(frames) - 1) * (np.diff(rows) == 0)
        before = np.flatnonzero(lengths)
        columns = (rows, rows[before]), (frames, frames[before] + 1), (0 * rows, lengths[before])
        return cls(chronogram, *(np.insert(speech, before + 1, gaps) for speech, gaps in columns))

    @property
    def speech(self) -> Rows:
        return np.flatnonzero(self.gaps == 0)

    @property
    def times(self) -> Seconds:
        return self.chronogram.times[self.frames]

    def observed(self) -> tuple[Rows, Rows, Rows]:
        """The frames that emit, with their steps and their places in a gap, where speech has -1.

        The depths of a long gap say nothing about the acts on either side, and are left out.
        """
        counts = np.clip(self.gaps, 1, GAP_STATES)
        steps, number = np.repeat(np.arange(len(counts)), counts), counting_up(counts)
        late = number >= counts[steps] // 2
        frames = self.frames[steps] + number + late * (np.maximum(self.gaps, 1) - counts)[steps]
        return frames, steps, np.where(self.gaps[steps] > 0, number + late * (GAP_STATES - counts[steps]), -1)
