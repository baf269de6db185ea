"""What labels are called, and how to state a guess no more firmly than it deserves."""

from typing import NamedTuple

from turnscope.labelling.results import Validation

HEDGES = ((0.85, "very likely"), (0.6, "probably"), (0.3, "possibly"))
"""The least confidence for each hedge, the firmest first."""

_UNPROVEN_CONFIDENCE = 0.5


class _ActType(NamedTuple):
    name: str
    group: str | None
    """The acts of a group are drawn in one colour. Those without a group are not drawn."""


ACT_TYPES = {
    "b": _ActType("a backchannel", "feedback"),
    "bk": _ActType("an acknowledgement", "feedback"),
    "aa": _ActType("agreement", "feedback"),
    "fg": _ActType("a bid for the floor", "floor"),
    "fh": _ActType("holding the floor", "floor"),
    "h": _ActType("hesitation before an answer", "floor"),
    "q": _ActType("a question", "question"),
    "s": _ActType("a statement", None),
}
"""The shipped model's types of dialog act, by their tags."""


def act_name(tag: str) -> str:
    """What a type of dialog act is called. A user's own type is quoted as it is."""
    return ACT_TYPES[tag].name if tag in ACT_TYPES else f"“{tag}”"


def act_group(tag: str) -> str | None:
    """The group with which a type of dialog act is drawn, if it is drawn. A user's own types are `other`."""
    return ACT_TYPES[tag].group if tag in ACT_TYPES else "other"


def capped_probability(probability: float | None, validation: Validation | None, label: str) -> float:
    """The confidence in a guess: its own probability, if it has one, but at most the measured precision of its label.

    A model whose accuracy cannot be told from always giving the commonest label earns no more than a half, and one
    that was never measured earns nothing.
    """
    if validation is None:
        return 0.0
    confidence = min(1.0 if probability is None else probability, validation.precision(label))
    lowest_accuracy = validation.interval[0] if validation.interval else 0
    if validation.measure == "accuracy" and lowest_accuracy <= validation.chance:
        return min(confidence, _UNPROVEN_CONFIDENCE)
    return confidence


def hedge_for(confidence: float) -> str:
    """The hedge for a guess, such as `probably`. It is empty for a guess that is not worth a sentence."""
    for least_confidence, hedge in HEDGES:
        if confidence >= least_confidence:
            return hedge
    return ""


def in_ten(probability: float) -> str:
    """A probability as so many in ten, rounded down."""
    tenths = int(probability * 10)
    return f"{tenths} in 10" if tenths else "under 1 in 10"
