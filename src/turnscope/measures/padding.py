"""The operating points that padding detected speech gives (Laskowski 2011, section 11.4.2)."""

import numpy as np
from numpy.typing import NDArray

from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND, ticks

type PaddingEffects = NDArray[np.float64]
"""[2, padding before, padding after]: the seconds of missed speech that are recovered, and of false alarms added."""

_PADDINGS = np.arange(0, ticks(1.0) + 1, ticks(0.02))
_GAPS_AT_ONCE = 256
"""Bounds the memory, since each gap takes a table of every pair of paddings."""


def padding_effects(pairs: list[tuple[Spans, Spans]], scored: Spans) -> PaddingEffects:
    """What each padding of the hypothesis, from 0 to 1 s before and after, changes within the `scored` time.

    `pairs` holds the reference speech and the hypothesised speech of each hypothesised speaker.
    """
    effects = np.zeros((2, len(_PADDINGS), len(_PADDINGS)), np.int64)
    for reference, hypothesis in pairs:
        if hypothesis:
            effects[0] += _newly_covered(hypothesis, reference & scored)
            effects[1] += _newly_covered(hypothesis, scored - reference)
    return effects / TICKS_PER_SECOND


def _newly_covered(hypothesis: Spans, target: Spans) -> NDArray[np.int64]:
    """[padding before, padding after]: the ticks of `target` that the padding adds to `hypothesis`.

    Padding eats into each gap from both ends, and gains no more of `target` than the gap holds.
    """
    gap_starts = np.append(hypothesis.starts[0] - _PADDINGS[-1], hypothesis.ends)[:, None]
    gap_ends = np.append(hypothesis.starts, hypothesis.ends[-1] + _PADDINGS[-1])[:, None]
    until_start = target.covered_before(gap_starts)
    until_end = target.covered_before(gap_ends)
    in_gap = until_end - until_start

    # Both are [gaps, paddings].
    gained_after = target.covered_before(np.minimum(gap_starts + _PADDINGS, gap_ends)) - until_start
    gained_before = until_end - target.covered_before(np.maximum(gap_ends - _PADDINGS, gap_starts))
    gained_after[0] = 0  # no span lies before the first gap
    gained_before[-1] = 0  # nor after the last

    total = np.zeros((len(_PADDINGS), len(_PADDINGS)), np.int64)
    for first in range(0, len(gap_starts), _GAPS_AT_ONCE):
        gaps = slice(first, first + _GAPS_AT_ONCE)
        gained = gained_before[gaps, :, None] + gained_after[gaps, None, :]
        total += np.minimum(gained, in_gap[gaps, None], out=gained).sum(axis=0)
    return total
