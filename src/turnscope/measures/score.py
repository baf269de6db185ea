"""The result of scoring: seconds of each kind of error, and the rates that follow from them."""

from collections.abc import Iterable

import numpy as np

from turnscope.core.results import Result
from turnscope.measures.padding import PaddingEffects

_POOLED_NAME = "*"
_SECONDS_DECIMALS = 6
_RATE_DECIMALS = 9
_NEGLIGIBLE_SECONDS = 1e-7
"""Times are whole microseconds, so a denominator below this is zero but for rounding."""


class Seconds(Result, frozen=True):
    """Speaker time, in which a second with two people speaking counts twice."""

    speech: float
    """The seconds of scored speech in the reference."""
    miss: float
    """The seconds for which the hypothesis has too few speakers."""
    false_alarm: float
    """The seconds for which it has too many."""
    confusion: float
    """The seconds that it gives to the wrong speaker."""
    tracks: float
    """The scored time in seconds, once for each speaker's track."""


class DetectionScore(Result, frozen=True):
    """Each speaker's track as a detection task (Laskowski 2011, equations 11.7 to 11.15).

    A confusion is a miss on one track and a false alarm on another. Every field is a fraction, or None where there
    is nothing to divide by.
    """

    false_alarm_rate: float | None
    """False alarms, as a fraction of the tracks' time without speech."""
    miss_rate: float | None
    """Misses, as a fraction of the reference's speech."""
    error_rate: float | None
    """The sum of those two rates."""
    classification_error: float | None
    """Misses and false alarms, as a fraction of all the tracks' time."""
    precision: float | None
    """The fraction of the hypothesised speech that is right."""
    recall: float | None
    """The fraction of the reference's speech that is found."""
    f_score: float | None
    """The harmonic mean of precision and recall."""
    detection_error: float | None
    """Misses and false alarms, as a fraction of the reference's speech."""
    equal_error_rate: float | None
    """The least that padding the hypothesis can make the larger of the two rates. It is None unless asked for."""


class Score(Result, frozen=True, dict=True):
    """The errors of a hypothesis against a reference, as `score` returns them. Scores pool with `+`.

    The four rates are None where the reference has no speech.

    Examples:
        >>> reference = ts.Conversation({"Ann": [(0, 4)], "Bob": [(4, 8)]})
        >>> result = ts.score(reference, ts.Conversation({"spk0": [(0, 3)], "spk1": [(3, 9)]}))
        >>> result.der, result.seconds.confusion, result.detection.recall
        (0.25, 1.0, 0.875)
        >>> (result + ts.score(reference, reference)).der
        0.125
    """

    recording: str
    """The reference's name, or `*` for pooled scores."""
    der: float | None
    """The diarisation error rate, which is the sum of the next three fractions."""
    miss: float | None
    """Missed speech, as a fraction of the reference's speaker time."""
    false_alarm: float | None
    """False speech, as a fraction of the reference's speaker time."""
    confusion: float | None
    """Speech given to the wrong speaker, as a fraction of the reference's speaker time."""
    seconds: Seconds
    """The seconds from which the rates follow."""
    detection: DetectionScore
    """The rates when each speaker's track is taken as a detection task."""
    mapping: dict[str, str]
    """The reference speaker that each hypothesised one was paired with. It is empty for pooled scores."""

    @classmethod
    def of(cls, recording: str, seconds: Seconds, mapping: dict[str, str], padding: PaddingEffects | None) -> Score:
        """Work out the rates from the seconds. The equal error rate needs the effects of `padding`."""
        result = cls(
            recording=recording,
            der=_rate(sum([seconds.miss, seconds.false_alarm, seconds.confusion]), seconds.speech),
            miss=_rate(seconds.miss, seconds.speech),
            false_alarm=_rate(seconds.false_alarm, seconds.speech),
            confusion=_rate(seconds.confusion, seconds.speech),
            seconds=seconds,
            detection=_detection_rates(seconds, padding),
            mapping=mapping,
        )
        vars(result)["padding"] = padding  # pooling needs it, but it is no part of the record
        return result

    @classmethod
    def pooled(cls, scores: Iterable[Score]) -> Score:
        """Score several recordings as one, by adding up their seconds.

        Args:
            scores: The scores of the recordings.

        Returns:
            A score for the recording `*`. It has an equal error rate only if all of `scores` were asked for one.
        """
        parts = list(scores)

        def total(field: str) -> float:
            seconds: float = sum(getattr(part.seconds, field) for part in parts)
            return round(seconds, _SECONDS_DECIMALS)

        effects = [vars(part)["padding"] for part in parts if vars(part).get("padding") is not None]
        padding = np.sum(effects, axis=0) if len(effects) == len(parts) else None
        return cls.of(_POOLED_NAME, Seconds(*map(total, Seconds.__struct_fields__)), {}, padding)

    def __add__(self, other: Score) -> Score:
        return Score.pooled([self, other])


def _detection_rates(seconds: Seconds, padding: PaddingEffects | None) -> DetectionScore:
    misses = seconds.miss + seconds.confusion
    false_alarms = seconds.false_alarm + seconds.confusion
    hits = seconds.speech - misses
    non_speech = seconds.tracks - seconds.speech
    false_alarm_rate = _rate(false_alarms, non_speech)
    miss_rate = _rate(misses, seconds.speech)

    error_rate = None
    if false_alarm_rate is not None and miss_rate is not None:
        error_rate = round(false_alarm_rate + miss_rate, _RATE_DECIMALS)

    equal_error_rate = None
    if padding is not None and non_speech > 0 and seconds.speech > 0:
        recovered_speech, added_false_alarms = padding
        miss_rates = (misses - recovered_speech) / seconds.speech
        false_alarm_rates = (false_alarms + added_false_alarms) / non_speech
        equal_error_rate = round(float(np.maximum(miss_rates, false_alarm_rates).min()), _RATE_DECIMALS)

    return DetectionScore(
        false_alarm_rate=false_alarm_rate,
        miss_rate=miss_rate,
        error_rate=error_rate,
        classification_error=_rate(misses + false_alarms, seconds.tracks),
        precision=_rate(hits, hits + false_alarms),
        recall=_rate(hits, seconds.speech),
        f_score=_rate(2 * hits, 2 * hits + false_alarms + misses),
        detection_error=_rate(misses + false_alarms, seconds.speech),
        equal_error_rate=equal_error_rate,
    )


def _rate(part: float, whole: float) -> float | None:
    return round(part / whole, _RATE_DECIMALS) if whole > _NEGLIGIBLE_SECONDS else None
