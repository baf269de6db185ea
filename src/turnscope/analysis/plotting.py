"""The report's figures from Python."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from turnscope.analysis.pipeline import Analysis, analyze
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.measures.results import Stats
from turnscope.measures.stats import stats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURES = ("chronogram", "surprise", "hotspots", "transfers", "follows", "shares")
_LAYERS = {"laughter", "acts"}


def plot(
    talk: Conversation | Analysis,
    figure: str = "chronogram",
    *,
    ax: Axes | None = None,
    start: float | None = None,
    end: float | None = None,
    layers: Collection[str] = ("laughter",),
) -> Axes:
    """Draw one of the report's figures with Matplotlib.

    Args:
        talk: A conversation, or its analysis. A conversation is analysed as far as the figure needs.
        figure: `chronogram`, `surprise` or `hotspots`, which run along time, or `transfers`, `follows` or `shares`.
        ax: The axes to draw on. By default a new figure of a fitting size is made.
        start: Where a figure along time starts, in seconds. By default it is the start of the observed time.
        end: Where it ends, in seconds. By default it is the end of the observed time.
        layers: What the chronogram shows beside speech: `laughter`, `acts`, both or neither.

    Returns:
        The axes.

    Raises:
        InputError: If there is no such figure or layer, or the start does not come before the end.
        ImportError: If Matplotlib is not installed.

    Examples:
        >>> ax = ts.plot(ts.Conversation({"Ann": [(0, 4), (9, 12)], "Bob": [(3.5, 8)]}), end=10)
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['Ann', 'Bob']
        >>> ax.figure.savefig("chronogram.svg")
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError('plot() needs Matplotlib; in the clone, run: pip install ".[plot]"') from error
    from turnscope.report import figures

    layers = {layers} if isinstance(layers, str) else set(layers)
    if figure not in FIGURES or layers - _LAYERS:
        raise InputError(f"there is no figure {quoted(figure)} with those layers; there are {', '.join(FIGURES)}")
    conversation = talk.conversation if isinstance(talk, Analysis) else talk
    view = _time_range(conversation, start, end)
    if ax is None:
        size = figures.default_size(figure, len(conversation.participants))
        _, ax = pyplot.subplots(figsize=size, layout="constrained")

    match figure:
        case "chronogram":
            acts = _analysis_of(talk).explanation.acts if "acts" in layers else None
            figures.draw_chronogram(ax, conversation, view, laughter="laughter" in layers, acts=acts or ())
        case "surprise":
            figures.draw_surprise(ax, _analysis_of(talk), view)
        case "hotspots":
            figures.draw_hotspots(ax, _analysis_of(talk), view)
        case "transfers":
            figures.draw_transfers(ax, conversation, _stats_of(talk))
        case "follows":
            figures.draw_follows(ax, _stats_of(talk))
        case "shares":
            figures.draw_shares(ax, _stats_of(talk))
    return ax


def _time_range(talk: Conversation, start: float | None, end: float | None) -> tuple[float, float]:
    ((first, last),) = talk.observed.extent or [(0, 1)]
    start = first if start is None else start
    end = last if end is None else end
    if start >= end:
        raise InputError("the start must come before the end")
    return start, end


def _analysis_of(talk: Conversation | Analysis) -> Analysis:
    return talk if isinstance(talk, Analysis) else analyze(talk)


def _stats_of(talk: Conversation | Analysis) -> Stats:
    return talk.stats if isinstance(talk, Analysis) else stats(talk)
