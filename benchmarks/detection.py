"""Detection error beside the Silero baseline: python -m benchmarks.detection [demo|real|development|test]..."""

import sys
from collections import defaultdict
from collections.abc import Callable

import numpy as np

import turnscope as ts
from benchmarks.baseline import MARGINS, baselines
from benchmarks.recordings import demo, real
from training.scenes import scenes
from turnscope.measures.detection_error import DetectionError, detection_error


def pooled(errors: list[DetectionError]) -> DetectionError:
    return sum(errors, DetectionError())


def with_interval(errors: list[DetectionError], measure: Callable[[DetectionError], float] = lambda e: e.rate) -> str:
    """In per cent, with a 95% bootstrap interval over recordings."""
    draws = np.random.default_rng(0).integers(len(errors), size=(2_000, len(errors)))
    low, high = np.percentile([measure(pooled([errors[i] for i in draw])) for draw in draws], [2.5, 97.5])
    return f"{100 * measure(pooled(errors)):.1f}" + f" ({100 * low:.1f} to {100 * high:.1f})" * (len(errors) > 1)


def main(sets: list[str]) -> None:
    print("| audio | recordings | turnscope, % | missed | false | baseline, % | Silero alone, % |\n" + "|---" * 7 + "|")
    for name in sets:
        ours, theirs = defaultdict(list), defaultdict(lambda: defaultdict(DetectionError))
        for kind, item in {"demo": demo, "real": real}[name]() if name in ("demo", "real") else scenes(name):
            ours[kind].append(detection_error(item.reference, ts.detect(item.tracks, item.rate)))
            for margin, found in baselines(item.tracks).items():
                theirs[kind][margin] += detection_error(item.reference, found)
        for kind, errors in ours.items():
            total, best = pooled(errors), min(theirs[kind][margin].rate for margin in MARGINS)
            print(
                f"| {kind} | {len(errors)} | {with_interval(errors)} "
                f"| {100 * total.missed / total.speech:.1f} | {100 * total.false_alarm / total.speech:.1f} "
                f"| {100 * best:.1f} | {100 * theirs[kind][np.inf].rate:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:] or ["demo", "real", "test"])
