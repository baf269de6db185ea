"""Train the shipped turn-taking network: python -m training.neural [STEPS]"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import copy
import sys
from collections.abc import Iterator

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import human_talk
from training.shipping import ship
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.engines.network import Network
from turnscope.turntaking.neural.history import AMI_STYLE, ICSI_STYLE, INPUTS, NO_STYLE
from turnscope.turntaking.neural.learning import Example, draw_from_pool, train_network
from turnscope.turntaking.neural.outputs import GO_ON, GO_ON_LAUGHING, OUTPUTS, START, START_LAUGHING, TAKE_OVER

WIDTH = 32
BLOCKS = 6
STEPS = 40_000
LEARNING_RATE = 3e-3
POOL_SIZE = 96
INITIAL_LOGITS = {GO_ON: 2.5, START: -4, TAKE_OVER: -3, START_LAUGHING: -7, GO_ON_LAUGHING: 2}

CORPUS_SHARES = {"icsi": 0.5, "ami": 0.38, "primock57": 0.12}
SEGMENTATION_SHARES = {
    "words": 0.28,
    "talkspurts": 0.36,
    "detected": 0.1,
    "utterances": 0.14,
    "cues": 0.09,
    "recognised": 0.03,
}
SHARES_BY_SECONDS = {60: 0.05, 180: 0.15, 600: 0.3, 1200: 0.3, 1800: 0.2}
"""How often an excerpt has each length."""
LOG_TEMPO_DEVIATION = 0.04
UNKNOWN_LAUGHTER_SHARE = 0.5
REDUCED_MEETING_SHARE = 0.2
REDUCED_SIZES = [1, 2, 2, 2, 2, 2, 3, 3]
"""A meeting that is reduced keeps one of these numbers of its main speakers."""
GUEST_SHARES = {"utterances": 0.3, "cues": 0.3}
"""How often an excerpt is turned into a broadcast with guests, by segmentation style."""
DEFAULT_GUEST_SHARE = 0.03
CORPUS_STYLES = {"ami": AMI_STYLE, "icsi": ICSI_STYLE, "primock57": NO_STYLE}
CORPUS_STYLE_SHARE = 0.6
"""Of the excerpts in plain talkspurts, this share tells the network which corpus they are from."""
MIN_SCORED_FRAMES = 100


def draw_excerpt(talks: list[ts.Conversation], rng: np.random.Generator) -> ts.Conversation:
    """Draw up to 30 minutes of one conversation, at a slightly different tempo."""
    talk = talks[rng.integers(len(talks))]
    ((first, last),) = talk.observed.extent
    length = rng.choice(list(SHARES_BY_SECONDS), p=list(SHARES_BY_SECONDS.values()))
    start = max(first, rng.uniform(first - length / 2, max(first, last - length / 2)))
    tempo = np.exp(rng.normal(0, LOG_TEMPO_DEVIATION))
    return segmentation.at_tempo(talk.crop(start, start + length), tempo)


def draw_example(corpora: dict[str, list[ts.Conversation]], rng: np.random.Generator) -> Example | None:
    """Draw an excerpt in one segmentation style. Returns None if there is too little in it to learn from."""
    corpus = segmentation.draw_key(CORPUS_SHARES, rng)
    talk = draw_excerpt(corpora[corpus], rng)
    if not any(talk.speech.values()):
        return None
    if rng.random() < UNKNOWN_LAUGHTER_SHARE:
        talk = copy.replace(talk, laughter=None)
    if corpus != "primock57" and rng.random() < REDUCED_MEETING_SHARE:
        talk = segmentation.keep_main_speakers(talk, rng.choice(REDUCED_SIZES))

    style = segmentation.draw_key(SEGMENTATION_SHARES, rng)
    if style in segmentation.SEGMENTATION_STYLES:
        talk = segmentation.recut(talk, style, rng)
    has_guests = rng.random() < GUEST_SHARES.get(style, DEFAULT_GUEST_SHARE)
    if has_guests:
        talk = segmentation.with_guests(talk, rng)
    frames = ts.Neural(bridge=0 if style == "words" else BRIDGE_SECONDS).frames(talk)

    tells_corpus = style == "talkspurts" and not has_guests and rng.random() < CORPUS_STYLE_SHARE
    if not frames.names or frames.continues.sum() <= MIN_SCORED_FRAMES:
        return None
    return Example.of(frames, CORPUS_STYLES[corpus] if tells_corpus else NO_STYLE)


def fresh_examples(corpora: dict[str, list[ts.Conversation]], rng: np.random.Generator) -> Iterator[Example]:
    while True:
        example = draw_example(corpora, rng)
        if example is not None:
            yield example


def train(steps: int = STEPS, width: int = WIDTH) -> ts.Neural:
    rng = np.random.default_rng(0)
    network = Network.random(INPUTS, width, BLOCKS, OUTPUTS, rng)
    for head, logit in INITIAL_LOGITS.items():
        network.weights["out_bias"][head] = logit
    examples = draw_from_pool(fresh_examples(human_talk("training"), rng), POOL_SIZE, rng)
    return ts.Neural(network=train_network(network, examples, steps, LEARNING_RATE, rng))


if __name__ == "__main__":
    ship("neural", train(*map(int, sys.argv[1:])))
