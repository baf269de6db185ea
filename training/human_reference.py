"""Measure excerpts of human conversation, for human-likeness and percentiles: python -m training.human_reference

Run it again whenever a shipped turn-taking model changes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import copy
import itertools
from collections.abc import Iterator

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import human_talk
from training.shipping import ship
from turnscope.measures.rhythm import FEWEST_TRANSFERS, MEASURES, Rhythm
from turnscope.turntaking.likeness import HumanReference, matching_coordinates
from turnscope.turntaking.registry import NAMES

EXCERPTS = 6000
SHORTEST_SECONDS = 30
LONGEST_SECONDS = 1800
CORPUS_SHARES = {"icsi": 0.42, "ami": 0.42, "primock57": 0.16}
SEGMENTATION_SHARES = {"talkspurts": 0.35, "detected": 0.15, "utterances": 0.2, "cues": 0.17, "recognised": 0.13}
REDUCED_MEETING_SHARE = 0.35
REDUCED_SIZES = [2, 2, 3]
"""A meeting that is reduced keeps one of these numbers of its main speakers."""
GUEST_SHARE = 0.12
"""Of the excerpts in an imitated segmentation style, this share is turned into a broadcast with guests."""


def draw_excerpt(talks: list[ts.Conversation], rng: np.random.Generator) -> ts.Conversation:
    """Draw a part of one conversation, without its laughter."""
    talk = talks[rng.integers(len(talks))]
    ((first, last),) = talk.observed.extent
    length = segmentation.log_uniform(SHORTEST_SECONDS, LONGEST_SECONDS, rng)
    start = rng.uniform(first, max(first, last - length))
    return copy.replace(talk.crop(start, start + length), laughter=None)


def excerpts(split: str, rng: np.random.Generator) -> Iterator[tuple[ts.Conversation, Rhythm]]:
    """Yield excerpts without end, each in one segmentation style and with enough floor transfers to measure."""
    corpora = human_talk(split)
    while True:
        corpus = segmentation.draw_key(CORPUS_SHARES, rng)
        talk = draw_excerpt(corpora[corpus], rng)
        if sum(map(bool, talk.speech.values())) < 2:
            continue
        if corpus != "primock57" and rng.random() < REDUCED_MEETING_SHARE:
            talk = segmentation.keep_main_speakers(talk, rng.choice(REDUCED_SIZES))
        style = segmentation.draw_key(SEGMENTATION_SHARES, rng)
        if style in segmentation.SEGMENTATION_STYLES:
            talk = segmentation.recut(talk, style, rng)
            if rng.random() < GUEST_SHARE and talk.observed:
                talk = copy.replace(segmentation.with_guests(talk, rng), marks_overlap=talk.marks_overlap)
        rhythm = Rhythm.of(talk)
        if rhythm.transfers >= FEWEST_TRANSFERS:
            yield talk, rhythm


def offset_shares(talk: ts.Conversation) -> np.ndarray:
    """Return the share of floor transfers in each bin of the histogram, with the bins outside its range."""
    histogram = ts.stats(talk).offset_histogram
    counts = np.array([histogram.below, *histogram.counts, histogram.above])
    return counts / max(counts.sum(), 1)


def reference(count: int = EXCERPTS) -> dict[str, np.ndarray]:
    """Return the columns of a `HumanReference` of so many excerpts."""
    # All but `gedo` cut frames alike, so one framing serves them all.
    models = [ts.turn_taking_model(name) for name in NAMES if name != "gedo"]
    coordinates = []
    offsets = []
    rows = []
    for talk, rhythm in itertools.islice(excerpts("training", np.random.default_rng(0)), count):
        frames = models[0].frames(talk)
        surprisals = [-model.score_frames(frames).mean() for model in models]
        coordinates.append(matching_coordinates(rhythm))
        offsets.append(offset_shares(talk))
        rows.append([*rhythm.values.values(), *surprisals])
    names = [*MEASURES, *(f"surprise_{model.kind}" for model in models)]
    return {
        "circumstances": np.array(coordinates, np.float16),
        "offsets": np.array(offsets, np.float16),
        **dict(zip(names, np.array(rows, np.float16).T, strict=True)),
    }


if __name__ == "__main__":
    ship("human", HumanReference(reference()))
