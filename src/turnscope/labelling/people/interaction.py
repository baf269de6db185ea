"""How each participant starts and goes on speaking, alone and in overlap (Laskowski 2011, sections 16.7 and 17.5.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.results import Table
from turnscope.core.spans import Spans
from turnscope.engines.regression import sigmoid
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.registry import labeller
from turnscope.turntaking.base import Frames
from turnscope.turntaking.ising import Ising

if TYPE_CHECKING:
    import pandas as pd

SINGLES = ("talkativity", "start", "continue", "start-over", "continue-over", "started-over", "continued-over")
PAIRS = ("start-over-whom", "continue-over-whom")


@dataclass(frozen=True, eq=False)
class Interaction:
    """Chances for each frame. Pairs are [who, over whom], with NaN on the diagonal."""

    recording: str
    names: tuple[str, ...]
    talkativity: Array
    start: Array
    """Of starting when all are silent."""
    continues: Array
    """Of going on when speaking alone."""
    start_over: Array
    continue_over: Array

    def feature(self, name: str) -> Array:
        """One of `SINGLES` or `PAIRS`. `start-over` is the mean over whom, and `started-over` the mean over who."""
        pairs = [self.start_over, self.continue_over]
        means = [np.nansum(pair, axis) / max(len(pair) - 1, 1) for axis in (1, 0) for pair in pairs]
        return dict(zip(SINGLES + PAIRS, [self.talkativity, self.start, self.continues, *means, *pairs], strict=True))[
            name
        ]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each participant and feature, and for each pair, where `other` is who was speaking."""
        names = list(enumerate(self.names))
        rows = [(self.recording, name, None, kind, self.feature(kind)[row]) for kind in SINGLES for row, name in names]
        pairs = [
            (self.recording, a, b, kind, self.feature(kind)[i, j])
            for kind in PAIRS
            for i, a in names
            for j, b in names
            if i != j
        ]
        return Table(["recording", "participant", "other", "feature", "value"], [*rows, *pairs]).to_pandas()


def interaction(
    talk: Conversation, estimate: str = "ising", step: float = 0.1, bridge: float = 0.0, layer: str = "speech"
) -> Interaction:
    """Of those who speak, in frames of twice the `step`.

    The `estimate` is from an `ising` model (equations 16.16 to 16.19), or by `counting` (16.14), where what never
    happened is the group's mean. `layer` is `speech`, `laughter`, or speech `without backchannels` as the shipped
    labeller finds them.
    """
    if estimate not in ("ising", "counting"):
        raise InputError(f"the estimate must be ising or counting, not {quoted(estimate)}")
    if not (names := tuple(name for name, spans in talk.speech.items() if spans)):
        raise InputError(f"nobody speaks in recording {quoted(talk.name)}")
    active = _layer(talk, layer)
    chronogram = replace(talk, speech={name: active[name] for name in names}, laughter=None).chronogram(
        step, 2 * step, bridge
    )
    # The Ising model sorts its people by name.
    frames = Frames(
        tuple(f"{row:03}" for row in range(len(names))), chronogram.speech, None, chronogram.times, chronogram.continues
    )
    if not frames.scorable:
        raise InputError(f"recording {quoted(talk.name)} is shorter than two frames")
    start, over, both = _by_model(frames) if estimate == "ising" else _by_counting(frames)
    apart = np.where(np.eye(len(names)), np.nan, 1)
    return Interaction(talk.name, names, frames.speech.mean(axis=1), start, over.diagonal(), over * apart, both * apart)


def _layer(talk: Conversation, layer: str) -> Mapping[str, Spans]:
    if layer == "without backchannels":
        acts = [act for act in labeller("acts").label(Example(talk)).acts or () if act.type == "b"]
        return {
            name: own - Spans((a.start, a.end) for a in acts if a.participant == name)
            for name, own in talk.speech.items()
        }
    if (found := {"speech": talk.speech, "laughter": talk.laughter}.get(layer)) is None:
        raise InputError(f"recording {quoted(talk.name)} has no layer {quoted(layer)}")
    return found


def _by_model(frames: Frames) -> tuple[Array, Array, Array]:
    bias, weights = Ising(tying="pair").fit_frames([frames]).matrices()
    return sigmoid(bias), sigmoid(bias[:, None] + weights), sigmoid((bias + weights.diagonal())[:, None] + weights)


def _by_counting(frames: Frames) -> tuple[Array, Array, Array]:
    before, after = frames.before, frames.after
    degree, own = before.sum(axis=0), np.eye(len(before), dtype=bool)
    alone, two = (before[:, degree == count] * 1.0 for count in (1, 2))

    def ratio(hits: Array, trials: Array) -> Array:
        return np.asarray(
            np.where(trials > 0, hits / np.maximum(trials, 1), hits[~own].sum() / max(trials[~own].sum(), 1))
        )

    over = ratio(after[:, degree == 1] @ alone.T, np.tile(alone.sum(axis=1), (len(own), 1)))
    both = ratio((after[:, degree == 2] * two) @ two.T, two @ two.T)
    return after[:, degree == 0].sum(axis=1) / max(np.count_nonzero(degree == 0), 1), over, both
