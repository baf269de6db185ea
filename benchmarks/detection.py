"""Detection error beside the Silero baseline: python -m benchmarks.detection [demo|real|development|test]..."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter

import numpy as np

import turnscope as ts
from benchmarks.baseline import MARGINS_DB, SILERO_ALONE, baselines
from benchmarks.recordings import demo, real
from training.scenes import scenes
from turnscope.engines.bootstrap import Counts, bootstrap_interval
from turnscope.measures.detection_error import DetectionError, detection_error

type Metric = Callable[[DetectionError], float]


def pooled(errors: Iterable[DetectionError]) -> DetectionError:
    """The error of all the recordings taken as one."""
    return sum(errors, DetectionError())


def with_interval(errors: list[DetectionError], metric: Metric) -> str:
    """The pooled metric in per cent, with a 95% bootstrap interval over recordings if there are several."""
    estimate = f"{100 * metric(pooled(errors)):.1f}"
    if len(errors) == 1:
        return estimate
    seconds = np.array([(error.speech, error.missed, error.false_alarm) for error in errors])

    def resampled_metric(counts: Counts) -> list[float]:
        return [metric(DetectionError(*totals)) for totals in counts @ seconds]

    low, high = bootstrap_interval(resampled_metric, len(errors))
    return f"{estimate} ({100 * low:.1f} to {100 * high:.1f})"


def print_header(*columns: str) -> None:
    """Begin a Markdown table."""
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _scenes_of(name: str) -> Iterable[tuple[str, ts.Scene]]:
    if name == "demo":
        return demo()
    if name == "real":
        return real()
    return scenes(name)


def _print_errors(name: str) -> None:
    """Print a row for each kind of audio. The baseline gets the margin that suits that kind best."""
    errors = defaultdict(list)
    baseline_errors = defaultdict(DetectionError)
    for kind, scene in _scenes_of(name):
        errors[kind].append(detection_error(scene.reference, ts.detect(scene.tracks, scene.rate)))
        for margin, detected in baselines(scene.tracks).items():
            baseline_errors[kind, margin] += detection_error(scene.reference, detected)
    for kind, kind_errors in errors.items():
        total = pooled(kind_errors)
        print_row(
            kind,
            len(kind_errors),
            with_interval(kind_errors, attrgetter("rate")),
            percent(total.missed / total.speech),
            percent(total.false_alarm / total.speech),
            percent(min(baseline_errors[kind, margin].rate for margin in MARGINS_DB)),
            percent(baseline_errors[kind, SILERO_ALONE].rate),
        )


def main(names: list[str]) -> None:
    print_header("audio", "recordings", "turnscope, %", "missed", "false", "baseline, %", "Silero alone, %")
    for name in names:
        _print_errors(name)


if __name__ == "__main__":
    main(sys.argv[1:] or ["demo", "real", "test"])
