"""Train the shipped next-speaker network: python -m training.next_speaker [STEPS]"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
import sys
from dataclasses import dataclass

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import human_talk
from training.shipping import ship
from turnscope.engines.network import Network
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import sigmoid
from turnscope.prediction.pauses import WAIT, Pauses
from turnscope.prediction.timing import NextSpeakerNetwork, frames_of, last_frames, shares
from turnscope.turntaking.neural.history import INPUTS, all_inputs
from turnscope.turntaking.neural.learning import drawn

WIDTH, BLOCKS, STEPS, RATE = 40, 7, 4_000, 3e-3
SHARES = {"icsi": 0.3, "ami": 0.58, "primock57": 0.12}
HABITS = {"talkspurts": 0.7, "detected": 0.2, "utterances": 0.06, "recognised": 0.04}
HORIZONS = (2, 5, 10, 20, 40)
"""Frames. Predicting who speaks this far ahead, at every frame, gives far more to learn from than the pauses do."""
CELLS, PIECES = 2_400, 5


@dataclass(frozen=True)
class Example:
    inputs: np.ndarray
    speech: np.ndarray
    next: np.ndarray
    weights: np.ndarray


def example(corpora: dict[str, list[ts.Conversation]], rng: np.random.Generator) -> Example | None:
    corpus = rng.choice(list(SHARES), p=list(SHARES.values()))
    talk = corpora[corpus][rng.integers(len(corpora[corpus]))]
    ((first, last),) = talk.observed.extent
    length = rng.choice([120, 600, 1800], p=[0.1, 0.3, 0.6])
    start = max(first, rng.uniform(first - length / 2, max(first, last - length / 2)))
    talk = segmentation.at_tempo(talk.crop(start, start + length), np.exp(rng.normal(0, 0.06)))
    if corpus != "primock57" and rng.random() < 0.15 and any(talk.speech.values()):
        talk = segmentation.among_few(talk, rng.choice([2, 2, 2, 3]))
    if (habit := rng.choice(list(HABITS), p=list(HABITS.values()))) in segmentation.HABITS and any(
        talk.speech.values()
    ):
        talk = segmentation.recut(talk, habit, rng)
    frames, pauses = frames_of(talk), Pauses.of(talk)
    if pauses.known.sum() < 3:
        return None
    # The first frame of a pause counts most, and later ones less and less.
    following, weights = np.zeros(len(frames.times), int), np.zeros(len(frames.times), np.float32)
    bounds = last_frames(frames, np.array([pauses.times + WAIT, pauses.times + pauses.lengths]))
    for first, last, who in zip(*bounds[:, pauses.known], pauses.next[pauses.known], strict=True):
        following[first : last + 1], weights[first : last + 1] = who, 0.3 * 0.85 ** np.arange(last + 1 - first)
        weights[first] = 1
    return Example(
        all_inputs(frames.speech, frames.laughter if talk.laughter and rng.random() < 0.4 else None),
        frames.speech,
        following,
        weights,
    )


def piece_gradients(network: Network, whole: Example, rng: np.random.Generator) -> dict:
    people, total = whole.speech.shape
    length = max(CELLS // people, 3 * network.reach)
    start = int(rng.integers(-length // 4, max(1, total - length // 2)))
    frames = np.arange(max(0, start), min(total, start + length))
    scored = (frames >= frames[0] + 40) | (frames[0] == 0)

    def slope(outputs: np.ndarray) -> np.ndarray:
        ahead = whole.speech[:, np.minimum(frames[:, None] + HORIZONS, total - 1)]
        result = np.empty_like(outputs)
        result[..., 0] = (shares(outputs[..., 0]) - (np.arange(people)[:, None] == whole.next[frames])) * whole.weights[
            frames
        ]
        result[..., 1:] = 0.04 * (sigmoid(outputs[..., 1:]) - ahead)
        return result * scored[:, None]

    return network.gradients(np.ascontiguousarray(whole.inputs[:, frames]), slope)


def train(corpora: dict[str, list[ts.Conversation]], steps: int = STEPS, width: int = WIDTH) -> Network:
    rng = np.random.default_rng(0)
    examples = drawn(filter(None, (example(corpora, rng) for _ in itertools.count())), 96, rng)

    def gradients(network: Network) -> dict:
        parts = [piece_gradients(network, next(examples), rng) for _ in range(PIECES)]
        return {name: sum(part[name] for part in parts) for name in parts[0]}

    return optimise(
        Network.random(INPUTS, width, BLOCKS, 1 + len(HORIZONS), rng), gradients, steps, RATE, orthogonal=True
    )


if __name__ == "__main__":
    network = train(human_talk("training"), *map(int, sys.argv[1:]))
    ship("next-speaker", NextSpeakerNetwork(network))
