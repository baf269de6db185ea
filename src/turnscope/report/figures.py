"""The report's figures on Matplotlib axes, for a paper. Names are never read as mathematics."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MultipleLocator, PercentFormatter

from turnscope.core.conversation import Conversation
from turnscope.core.sketch import HOLE, LAUGHTER, PAPER, SPEECH
from turnscope.core.spans import Spans
from turnscope.core.time import clock
from turnscope.measures.results import Stats
from turnscope.report.findings import Findings
from turnscope.report.timeline import ACT_COLOURS, HOT, act_group
from turnscope.report.transfers import transfer_bins

Pair = tuple[float, float]
_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
_LEGEND: dict[str, Any] = {
    "frameon": False,
    "fontsize": "small",
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "ncols": 6,
    "borderpad": 0,
    "handlelength": 1.0,
    "handletextpad": 0.4,
    "columnspacing": 1.0,
}


def chronogram(ax: Axes, talk: Conversation, findings: Findings | None, view: Pair, layers: Collection[str]) -> None:
    rows = {name: row for row, name in enumerate(talk.participants)}

    def bars(label: str, colour: str, top: float, bottom: float, spans: list[tuple[int, float, float]]) -> None:
        shown = [(row, a, b) for row, a, b in spans if b > view[0] and a < view[1]]
        boxes = [[(a, row + top), (b, row + top), (b, row + bottom), (a, row + bottom)] for row, a, b in shown]
        if boxes:
            ax.add_collection(PolyCollection(boxes, facecolors=colour, linewidths=0, label=label, snap=False))

    for row in rows.values():
        ax.axhspan(row - 0.45, row + 0.45, color=PAPER, linewidth=0, zorder=0)
    bars("not observed", HOLE, -0.5, len(rows) - 0.5, [(0, *hole) for hole in talk.observed.extent - talk.observed])
    bars("speech", SPEECH, -0.2, 0.2, [(rows[name], *span) for name, own in talk.talkspurts().items() for span in own])
    if "laughter" in layers:
        laughs = [(rows[name], *span) for name, own in (talk.laughter or {}).items() for span in own]
        bars("laughter", LAUGHTER, -0.42, -0.23, laughs)
    for group, colour in ACT_COLOURS.items() if findings else ():
        acts = [act for act in (findings and findings.explanation.acts) or () if act_group(act.type) == group]
        bars(f"{group} (guessed)", colour, 0.23, 0.42, [(rows[act.participant], act.start, act.end) for act in acts])
    ax.set_yticks(range(len(rows)), list(rows), parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    _along_time(ax, view)
    if len(ax.collections) > 1:
        ax.legend(**_LEGEND)


def surprise(ax: Axes, findings: Findings, view: Pair) -> None:
    curve = findings.turn_taking.curve
    ax.plot(*_broken(curve.times, curve.perplexity, findings.conversation.observed), color=SPEECH, linewidth=1)
    ax.set_ylabel(f"perplexity over {curve.window:g} s")
    ax.set_ylim(bottom=1)
    _along_time(ax, view)


def hotspots(ax: Axes, findings: Findings, view: Pair) -> None:
    spots = findings.explanation.hotspots or []
    ax.fill_between([(spot.start + spot.end) / 2 for spot in spots], [spot.p for spot in spots], color=HOT, linewidth=0)
    ax.axhline(0.5, color="0.3", linewidth=0.6, linestyle=":")
    ax.set(ylabel="chance of a hot spot", ylim=(0, 1))
    _along_time(ax, view)


def transfers(ax: Axes, findings: Findings, view: Pair) -> None:
    bins = [one for one in transfer_bins(findings) if one.low is not None and one.high is not None]
    edges = findings.stats.offset_histogram.edges
    ax.stairs([one.share for one in bins], edges, fill=True, color="#8fb0c9", label="this conversation")
    ax.stairs([one.human for one in bins], edges, color="black", linewidth=1.2, label="like human conversations")
    ax.axvline(0, color="0.3", linewidth=0.6, linestyle=":")
    ax.set(
        xlabel="floor-transfer offset (s); below 0 is overlap", ylabel="share of transfers", xlim=(edges[0], edges[-1])
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.spines[["top", "right"]].set_visible(False)
    ax.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    ax.legend(**_LEGEND)


def follows(ax: Axes, stats: Stats) -> None:
    names = [person.name for person in stats.participants]
    counts = np.zeros((len(names), len(names)), int)
    for pair in stats.follows:
        counts[names.index(pair.speaker), names.index(pair.next)] = pair.count
    ax.imshow(counts, "Blues", vmin=0, vmax=max(counts.max(), 1))
    for row, column in np.argwhere(counts):
        colour = "white" if counts[row, column] > 0.6 * counts.max() else "black"
        ax.text(
            column,
            row,
            str(counts[row, column]),
            ha="center",
            va="center",
            color=colour,
            fontsize=min(9, 110 / len(names)),
        )
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set(xlabel="floor passes to", ylabel="from")


def shares(ax: Axes, stats: Stats) -> None:
    ax.barh(range(len(stats.participants)), [person.talk_share or 0 for person in stats.participants], color=SPEECH)
    ax.set_yticks(range(len(stats.participants)), [person.name for person in stats.participants], parse_math=False)
    ax.set(xlabel="share of talk", ylim=(len(stats.participants) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.spines[["top", "right"]].set_visible(False)


OF_STATS: dict[str, Callable[[Axes, Stats], None]] = {"follows": follows, "shares": shares}
OF_FINDINGS: dict[str, Callable[[Axes, Findings, Pair], None]] = {
    "surprise": surprise,
    "hotspots": hotspots,
    "transfers": transfers,
}


def _along_time(ax: Axes, view: Pair) -> None:
    ax.set(xlim=view, xlabel="time")
    ax.xaxis.set_major_locator(MultipleLocator(next(step for step in _TICK_STEPS if view[1] - view[0] <= 8 * step)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: clock(max(seconds, 0))))
    ax.spines[["top", "right"]].set_visible(False)


def _broken(times: list[float], values: list[float], observed: Spans) -> tuple[Any, Any]:
    """With a gap in the line over unobserved time."""
    cuts = np.searchsorted(times, [start for start, _ in observed][1:])
    return np.insert(np.array(times), cuts, np.nan), np.insert(np.array(values), cuts, np.nan)
