"""A small chronogram as SVG: how a conversation draws itself in a notebook, and in a report without scripts."""

from collections.abc import Mapping

import numpy as np

from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, format_clock

# The colours are after Okabe and Ito. They stay apart for colour-blind readers, and by their lightness in grey print.
SPEECH = "#1f5f8f"
LAUGHTER = "#e69f00"
PAPER = "#f1f4f7"
"""The background of each row."""
HOLE = "#c9cfd6"
"""Time that was not observed."""

# The layout, in the units of the SVG's view box.
_PLOT_LEFT = 130
_PLOT_WIDTH = 760
_PLOT_TOP = 24
_TITLE_BASELINE = 14
_ROW_PITCH = 24
_ROW_HEIGHT = 22
_SPEECH_HEIGHT = 15
_LAUGHTER_HEIGHT = 6
_LAUGHTER_RISE = _SPEECH_HEIGHT + 1
_NAME_MARGIN = 8
_NAME_RISE = 7
_AXIS_BASELINE = 16
_AXIS_HEIGHT = 22

_MAX_NAME_CHARACTERS = 18
_AXIS_LABELS = ((0, "start"), (0.25, "middle"), (0.5, "middle"), (0.75, "middle"), (1, "end"))
"""Each label's position as a fraction of the time axis, and how its text is anchored."""


def sketch(title: str, speech: Mapping[str, Spans], laughter: Mapping[str, Spans], observed: Spans) -> str:
    """Draw one row for each participant, with laughter above speech.

    Time is cut into a fixed number of columns, and a bar shows how much of each is filled. The size of the SVG
    therefore does not grow with the length of the conversation.
    """
    from html import escape  # slow to import, and most commands draw nothing

    extent = observed.extent or Spans([(0, 1)])
    [(start, end)] = extent
    column_edges = (np.linspace(start, end, _PLOT_WIDTH + 1) * TICKS_PER_SECOND).astype(np.int64)

    elements = [f'<text x="{_PLOT_LEFT}" y="{_TITLE_BASELINE}" font-weight="bold">{escape(title)}</text>']
    bottom = _PLOT_TOP
    for name, spans in speech.items():
        bottom += _ROW_PITCH
        label = escape(_shorten(name))
        elements += [
            f'<text x="{_PLOT_LEFT - _NAME_MARGIN}" y="{bottom - _NAME_RISE}" text-anchor="end">{label}</text>',
            _bars(extent, column_edges, PAPER, bottom, _ROW_HEIGHT),
            _bars(extent - observed, column_edges, HOLE, bottom, _ROW_HEIGHT),
            _bars(spans, column_edges, SPEECH, bottom, _SPEECH_HEIGHT),
            _bars(laughter.get(name, Spans()), column_edges, LAUGHTER, bottom - _LAUGHTER_RISE, _LAUGHTER_HEIGHT),
        ]
    elements += _time_axis(start, end, bottom + _AXIS_BASELINE)

    size = f'viewBox="0 0 {_PLOT_LEFT + _PLOT_WIDTH} {bottom + _AXIS_HEIGHT}" style="width:100%;max-width:1100px"'
    font = 'font-family="sans-serif" font-size="12" fill="currentColor"'
    return f'<svg {size} role="img" {font}>{"".join(elements)}</svg>'


def _shorten(name: str) -> str:
    if len(name) <= _MAX_NAME_CHARACTERS:
        return name
    return name[: _MAX_NAME_CHARACTERS - 1] + "…"


def _bars(spans: Spans, column_edges: Ticks, colour: str, bottom: int, full_height: int) -> str:
    """Draw the bars of all columns as one path, which has a step wherever the height changes."""
    if not spans:
        return ""
    covered = np.diff(spans.covered_before(column_edges))
    column_lengths = np.maximum(np.diff(column_edges), 1)
    heights = np.ceil(covered / column_lengths * full_height).astype(int)
    changes = np.flatnonzero(np.diff(heights, prepend=0))
    steps = "".join(f"H{_PLOT_LEFT + column}V{bottom - heights[column]}" for column in changes)
    return f'<path fill="{colour}" d="M{_PLOT_LEFT} {bottom}{steps}H{_PLOT_LEFT + _PLOT_WIDTH}V{bottom}z"/>'


def _time_axis(start: float, end: float, baseline: int) -> list[str]:
    labels = []
    for fraction, anchor in _AXIS_LABELS:
        x = _PLOT_LEFT + fraction * _PLOT_WIDTH
        time = format_clock(start + fraction * (end - start))
        labels.append(f'<text x="{x}" y="{baseline}" text-anchor="{anchor}">{time}</text>')
    return labels
