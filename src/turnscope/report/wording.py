"""Saying a guess no more firmly than it deserves."""

BANDS = ((0.85, "very likely"), (0.6, "probably"), (0.3, "possibly"))


def firmness(chance: float) -> str:
    """Empty for a guess that is not worth a sentence."""
    return next((word for least, word in BANDS if chance >= least), "")


def in_ten(chance: float) -> str:
    """Rounded down."""
    return f"{int(chance * 10)} in 10" if chance >= 0.1 else "under 1 in 10"
