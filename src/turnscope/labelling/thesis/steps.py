"""A chronogram as the recogniser's decoder walks it: each frame of speech is a step, and so is each whole gap.

Speech and silence are given, so a gap's length fixes the path through its subtopology (Laskowski 2011, section 14.6.3).
Its scores are summed in advance, which leaves one state for each kind of gap in place of ten.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnscope.core.chronogram import Chronogram, concatenated_ranges
from turnscope.core.conversation import Conversation
from turnscope.core.labels import Label
from turnscope.labelling.marking import find_stretches
from turnscope.labelling.sequences import Rows, Seconds

FRAME_SECONDS = 0.1
GAP_STATES = 10
IN_SPEECH = -1
"""The position in a gap of a frame that is in none."""


class EmittingFrames(NamedTuple):
    """The frames whose features are scored."""

    frames: Rows
    """The index of each in the chronogram."""
    steps: Rows
    """The step that each belongs to."""
    gap_positions: Rows
    """Which of the `GAP_STATES` each is in, or `IN_SPEECH`."""


@dataclass(frozen=True, eq=False)
class Steps:
    """The steps of one participant after another, each from their first speech to their last."""

    chronogram: Chronogram
    rows: Rows
    """The participant of each step."""
    frames: Rows
    """The first frame of each step."""
    gap_lengths: Rows
    """The length of each step in frames if it is a gap, and 0 if it is speech."""

    @classmethod
    def of(cls, talk: Conversation) -> Steps:
        """The steps of a conversation."""
        chronogram = talk.chronogram(FRAME_SECONDS)
        rows, frames = np.nonzero(chronogram.speech)
        silent_frames = np.where(np.diff(rows) == 0, np.diff(frames) - 1, 0)
        before_gap = np.flatnonzero(silent_frames)
        return cls(
            chronogram,
            rows=np.insert(rows, before_gap + 1, rows[before_gap]),
            frames=np.insert(frames, before_gap + 1, frames[before_gap] + 1),
            gap_lengths=np.insert(np.zeros_like(rows), before_gap + 1, silent_frames[before_gap]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def speech(self) -> Rows:
        """The indices of the steps that are speech."""
        return np.flatnonzero(self.gap_lengths == 0)

    @property
    def gaps(self) -> Rows:
        """The indices of the steps that are gaps."""
        return np.flatnonzero(self.gap_lengths)

    @property
    def times(self) -> Seconds:
        """The start of each step."""
        return self.chronogram.times[self.frames]

    def align(self, labels: Sequence[Label], tolerance_seconds: float) -> Rows:
        """For each frame of speech, the index of the label that holds it or else is near enough, and otherwise -1."""
        speech = self.speech
        middles = self.times[speech] + FRAME_SECONDS / 2
        return find_stretches(labels, self.chronogram.participants, self.rows[speech], middles, tolerance_seconds)

    def emitting_frames(self) -> EmittingFrames:
        """All frames of speech, and those at either end of each gap.

        The middle of a long gap says nothing about the acts on either side, and is left out.
        """
        counts = np.clip(self.gap_lengths, 1, GAP_STATES)
        steps = np.repeat(np.arange(len(self)), counts)
        offsets = concatenated_ranges(counts)
        # The second half of a gap is counted from its end: a long gap skips frames, and a short one skips states.
        in_second_half = offsets >= counts[steps] // 2
        skipped_frames = np.where(in_second_half, np.maximum(self.gap_lengths - GAP_STATES, 0)[steps], 0)
        skipped_states = np.where(in_second_half, GAP_STATES - counts[steps], 0)
        return EmittingFrames(
            frames=self.frames[steps] + offsets + skipped_frames,
            steps=steps,
            gap_positions=np.where(self.gap_lengths[steps] > 0, offsets + skipped_states, IN_SPEECH),
        )
