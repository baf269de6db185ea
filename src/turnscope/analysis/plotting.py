"""The report's figures from Python."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from turnscope.analysis.pipeline import Analysis, analyze
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.measures.stats import stats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURES = ("chronogram", "surprise", "hotspots", "transfers", "follows", "shares")


def plot(
    talk: Conversation | Analysis,
    figure: str = "chronogram",
    *,
    ax: Axes | None = None,
    start: float | None = None,
    end: float | None = None,
    layers: Collection[str] = ("laughter",),
) -> Axes:
    """Draw the `chronogram`, `surprise`, `hotspots`, `transfers`, `follows` or `shares`, and return the axes.

    `start` and `end` frame the first three. The chronogram's `layers` may be `laughter` and `acts`.
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot() needs Matplotlib: pip install matplotlib") from error
    from turnscope.report import figures

    layers = {layers} if isinstance(layers, str) else set(layers)
    if figure not in FIGURES or layers - {"laughter", "acts"}:
        raise InputError(f"there is no figure {quoted(figure)} with those layers; there are {', '.join(FIGURES)}")
    analysis, talk = (talk, talk.conversation) if isinstance(talk, Analysis) else (None, talk)
    ((first, last),) = talk.observed.extent or [(0, 1)]
    if (view := (first if start is None else start, last if end is None else end))[0] >= view[1]:
        raise InputError("the start must come before the end")
    people = len(talk.participants)
    sizes = {
        "chronogram": (7, 1 + 0.3 * people),
        "follows": (2.6 + 0.22 * people,) * 2,
        "shares": (3.5, 0.9 + 0.22 * people),
        "transfers": (4.2, 2.8),
    }
    ax = ax or pyplot.subplots(figsize=sizes.get(figure, (7, 1.9)), layout="constrained")[1]
    if figure == "chronogram":
        figures.chronogram(ax, talk, (analysis or analyze(talk)) if "acts" in layers else None, view, layers)
    elif figure in figures.OF_STATS:
        figures.OF_STATS[figure](ax, analysis.stats if analysis else stats(talk))
    else:
        figures.OF_FINDINGS[figure](ax, analysis or analyze(talk), view)
    return ax
