"""Turn-taking perplexity, overall and over time (Laskowski 2011, equation 10.5).

Perplexity is per participant and per frame: 1 is wholly predictable, 2 is a coin toss in every cell.
The first frame of each observed region is not scored, because nothing is known of what came before it.
"""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from msgspec import field

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import ticks
from turnscope.measures.rhythm import Rhythm
from turnscope.turntaking.base import Floats, Frames, TurnTakingModel
from turnscope.turntaking.curve import Curve, Moment, perplexity_curve, surprising_moments
from turnscope.turntaking.likeness import Finding, Peers, Placement
from turnscope.turntaking.registry import DEFAULT, NAMES, ModelLike, turn_taking_model

if TYPE_CHECKING:
    import pandas as pd

_DEFAULT_WINDOW_SECONDS = 60
_MIN_WINDOW_SECONDS = 1
_MIN_WINDOWS = 4
"""A short conversation gets a shorter default window, so that this many fit into it."""
_DECIMALS = 9


class Perplexity(Result, frozen=True):
    """How predictable one conversation's turn-taking is, and how like human talk. `perplexity` returns one.

    Examples:
        >>> result = ts.perplexity(ts.simulate(3, 120, seed=0, model="edo"), "edo")
        >>> result.speakers, result.frames, result.curve.window
        (3, 1199, 30.0)
        >>> moment = result.moments[0]
        >>> moment.start, moment.end, moment.participants
        (47.1, 50.1, ['P1', 'P2', 'P3'])
    """

    recording: str
    """The conversation's name."""
    model: str
    """The kind of model that scored it, such as `neural`."""
    perplexity: float | None
    """Per speaker and per frame: 1 is wholly predictable, and 2 a coin toss. None if no speech can be scored."""
    speakers: int
    """How many participants speak at all."""
    frames: int
    """How many frames were scored."""
    curve: Curve
    """The perplexity over time."""
    human_likeness: float | None = None
    """From 0 to 1, whatever the model. None if there are too few floor transfers to tell."""
    findings: list[Finding] = field(default_factory=list)
    """The measures that are unlike human conversation, the worst first."""
    among_humans: Placement | None = None
    """Its rank among like human conversations. None for a monologue, for `gedo` and for a model of your own."""
    moments: list[Moment] = field(default_factory=list)
    """Up to five moments that were hard to predict, the hardest first."""

    def table(self) -> Table:
        """Return the curve, with one row for each point."""
        points = zip(self.curve.times, self.curve.perplexity, strict=True)
        rows = [(self.recording, self.model, time, value) for time, value in points]
        return Table(["recording", "model", "time", "perplexity"], rows)

    def to_pandas(self) -> pd.DataFrame:
        """Return the curve, with the columns `recording`, `model`, `time` (in seconds) and `perplexity`."""
        return self.table().to_pandas()

    def __repr__(self) -> str:
        figures = f"perplexity={self.perplexity}, human_likeness={self.human_likeness}"
        return f"Perplexity(recording={self.recording!r}, model={self.model!r}, {figures})"


def perplexity(talk: Conversation, model: ModelLike = DEFAULT, *, window: float | None = None) -> Perplexity:
    """Measure how predictable a conversation's turn-taking is (Laskowski 2011, equation 10.5).

    Args:
        talk: The conversation.
        model: The name of a shipped model, the path of a model file, or a model.
        window: The length of the curve's window in seconds. By default it is 60, or a quarter of a conversation that
            is under four minutes long.

    Returns:
        The perplexity overall and over time, the most surprising moments, and the human-likeness.

    Raises:
        InputError: The model cannot be found or read, or the window is not above zero.

    Examples:
        >>> talk = ts.simulate(3, 120, seed=0, model="edo")
        >>> round(ts.perplexity(talk).perplexity, 2)
        1.09
    """
    result, _ = with_baselines(talk, model, (), window)
    return result


def with_baselines(
    talk: Conversation, model: ModelLike, baselines: Iterable[str], window: float | None = None
) -> tuple[Perplexity, dict[str, float | None]]:
    """Return what `perplexity` does, and the overall figure under each named baseline."""
    main_model = turn_taking_model(model)
    window = _choose_window(talk, window)
    frame_cache: dict[Hashable, Frames] = {}

    def frames_for(model: TurnTakingModel) -> Frames:
        """Models that cut frames alike share them."""
        framing = (type(model).frames, model.step, model.bridge)
        if framing not in frame_cache:
            frame_cache[framing] = model.frames(talk)
        return frame_cache[framing]

    result = _measure(talk, main_model, frames_for(main_model), window)
    baseline_perplexities = {}
    for name in baselines:
        baseline = turn_taking_model(name)
        baseline_perplexities[name] = _overall_perplexity(_surprisal(baseline, frames_for(baseline)))
    return result, baseline_perplexities


def _choose_window(talk: Conversation, window: float | None) -> float:
    if window is None:
        return float(np.clip(round(talk.duration / _MIN_WINDOWS), _MIN_WINDOW_SECONDS, _DEFAULT_WINDOW_SECONDS))
    if not ticks(window, "the window"):
        raise InputError("the window must be longer than zero")
    return window


def _measure(talk: Conversation, model: TurnTakingModel, frames: Frames, window: float) -> Perplexity:
    surprisal = _surprisal(model, frames)
    overall = _overall_perplexity(surprisal)
    peers = Peers(Rhythm.of(talk))
    likeness = peers.likeness()

    curve = Curve(window, [], [])
    moments = []
    placement = None
    if overall is not None:
        curve = perplexity_curve(frames.times[frames.continues], surprisal, window, model.step)
        moments = surprising_moments(frames, surprisal, model.step)
        if _is_shipped(model):
            placement = peers.place(model.kind, overall)

    return Perplexity(
        recording=talk.name,
        model=model.kind,
        perplexity=overall,
        speakers=len(frames.names),
        frames=len(surprisal),
        curve=curve,
        human_likeness=likeness.score,
        findings=likeness.findings,
        among_humans=placement,
        moments=moments,
    )


def _is_shipped(model: TurnTakingModel) -> bool:
    """The human reference was scored by the shipped models only."""
    return model.kind in NAMES and model is turn_taking_model(model.kind)


def _surprisal(model: TurnTakingModel, frames: Frames) -> Floats:
    """Return each scored frame's negative log probability per speaker. Without speakers, no frame is scored."""
    if not frames.scorable:
        return np.empty(0)
    return -model.score_frames(frames) / len(frames.names)


def _overall_perplexity(surprisal: Floats) -> float | None:
    if not len(surprisal):
        return None
    return round(float(np.exp(surprisal.mean())), _DECIMALS)
