"""The stretches that get a label: each span of speech, cut into equal parts of about 100 ms."""

from dataclasses import dataclass

import numpy as np

from turnscope.core.chronogram import counting_up
from turnscope.labelling.sequences import Rows, Seconds, Sequences

LENGTH = 0.1


@dataclass(frozen=True, eq=False)
class Segments:
    """By participant, and then in order of time. Silence has none, so the work grows with the talk alone."""

    spans: Rows
    """The span of the lanes that each lies in."""
    rows: Rows
    starts: Seconds
    ends: Seconds

    @classmethod
    def of(cls, speech: Sequences) -> Segments:
        counts = np.maximum(np.rint(speech.lengths / LENGTH), 1).astype(np.int64)
        spans, number = np.repeat(np.arange(len(counts)), counts), counting_up(counts)
        origins, steps = speech.starts[spans], (speech.lengths / counts)[spans]
        return cls(spans, speech.rows[spans], origins + number * steps, origins + (number + 1) * steps)

    @property
    def middles(self) -> Seconds:
        return (self.starts + self.ends) / 2

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, some: slice) -> Segments:
        return Segments(self.spans[some], self.rows[some], self.starts[some], self.ends[some])
