"""How each participant starts and goes on speaking, alone and in overlap (Laskowski 2011, sections 16.7 and 17.5.2)."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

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
from turnscope.turntaking.markov.ising import Ising

if TYPE_CHECKING:
    import pandas as pd

SINGLE_FEATURES = ("talkativity", "start", "continue", "start-over", "continue-over", "started-over", "continued-over")
"""The features of one participant."""
PAIR_FEATURES = ("start-over-whom", "continue-over-whom")
"""The features of an ordered pair of participants."""

_BACKCHANNEL = "b"


@dataclass(frozen=True, eq=False)
class Interaction:
    """The probabilities, for one frame, that each participant speaks, starts and goes on.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 4), (7, 10)], "B": [(3, 6)]})
        >>> features = ts.interaction(talk, "counting")
        >>> features.names, features.talkativity.round(2).tolist()
        (('A', 'B'), [0.7, 0.3])
    """

    recording: str
    """The name of the recording."""
    names: tuple[str, ...]
    """The participants who speak, in the order of the arrays' rows and columns."""
    talkativity: Array
    """[participants]: the probability of speaking."""
    start: Array
    """[participants]: the probability of starting when all are silent."""
    continues: Array
    """[participants]: the probability of going on when speaking alone."""
    start_over: Array
    """[who, over whom]: the probability of starting while that other speaks alone. The diagonal is NaN."""
    continue_over: Array
    """[who, over whom]: the probability of going on while just those two speak. The diagonal is NaN."""

    def feature(self, name: str) -> Array:
        """One feature, by the name that `to_pandas` and the option `--cues` use.

        Args:
            name: `talkativity`, `start` or `continue`; `start-over-whom` or `continue-over-whom`, for each pair;
                `start-over` or `continue-over`, their means over whom; or `started-over` or `continued-over`, their
                means over who.

        Returns:
            Probabilities: [who, over whom] for the features of pairs, and [participants] for the others.

        Raises:
            KeyError: If there is no such feature.
        """
        features = {
            "talkativity": self.talkativity,
            "start": self.start,
            "continue": self.continues,
            "start-over": _mean_over_others(self.start_over, axis=1),
            "continue-over": _mean_over_others(self.continue_over, axis=1),
            "started-over": _mean_over_others(self.start_over, axis=0),
            "continued-over": _mean_over_others(self.continue_over, axis=0),
            "start-over-whom": self.start_over,
            "continue-over-whom": self.continue_over,
        }
        return features[name]

    def to_pandas(self) -> pd.DataFrame:
        """All the features as one tidy table. It needs the `pandas` extra.

        Returns:
            The columns `recording`, `participant`, `other`, `feature` and `value`. `other` is who was speaking, and is
            missing for the features of one participant.
        """
        rows: list[tuple[str, str, str | None, str, float]] = []
        for feature in SINGLE_FEATURES:
            for name, value in zip(self.names, self.feature(feature), strict=True):
                rows.append((self.recording, name, None, feature, value))
        for feature in PAIR_FEATURES:
            values = self.feature(feature)
            for who, whom in permutations(range(len(self.names)), 2):
                rows.append((self.recording, self.names[who], self.names[whom], feature, values[who, whom]))
        return Table(["recording", "participant", "other", "feature", "value"], rows).to_pandas()


def interaction(
    talk: Conversation, estimate: str = "ising", step: float = 0.1, bridge: float = 0.0, layer: str = "speech"
) -> Interaction:
    """Estimate how each participant starts and goes on speaking, alone and in overlap (Laskowski 2011, section 16.7).

    Args:
        talk: The conversation. Participants who never speak are left out.
        estimate: `ising` takes the probabilities from an Ising model (equations 16.16 to 16.19). `counting` takes
            relative frequencies (equation 16.14), and gives a pair the group's mean for a situation that never arose.
        step: The seconds from one frame to the next. A frame is twice as long.
        bridge: Pauses shorter than this many seconds count as activity.
        layer: `speech`, `laughter`, or speech `without backchannels` as the shipped labeller of acts finds them.

    Returns:
        The probabilities for one frame.

    Raises:
        InputError: If an option is unknown, nobody speaks, the layer is missing, or there are fewer than two frames.

    Examples:
        B starts once in the 60 frames in which A speaks alone:

        >>> talk = ts.Conversation({"A": [(0, 4), (7, 10)], "B": [(3, 6)]})
        >>> ts.interaction(talk, "counting").start_over.round(3)
        array([[  nan, 0.   ],
               [0.017,   nan]])
    """
    if estimate not in ("ising", "counting"):
        raise InputError(f"the estimate must be ising or counting, not {quoted(estimate)}")
    names = tuple(name for name, spans in talk.speech.items() if spans)
    if not names:
        raise InputError(f"nobody speaks in recording {quoted(talk.name)}")
    frames = speaker_frames(talk, step, bridge, layer)
    if not frames.scorable:
        raise InputError(f"recording {quoted(talk.name)} is shorter than two frames")
    transitions = _estimate_by_ising(frames) if estimate == "ising" else _estimate_by_counting(frames)
    is_self = np.eye(len(names), dtype=bool)
    return Interaction(
        recording=talk.name,
        names=names,
        talkativity=frames.speech.mean(axis=1),
        start=transitions.after_silence,
        continues=transitions.after_one.diagonal(),
        start_over=np.where(is_self, np.nan, transitions.after_one),
        continue_over=np.where(is_self, np.nan, transitions.after_two),
    )


