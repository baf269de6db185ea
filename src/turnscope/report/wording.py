"""Saying a guess no more firmly than it deserves."""

from turnscope.labelling.results import Validation

BANDS = ((0.85, "very likely"), (0.6, "probably"), (0.3, "possibly"))
SURE_OF_LEADER = 0.7

ACTS = {
    "b": ("a backchannel", "feedback"),
    "bk": ("an acknowledgement", "feedback"),
    "aa": ("agreement", "feedback"),
    "fg": ("a bid for the floor", "floor"),
    "fh": ("holding the floor", "floor"),
    "h": ("hesitation before an answer", "floor"),
    "q": ("a question", "question"),
    "s": ("a statement", None),
}
"""What each type is called, and the group that it is drawn with. A user's own types are `other`."""


def credence(p: float | None, how: Validation | None, label: str) -> float:
    """A label's own chance, but no more than the measured precision of such labels.

    A model whose accuracy cannot be told from always giving the commonest label earns no more than a half.
    """
    if how is None:
        return 0.0
    unproven = how.measure == "accuracy" and (how.interval or (0, 0))[0] <= how.chance
    return min(1.0 if p is None else p, how.precision(label), 0.5 if unproven else 1.0)


def firmness(chance: float) -> str:
    """Empty for a guess that is not worth a sentence."""
    return next((word for least, word in BANDS if chance >= least), "")


def in_ten(chance: float) -> str:
    """Rounded down."""
    return f"{int(chance * 10)} in 10" if chance >= 0.1 else "under 1 in 10"
