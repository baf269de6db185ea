"""The result of scoring: seconds of each kind of error, and the rates that follow from them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from turnscope.core.results import Result

POOLED = "*"


class Seconds(Result, frozen=True):
    """Speaker time: a second in which two people speak counts twice."""

    speech: float
    miss: float
    false_alarm: float
    confusion: float
    tracks: float
    """The scored time, once for each speaker's track."""


class Detection(Result, frozen=True):
    """Each speaker's track as a detection task (Laskowski 2011, equations 11.7 to 11.15)."""

    false_alarm_rate: float | None
    miss_rate: float | None
    error_rate: float | None
    classification_error: float | None
    precision: float | None
    recall: float | None
    f_score: float | None
    detection_error: float | None
    equal_error_rate: float | None


class Score(Result, frozen=True, dict=True):
    """Rates are fractions of the reference's speech, and None where it has none. Scores pool with `+`."""

    recording: str
    der: float | None
    miss: float | None
    false_alarm: float | None
    confusion: float | None
    seconds: Seconds
    detection: Detection
    mapping: dict[str, str]
    """The reference speaker that each hypothesised one was paired with."""

    @classmethod
    def of(cls, recording: str, seconds: Seconds, mapping: dict[str, str], padded: NDArray[np.float64] | None) -> Score:
        """`padded` is what `padded_errors` gives, where the equal error rate is wanted."""
        errors = seconds.miss, seconds.false_alarm, seconds.confusion
        der, miss, false_alarm, confusion = (_ratio(part, seconds.speech) for part in (sum(errors), *errors))
        result = cls(recording, der, miss, false_alarm, confusion, seconds, _detection(seconds, padded), mapping)
        vars(result)["padded"] = padded  # needed for pooling, but no part of the record
        return result

    @classmethod
    def pooled(cls, scores: Iterable[Score]) -> Score:
        """All the recordings as one, called `*`."""
        parts = list(scores)
        totals = (round(sum(getattr(part.seconds, name) for part in parts), 6) for name in Seconds.__struct_fields__)
        curves = [curve for part in parts if (curve := vars(part).get("padded")) is not None]
        return cls.of(POOLED, Seconds(*totals), {}, np.sum(curves, axis=0) if len(curves) == len(parts) else None)

    def __add__(self, other: Score) -> Score:
        return Score.pooled([self, other])


def _detection(seconds: Seconds, padded: NDArray[np.float64] | None) -> Detection:
    missed, false = seconds.miss + seconds.confusion, seconds.false_alarm + seconds.confusion
    hit, quiet = seconds.speech - missed, seconds.tracks - seconds.speech
    false_rate, miss_rate = _ratio(false, quiet), _ratio(missed, seconds.speech)
    equal = None
    if padded is not None and quiet > 0 and seconds.speech > 0:
        equal = round(float(np.maximum((missed - padded[0]) / seconds.speech, (false + padded[1]) / quiet).min()), 9)
    return Detection(
        false_alarm_rate=false_rate,
        miss_rate=miss_rate,
        error_rate=None if false_rate is None or miss_rate is None else round(false_rate + miss_rate, 9),
        classification_error=_ratio(missed + false, seconds.tracks),
        precision=_ratio(hit, hit + false),
        recall=_ratio(hit, seconds.speech),
        f_score=_ratio(2 * hit, 2 * hit + false + missed),
        detection_error=_ratio(missed + false, seconds.speech),
        equal_error_rate=equal,
    )


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 9) if whole > 1e-7 else None
