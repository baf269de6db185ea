"""Printing how well a labeller did."""

from turnscope.labelling.results import LabelScore, Validation


def show(title: str, result: Validation, labels: bool = True) -> None:
    """Print the score with its interval and the chance level, in per cent. With `labels`, print each label's too."""
    low, high = result.interval or (0, 0)
    figure = f"{100 * result.value:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    print(f"{title}: {result.measure} {figure}, chance {100 * result.chance:.1f}", flush=True)
    if labels:
        print("    F (precision/recall):", ", ".join(map(_describe, result.labels)), flush=True)


def _describe(score: LabelScore) -> str:
    f_score = 100 * (score.f or 0)
    precision = 100 * (score.precision or 0)
    recall = 100 * (score.recall or 0)
    return f"{score.label} {f_score:.1f} ({precision:.0f}/{recall:.0f})"
