"""The stages of the thesis's Table 11.4 on simulated scenes: python -m benchmarks.stages [development]"""

import copy
import sys
from collections import defaultdict

import turnscope as ts
from benchmarks.detection import pooled
from training.mixtures import fit_mixtures
from training.scenes import PEOPLE, scenes
from turnscope.detection.base import Recording
from turnscope.detection.hmm.mixtures import Mixtures
from turnscope.detection.pipeline import prepare
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import DetectionError, detection_error

FEATURE_SETS = {"": ("cepstra",), " + NLED": ("cepstra", "nled")}
"""Each set of features, by what it adds to the headings of its columns."""
BASELINE_STEP_SECONDS = 0.016
BASELINE_TRAINING_SCENES = 8
MAX_PEOPLE = 6
"""Larger scenes are left out: half-second minimum durations for nine people need millions of arcs."""


def stages(features: tuple[str, ...], baseline_mixtures: Mixtures) -> dict[str, ts.HMMDetector]:
    """The thesis's choices at each stage. Only the last two smooth their output."""
    independent = ts.HMMDetector(features=features, joint=None, own_weight=0, minimum=(0.5, 0.5), smoothing="none")
    joint = copy.replace(independent, joint=(3, 3))
    pruned = copy.replace(joint, joint=(2, 3))
    interpolated = copy.replace(pruned, own_weight=0.5)
    short_minimum = copy.replace(interpolated, minimum=(0.2, 0.2))
    smoothed = copy.replace(short_minimum, smoothing="gapping")
    return {
        "independent, 16 ms": copy.replace(independent, mixtures=baseline_mixtures),
        "100 ms": independent,
        "joint, three at once": joint,
        "two at once": pruned,
        "three microphone states": copy.replace(pruned, microphone_states=3),
        "two states, with the recording's own model": interpolated,
        "three states, with it": copy.replace(interpolated, microphone_states=3),
        "two states, minimum durations of 0.2 s": short_minimum,
        "gaps closed": smoothed,
        "the own model alone": copy.replace(smoothed, own_weight=1),
    }


def score_detector(detector: ts.HMMDetector, recording: Recording, reference: ts.Conversation) -> DetectionError:
    """The error of a detector on a recording whose tracks are in the order of the reference's participants."""
    activities = detector.find(recording)
    speech = {name: activity.speech for name, activity in zip(reference.participants, activities, strict=True)}
    return detection_error(reference, copy.replace(reference, speech=speech))


def print_table(errors: dict[str, dict[str, list[DetectionError]]]) -> None:
    """Print the pooled error in per cent, with a row for each stage."""
    headings = [kind + suffix for suffix in FEATURE_SETS for kind in PEOPLE]
    print(f"| stage | {' | '.join(headings)} |")
    print("|" + "---|" * (1 + len(headings)))
    for stage, columns in errors.items():
        cells = [f"{100 * pooled(columns[heading]).rate:.1f}" for heading in headings]
        print(f"| {stage} | {' | '.join(cells)} |")


def main(split: str = "test", count: int = 6) -> None:
    baseline_mixtures = fit_mixtures(BASELINE_STEP_SECONDS, BASELINE_TRAINING_SCENES)
    errors = defaultdict(lambda: defaultdict(list))
    for kind, scene in scenes(split, count):
        if len(scene.tracks) > MAX_PEOPLE:
            continue
        recording = prepare(Tracks.from_array(scene.tracks, scene.rate)).recording
        for suffix, features in FEATURE_SETS.items():
            for stage, detector in stages(features, baseline_mixtures).items():
                errors[stage][kind + suffix].append(score_detector(detector, recording, scene.reference))
    print_table(errors)


if __name__ == "__main__":
    main(*sys.argv[1:])
