"""How like real talk the models' samples are: python -m benchmarks.sampling [development]

Each real recording is matched by a sample of its size and length. A figure is the Kolmogorov-Smirnov distance between
the pooled real and sampled lengths: the largest difference between their cumulative shares.
"""

import sys
from collections.abc import Iterable

import numpy as np
from scipy.stats import ks_2samp

import turnscope as ts
from benchmarks.likeness import likeness
from training.corpora import data_folder, icsi
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND
from turnscope.measures.intervals import intervals
from turnscope.measures.timeline import Timeline

MODELS = ("edo", "neural")


def pooled_lengths(talks: list[ts.Conversation]) -> list[np.ndarray]:
    """Return the lengths in seconds of all talkspurts, of all gaps, and of all overlaps."""
    timelines = [Timeline.of(talk, BRIDGE_SECONDS) for talk in talks]
    return [
        np.concatenate([(timeline.ends - timeline.starts) / TICKS_PER_SECOND for timeline in timelines]),
        np.concatenate([intervals(timeline).gaps.lengths for timeline in timelines]),
        np.concatenate([timeline.overlap.lengths for timeline in timelines]),
    ]


def real_talk(development: bool) -> dict[str, Iterable[ts.Conversation]]:
    ami = ts.AMI(data_folder() / "corpora/ami")
    if development:
        return {
            "ICSI development": icsi().conversations("development"),
            "AMI development": ami.conversations("development"),
        }
    return {
        "ICSI evaluation": icsi().conversations("evaluation"),
        "AMI unseen": ami.conversations("unseen"),
        "Map Task": ts.MapTask(data_folder() / "corpora/maptask").conversations(),
    }


def print_row(title: str, talks: list[ts.Conversation], model: str) -> None:
    samples = [
        ts.simulate(len(talk.participants), talk.duration, seed=seed, model=model) for seed, talk in enumerate(talks)
    ]
    tests = map(ks_2samp, pooled_lengths(talks), pooled_lengths(samples), strict=True)
    median = np.nanmedian([likeness(sample) for sample in samples])
    print(f"| {title} | {model} |", *(f"{test.statistic:.3f} |" for test in tests), f"{median:.2f} |", flush=True)


def main(development: bool) -> None:
    corpora = real_talk(development)
    print("| real talk | model | talkspurts | gaps | overlaps | median human-likeness |\n|---|---|---|---|---|---|")
    for title, conversations in corpora.items():
        talks = list(conversations)
        for model in MODELS:
            print_row(title, talks, model)


if __name__ == "__main__":
    main(development=len(sys.argv) > 1)
