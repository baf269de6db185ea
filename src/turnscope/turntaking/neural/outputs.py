"""What the network's outputs mean: together they give one probability for the whole of the next frame.

First each speaker goes on or stops. Then each of the others starts or not, at a rate that depends on whether anyone
has just stopped. Last, each who does not speak laughs or not. Each of these five decisions has its own output, or
head, which is a logit.
"""

import numpy as np
from numpy.typing import NDArray

from turnscope.engines.network import Floats
from turnscope.turntaking.base import Activity

OUTPUTS = 5
GO_ON, START, TAKE_OVER, START_LAUGHING, GO_ON_LAUGHING = range(OUTPUTS)

type Heads = NDArray[np.int_]
"""[participants, frames]: the output that applies in each cell."""


def speech_heads(before: Activity, after: Activity) -> Heads:
    """Return which output is the logit of speaking in `after`."""
    anyone_stops = (before > after).any(axis=0)
    start_heads = np.where(anyone_stops, TAKE_OVER, START)
    return np.where(before, GO_ON, start_heads)


def laughter_heads(before: Activity) -> Heads:
    """Return which output is the logit of laughing in the next frame, given who laughs in this one."""
    return np.where(before, GO_ON_LAUGHING, START_LAUGHING)


def select_logits(outputs: Floats, heads: Heads) -> Floats:
    """Pick one logit for each cell out of [participants, frames, OUTPUTS]."""
    return np.take_along_axis(outputs, heads[..., None], axis=-1)[..., 0]
