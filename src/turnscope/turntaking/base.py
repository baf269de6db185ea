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
from turnscope.core.time import BRIDGE_SECONDS, ticks
from turnscope.models.base import Model
from turnscope.models.modelfile import Arrays, Settings

type Activity = NDArray[np.bool_]
"""True where someone speaks, or laughs. It is [participants, frames] unless a docstring says otherwise."""
type States = NDArray[np.int8]
"""Values of `Behaviour`."""
type Counts = NDArray[np.int64]
type Floats = NDArray[np.float64]

# Plain integers, which NumPy compares with `States` without widening them.
SILENCE = Behaviour.SILENCE.value
SPEECH = Behaviour.SPEECH.value
LAUGHTER = Behaviour.LAUGHTER.value

_MIN_STEP_SECONDS = 0.01
_MAX_COUNT = 2**48
"""A count of this size or more is taken for damage."""
_MILLISECOND_DIGITS = -3
"""Rounding ticks to this many decimals gives whole milliseconds."""


@dataclass(frozen=True, eq=False)
class Frames:
    """A conversation as a model sees it: the chronogram of those who speak at all."""

    names: tuple[str, ...]
    """The participant of each row."""
    speech: Activity
    """[participants, frames]."""
    laughter: Activity | None
    """[participants, frames], or None if laughter is unknown."""
    times: Floats
    """Where each frame begins, in seconds."""
    continues: NDArray[np.bool_]
    """Which frames directly follow another. Only those are counted and scored."""

    @property
    def scorable(self) -> bool:
        """Whether there is a speaker, and a frame to score."""
        return bool(self.names) and bool(self.continues.any())

    @property
    def before(self) -> Activity:
        """Who speaks in the frame before each scored frame."""
        return self.speech[:, :-1][:, self.continues[1:]]

    @property
    def after(self) -> Activity:
        """Who speaks in each scored frame."""
        return self.speech[:, 1:][:, self.continues[1:]]

    def part(self, first: int, last: int) -> Frames:
        """Return the frames from `first` up to, but without, `last`."""
        laughter = None if self.laughter is None else self.laughter[:, first:last]
        return Frames(
            self.names, self.speech[:, first:last], laughter, self.times[first:last], self.continues[first:last]
        )


