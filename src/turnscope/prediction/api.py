"""Replaying the next-speaker predictor over a recording, and fitting a speaker-change model to recordings.

What only a speaker-change model needs is imported on use, so that predicting from timing starts quickly.
"""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.api import examine
from turnscope.io.discovery.inputs import PathsLike
from turnscope.prediction.pauses import NOBODY, Pauses
from turnscope.prediction.replay import replay
from turnscope.prediction.timing import Probabilities, with_shift

if TYPE_CHECKING:
    import pandas as pd

    from turnscope.detection.registry import DetectorLike
    from turnscope.detection.results import Detection
    from turnscope.prediction.fitting import Examples
    from turnscope.prediction.speaker_change import SpeakerChange

_PROBABILITY_DECIMALS = 4


class Pause(Result, frozen=True):
    """The prediction at one pause, where one participant alone stops and everyone is then silent for 0.2 s."""

    time: float
    """When the speaker stopped, in seconds. The prediction uses nothing from more than 0.2 s later."""
    speaker: str
    """The name of the participant who stopped."""
    p_shift: float
    """The probability, from 0 to 1, that someone else speaks next."""
    next: dict[str, float]
    """Each participant's probability, from 0 to 1, of speaking next. The speaker's own is `1 - p_shift`."""
    actual: str | None
    """The name of the participant who did speak next, or None if nobody did or several started at once."""


class Prediction(Result, frozen=True):
    """The predictions at every pause of a recording, as `predict` returns them.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 6), (6.5, 9), (10.2, 12)], "B": [(9.4, 9.7)]})
        >>> [(pause.time, pause.speaker, pause.actual) for pause in ts.predict(talk).pauses]
        [(6.0, 'A', 'A'), (9.0, 'A', 'B'), (9.7, 'B', 'A')]
    """

    recording: str
    """The conversation's name."""
    pauses: list[Pause]
    """The pauses, in order of time."""

    def to_pandas(self) -> pd.DataFrame:
        """The predictions as a data frame. This needs pandas.

        Returns:
            A row for each `participant` at each pause, with their probability `p_next` of speaking next.
        """
        rows = [
            (self.recording, pause.time, pause.speaker, pause.p_shift, pause.actual, participant, p_next)
            for pause in self.pauses
            for participant, p_next in pause.next.items()
        ]
        return Table(["recording", "time", "speaker", "p_shift", "actual", "participant", "p_next"], rows).to_pandas()


def predict(
    recording: Conversation | Detection, model: str | PathLike[str] | SpeakerChange | None = None
) -> Prediction:
    """Predict at each pause whether the speaker will change, and to whom.

    Args:
        recording: A conversation, or what `examine` gives for audio. A model that uses prosody needs the latter.
        model: A model from `train_speaker_change`, or its file. Without one, the shipped network goes by timing alone.

    Returns:
        Each pause with its time in seconds, each participant's probability of speaking next, and who did.

    Raises:
        InputError: If the model needs audio and there is none, or if its file holds no speaker-change model.

    Examples:
        >>> talk = ts.Conversation({"A": [(0, 6), (6.5, 9), (10.2, 12)], "B": [(9.4, 9.7)]})
        >>> after_feedback = ts.predict(talk).pauses[-1]
        >>> after_feedback.speaker, after_feedback.p_shift > 0.5
        ('B', True)
    """
    talk = recording if isinstance(recording, Conversation) else recording.conversation
    pauses = Pauses.of(talk)
    probabilities = replay(talk, pauses)[:, 0]
    if model is not None:
        probabilities = _apply_model(model, recording, pauses, probabilities)
    return Prediction(talk.name, list(_pause_records(talk.participants, pauses, probabilities)))


