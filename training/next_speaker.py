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
from turnscope.core.chronogram import Chronogram
from turnscope.engines.network import Network
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import sigmoid
from turnscope.prediction.pauses import WAIT_TICKS, Pauses
from turnscope.prediction.timing import (
    NEXT_SPEAKER_HEAD,
    NextSpeakerNetwork,
    input_frames,
    last_frames,
    softmax_over_participants,
)
from turnscope.turntaking.neural.history import INPUTS, all_inputs
from turnscope.turntaking.neural.learning import draw_from_pool

type Corpora = dict[str, list[ts.Conversation]]
type Gradients = dict[str, np.ndarray]

WIDTH = 40
BLOCKS = 7
STEPS = 4_000
LEARNING_RATE = 3e-3
POOL_SIZE = 96
WINDOWS_PER_STEP = 5
CELLS_PER_WINDOW = 2_400
"""Participants times frames, so that every window costs about the same."""
WARM_UP_FRAMES = 40
"""A window that starts in mid-conversation is not scored until the network has had this much context."""

# How an excerpt is drawn and augmented. Each table gives the probability of each choice.
CORPORA = {"icsi": 0.3, "ami": 0.58, "primock57": 0.12}
EXCERPT_SECONDS = {120: 0.1, 600: 0.3, 1800: 0.6}
SEGMENTATION_STYLES = {"talkspurts": 0.7, "detected": 0.2, "utterances": 0.06, "recognised": 0.04}
LOG_TEMPO_DEVIATION = 0.06
P_SMALLER_GROUP = 0.15
SMALLER_GROUP_SIZES = [2, 2, 2, 3]
P_LAUGHTER_KNOWN = 0.4
FEWEST_PAUSES = 3

# The first frame of a pause has a weight of 1, and later ones count less and less.
LATER_FRAME_WEIGHT = 0.3
LATER_FRAME_DECAY = 0.85

HORIZONS = (2, 5, 10, 20, 40)
"""Frames. Predicting who speaks this far ahead, at every frame, gives far more to learn from than the pauses do."""
HORIZON_HEADS = slice(NEXT_SPEAKER_HEAD + 1, None)
HORIZON_LOSS_WEIGHT = 0.04


@dataclass(frozen=True)
class Example:
    """An excerpt of a conversation in frames, with its targets."""

    inputs: np.ndarray
    """[participants, frames, inputs]."""
    speech: np.ndarray
    """[participants, frames]."""
    next_speakers: np.ndarray
    """For each frame within a pause, who speaks next."""
    loss_weights: np.ndarray
    """Each frame's weight in the next-speaker loss, which is zero outside pauses."""


def choose[Choice](probabilities: dict[Choice, float], rng: np.random.Generator) -> Choice:
    return rng.choice(list(probabilities), p=list(probabilities.values()))


def random_excerpt(corpora: Corpora, rng: np.random.Generator) -> ts.Conversation:
    """A part of a conversation at another tempo, perhaps among fewer people and in another segmentation style."""
    corpus = choose(CORPORA, rng)
    talk = corpora[corpus][rng.integers(len(corpora[corpus]))]
    ((first, last),) = talk.observed.extent
    seconds = choose(EXCERPT_SECONDS, rng)
    start = max(first, rng.uniform(first - seconds / 2, max(first, last - seconds / 2)))
    tempo = np.exp(rng.normal(0, LOG_TEMPO_DEVIATION))
    talk = segmentation.at_tempo(talk.crop(start, start + seconds), tempo)

    is_meeting = corpus != "primock57"
    if is_meeting and rng.random() < P_SMALLER_GROUP and any(talk.speech.values()):
        talk = segmentation.keep_main_speakers(talk, rng.choice(SMALLER_GROUP_SIZES))
    style = choose(SEGMENTATION_STYLES, rng)
    if style != "talkspurts" and any(talk.speech.values()):
        talk = segmentation.recut(talk, style, rng)
    return talk


def next_speaker_targets(frames: Chronogram, pauses: Pauses) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, who speaks next, and its weight in the loss."""
    next_speakers = np.zeros(len(frames.times), int)
    weights = np.zeros(len(frames.times), np.float32)
    known = pauses.known
    first_frames = last_frames(frames, pauses.times[known] + WAIT_TICKS)
    end_frames = last_frames(frames, pauses.times[known] + pauses.lengths[known]) + 1
    for first, end, speaker in zip(first_frames, end_frames, pauses.next[known], strict=True):
        next_speakers[first:end] = speaker
        weights[first:end] = LATER_FRAME_WEIGHT * LATER_FRAME_DECAY ** np.arange(end - first)
        weights[first] = 1
    return next_speakers, weights


def random_example(corpora: Corpora, rng: np.random.Generator) -> Example | None:
    """An example, or None if the excerpt that was drawn has too few pauses."""
    talk = random_excerpt(corpora, rng)
    pauses = Pauses.of(talk)
    if pauses.known.sum() < FEWEST_PAUSES:
        return None
    frames = input_frames(talk)
    next_speakers, weights = next_speaker_targets(frames, pauses)
    laughter = frames.laughter if talk.laughter and rng.random() < P_LAUGHTER_KNOWN else None
    return Example(all_inputs(frames.speech, laughter), frames.speech, next_speakers, weights)


def window_gradients(network: Network, example: Example, rng: np.random.Generator) -> Gradients:
    """The gradients of the cross-entropy losses over a random window of an example."""
    participants, frame_count = example.speech.shape
    length = max(CELLS_PER_WINDOW // participants, 3 * network.receptive_field)
    start = int(rng.integers(-length // 4, max(1, frame_count - length // 2)))
    frames = np.arange(max(0, start), min(frame_count, start + length))
    scored = (frames >= frames[0] + WARM_UP_FRAMES) | (frames[0] == 0)

    is_next = np.arange(participants)[:, None] == example.next_speakers[frames]
    future_speech = example.speech[:, np.minimum(frames[:, None] + HORIZONS, frame_count - 1)]

    def output_gradient(logits: np.ndarray) -> np.ndarray:
        gradient = np.empty_like(logits)
        p_next = softmax_over_participants(logits[..., NEXT_SPEAKER_HEAD])
        gradient[..., NEXT_SPEAKER_HEAD] = (p_next - is_next) * example.loss_weights[frames]
        gradient[..., HORIZON_HEADS] = HORIZON_LOSS_WEIGHT * (sigmoid(logits[..., HORIZON_HEADS]) - future_speech)
        return gradient * scored[:, None]

    return network.gradients(np.ascontiguousarray(example.inputs[:, frames]), output_gradient)


def train(corpora: Corpora, steps: int = STEPS, width: int = WIDTH) -> Network:
    rng = np.random.default_rng(0)
    attempts = (random_example(corpora, rng) for _ in itertools.count())
    examples = draw_from_pool(filter(None, attempts), POOL_SIZE, rng)

    def batch_gradients(network: Network) -> Gradients:
        windows = [window_gradients(network, next(examples), rng) for _ in range(WINDOWS_PER_STEP)]
        return {name: sum(window[name] for window in windows) for name in windows[0]}

    initial = Network.random(INPUTS, width, BLOCKS, 1 + len(HORIZONS), rng)
    return optimise(initial, batch_gradients, steps, LEARNING_RATE, orthogonal=True)


if __name__ == "__main__":
    network = train(human_talk("training"), *map(int, sys.argv[1:]))
    ship("next-speaker", NextSpeakerNetwork(network))
