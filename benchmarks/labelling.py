"""Printing how well a labeller did."""

from turnscope.labelling.results import Validation


def show(title: str, result: Validation, labels: bool = True) -> None:
    low, high = result.interval or (0, 0)
    figure = f"{100 * result.value:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    print(f"{title}: {result.measure} {figure}, chance {100 * result.chance:.1f}", flush=True)
    if labels:
        scores = (
            f"{s.label} {100 * (s.f or 0):.1f} ({100 * (s.precision or 0):.0f}/{100 * (s.recall or 0):.0f})"
            for s in result.labels
        )
        print("    F (precision/recall):", ", ".join(scores), flush=True)
