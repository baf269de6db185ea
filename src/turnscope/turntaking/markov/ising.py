"""The Ising model: logistic regression on the last frame, and its pseudo-temperature (Laskowski 2011, chapter 7)."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, cast

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.time import ticks
from turnscope.engines.regression import log_bernoulli, logistic_regression, sigmoid
from turnscope.turntaking.base import Activity, Floats, Frames, TurnTakingModel, check_choice, no_parameters
from turnscope.turntaking.markov.group import GroupModel, distinct_rows, speaker_names, transitions
from turnscope.turntaking.markov.temperature import Temperatures, fit_personal_temperatures, fit_temperatures

_TYINGS = ("shared", "participant", "pair")
_TIED_PARAMETERS = 3
"""A bias, a weight for one's own last frame, and a weight for each other speaker."""
_MAX_WEIGHT = 1e3
"""A weight of this size or more is taken for damage."""
_SHARED_PRECISION = 1e-3
"""Of the prior that keeps the shared weights finite."""
_PERSONAL_PRECISION = 0.5
"""Of the prior that holds a rarely heard person's weights near everyone's."""

_TIME_TOLERANCE_SECONDS = 1e-6
_DECIMALS = 6


class _Predictions(NamedTuple):
    names: tuple[str, ...]
    logits: Floats
    """[scored frames, names], of speaking."""
    outcomes: Activity
    """[scored frames, names]: who did speak."""


class _Tally(NamedTuple):
    """Transitions, grouped by the set of speakers that they start from."""

    contexts: Activity
    """[contexts, names]: the distinct sets."""
    hits: Floats
    """[contexts, names]: how often each person spoke in the next frame."""
    trials: Floats
    """How often each context was seen."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ising(GroupModel):
    """Logistic regression on who spoke in the last frame (Laskowski 2011, chapter 7, equation 7.12).

    Each person's logit of speaking is a bias, plus a weight for everyone who spoke in the last frame. Unless its
    weights are shared, it is a model of one group of people: it finds them by name and refuses strangers.

    Args:
        tying: With `shared` there is one bias, one weight for oneself and one for each other speaker (equation 7.18).
            With `participant` everyone has their own three (7.13), and with `pair` a weight for each other person
            (7.17).
        step: The frame step in seconds.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        Speakers tend to go on, and to keep each other from speaking.

        >>> talk = ts.simulate(2, 600, seed=0, model="edo")
        >>> biases, weights = ts.Ising().fit([talk]).matrices(2)
        >>> weights.round(1).tolist()
        [[7.3, -0.7], [-0.7, 7.3]]
    """

    kind = "ising"
    tying: Literal["shared", "participant", "pair"] = "shared"
    """Which weights are held equal."""
    parameters: Floats = field(default_factory=no_parameters)
    """A row for each person, or one for all: the bias and then the weights, in logits."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("tying", self.tying, _TYINGS)
        people = len(self.names)
        rows = 1 if self.tying == "shared" else people
        columns = people + 1 if self.tying == "pair" else _TIED_PARAMETERS
        if not self.parameters.size:
            object.__setattr__(self, "parameters", np.zeros((rows, columns)))
        well_formed = self.parameters.shape == (rows, columns) and self.parameters.dtype.kind == "f"
        if not well_formed or not (abs(self.parameters) < _MAX_WEIGHT).all():
            raise InputError("the model's weights are missing or damaged")

    def matrices(self, participants: int | None = None) -> tuple[Floats, Floats]:
        """Give the parameters of equation 7.12, untied.

        Args:
            participants: How many people there are. Only a shared model needs to be told.

        Returns:
            Each person's bias, and the matrix in which `[a, b]` is what `b`'s speech in the last frame adds to `a`'s
            logit of speaking. People are in the order of `names`.
        """
        if self.tying == "pair":
            return self.parameters[:, 0], self.parameters[:, 1:]
        people = participants or len(self.names)
        biases, own_weights, other_weights = np.broadcast_to(self.parameters, (people, _TIED_PARAMETERS)).T
        return biases, np.where(np.eye(people, dtype=bool), own_weights[:, None], other_weights[:, None])

    def temperature(self, talk: Conversation, window: float = 60.0, step: float = 15.0) -> Temperatures:
        """Find the divisor of the logits that best fits each window, with the weights held (section 7.7).

        Args:
            talk: The conversation.
            window: The length of each window, in seconds.
            step: The time from one window to the next, in seconds.

        Returns:
            The temperatures of everyone together and of each participant. Windows without a frame are left out.

        Raises:
            InputError: The window is empty, or its step is shorter than a frame.
        """
        if not ticks(window, "the window") or ticks(step, "the step") < ticks(self.step):
            raise InputError("the window must be longer than zero, and its step at least one frame")
        frames = self.frames(talk)
        if not frames.scorable:
            return Temperatures([], [], {})

        times = frames.times[frames.continues]
        last_start = max(times[-1] + self.step - window, frames.times[0])
        starts = np.arange(frames.times[0], last_start + _TIME_TOLERANCE_SECONDS, step)
        has_frames = times.searchsorted(starts) < times.searchsorted(starts + window)
        starts = starts[has_frames]
        bounds = times.searchsorted([starts, starts + window])

        names, logits, outcomes = self._predict(frames)
        overall = fit_temperatures(logits, outcomes, bounds)
        personal = fit_personal_temperatures(logits, outcomes, bounds)
        return Temperatures(
            times=(starts + window / 2).round(_DECIMALS).tolist(),
            overall=overall.round(_DECIMALS).tolist(),
            participants=dict(zip(names, personal.T.round(_DECIMALS).tolist(), strict=True)),
        )

    def personal_temperatures(self, frames: Frames, starts: Floats, ends: Floats) -> Floats:
        """Return each person's temperature as [windows, people], for windows that are given in seconds."""
        bounds = frames.times[frames.continues].searchsorted([starts, ends])
        predictions = self._predict(frames)
        return fit_personal_temperatures(predictions.logits, predictions.outcomes, bounds)

    def fit_frames(self, talks: list[Frames]) -> Self:
        """Fit the shared weights, and then each looser tying with the tighter one as its prior."""
        shared = _fit_shared(talks)
        if self.tying == "shared":
            return cast(Self, copy.replace(self, names=(), parameters=shared[None]))

        names = speaker_names(talks)
        befores, afters = zip(*(transitions(frames, names) for frames in talks), strict=True)
        tally = _tally(np.vstack(befores), np.vstack(afters))
        rows = [_fit_person(tally, person, shared) for person in range(len(names))]
        if self.tying == "pair":
            rows = [_fit_pairs(tally, person, tied) for person, tied in enumerate(rows)]
        return cast(Self, copy.replace(self, names=names, parameters=np.array(rows)))

    def score_frames(self, frames: Frames) -> Floats:
        predictions = self._predict(frames)
        return np.asarray(log_bernoulli(predictions.logits, predictions.outcomes).sum(axis=1))

    def sample_names(self, participants: int) -> tuple[str, ...]:
        if self.tying == "shared":
            return TurnTakingModel.sample_names(self, participants)
        return super().sample_names(participants)

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[Activity]:
        biases, weights = self.matrices(participants)
        speaking = np.zeros(participants, bool)
        while True:
            speaking = rng.random(participants) < sigmoid(biases + weights @ speaking)
            yield speaking

    def _predict(self, frames: Frames) -> _Predictions:
        names = frames.names if self.tying == "shared" else self.names
        before, after = transitions(frames, names)
        contexts, inverse = distinct_rows(before)
        biases, weights = self.matrices(len(names))
        logits = biases + contexts @ weights.T
        return _Predictions(names, logits[inverse], after)


