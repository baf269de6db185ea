"""Replaying the next-speaker predictor over a recording, and fitting a speaker-change model to recordings."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.core.results import Result, Table
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.api import examine
from turnscope.io.discovery.inputs import PathsLike
from turnscope.prediction.pauses import Pauses
from turnscope.prediction.replay import replay
from turnscope.prediction.timing import with_shift

if TYPE_CHECKING:
    import pandas as pd

    from turnscope.detection.pipeline import Detection
    from turnscope.detection.registry import DetectorLike
    from turnscope.engines.baumwelch import Floats
    from turnscope.prediction.speaker_change import SpeakerChange


class Pause(Result, frozen=True):
    time: float
    """When the speaker stopped. The prediction uses nothing from more than 0.2 s later."""
    speaker: str
    p_shift: float
    next: dict[str, float]
    """Each participant's chance of being next to speak. The speaker's own is `1 - p_shift`."""
    actual: str | None
    """Who was, if that is known."""


class Prediction(Result, frozen=True):
    recording: str
    pauses: list[Pause]

    def to_pandas(self) -> pd.DataFrame:
        """A row for each participant at each pause."""
        rows = [
            (self.recording, pause.time, pause.speaker, pause.p_shift, pause.actual, *chance)
            for pause in self.pauses
            for chance in pause.next.items()
        ]
        return Table(["recording", "time", "speaker", "p_shift", "actual", "participant", "p_next"], rows).to_pandas()


def predict(
    recording: Conversation | Detection, model: str | PathLike[str] | SpeakerChange | None = None
) -> Prediction:
    """At each pause, whether the speaker will change, and to whom.

    Without `model` it goes by timing alone. A model that uses prosody needs the audio, as `examine` gives it.
    """
    talk = recording if isinstance(recording, Conversation) else recording.conversation
    pauses, names = Pauses.of(talk), talk.participants
    chances = replay(talk, pauses)[:, 0]
    if model is not None:
        from turnscope.prediction.speaker_change import SpeakerChange

        model = SpeakerChange.of(model)
        if model.needs_audio and isinstance(recording, Conversation):
            raise InputError("this model listens to prosody, so it needs the audio tracks and not timings")
        heard = None if isinstance(recording, Conversation) or not model.needs_audio else _endings(recording, pauses)
        by_timing = 1 - chances[np.arange(len(chances)), pauses.speakers].astype(np.float64)
        chances = with_shift(chances, pauses.speakers, model.p_shift(by_timing, heard))
    rows = zip(
        pauses.times.tolist(),
        pauses.speakers.tolist(),
        chances.astype(float).round(4).tolist(),
        pauses.next.tolist(),
        strict=True,
    )
    return Prediction(
        talk.name,
        [
            Pause(
                time / TICKS_PER_SECOND,
                names[who],
                round(1 - own[who], 4),
                dict(zip(names, own, strict=True)),
                (*names, None)[then],
            )
            for time, who, own, then in rows
        ],
    )


def train_speaker_change(
    recordings: Iterable[PathsLike | Detection],
    *,
    cues: str = "both",
    combine: str = "mean",
    detector: DetectorLike = "neural",
) -> SpeakerChange:
    """Fit to multi-track recordings. Detection says which pauses led to a change, so no labels are needed.

    `cues` is `prosody`, `timing` or `both`. `combine` is how the ten models of each class vote: `mean` or `product`.
    """
    from turnscope.detection.pipeline import Detection
    from turnscope.prediction.fitting import Examples, fit
    from turnscope.prediction.speaker_change import check_choices

    check_choices(cues, combine)
    parts = []
    for number, recording in enumerate(recordings):
        found = recording if isinstance(recording, Detection) else examine(recording, detector=detector)
        pauses = Pauses.of(found.conversation)
        by_timing = 1 - replay(found.conversation, pauses)[np.arange(len(pauses.times)), 0, pauses.speakers]
        columns = (
            _endings(found, pauses),
            by_timing.astype(np.float64),
            pauses.shifts,
            np.full(len(by_timing), number),
        )
        parts.append([column[pauses.known] for column in columns])
    if not parts:
        raise InputError("no recording was given")
    return fit(Examples(*map(np.concatenate, zip(*parts, strict=True))), cues, combine)


def _endings(found: Detection, pauses: Pauses) -> Floats:
    from turnscope.prediction.intonation import endings

    return endings(found.tracks, [found.conversation.participants[row] for row in pauses.speakers], pauses.times)
