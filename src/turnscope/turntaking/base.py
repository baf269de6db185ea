"""What every turn-taking model offers: fit, score each frame, sample and save."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, dataclass, fields
from typing import Any, NamedTuple, Self, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_PARTICIPANTS
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE, ticks
from turnscope.models import modelfile
from turnscope.models.base import Model

Activity = NDArray[np.bool_]
"""[participants, frames], true where someone speaks, or laughs."""
States = NDArray[np.int8]
"""[participants], each a `Behaviour`."""
Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

FINEST_STEP = 0.01


@dataclass(frozen=True, eq=False)
class Frames:
    """The chronogram of those who speak at all."""

    names: tuple[str, ...]
    speech: Activity
    laughter: Activity | None
    times: Floats
    continues: NDArray[np.bool_]
    """Which frames follow another. Only those are counted and scored."""

    @property
    def scorable(self) -> bool:
        return bool(self.names) and bool(self.continues.any())

    def part(self, first: int, last: int) -> Frames:
        laughter = None if self.laughter is None else self.laughter[:, first:last]
        return Frames(
            self.names, self.speech[:, first:last], laughter, self.times[first:last], self.continues[first:last]
        )

    @property
    def before(self) -> Activity:
        """Who speaks in the frame before each scored frame."""
        return self.speech[:, :-1][:, self.continues[1:]]

    @property
    def after(self) -> Activity:
        """Who speaks in each scored frame."""
        return self.speech[:, 1:][:, self.continues[1:]]


class Scores(NamedTuple):
    times: Floats
    log_probability: Floats
    """Natural logarithms, each of a whole frame given the earlier ones."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TurnTakingModel(Model):
    """Gives the probability of who speaks in each frame. A model applies its own frame step and bridging.

    Its fields are its settings, which have plain defaults, and its arrays of parameters. A model file holds both.
    """

    step: float = 0.1
    bridge: float = BRIDGE

    def __post_init__(self) -> None:
        ticks(self.step, "the model's frame step")
        ticks(self.bridge, "the model's bridging")
        if self.step < FINEST_STEP:
            raise InputError(f"a turn-taking model's frame step must be at least {FINEST_STEP} s")

    def frames(self, talk: Conversation) -> Frames:
        chronogram = talk.chronogram(self.step, bridge=self.bridge)
        speakers = [bool(spans) for spans in talk.speech.values()]
        names = tuple(name for name, spans in talk.speech.items() if spans)
        laughter = None if talk.laughter is None else chronogram.laughter[speakers]
        return Frames(names, chronogram.speech[speakers], laughter, chronogram.times, chronogram.continues)

    def fit(self, talks: Iterable[Conversation]) -> Self:
        """A model with these settings and the parameters that `talks` give."""
        usable = [frames for frames in map(self.frames, talks) if frames.scorable]
        if not usable:
            raise InputError("there is no speech to fit a turn-taking model to")
        return self.fit_frames(usable)

    def score(self, talk: Conversation) -> Scores:
        """The log probability of every frame but the first of each observed region."""
        frames = self.frames(talk)
        if not frames.scorable:
            return Scores(np.empty(0), np.empty(0))
        return Scores(frames.times[frames.continues], self.score_frames(frames))

    def sample(self, participants: int, duration: float, seed: int | None = None) -> Conversation:
        """A new conversation of `duration` seconds. Edges are spread evenly within their frames."""
        if not 1 <= participants <= MAX_PARTICIPANTS:
            raise InputError(f"a conversation has 1 to {MAX_PARTICIPANTS} participants, not {participants}")
        if not (end := ticks(duration, "the duration")) or (seed or 0) < 0:
            raise InputError("the duration must be above zero, and the seed not below it")
        names, rng, step = self.sample_names(participants), np.random.default_rng(seed), ticks(self.step)
        states = np.empty((-(-end // step), participants), np.int8)
        for row, state in zip(states, self.walk(participants, rng), strict=False):
            row[:] = state
        rows = {
            name: _spans(row, step, ticks(self.bridge), end, rng) for name, row in zip(names, states.T, strict=True)
        }
        return Conversation(
            {name: speech for name, (speech, _) in rows.items()},
            "simulated",
            laughter={name: laughter for name, (_, laughter) in rows.items()} if self.models_laughter else None,
            observed=[(0, duration)],
            marks_overlap=True,
        )

    def stored(self) -> tuple[modelfile.Settings, modelfile.Arrays]:
        return self.settings, self.arrays

    @classmethod
    def setting_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is not MISSING and field.repr]

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.setting_names()}

    @property
    def arrays(self) -> modelfile.Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.default is MISSING}

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: modelfile.Arrays) -> Self:
        """The model that `save` wrote."""
        if arrays.keys() != {field.name for field in fields(cls) if field.default is MISSING}:
            raise InputError("the model's parameters are missing or damaged")
        if not all(array.size for array in arrays.values()):
            raise InputError("the model was saved before it was fitted")
        return cls(**cls._checked(settings), **arrays)  # type: ignore[arg-type]

    @classmethod
    def _checked(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if not {"step", "bridge"} <= settings.keys() <= set(cls.setting_names()):
            raise InputError("the model's settings are damaged: some are missing or unknown")
        types = get_type_hints(cls)
        try:
            return {name: msgspec.convert(value, types[name]) for name, value in settings.items()}
        except msgspec.ValidationError as error:
            raise InputError(f"the model's settings are damaged: {error}") from None

    @property
    def models_laughter(self) -> bool:
        return False

    def sample_names(self, participants: int) -> tuple[str, ...]:
        return tuple(f"P{number}" for number in range(1, participants + 1))

    @abstractmethod
    def fit_frames(self, talks: list[Frames]) -> Self: ...

    @abstractmethod
    def score_frames(self, frames: Frames) -> Floats:
        """The natural log probability of each frame in which `continues` is true, given the earlier ones."""

    @abstractmethod
    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[States | Activity]:
        """Frame after frame, without end."""

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({', '.join(settings)})"


def _spans(states: States, step: int, bridge: int, end: int, rng: np.random.Generator) -> tuple[Spans, Spans]:
    """One participant's speech and laughter, each edge anywhere that framing would round to its place, to the ms."""
    changes = np.flatnonzero(np.diff(states)) + 1
    shifts = rng.uniform(-0.5, 0.5, len(changes))
    # A pause that is just long enough to part two talkspurts must not shrink to one that is not.
    shrunk = np.flatnonzero(
        (states[changes[:-1]] != Behaviour.SPEECH) & (np.diff(changes) * step == bridge) & (np.diff(shifts) < 0)
    )
    shifts[shrunk], shifts[shrunk + 1] = shifts[shrunk + 1], shifts[shrunk]
    edges = np.concatenate([[0], ((changes + shifts) * step).round(-3), [end]]).astype(np.int64)
    held = states[np.append(0, changes)]
    return Spans.from_ticks(edges[:-1][held == 1], edges[1:][held == 1]), Spans.from_ticks(
        edges[:-1][held == 2], edges[1:][held == 2]
    )


def unfitted() -> Any:
    """The parameters of a model that has none yet."""
    return np.zeros(0, np.int64)


def check_counts(*arrays: Any) -> None:
    if not all(isinstance(a, np.ndarray) and a.dtype == np.int64 and ((a >= 0) & (a < 2**48)).all() for a in arrays):
        raise InputError("the model's counts are missing or damaged")


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}")
