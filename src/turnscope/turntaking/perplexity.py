"""Turn-taking perplexity, overall and over time (Laskowski 2011, equation 10.5).

Perplexity is per participant and per frame: 1 is wholly predictable, 2 is a coin toss in every cell.
The first frame of each observed region is not scored, because nothing is known of what came before it.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from msgspec import field
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import ticks
from turnscope.measures.rhythm import Rhythm
from turnscope.turntaking.base import Frames, TurnTakingModel
from turnscope.turntaking.curve import Curve, Moment, curve, moments
from turnscope.turntaking.likeness import Finding, Peers, Placement
from turnscope.turntaking.registry import DEFAULT, NAMES, ModelLike, turn_taking_model

if TYPE_CHECKING:
    import pandas as pd


class Perplexity(Result, frozen=True):
    """How predictable one conversation's turn-taking is. `perplexity` is None if no speech can be scored."""

    recording: str
    model: str
    perplexity: float | None
    speakers: int
    frames: int
    curve: Curve
    human_likeness: float | None = None
    findings: list[Finding] = field(default_factory=list)
    """The measures that are unlike human conversation, the worst first."""
    among_humans: Placement | None = None
    moments: list[Moment] = field(default_factory=list)

    def table(self) -> Table:
        points = zip(self.curve.times, self.curve.perplexity, strict=True)
        return Table(["recording", "model", "time", "perplexity"], [(self.recording, self.model, *p) for p in points])

    def to_pandas(self) -> pd.DataFrame:
        """The curve, one row a point."""
        return self.table().to_pandas()

    def __repr__(self) -> str:
        figures = f"perplexity={self.perplexity}, human_likeness={self.human_likeness}"
        return f"Perplexity(recording={self.recording!r}, model={self.model!r}, {figures})"


def perplexity(talk: Conversation, model: ModelLike = DEFAULT, *, window: float | None = None) -> Perplexity:
    """Score a conversation under a shipped model's name, a model file or a model object.

    The curve's `window` is 60 s by default, and a quarter of a conversation that is under four minutes long.
    """
    return with_baselines(talk, model, (), window)[0]


def with_baselines(
    talk: Conversation, model: ModelLike, baselines: Iterable[str], window: float | None = None
) -> tuple[Perplexity, dict[str, float | None]]:
    """`perplexity`, and the overall figure under each named baseline. Models that frame alike share the frames."""
    scorer = turn_taking_model(model)
    if window is None:
        window = float(np.clip(round(talk.duration / 4), 1, 60))
    elif not ticks(window, "the window"):
        raise InputError("the window must be longer than zero")
    framed: dict[object, Frames] = {}

    def frames_for(chosen: TurnTakingModel) -> Frames:
        if (key := (type(chosen).frames, chosen.step, chosen.bridge)) not in framed:
            framed[key] = chosen.frames(talk)
        return framed[key]

    frames, is_shipped = frames_for(scorer), scorer.kind in NAMES and scorer is turn_taking_model(scorer.kind)
    surprise, peers = _surprise(scorer, frames), Peers(Rhythm.of(talk))
    overall, times = _overall(surprise), frames.times[frames.continues]
    result = Perplexity(
        talk.name,
        scorer.kind,
        overall,
        len(frames.names),
        len(surprise),
        curve(times, surprise, window, scorer.step) if overall else Curve(window, [], []),
        *peers.likeness(),
        peers.place(scorer.kind, overall) if overall and is_shipped else None,
        moments(frames, surprise, scorer.step) if overall else [],
    )
    others = {name: turn_taking_model(name) for name in baselines}
    return result, {name: _overall(_surprise(other, frames_for(other))) for name, other in others.items()}


def _surprise(model: TurnTakingModel, frames: Frames) -> NDArray[np.float64]:
    """Each scored frame's negative log probability per speaker. Without speakers, no frame is scored."""
    return -model.score_frames(frames) / len(frames.names) if frames.scorable else np.empty(0)


def _overall(surprise: NDArray[np.float64]) -> float | None:
    return round(float(np.exp(surprise.mean())), 9) if len(surprise) else None
