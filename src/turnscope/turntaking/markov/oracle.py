"""The best that a first-order model can do on a conversation: the one fitted to that very conversation."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from turnscope.core.errors import InputError
from turnscope.turntaking.base import Activity, Floats, Frames, TurnTakingModel
from turnscope.turntaking.markov.group import distinct_rows


class Oracle(TurnTakingModel):
    """The conditionally dependent model, scored on its own data (Laskowski 2011, equation 6.16 and section 10.5).

    No model that looks one frame back gives a lower perplexity. It has no parameters, so `fit` changes nothing and
    `sample` raises `InputError`.

    Args:
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.simulate(3, 120, seed=0, model="edo")
        >>> [round(ts.perplexity(talk, model).perplexity, 3) for model in (ts.Oracle(), "edo")]
        [1.075, 1.084]
    """

    kind = "oracle"

    def fit_frames(self, talks: list[Frames]) -> Self:
        return self

    def score_frames(self, frames: Frames) -> Floats:
        _, states = distinct_rows(frames.speech.T)
        scored = frames.continues[1:]
        before = states[:-1][scored]
        after = states[1:][scored]
        _, pairs, pair_counts = np.unique(before * len(states) + after, return_inverse=True, return_counts=True)
        context_counts = np.bincount(before)
        return np.array(np.log(pair_counts[pairs] / context_counts[before]))

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        raise InputError("the oracle is fitted to whatever it scores, so it has nothing to sample from")
