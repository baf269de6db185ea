"""The report's figures on Matplotlib axes, for a paper. Participants' names are never parsed as mathematics."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter

from turnscope.core.conversation import Conversation
from turnscope.core.sketch import HOLE, LAUGHTER, PAPER, SPEECH
from turnscope.core.spans import Spans
from turnscope.core.time import format_clock
from turnscope.labelling.results import Act
from turnscope.measures.results import Stats
from turnscope.report.findings import Findings
from turnscope.report.timeline import ACT_COLOURS, HOT_SPOT_COLOUR
from turnscope.report.transfers import transfer_bins
from turnscope.report.wording import act_group

type View = tuple[float, float]
"""The start and the end of the time that is shown, in seconds."""


class _Band(NamedTuple):
    """A horizontal band, in rows from the middle of a participant's row. The axis points downward."""

    top: float
    bottom: float


class _Bar(NamedTuple):
    row: int
    start: float
    end: float


_ROW_BAND = _Band(-0.45, 0.45)
_LAUGHTER_BAND = _Band(-0.42, -0.23)
_SPEECH_BAND = _Band(-0.2, 0.2)
_ACT_BAND = _Band(0.23, 0.42)

_HISTOGRAM_COLOUR = "#8fb0c9"
_GUIDE_COLOUR = "0.3"
_GUIDE_POINTS = 0.6
_OUTLINE_POINTS = 1.2

_TICK_STEPS_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_MOST_TIME_TICKS = 8
_MOST_SHARE_TICKS = 5
_SHARE_TICK_STEPS = (1, 2, 5, 10)

_DARK_CELL_SHARE = 0.6
"""A cell of the matrix with more than this share of the highest count is dark enough to need white text."""
_LARGEST_CELL_FONT_POINTS = 9
_MATRIX_FONT_POINTS = 110
"""Shared among the matrix's rows, so that the text shrinks with its cells."""


def default_size(figure: str, participants: int) -> tuple[float, float]:
    """A figure's width and height, in inches."""
    match figure:
        case "chronogram":
            return 7, 1 + 0.3 * participants
        case "follows":
            side = 2.6 + 0.22 * participants
            return side, side
        case "shares":
            return 3.5, 0.9 + 0.22 * participants
        case "transfers":
            return 4.2, 2.8
        case _:
            return 7, 1.9


def draw_chronogram(ax: Axes, talk: Conversation, view: View, *, laughter: bool, acts: Sequence[Act]) -> None:
    """A row of speech for each participant, with their laughter above it and their dialog acts below."""
    rows = {name: row for row, name in enumerate(talk.participants)}

    def bars_of(layer: Mapping[str, Spans]) -> list[_Bar]:
        return [_Bar(rows[name], start, end) for name, spans in layer.items() for start, end in spans]

    for row in rows.values():
        ax.axhspan(row + _ROW_BAND.top, row + _ROW_BAND.bottom, color=PAPER, linewidth=0, zorder=0)
    all_rows = _Band(-0.5, len(rows) - 0.5)
    holes = [_Bar(0, start, end) for start, end in talk.observed.extent - talk.observed]
    _draw_bars(ax, holes, view, all_rows, HOLE, "not observed")
    _draw_bars(ax, bars_of(talk.talkspurts()), view, _SPEECH_BAND, SPEECH, "speech")
    if laughter and talk.laughter:
        _draw_bars(ax, bars_of(talk.laughter), view, _LAUGHTER_BAND, LAUGHTER, "laughter")
    for group, colour in ACT_COLOURS.items():
        bars = [_Bar(rows[act.participant], act.start, act.end) for act in acts if act_group(act.type) == group]
        _draw_bars(ax, bars, view, _ACT_BAND, colour, f"{group} (guessed)")

    ax.set_yticks(range(len(rows)), list(rows), parse_math=False)
    ax.set_ylim(all_rows.bottom, all_rows.top)
    ax.tick_params(axis="y", length=0)
    _set_time_axis(ax, view)
    if len(ax.collections) > 1:
        _add_legend(ax)


def _draw_bars(ax: Axes, bars: Iterable[_Bar], view: View, band: _Band, colour: str, label: str) -> None:
    """Draw the bars that are in view as one collection, which is far faster than a patch for each."""
    view_start, view_end = view
    boxes = []
    for row, start, end in bars:
        if end > view_start and start < view_end:
            top = row + band.top
            bottom = row + band.bottom
            boxes.append([(start, top), (end, top), (end, bottom), (start, bottom)])
    if boxes:
        ax.add_collection(PolyCollection(boxes, facecolors=colour, linewidths=0, label=label, snap=False))


