"""The FFV spectrogram as a Matplotlib figure."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from turnscope.acoustics.decibels import centred_mean, to_db
from turnscope.acoustics.ffv import STEP
from turnscope.acoustics.spectrum import Signal
from turnscope.core.errors import InputError

_RANGE = 9  # octaves per second either way


def draw(
    times: NDArray[np.float64], slopes: NDArray[np.float64], values: Signal, samples: Signal, ax: Axes | None
) -> Axes:
    """Each frame is shaded from its least to its greatest value, and paler the flatter and the quieter it is."""
    ax = ax or pyplot.subplots(figsize=(10, 3), layout="constrained")[1]
    shown = np.abs(slopes) <= _RANGE
    image = centred_mean(values[:, shown].T, 3)
    image -= image.min(axis=0)
    depth = image.max(axis=0)
    level = to_db(np.square(samples).reshape(len(times), -1).mean(axis=1))
    ink = np.clip(depth / 0.15, 0, 1) * np.clip((level - level.max() + 40) / 15, 0, 1)
    half = (slopes[1] - slopes[0]) / 2
    extent = (times[0] - STEP / 2, times[-1] + STEP / 2, slopes[shown][0] - half, slopes[shown][-1] + half)
    shades = (image / (depth + 1e-9)) ** 6 * ink
    ax.imshow(shades, "Blues", origin="lower", aspect="auto", extent=extent, vmin=0, vmax=1, interpolation="bilinear")
    ax.axhline(0, color="#d55e00", linewidth=0.7)
    ax.set(xlabel="time (s)", ylabel="pitch change (octaves/s)")
    return ax


def image(drawings: Mapping[str, Callable[[Axes], object]], path: Path) -> bytes:
    """A titled panel for each, in the format that `path` names."""
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise InputError("the extension must name the format: .png, .svg or .pdf", path)
    figure, file = Figure((10, 0.5 + 2.3 * len(drawings)), dpi=130, layout="constrained"), io.BytesIO()
    for ax, (name, drawing) in zip(figure.subplots(len(drawings), squeeze=False)[:, 0], drawings.items(), strict=True):
        drawing(ax)
        ax.set_title(name, loc="left", parse_math=False)
        ax.label_outer()
    figure.savefig(file, format=kind)
    return file.getvalue()
