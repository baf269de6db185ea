"""Perplexity over time (Laskowski 2011, section 10.6.3), and the moments that surprise a model most.

Both start from the surprisal: each scored frame's negative natural log probability, over the number of speakers.
"""

import numpy as np

from turnscope.core.results import Result
from turnscope.turntaking.base import Floats, Frames

_POINTS_PER_WINDOW = 20
_HAMMING_CONSTANT = 0.54
_HAMMING_COSINE = 0.46

_MAX_MOMENTS = 5
_MOMENT_SECONDS = 3.0
_MOMENT_SPACING_SECONDS = 10.0

_DECIMALS = 6
_RANKING_DECIMALS = 5
"""Moments are ranked by their rounded surprisal, and the earlier of two that tie goes first."""


class Curve(Result, frozen=True):
    """Perplexity within a sliding Hamming window."""

    window: float
    """The window's length in seconds."""
    times: list[float]
    """The centre of each window, in seconds."""
    perplexity: list[float]
    """The perplexity in each window, per speaker and per frame."""


class Moment(Result, frozen=True):
    """Three seconds that were hard to predict."""

    start: float
    """In seconds."""
    end: float
    """In seconds."""
    perplexity: float
    """The perplexity of these frames, per speaker and per frame."""
    participants: list[str]
    """Those who start or stop speaking in them."""


def perplexity_curve(times: Floats, surprisal: Floats, window: float, step: float) -> Curve:
    """Smooth the surprisal with a Hamming window. Times, the window and the frame step are in seconds.

    The weighted mean is over scored frames only, so edges and holes do not pass for silence.
    """
    spacing = max(1, round(window / _POINTS_PER_WINDOW / step))
    centres = times[::spacing]
    # The window is symmetric and ends between two frames, so rounding never decides which frames it holds.
    radius = (round(window / 2 / step) + 0.5) * step
    firsts = np.searchsorted(times, centres - radius)
    lasts = np.searchsorted(times, centres + radius)

    # A Hamming weight is 0.54 + 0.46 cos(a - b), for a frame's phase a and the centre's b. That cosine is the real
    # part of exp(ia) / exp(ib), so running sums give every window, however long, in constant time.
    phasors = np.exp(1j * np.pi * times / radius)
    series = [surprisal, np.ones(len(times)), surprisal * phasors, phasors]
    running = np.cumsum(np.pad(series, ((0, 0), (1, 0))), axis=1)
    plain_sums, phased_sums = np.split(running[:, lasts] - running[:, firsts], 2)
    weighted_sums = _HAMMING_CONSTANT * plain_sums + _HAMMING_COSINE * phased_sums / phasors[::spacing]
    total_surprisal, total_weight = weighted_sums.real

    perplexities = np.exp(total_surprisal / total_weight)
    return Curve(window, centres.round(_DECIMALS).tolist(), perplexities.round(_DECIMALS).tolist())


def surprising_moments(frames: Frames, surprisal: Floats, step: float) -> list[Moment]:
    """Find the few moments whose mean surprisal is furthest above the conversation's, the highest first."""
    length = max(1, round(_MOMENT_SECONDS / step))
    scored = np.flatnonzero(frames.continues)
    times = frames.times[scored]

    running = np.append(0, np.cumsum(surprisal))
    means = ((running[length:] - running[:-length]) / length).round(_RANKING_DECIMALS)
    if not len(means):
        return []
    starts = times[: len(means)]
    spans_a_hole = times[length - 1 :] - starts > (length - 0.5) * step
    means[spans_a_hole] = 0

    moments = []
    overall_mean = surprisal.mean()
    for _ in range(_MAX_MOMENTS):
        peak = int(means.argmax())
        if not means[peak] > overall_mean:
            break
        start = float(starts[peak])
        changes = np.diff(frames.speech[:, scored[peak] - 1 : scored[peak] + length])
        moment = Moment(
            start=start,
            end=round(start + length * step, _DECIMALS),
            perplexity=round(float(np.exp(means[peak])), 3),
            participants=[name for name, row in zip(frames.names, changes, strict=True) if row.any()],
        )
        moments.append(moment)
        means[np.abs(starts - start) < _MOMENT_SPACING_SECONDS] = 0
    return moments