def _apply_model(
    model: str | PathLike[str] | SpeakerChange,
    recording: Conversation | Detection,
    pauses: Pauses,
    probabilities: Probabilities,
) -> Probabilities:
    """Revise the network's [pauses, participants] probabilities by the model's probability of a shift."""
    from turnscope.prediction.speaker_change import SpeakerChange

    model = SpeakerChange.of(model)
    endings = None
    if model.needs_audio:
        if isinstance(recording, Conversation):
            raise InputError("this model listens to prosody, so it needs the audio tracks and not timings")
        endings = _endings(recording, pauses)
    by_timing = 1 - _p_hold(probabilities, pauses).astype(np.float64)
    return with_shift(probabilities, pauses.speakers, model.p_shift(by_timing, endings))


def _pause_records(names: tuple[str, ...], pauses: Pauses, probabilities: Probabilities) -> Iterator[Pause]:
    rounded = probabilities.astype(float).round(_PROBABILITY_DECIMALS).tolist()
    for time, speaker, following, p_next in zip(
        pauses.times.tolist(), pauses.speakers.tolist(), pauses.next.tolist(), rounded, strict=True
    ):
        yield Pause(
            time=time / TICKS_PER_SECOND,
            speaker=names[speaker],
            p_shift=round(1 - p_next[speaker], _PROBABILITY_DECIMALS),
            next=dict(zip(names, p_next, strict=True)),
            actual=None if following == NOBODY else names[following],
        )


def train_speaker_change(
    recordings: Iterable[PathsLike | Detection],
    *,
    cues: str = "both",
    combine: str = "mean",
    detector: DetectorLike = "neural",
) -> SpeakerChange:
    """Fit a speaker-change model to recordings with a track for each person.

    No labels are needed, because detection says which pauses led to a change of speaker. The prosodic part is the
    classifier of Laskowski, Edlund and Heldner (2008).

    Args:
        recordings: One item for each recording: its audio path or paths, or what `examine` gave for it.
        cues: What the final probability weighs: `prosody`, `timing` or `both`.
        combine: How the likelihoods of each class's ten hidden Markov models are combined: `mean` or `product`.
        detector: The speech detector for the recordings that are given as paths, or its name or file.

    Returns:
        A model for `predict` and `Listener`. Its `validation` holds the cross-validated accuracy, and `save` writes it.

    Raises:
        InputError: If there are fewer than ten pauses with a change of speaker, or fewer than ten without.

    Examples:
        >>> model = ts.train_speaker_change(sorted(Path("spokenwoz").glob("*.flac")))  # doctest: +SKIP
        >>> model.validation.pauses, model.validation.shifts  # doctest: +SKIP
        (177, 140)
        >>> model.save("mine.npz")  # doctest: +SKIP
    """
    from turnscope.detection.results import Detection
    from turnscope.prediction.fitting import Examples, fit
    from turnscope.prediction.speaker_change import check_choices

    check_choices(cues, combine)
    parts = []
    for number, recording in enumerate(recordings):
        detection = recording if isinstance(recording, Detection) else examine(recording, detector=detector)
        parts.append(_training_examples(detection, number))
    if not parts:
        raise InputError("no recording was given")
    return fit(Examples.concatenate(parts), cues, combine)


def _training_examples(detection: Detection, number: int) -> Examples:
    """The pauses with a known outcome, of the recording with this `number`."""
    from turnscope.prediction.fitting import Examples

    pauses = Pauses.of(detection.conversation)
    known = pauses.known
    by_timing = 1 - _p_hold(replay(detection.conversation, pauses)[:, 0], pauses)
    return Examples(
        endings=_endings(detection, pauses)[known],
        by_timing=by_timing[known].astype(np.float64),
        shifts=pauses.shifts[known],
        recordings=np.full(known.sum(), number),
    )


def _p_hold(probabilities: Probabilities, pauses: Pauses) -> Probabilities:
    """At each pause, the probability that the same speaker goes on."""
    return probabilities[np.arange(len(probabilities)), pauses.speakers]


def _endings(detection: Detection, pauses: Pauses) -> NDArray[np.float64]:
    from turnscope.prediction.intonation import endings

    names = detection.conversation.participants
    return endings(detection.tracks, [names[speaker] for speaker in pauses.speakers], pauses.times)