def _tally(before: Activity, after: Activity) -> _Tally:
    contexts, inverse = distinct_rows(before)
    hits = np.array([np.bincount(inverse, spoke) for spoke in after.T], float).T
    return _Tally(contexts, hits, np.bincount(inverse).astype(float))


def _tied_features(contexts: Activity, person: int) -> Floats:
    """Return three columns: one, whether the person spoke, and how many others did."""
    spoke = contexts[:, person]
    return np.column_stack([np.ones(len(contexts)), spoke, contexts.sum(axis=1) - spoke])


def _fit_shared(talks: list[Frames]) -> Floats:
    """Fit one set of tied parameters to every person in every conversation."""
    features = []
    hits = []
    trials = []
    for frames in talks:
        tally = _tally(*transitions(frames, frames.names))
        for person in range(len(frames.names)):
            features.append(_tied_features(tally.contexts, person))
            hits.append(tally.hits[:, person])
            trials.append(tally.trials)
    prior = np.zeros(_TIED_PARAMETERS)
    return logistic_regression(
        np.vstack(features), np.concatenate(hits), np.concatenate(trials), prior, _SHARED_PRECISION
    )


def _fit_person(tally: _Tally, person: int, shared: Floats) -> Floats:
    """Fit one person's tied parameters, near the shared ones."""
    features = _tied_features(tally.contexts, person)
    return logistic_regression(features, tally.hits[:, person], tally.trials, shared, _PERSONAL_PRECISION)


def _fit_pairs(tally: _Tally, person: int, tied: Floats) -> Floats:
    """Fit one person's bias and their weight for each person, near their tied parameters."""
    bias, own_weight, other_weight = tied
    contexts, people = tally.contexts.shape
    prior = np.append(bias, np.where(np.arange(people) == person, own_weight, other_weight))
    features = np.c_[np.ones(contexts), tally.contexts]
    return logistic_regression(features, tally.hits[:, person], tally.trials, prior, _PERSONAL_PRECISION)
