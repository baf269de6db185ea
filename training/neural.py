"""Train the shipped turn-taking network: python -m training.neural [STEPS]"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
import sys
from dataclasses import replace

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import human_talk
from turnscope.engines.network import Network
from turnscope.turntaking.neural.history import AMI_STYLE, ICSI_STYLE, INPUTS
from turnscope.turntaking.neural.learning import Example, drawn, learn
from turnscope.turntaking.neural.model import Neural
from turnscope.turntaking.neural.outputs import OUTPUTS

WIDTH, BLOCKS, STEPS, RATE = 32, 6, 40_000, 3e-3
SHARES = {"icsi": 0.5, "ami": 0.38, "primock57": 0.12}
HABITS = {"words": 0.28, "talkspurts": 0.36, "detected": 0.1, "utterances": 0.14, "cues": 0.09, "recognised": 0.03}
POOL = 96


def example(corpora: dict[str, list[ts.Conversation]], rng: np.random.Generator) -> Example | None:
    """A stretch of 1 to 30 minutes, cut by one habit."""
    corpus = rng.choice(list(SHARES), p=list(SHARES.values()))
    talk = corpora[corpus][rng.integers(len(corpora[corpus]))]
    ((first, last),) = talk.observed.extent
    length = rng.choice([60, 180, 600, 1200, 1800], p=[0.05, 0.15, 0.3, 0.3, 0.2])
    start = max(first, rng.uniform(first - length / 2, max(first, last - length / 2)))
    talk = segmentation.at_tempo(talk.crop(start, start + length), np.exp(rng.normal(0, 0.04)))
    if not any(talk.speech.values()):
        return None
    if rng.random() < 0.5:
        talk = replace(talk, laughter=None)
    if corpus != "primock57" and rng.random() < 0.2:
        talk = segmentation.among_few(talk, rng.choice([1, 2, 2, 2, 2, 2, 3, 3]))
    habit = rng.choice(list(HABITS), p=list(HABITS.values()))
    if habit in segmentation.HABITS:
        talk = segmentation.recut(talk, habit, rng)
    guests = rng.random() < (0.3 if habit in ("utterances", "cues") else 0.03)
    frames = Neural(bridge=0 if habit == "words" else 0.2).frames(
        segmentation.with_guests(talk, rng) if guests else talk
    )
    styled = habit == "talkspurts" and not guests and rng.random() < 0.6
    style = {"ami": AMI_STYLE, "icsi": ICSI_STYLE, "primock57": 0}[corpus] * styled
    return Example.of(frames, style) if frames.names and frames.continues.sum() > 100 else None


def train(steps: int = STEPS, width: int = WIDTH) -> Neural:
    rng = np.random.default_rng(0)
    network = Network.random(INPUTS, width, BLOCKS, OUTPUTS, rng)
    network.weights["out_bias"][:] = [2.5, -4, -3, -7, 2]
    corpora = human_talk("training")
    fresh = filter(None, (example(corpora, rng) for _ in itertools.count()))
    return Neural(network=learn(network, drawn(fresh, POOL, rng), steps, RATE, rng))


if __name__ == "__main__":
    from training.shipping import ship

    ship("neural", train(*map(int, sys.argv[1:])))
