"""The stages of the thesis's Table 11.4 on simulated scenes: python -m benchmarks.stages [development]"""

import sys
from collections import defaultdict
from dataclasses import replace

import turnscope as ts
from benchmarks.detection import pooled
from training.mixtures import fitted
from training.scenes import PEOPLE, scenes
from turnscope.detection.preparing import prepare
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import detection_error

FEATURES = (("cepstra",), ("cepstra", "nled"))


def stages(features: tuple[str, ...], fine) -> dict[str, ts.HMMDetector]:
    """The thesis's choices at each stage. Only the last smooths."""
    first = ts.HMMDetector(features=features, joint=None, own_weight=0, minimum=(0.5, 0.5), smoothing="none")
    joint = replace(first, joint=(3, 3))
    pruned = replace(joint, joint=(2, 3))
    own = replace(pruned, own_weight=0.5)
    short = replace(own, minimum=(0.2, 0.2))
    return {
        "independent, 16 ms": replace(first, mixtures=fine),
        "100 ms": first,
        "joint, three at once": joint,
        "two at once": pruned,
        "three microphone states": replace(pruned, microphone_states=3),
        "two states, with the recording's own model": own,
        "three states, with it": replace(own, microphone_states=3),
        "two states, minimum durations of 0.2 s": short,
        "gaps closed": replace(short, smoothing="gapping"),
        "the own model alone": replace(short, smoothing="gapping", own_weight=1),
    }


def main(split: str = "test", count: int = 6) -> None:
    fine, errors = fitted(0.016, 8), defaultdict(lambda: defaultdict(list))
    for kind, item in scenes(split, count):
        if len(item.tracks) > 6:  # half-second minimum durations for nine need millions of arcs
            continue
        recording = prepare(Tracks.from_array(item.tracks, item.rate)).recording
        for features in FEATURES:
            for name, method in stages(features, fine).items():
                speech = dict(
                    zip(item.reference.participants, (own.speech for own in method.find(recording)), strict=True)
                )
                errors[name][features, kind].append(
                    detection_error(item.reference, replace(item.reference, speech=speech))
                )
    columns = [(features, kind) for features in FEATURES for kind in PEOPLE]
    print(
        "| stage |",
        " | ".join(kind + " + NLED" * (len(features) > 1) for features, kind in columns),
        "|\n|" + "---|" * 7,
    )
    for name, found in errors.items():
        print(f"| {name} |", " | ".join(f"{100 * pooled(found[column]).rate:.1f}" for column in columns), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