def draw_surprise(ax: Axes, findings: Findings, view: View) -> None:
    """Perplexity over time."""
    curve = findings.turn_taking.curve
    # A NaN breaks the line, so that it does not run across unobserved time.
    region_starts = [start for start, _ in findings.conversation.observed]
    breaks = np.searchsorted(curve.times, region_starts[1:])
    times = np.insert(np.array(curve.times), breaks, np.nan)
    perplexities = np.insert(np.array(curve.perplexity), breaks, np.nan)
    ax.plot(times, perplexities, color=SPEECH, linewidth=1)
    ax.set_ylabel(f"perplexity over {curve.window:g} s")
    ax.set_ylim(bottom=1)
    _set_time_axis(ax, view)


def draw_hotspots(ax: Axes, findings: Findings, view: View) -> None:
    """The probability of a hot spot over time."""
    windows = findings.explanation.hotspots or []
    middles = [(window.start + window.end) / 2 for window in windows]
    ax.fill_between(middles, [window.p for window in windows], color=HOT_SPOT_COLOUR, linewidth=0)
    ax.axhline(0.5, color=_GUIDE_COLOUR, linewidth=_GUIDE_POINTS, linestyle=":")
    ax.set(ylabel="chance of a hot spot", ylim=(0, 1))
    _set_time_axis(ax, view)


def draw_transfers(ax: Axes, talk: Conversation, stats: Stats) -> None:
    """The histogram of floor-transfer offsets, against that of like human conversations."""
    bins = transfer_bins(talk, stats)[1:-1]  # the outer two have no width
    edges = stats.offset_histogram.edges
    shares = [each.share for each in bins]
    human_shares = [each.human_share for each in bins]
    ax.stairs(shares, edges, fill=True, color=_HISTOGRAM_COLOUR, label="this conversation")
    ax.stairs(human_shares, edges, color="black", linewidth=_OUTLINE_POINTS, label="like human conversations")
    ax.axvline(0, color=_GUIDE_COLOUR, linewidth=_GUIDE_POINTS, linestyle=":")
    ax.set(
        xlabel="floor-transfer offset (s); below 0 is overlap", ylabel="share of transfers", xlim=(edges[0], edges[-1])
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(axis="y", nbins=_MOST_SHARE_TICKS, steps=_SHARE_TICK_STEPS)
    _open_frame(ax)
    _add_legend(ax)


def draw_follows(ax: Axes, stats: Stats) -> None:
    """The matrix of how often the floor passes from each participant to each other one."""
    names = [person.name for person in stats.participants]
    counts = np.zeros((len(names), len(names)), int)
    for pair in stats.follows:
        counts[names.index(pair.speaker), names.index(pair.next)] = pair.count
    highest = counts.max()
    ax.imshow(counts, "Blues", vmin=0, vmax=max(highest, 1))

    font_size = min(_LARGEST_CELL_FONT_POINTS, _MATRIX_FONT_POINTS / len(names))
    for row, column in np.argwhere(counts):
        count = counts[row, column]
        colour = "white" if count > _DARK_CELL_SHARE * highest else "black"
        ax.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=font_size)
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set(xlabel="floor passes to", ylabel="from")


def draw_shares(ax: Axes, stats: Stats) -> None:
    """A bar for each participant's share of the talk."""
    rows = range(len(stats.participants))
    ax.barh(rows, [person.talk_share or 0 for person in stats.participants], color=SPEECH)
    ax.set_yticks(rows, [person.name for person in stats.participants], parse_math=False)
    ax.set(xlabel="share of talk", ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _open_frame(ax)


def _set_time_axis(ax: Axes, view: View) -> None:
    start, end = view
    fitting_steps = (step for step in _TICK_STEPS_SECONDS if end - start <= _MOST_TIME_TICKS * step)
    ax.set(xlim=view, xlabel="time")
    ax.xaxis.set_major_locator(MultipleLocator(next(fitting_steps, _TICK_STEPS_SECONDS[-1])))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: format_clock(max(seconds, 0))))
    _open_frame(ax)


def _open_frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)


def _add_legend(ax: Axes) -> None:
    """One compact line above the axes."""
    ax.legend(
        frameon=False,
        fontsize="small",
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=6,
        borderpad=0,
        handlelength=1.0,
        handletextpad=0.4,
        columnspacing=1.0,
    )
