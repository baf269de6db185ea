"""The FFV spectrogram as a Matplotlib figure."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats, centred_mean, to_db
from turnscope.acoustics.ffv import STEP
from turnscope.acoustics.framing import Signal
from turnscope.core.errors import InputError

_MAX_OCTAVES_PER_SECOND = 9
_SMOOTHING_FRAMES = 3
_FULL_CONTRAST = 0.15
"""A frame whose similarities span less than this is drawn paler."""
_CONTRAST_FLOOR = 1e-9
_BLANK_DB = 40
"""A frame this far below the loudest is not drawn at all."""
_FADE_DB = 15
"""Above that level, frames fade in over this range."""
_SHARPENING_POWER = 6
_ZERO_LINE_COLOUR = "#d55e00"
_ZERO_LINE_POINTS = 0.7

_WIDTH_INCHES = 10
_SINGLE_HEIGHT_INCHES = 3
_PANEL_HEIGHT_INCHES = 2.3
_AXIS_LABEL_INCHES = 0.5
_DOTS_PER_INCH = 130


def draw_spectrogram(
    times: NDArray[np.float64], slopes: NDArray[np.float64], values: Signal, samples: Signal, ax: Axes | None
) -> Axes:
    """Draw the fields of a `Spectrogram` on `ax`, or on a figure of their own."""
    if ax is None:
        _, ax = pyplot.subplots(figsize=(_WIDTH_INCHES, _SINGLE_HEIGHT_INCHES), layout="constrained")
    shown = np.abs(slopes) <= _MAX_OCTAVES_PER_SECOND
    shades = _shades(values[:, shown], samples)
    half_row = (slopes[1] - slopes[0]) / 2
    extent = (times[0] - STEP / 2, times[-1] + STEP / 2, slopes[shown][0] - half_row, slopes[shown][-1] + half_row)
    ax.imshow(shades, "Blues", origin="lower", aspect="auto", extent=extent, vmin=0, vmax=1, interpolation="bilinear")
    ax.axhline(0, color=_ZERO_LINE_COLOUR, linewidth=_ZERO_LINE_POINTS)
    ax.set(xlabel="time (s)", ylabel="pitch change (octaves/s)")
    return ax


def _shades(values: Signal, samples: Signal) -> Floats:
    """Turn [frames, points] similarities into [points, frames] shades from 0 to 1.

    Each frame is shaded from its least to its greatest value, and is paler the flatter and the quieter it is.
    """
    heights = centred_mean(values.T, _SMOOTHING_FRAMES)
    heights -= heights.min(axis=0)
    contrast = heights.max(axis=0)
    level = to_db(np.square(samples).reshape(len(values), -1).mean(axis=1))
    clarity = np.clip(contrast / _FULL_CONTRAST, 0, 1)
    loudness = np.clip((level - level.max() + _BLANK_DB) / _FADE_DB, 0, 1)
    opacity = clarity * loudness
    return np.asarray((heights / (contrast + _CONTRAST_FLOOR)) ** _SHARPENING_POWER * opacity)


def render_panels(drawings: Mapping[str, Callable[[Axes], object]], path: Path) -> bytes:
    """Draw a panel under each title in `drawings`, and return the contents of an image file with `path`'s extension."""
    image_format = path.suffix.lower().removeprefix(".")
    if image_format not in ("png", "svg", "pdf"):
        raise InputError("the extension must name the format: .png, .svg or .pdf", path)
    height = _AXIS_LABEL_INCHES + _PANEL_HEIGHT_INCHES * len(drawings)
    figure = Figure((_WIDTH_INCHES, height), dpi=_DOTS_PER_INCH, layout="constrained")
    panels = figure.subplots(len(drawings), squeeze=False)[:, 0]
    for ax, (title, draw) in zip(panels, drawings.items(), strict=True):
        draw(ax)
        ax.set_title(title, loc="left", parse_math=False)
        ax.label_outer()
    file = io.BytesIO()
    figure.savefig(file, format=image_format)
    return file.getvalue()