def speaker_frames(talk: Conversation, step: float = 0.1, bridge: float = 0.0, layer: str = "speech") -> Frames:
    """One layer of those who speak, in frames of twice the `step`. The arguments are those of `interaction`."""
    activity = _layer(talk, layer)
    of_speakers = {name: activity[name] for name, spans in talk.speech.items() if spans}
    chronogram = replace(talk, speech=of_speakers, laughter=None).chronogram(step, 2 * step, bridge)
    # The Ising model sorts its participants by name, and numbers keep them in order.
    numbers = tuple(f"{row:03}" for row in range(len(of_speakers)))
    return Frames(numbers, chronogram.speech, None, chronogram.times, chronogram.continues)


def _layer(talk: Conversation, layer: str) -> Mapping[str, Spans]:
    if layer == "speech":
        return talk.speech
    if layer == "laughter" and talk.laughter is not None:
        return talk.laughter
    if layer == "without backchannels":
        return _without_backchannels(talk)
    raise InputError(f"recording {quoted(talk.name)} has no layer {quoted(layer)}")


def _without_backchannels(talk: Conversation) -> dict[str, Spans]:
    backchannels: dict[str, list[tuple[float, float]]] = {name: [] for name in talk.speech}
    for act in labeller("acts").label(Example(talk)).acts or ():
        if act.type == _BACKCHANNEL:
            backchannels[act.participant].append((act.start, act.end))
    return {name: speech - Spans(backchannels[name]) for name, speech in talk.speech.items()}


def _mean_over_others(pairs: Array, axis: int) -> Array:
    return np.asarray(np.nansum(pairs, axis) / max(len(pairs) - 1, 1))


class _Transitions(NamedTuple):
    """The probability that participant k speaks in a frame, by who spoke in the frame before."""

    after_silence: Array
    """[k]"""
    after_one: Array
    """[k, j]: after j spoke alone."""
    after_two: Array
    """[k, j]: after just k and j spoke."""


def _estimate_by_ising(frames: Frames) -> _Transitions:
    bias, weights = Ising(tying="pair").fit_frames([frames]).matrices()
    return _Transitions(
        after_silence=sigmoid(bias),
        after_one=sigmoid(bias[:, None] + weights),
        after_two=sigmoid((bias + weights.diagonal())[:, None] + weights),
    )


def _estimate_by_counting(frames: Frames) -> _Transitions:
    before = frames.before
    after = frames.after
    degrees = before.sum(axis=0)
    alone = before[:, degrees == 1].astype(float)
    in_pair = before[:, degrees == 2].astype(float)
    silent_frames = int(np.count_nonzero(degrees == 0))
    frames_alone = np.tile(alone.sum(axis=1), (len(before), 1))
    return _Transitions(
        after_silence=after[:, degrees == 0].sum(axis=1) / max(silent_frames, 1),
        after_one=_relative_frequencies(after[:, degrees == 1] @ alone.T, frames_alone),
        after_two=_relative_frequencies((after[:, degrees == 2] * in_pair) @ in_pair.T, in_pair @ in_pair.T),
    )


def _relative_frequencies(hits: Array, trials: Array) -> Array:
    """[k, j]. An entry without any trial takes the frequency over all pairs."""
    is_pair = ~np.eye(len(hits), dtype=bool)
    pooled = hits[is_pair].sum() / max(trials[is_pair].sum(), 1)
    return np.asarray(np.where(trials > 0, hits / np.maximum(trials, 1), pooled))
