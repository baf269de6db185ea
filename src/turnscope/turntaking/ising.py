"""The Ising model: logistic regression on the last frame, and its pseudo-temperature (Laskowski 2011, chapter 7)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import ticks
from turnscope.engines.regression import log_bernoulli, logistic_regression, sigmoid
from turnscope.turntaking.base import Activity, Counts, Floats, Frames, TurnTakingModel, check_choice, unfitted
from turnscope.turntaking.group import GroupModel, distinct_rows, everyone, transitions

if TYPE_CHECKING:
    import pandas as pd

TYINGS = ("shared", "participant", "pair")
_PULL = 0.5  # precision of the prior that holds a rarely heard person's weights near everyone's


class Temperatures(Result, frozen=True):
    """Pseudo-temperature in the windows centred on `times`. Above 1, talk is less orderly than the model expects."""

    times: list[float]
    overall: list[float]
    participants: dict[str, list[float]]

    def to_pandas(self) -> pd.DataFrame:
        """One row for each window and participant. The overall figure has no participant."""
        series = [(None, self.overall), *self.participants.items()]
        rows = [(time, name, value) for name, values in series for time, value in zip(self.times, values, strict=True)]
        return Table(["time", "participant", "temperature"], rows).to_pandas()


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ising(GroupModel):
    """Each person's logit of speaking is a bias, plus a weight for everyone who spoke in the last frame.

    With the tying `shared` there is one bias, one weight for oneself and one for each other speaker (7.18). With
    `participant` everyone has their own three (7.13), and with `pair` a weight for each other person (7.17).
    """

    kind = "ising"
    tying: Literal["shared", "participant", "pair"] = "shared"
    parameters: Floats = field(default_factory=unfitted)
    """A row for each person, or one for all: the bias and then the weights."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("tying", self.tying, TYINGS)
        people = len(self.names)
        shape = {"shared": (1, 3), "participant": (people, 3), "pair": (people, people + 1)}[self.tying]
        if not self.parameters.size:
            vars(self)["parameters"] = np.zeros(shape)
        if (
            self.parameters.shape != shape
            or self.parameters.dtype.kind != "f"
            or not (abs(self.parameters) < 1e3).all()
        ):
            raise InputError("the model's weights are missing or damaged")

    def matrices(self, participants: int | None = None) -> tuple[Floats, Floats]:
        """The biases and the [who, after whom] weights of equation 7.12. A shared model needs their number."""
        if self.tying == "pair":
            return self.parameters[:, 0], self.parameters[:, 1:]
        count = participants or len(self.names)
        bias, own, other = np.broadcast_to(self.parameters, (count, 3)).T
        return bias, np.where(np.eye(count, dtype=bool), own[:, None], other[:, None])

    def fit_frames(self, talks: list[Frames]) -> Self:
        tallies = [_tally(*transitions(frames, frames.names)) for frames in talks]
        inputs = np.vstack([_tied(states, row) for states, _, _ in tallies for row in range(states.shape[1])])
        hits = np.concatenate([spoke.T.ravel() for _, spoke, _ in tallies])
        trials = np.concatenate([np.tile(seen, states.shape[1]) for states, _, seen in tallies])
        shared = logistic_regression(inputs, hits, trials, np.zeros(3), 1e-3)
        if self.tying == "shared":
            return replace(self, names=(), parameters=shared[None])

        names = everyone(talks)
        states, spoke, seen = _tally(
            *map(np.vstack, zip(*(transitions(frames, names) for frames in talks), strict=True))
        )
        rows = []
        for row in range(len(names)):
            rows.append(logistic_regression(_tied(states, row), spoke[:, row], seen, shared, _PULL))
            if self.tying == "pair":
                bias, own, other = rows[-1]
                prior = np.append(bias, np.where(np.arange(len(names)) == row, own, other))
                rows[-1] = logistic_regression(np.c_[np.ones(len(states)), states], spoke[:, row], seen, prior, _PULL)
        return replace(self, names=names, parameters=np.array(rows))

    def _logits(self, frames: Frames) -> tuple[tuple[str, ...], Floats, Activity]:
        names = frames.names if self.tying == "shared" else self.names
        before, after = transitions(frames, names)
        states, which = distinct_rows(before)
        bias, weights = self.matrices(len(names))
        return names, (bias + states @ weights.T)[which], after

    def score_frames(self, frames: Frames) -> Floats:
        return np.asarray(log_bernoulli(*self._logits(frames)[1:]).sum(axis=1))

    def temperature(self, talk: Conversation, window: float = 60.0, step: float = 15.0) -> Temperatures:
        """The divisor of the logits that best fits each window, with the weights held (section 7.7)."""
        if not ticks(window, "the window") or ticks(step, "the step") < ticks(self.step):
            raise InputError("the window must be longer than zero, and its step at least one frame")
        frames = self.frames(talk)
        if not frames.scorable:
            return Temperatures([], [], {})
        times = frames.times[frames.continues]
        starts = np.arange(frames.times[0], max(times[-1] + self.step - window, frames.times[0]) + 1e-6, step)
        starts = starts[times.searchsorted(starts) < times.searchsorted(starts + window)]
        names, logits, after = self._logits(frames)
        bounds = times.searchsorted([starts, starts + window])
        overall, *own = (_temperatures(logits[:, c], after[:, c], bounds).round(6).tolist() for c in _columns(names))
        return Temperatures((starts + window / 2).round(6).tolist(), overall, dict(zip(names, own, strict=True)))

    def own_temperatures(self, frames: Frames, starts: Floats, ends: Floats) -> Floats:
        """[windows, people]"""
        names, logits, after = self._logits(frames)
        bounds = frames.times[frames.continues].searchsorted([starts, ends])
        return np.column_stack([_temperatures(logits[:, c], after[:, c], bounds) for c in _columns(names)[1:]])

    def sample_names(self, participants: int) -> tuple[str, ...]:
        return (TurnTakingModel if self.tying == "shared" else GroupModel).sample_names(self, participants)

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        (bias, weights), state = self.matrices(participants), np.zeros(participants, bool)
        while True:
            yield (state := rng.random(participants) < sigmoid(bias + weights @ state))


