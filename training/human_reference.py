"""Measure stretches of human conversation, for human-likeness and percentiles: python -m training.human_reference

Run it again whenever a shipped turn-taking model changes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import human_talk
from training.shipping import ship
from turnscope.measures.rhythm import FEWEST_TRANSFERS, MEASURES, Rhythm
from turnscope.turntaking.likeness import HumanReference, circumstances
from turnscope.turntaking.registry import NAMES

STRETCHES = 6000
SHARES = {"icsi": 0.42, "ami": 0.42, "primock57": 0.16}
HABITS = {"talkspurts": 0.35, "detected": 0.15, "utterances": 0.2, "cues": 0.17, "recognised": 0.13}


def stretches(split: str, rng: np.random.Generator) -> Iterator[tuple[ts.Conversation, Rhythm]]:
    """Half a minute to half an hour, cut by one habit. Some meetings are reduced to their main speakers."""
    corpora = human_talk(split)
    while True:
        corpus = rng.choice(list(SHARES), p=list(SHARES.values()))
        talk = corpora[corpus][rng.integers(len(corpora[corpus]))]
        ((first, last),) = talk.observed.extent
        length = np.exp(rng.uniform(np.log(30), np.log(1800)))
        start = rng.uniform(first, max(first, last - length))
        talk = replace(talk.crop(start, start + length), laughter=None)
        if sum(map(bool, talk.speech.values())) < 2:
            continue
        if corpus != "primock57" and rng.random() < 0.35:
            talk = segmentation.among_few(talk, rng.choice([2, 2, 3]))
        if (habit := rng.choice(list(HABITS), p=list(HABITS.values()))) in segmentation.HABITS:
            talk = segmentation.recut(talk, habit, rng)
        if habit != "talkspurts" and rng.random() < 0.12 and talk.observed:
            talk = replace(segmentation.with_guests(talk, rng), marks_overlap=talk.marks_overlap)
        if (rhythm := Rhythm.of(talk)).transfers >= FEWEST_TRANSFERS:
            yield talk, rhythm


def offset_shares(talk: ts.Conversation) -> np.ndarray:
    histogram = ts.stats(talk).offset_histogram
    counts = np.array([histogram.below, *histogram.counts, histogram.above])
    return counts / max(counts.sum(), 1)


def reference(count: int = STRETCHES) -> dict[str, np.ndarray]:
    models = [ts.turn_taking_model(name) for name in NAMES if name != "gedo"]
    places, rows, offsets = [], [], []
    for talk, rhythm in itertools.islice(stretches("training", np.random.default_rng(0)), count):
        frames = models[0].frames(talk)
        surprise = [-model.score_frames(frames).mean() for model in models]
        places.append(circumstances(rhythm))
        offsets.append(offset_shares(talk))
        rows.append([*rhythm.values.values(), *surprise])
    names = [*MEASURES, *(f"surprise_{model.kind}" for model in models)]
    return {
        "circumstances": np.array(places, np.float16),
        "offsets": np.array(offsets, np.float16),
        **dict(zip(names, np.array(rows, np.float16).T, strict=True)),
    }


if __name__ == "__main__":
    table = reference()
    ship("human", HumanReference(table))
