"""The talk networks' inputs: who speaks and laughs around each segment, and around the span that it lies in.

The groups of features are in `features/`. Stored models depend on the value and the order of every one of them, so a
change needs a migration.
"""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.engines.network import Floats
from turnscope.labelling.labeller import Array
from turnscope.labelling.talk.features.layers import Layers
from turnscope.labelling.talk.features.segment import segment_columns
from turnscope.labelling.talk.features.span import span_columns
from turnscope.labelling.talk.features.style import style_columns
from turnscope.labelling.talk.segments import Segments

_SEGMENTS_PER_BLOCK = 2048  # keeps the intermediate arrays small


class ContextFeatures:
    """The features of every segment of a conversation in which somebody speaks.

    Most features are the same throughout a span. They are kept once for each span, and repeated only by `inputs`.

    Attributes:
        segments: What the rows of `inputs` stand for.
        names: The name of each column of `inputs`.
        marks_laughed_speech: Whether the input marks speech that is laughed.
    """

    def __init__(self, talk: Conversation) -> None:
        layers = Layers(talk)
        self.segments = Segments.of(layers.speech)
        self.marks_laughed_speech = layers.marks_laughed_speech

        blocks = []
        for first in range(0, len(self.segments), _SEGMENTS_PER_BLOCK):
            segments = self.segments[first : first + _SEGMENTS_PER_BLOCK]
            segment_names, block = _table(segment_columns(layers, segments))
            blocks.append(block)
        self._by_segment = np.concatenate(blocks)
        span_names, self._by_span = _table(chain(span_columns(layers), style_columns(talk, layers)))
        self.names = segment_names + span_names

    def inputs(self, part: slice = slice(None)) -> Floats:
        """[segments, features], for all the segments or for a slice of them."""
        return np.concatenate([self._by_segment[part], self._by_span[self.segments.spans[part]]], axis=1)


def _table(columns: Iterable[tuple[str, Array]]) -> tuple[tuple[str, ...], Floats]:
    """The names of some columns, and their values as a contiguous [rows, columns] array."""
    names, values = zip(*columns, strict=True)
    return names, np.array(values, np.float32).T.copy()


FEATURE_NAMES = ContextFeatures(Conversation({"anyone": [(0.0, 1.0)]})).names
"""The name of each input, in column order, as the code that computes it gives it.

A name starts with what the feature describes: the `segment`, its `span`, its `speaker` or the `recording`. Numbers in
brackets are seconds, and a pair of them is a tile relative to the segment's middle or to the named place in the span.
"""