class Scores(NamedTuple):
    """What `score` gives, with one entry for each scored frame."""

    times: Floats
    """Where each frame begins, in seconds."""
    log_probability: Floats
    """The natural log probability of the whole frame, for all participants together, given the earlier frames."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TurnTakingModel(Model):
    """Gives the probability of who speaks in each frame. A model applies its own frame step and bridging.

    A model is immutable, and its fields are what its file holds. Those with a plain default are its settings, and
    those with a default factory are its arrays of parameters. A subclass implements `fit_frames`, `score_frames` and
    `sample_frames`.
    """

    step: float = 0.1
    """The frame step in seconds, at least 0.01."""
    bridge: float = BRIDGE_SECONDS
    """Gaps in one participant's speech that are shorter than this many seconds are closed before framing."""

    def __post_init__(self) -> None:
        ticks(self.step, "the model's frame step")
        ticks(self.bridge, "the model's bridging")
        if self.step < _MIN_STEP_SECONDS:
            raise InputError(f"a turn-taking model's frame step must be at least {_MIN_STEP_SECONDS} s")

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in self.settings.items())
        return f"{type(self).__name__}({', '.join(settings)})"

    def fit(self, talks: Iterable[Conversation]) -> Self:
        """Estimate the parameters from conversations.

        Args:
            talks: The conversations. Those without speech are skipped.

        Returns:
            A new model with the same settings. This one is left as it is.

        Raises:
            InputError: None of the conversations has any speech.
        """
        usable = [frames for frames in map(self.frames, talks) if frames.scorable]
        if not usable:
            raise InputError("there is no speech to fit a turn-taking model to")
        return self.fit_frames(usable)

    def score(self, talk: Conversation) -> Scores:
        """Give the probability of each frame of a conversation, given the earlier ones.

        Args:
            talk: The conversation. Participants who never speak are left out.

        Returns:
            The time in seconds and the natural log probability of every frame but the first of each observed region.
            Both arrays are empty if nobody speaks.
        """
        frames = self.frames(talk)
        if not frames.scorable:
            return Scores(np.empty(0), np.empty(0))
        return Scores(frames.times[frames.continues], self.score_frames(frames))

    def sample(self, participants: int, duration: float, seed: int | None = None) -> Conversation:
        """Draw a new conversation from the model.

        Args:
            participants: How many people take part.
            duration: Its length in seconds.
            seed: A number from zero up that makes the result repeatable.

        Returns:
            A conversation named `simulated`, whose edges are spread evenly within their frames. Its laughter is
            unknown unless the model includes laughter.

        Raises:
            InputError: An argument is out of range, or the model is of a group of another size.
        """
        if not 1 <= participants <= MAX_PARTICIPANTS:
            raise InputError(f"a conversation has 1 to {MAX_PARTICIPANTS} participants, not {participants}")
        end = ticks(duration, "the duration")
        if not end or (seed is not None and seed < 0):
            raise InputError("the duration must be above zero, and the seed not below it")
        names = self.sample_names(participants)
        rng = np.random.default_rng(seed)
        step = ticks(self.step)

        frame_count = (end + step - 1) // step
        states = np.empty((frame_count, participants), np.int8)
        for row, frame in zip(states, self.sample_frames(participants, rng), strict=False):
            row[:] = frame

        speech = {}
        laughter = {}
        for name, behaviours in zip(names, states.T, strict=True):
            speech[name], laughter[name] = _jittered_spans(behaviours, step, ticks(self.bridge), end, rng)
        return Conversation(
            speech,
            "simulated",
            laughter=laughter if self.models_laughter else None,
            observed=[(0, duration)],
            marks_overlap=True,
        )

    def frames(self, talk: Conversation) -> Frames:
        """Cut a conversation into frames with this model's step and bridging."""
        chronogram = talk.chronogram(self.step, bridge=self.bridge)
        speaks = [bool(spans) for spans in talk.speech.values()]
        names = tuple(name for name, spans in talk.speech.items() if spans)
        laughter = None if talk.laughter is None else chronogram.laughter[speaks]
        return Frames(names, chronogram.speech[speaks], laughter, chronogram.times, chronogram.continues)

    @abstractmethod
    def fit_frames(self, talks: list[Frames]) -> Self:
        """Do what `fit` does, for conversations that are framed already and have speech."""

    @abstractmethod
    def score_frames(self, frames: Frames) -> Floats:
        """Return the natural log probability of each frame in which `continues` is true, given the earlier ones."""

    @abstractmethod
    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[States | Activity]:
        """Yield what each participant does, frame after frame without end, starting after a silent frame."""

    def sample_names(self, participants: int) -> tuple[str, ...]:
        """Return the names of the participants in a sample."""
        return tuple(f"P{number}" for number in range(1, participants + 1))

    @property
    def models_laughter(self) -> bool:
        """Whether its samples say when people laugh."""
        return False

    @classmethod
    def setting_names(cls) -> list[str]:
        """Return the names of the fields that are settings."""
        return [field.name for field in fields(cls) if field.default is not MISSING and field.repr]

    @classmethod
    def _array_names(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.default is MISSING]

    @property
    def settings(self) -> Settings:
        """Its settings by name."""
        return {name: getattr(self, name) for name in self.setting_names()}

    @property
    def arrays(self) -> Arrays:
        """Its parameters by name."""
        return {name: getattr(self, name) for name in self._array_names()}

    def stored(self) -> tuple[Settings, Arrays]:
        return self.settings, self.arrays

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        if arrays.keys() != set(cls._array_names()):
            raise InputError("the model's parameters are missing or damaged")
        if not all(array.size for array in arrays.values()):
            raise InputError("the model was saved before it was fitted")
        return cls(**cls._parse_settings(settings), **arrays)  # type: ignore[arg-type]

    @classmethod
    def _parse_settings(cls, settings: Settings) -> Settings:
        """Convert a file's settings to the types of the fields, and refuse those that do not fit."""
        if not {"step", "bridge"} <= settings.keys() <= set(cls.setting_names()):
            raise InputError("the model's settings are damaged: some are missing or unknown")
        types = get_type_hints(cls)
        try:
            return {name: msgspec.convert(value, types[name]) for name, value in settings.items()}
        except msgspec.ValidationError as error:
            raise InputError(f"the model's settings are damaged: {error}") from None


def _jittered_spans(
    behaviours: States, step: int, bridge: int, end: int, rng: np.random.Generator
) -> tuple[Spans, Spans]:
    """Turn one participant's frames into spans of speech and of laughter. Times are in ticks.

    Each edge falls on a random millisecond among those that framing would round back to its place.
    """
    changes = np.flatnonzero(np.diff(behaviours)) + 1
    shifts = rng.uniform(-0.5, 0.5, len(changes))

    # A pause that is just long enough to part two talkspurts must not shrink, so its edges swap their shifts.
    is_pause = behaviours[changes[:-1]] != SPEECH
    is_shortest = np.diff(changes) * step == bridge
    shrinking = np.flatnonzero(is_pause & is_shortest & (np.diff(shifts) < 0))
    start_shifts = shifts[shrinking]
    shifts[shrinking] = shifts[shrinking + 1]
    shifts[shrinking + 1] = start_shifts

    inner_edges = ((changes + shifts) * step).round(_MILLISECOND_DIGITS)
    edges = np.concatenate([[0], inner_edges, [end]]).astype(np.int64)
    run_behaviours = behaviours[np.append(0, changes)]

    def spans_of(behaviour: int) -> Spans:
        runs = run_behaviours == behaviour
        return Spans.from_ticks(edges[:-1][runs], edges[1:][runs])

    return spans_of(SPEECH), spans_of(LAUGHTER)


def no_parameters() -> NDArray[Any]:
    """Return the empty array that stands for the parameters of a model that is not fitted yet."""
    return np.zeros(0, np.int64)


def check_counts(*arrays: object) -> None:
    """Raise `InputError` unless each is an array of plausible counts."""
    for array in arrays:
        if not isinstance(array, np.ndarray) or array.dtype != np.int64 or ((array < 0) | (array >= _MAX_COUNT)).any():
            raise InputError("the model's counts are missing or damaged")


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    """Raise `InputError`, naming the setting `what`, unless its value is one of the choices."""
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}")
