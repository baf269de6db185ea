"""The labelling networks' inputs: who speaks and laughs around each cell, and around the span that it lies in.

Stored models depend on every value here, so a change needs a migration.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.engines.network import Floats
from turnscope.labelling.sequences import Rows, Seconds, Sequences
from turnscope.labelling.talk.segments import Segments

INPUTS = 186
_BLOCK = 2048  # cells that are measured at once


def _edges(*seconds: float) -> Seconds:
    return np.array(seconds)[:, None]


_AT_CELL = _edges(-3, -1.5, -0.7, -0.3, -0.05, 0.05, 0.3, 0.7, 1.5, 3)
_LAUGHS_AT_CELL = _edges(-8, -4, -2, -1, -0.3, -0.05, 0.05, 0.3, 1, 2, 3, 4.5, 6.5, 10)
_BEFORE = _edges(-24, -10, -5, -2.5, -1.2, -0.6, -0.25, 0)
_AFTER = -_BEFORE[::-1]
_WIDE = _edges(-120, -30, -10, 10, 30, 120)
_SHORT = np.arange(0.08, 0.7, 0.08)[:, None]
_FAR = 30.0  # seconds; what lies further off might as well not be there


class ContextFeatures:
    def __init__(self, talk: Conversation) -> None:
        self.speech = speech = Sequences(talk.speech.values())
        self.cells = Segments.of(speech)
        laughs = [talk.laughter[name] if talk.laughter else Spans() for name in talk.speech]
        self._laughter = Sequences(laughs)
        self._laughed_speech = Sequences(one & two for one, two in zip(laughs, speech.sets, strict=True))
        self.marks_laughed_speech = bool(self._laughed_speech.lengths.sum() > 0.02 * self._laughter.lengths.sum())
        self._turns = [Sequences(spans.bridge(gap) for spans in speech.sets) for gap in (0.5, 2.0)]
        self._remarks = Sequences(spans.select(spans.lengths > 0.8) for spans in self._turns[0].sets)
        self._by_span = np.array([*self._span_inputs(), *self._habits(talk)], np.float32).T.copy()
        blocks = (self.cells[first : first + _BLOCK] for first in range(0, len(self.cells), _BLOCK))
        self._by_cell = np.concatenate([np.array([*self._cell_inputs(some)], np.float32).T.copy() for some in blocks])

    def inputs(self, some: slice = slice(None)) -> Floats:
        """[cells, INPUTS]"""
        return np.concatenate([self._by_cell[some], self._by_span[self.cells.spans[some]]], axis=1)

    def _cell_inputs(self, cells: Segments) -> Iterator[NDArray[Any]]:
        speech, now = self.speech, cells.middles
        for distance in (now - speech.starts[cells.spans], speech.ends[cells.spans] - now):
            yield from (_scaled(distance), distance < 0.08, 0.3 / (distance + 0.3))
        for turns in self._turns:
            turn = turns.holding(cells.rows, now)
            yield from (_scaled(now - turns.starts[turn]), _scaled(turns.ends[turn] - now))
        yield from _tiles(speech, cells.rows, now, _AT_CELL)[1] * 2 - 0.5
        own, others = _tiles(self._laughter, cells.rows, now, _LAUGHS_AT_CELL)
        yield from 2 * own
        yield from np.sqrt(others)

    def _span_inputs(self) -> Iterator[NDArray[Any]]:
        speech = self.speech
        rows, starts, ends, lengths = speech.rows, speech.starts, speech.ends, speech.lengths
        yield from (_scaled(lengths), *(np.clip(lengths / scale - 1.5, -1, 1) for scale in (0.6, 1.5)))
        yield from np.maximum(1 - np.abs(lengths - _SHORT) / 0.08, 0) * 2
        gaps = np.where(np.diff(rows) == 0, starts[1:] - ends[:-1], _FAR)
        gaps = np.concatenate([[_FAR, _FAR], gaps, [_FAR, _FAR]])
        for shift, (near, far) in ((1, (gaps[1:-2], gaps[:-3])), (-1, (gaps[2:-1], gaps[3:]))):
            yield from (_scaled(near), 0.3 / (near + 0.3), _scaled(np.where(near < _FAR, far, _FAR)))
            yield _scaled(np.roll(lengths, shift)) * (near < _FAR)
        for turns in self._turns:
            turn = turns.holding(rows, starts)
            yield from (_scaled(starts - turns.starts[turn]), _scaled(turns.ends[turn] - ends))

        # Landmarks: the nearest starts and ends of anyone else's speech, with the lengths of those spans.
        whose = []
        for times in (starts, ends):
            for edges in (starts, ends):
                for span in speech.others_nearest(edges, rows, times):
                    distance = np.where(span < 0, _FAR, np.abs(edges[span] - times))
                    yield from (_scaled(distance), _scaled(lengths[span]) * (distance < _FAR))
                    whose.append(np.where(distance < _FAR, rows[span], -1))
        yield from (whose[0] == whose[5], whose[2] == whose[5], whose[2] == whose[7])

        remarks = self._remarks
        for edges, times in ((remarks.ends, starts), (remarks.starts, ends)):
            for span in remarks.others_nearest(edges, rows, times):
                distance = np.where(span < 0, _FAR, np.abs(np.append(edges, 0)[span] - times))
                yield from (_scaled(distance), _scaled(np.append(remarks.lengths, 0)[span]) * (distance < _FAR))

        # Snapshots: oneself, everyone else, and whoever last began a span before this one and first after it.
        for times, edges in ((starts, _BEFORE), (ends, _AFTER)):
            for layer in _tiles(speech, rows, times, edges):
                yield from layer * 2 - 1
            for other in (whose[0], whose[5]):
                yield from speech.own(other, times + edges[::2] * 0.6) / np.diff(edges[::2] * 0.6, axis=0) * 2 - 1
        for lanes in (speech, self._laughter):
            inside = np.array([starts, ends])
            own = lanes.own(rows, inside)[0]
            yield np.maximum(lanes.everyone(inside)[0] - own, 0) / lengths
        yield own / lengths
        for lanes, scale in ((speech, 1), (self._laughter, 4), (self._laughed_speech, 20)):
            for layer in _tiles(lanes, rows, (starts + ends) / 2, _WIDE):
                yield from np.sqrt(layer * scale) * 2 - 1

    def _habits(self, talk: Conversation) -> Iterator[NDArray[Any]]:
        """How each person talks, and how finely the recording is cut."""
        speech, rows = self.speech, self.speech.rows
        people, lengths, whole = len(speech.sets), speech.lengths, talk.duration + 60

        def mean(values: NDArray[Any], among: NDArray[Any]) -> tuple[Seconds, float]:
            """For each span its speaker's mean, drawn towards everyone's."""
            overall = float(values @ among / (among.sum() + 1e-9))
            return ((np.bincount(rows, values * among, people) + 5 * overall) / (np.bincount(rows, among, people) + 5))[
                rows
            ], overall

        gaps = np.where(np.diff(rows, append=-1) == 0, np.roll(speech.starts, -1) - speech.ends, _FAR)
        alone = (lengths < 0.8) & (gaps > 1) & (np.roll(gaps, 1) > 1)
        everywhere = np.ones(len(rows))
        usual, _ = mean(np.log(lengths + 0.05), alone * 1.0)
        yield np.clip(np.log(lengths + 0.05) - usual, -1, 1) * 2
        yield from (
            np.sqrt(np.bincount(rows, lengths, people) / whole)[rows] * 4 - 2,
            mean(alone * 1.0, everywhere)[0] * 4 - 1,
        )
        for values, among in (
            (_scaled(lengths), ~alone),
            (_scaled(gaps), gaps < 2),
            ((lengths < 0.3) * 2.0, ~alone),
            ((gaps < 0.2) * 2.0, gaps < 2),
            (np.log(lengths + 0.05), alone),
        ):
            own, overall = mean(values, among * 1.0)
            yield (own - overall) * 4
        laughing = np.bincount(self._laughter.rows, self._laughter.lengths, people) / whole
        yield np.sqrt(laughing)[rows] * 6
        constants = [
            mean(_scaled(lengths), everywhere)[1] * 2,
            *(mean((gaps < gap) * 1.0, (gaps < 2) * 1.0)[1] * 3 - 1 for gap in (0.19, 0.29, 0.49)),
            np.sqrt(laughing.sum()) * 3,
            talk.laughter is not None,
            self.marks_laughed_speech,
            talk.marks_overlap,
            np.log(np.clip(len(np.unique(rows)), 2, 9)) - 1.6,
        ]
        yield from (everywhere * value for value in constants)


def _tiles(lanes: Sequences, rows: Rows, times: Seconds, edges: Seconds) -> tuple[Seconds, Seconds]:
    """The share of each tile for which `rows` are active, and the mean number of others who are, up to four."""
    own, widths = lanes.own(rows, times + edges), np.diff(edges, axis=0)
    return np.maximum(own / widths, 0), np.clip((lanes.everyone(times + edges) - own) / widths, 0, 4)


def _scaled(seconds: Seconds) -> Seconds:
    return np.log(np.clip(seconds, 0, _FAR) + 0.05) * 0.7
