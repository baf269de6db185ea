"""A small chronogram as SVG: how a conversation draws itself in a notebook, and in a report without scripts."""

from collections.abc import Mapping

import numpy as np

from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND, clock

# After Okabe and Ito. They stay apart for colour-blind readers, and by their lightness in grey print.
SPEECH, LAUGHTER, PAPER, HOLE = "#1f5f8f", "#e69f00", "#f1f4f7", "#c9cfd6"

_LEFT, _WIDTH, _ROW, _TOP = 130, 760, 24, 24
_LONGEST_NAME = 18


def sketch(title: str, speech: Mapping[str, Spans], laughter: Mapping[str, Spans], observed: Spans) -> str:
    """Each row's height shows how much of the time in that column is filled, so its size does not grow with length."""
    from html import escape

    ((first, last),) = whole = observed.extent or Spans([(0, 1)])
    edges = (np.linspace(first, last, _WIDTH + 1) * TICKS_PER_SECOND).astype(np.int64)

    def area(spans: Spans, colour: str, bottom: int, height: int) -> str:
        levels = np.ceil(np.diff(spans.covered_before(edges)) / np.maximum(np.diff(edges), 1) * height).astype(int)
        steps = "".join(f"H{_LEFT + x}V{bottom - levels[x]}" for x in np.flatnonzero(np.diff(levels, prepend=0)))
        return f'<path fill="{colour}" d="M{_LEFT} {bottom}{steps}H{_LEFT + _WIDTH}V{bottom}z"/>' * bool(spans)

    parts, bottom = [f'<text x="{_LEFT}" y="14" font-weight="bold">{escape(title)}</text>'], _TOP
    for name, spans in speech.items():
        bottom += _ROW
        shown = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        parts += [f'<text x="{_LEFT - 8}" y="{bottom - 7}" text-anchor="end">{escape(shown)}</text>']
        parts += [area(whole, PAPER, bottom, _ROW - 2), area(whole - observed, HOLE, bottom, _ROW - 2)]
        parts += [area(spans, SPEECH, bottom, 15), area(laughter.get(name, Spans()), LAUGHTER, bottom - 16, 6)]
    for share, anchor in ((0, "start"), (0.25, "middle"), (0.5, "middle"), (0.75, "middle"), (1, "end")):
        time = clock(first + share * (last - first))
        parts += [f'<text x="{_LEFT + share * _WIDTH}" y="{bottom + 16}" text-anchor="{anchor}">{time}</text>']
    size = f'viewBox="0 0 {_LEFT + _WIDTH} {bottom + 22}" style="width:100%;max-width:1100px"'
    return f'<svg {size} role="img" font-family="sans-serif" font-size="12" fill="currentColor">{"".join(parts)}</svg>'
