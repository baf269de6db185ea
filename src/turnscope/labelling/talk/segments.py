"""The segments that the talk networks label: each span of speech, cut into equal parts of about 100 ms."""

from dataclasses import dataclass

import numpy as np

from turnscope.core.chronogram import concatenated_ranges
from turnscope.labelling.sequences import Rows, Seconds, Sequences

SEGMENT_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Segments:
    """Listed by participant, and then in order of time. Silence has none, so the work grows with the speech alone."""

    spans: Rows
    """The index of the span of speech that each lies in."""
    rows: Rows
    """The participant of each."""
    starts: Seconds
    ends: Seconds

    @classmethod
    def of(cls, speech: Sequences) -> Segments:
        """Cut every span into at least one segment."""
        counts = np.maximum(np.rint(speech.lengths / SEGMENT_SECONDS), 1).astype(np.int64)
        spans = np.repeat(np.arange(len(counts)), counts)
        positions = concatenated_ranges(counts)
        origins = speech.starts[spans]
        lengths = (speech.lengths / counts)[spans]
        return cls(spans, speech.rows[spans], origins + positions * lengths, origins + (positions + 1) * lengths)

    @property
    def middles(self) -> Seconds:
        return (self.starts + self.ends) / 2

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, part: slice) -> Segments:
        return Segments(self.spans[part], self.rows[part], self.starts[part], self.ends[part])