def _tally(before: Activity, after: Activity) -> tuple[Activity, Floats, Floats]:
    """The distinct frames, how often each person spoke after each, and how often each was seen."""
    states, which = distinct_rows(before)
    return (
        states,
        np.array([np.bincount(which, column) for column in after.T], float).T,
        np.bincount(which).astype(float),
    )


def _tied(states: Activity, row: int) -> Floats:
    return np.column_stack([np.ones(len(states)), states[:, row], states.sum(axis=1) - states[:, row]])


def _columns(names: tuple[str, ...]) -> list[slice]:
    """Everyone, and then each person."""
    return [slice(None), *(slice(row, row + 1) for row in range(len(names)))]


def _temperatures(logits: Floats, outcomes: Activity, bounds: Counts) -> Floats:
    """For the frames between each pair of [2, windows] `bounds`, by bisection.

    A weak prior keeps it finite for someone who is silent throughout, and a bound where all is surprise.
    """
    found = []
    for firsts, lasts in np.array_split(bounds, bounds.shape[1] // 64 + 1, axis=1):
        some, cuts = slice(firsts[0], lasts[-1]), np.union1d(firsts, lasts)
        values, which = np.unique(logits[some], return_inverse=True)
        parts = cuts.searchsorted(np.arange(some.start, some.stop), "right")[:, None]
        places = (parts * len(values) + which.reshape(logits[some].shape)).ravel()
        counts = [np.bincount(places, weights, len(cuts) * len(values)) for weights in (outcomes[some].ravel(), None)]
        totals = np.reshape(counts, (2, len(cuts), len(values))).cumsum(axis=1)
        hits, trials = totals[:, cuts.searchsorted(lasts)] - totals[:, cuts.searchsorted(firsts)]
        low, width = np.full(len(firsts), 0.01), 100.0
        for _ in range(32):
            middle = low + (width := width / 2)
            low = np.where((hits - trials * sigmoid(middle[:, None] * values)) @ values > middle - 1, middle, low)
        found.append(1 / low)
    return np.concatenate(found)
