"""Fitting the network to chronograms."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.engines.network import Floats, Network, Weights
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import sigmoid
from turnscope.turntaking.base import Activity, Frames
from turnscope.turntaking.neural.history import NO_STYLE, all_inputs, corpus_style_for
from turnscope.turntaking.neural.outputs import Heads, laughter_heads, select_logits, speech_heads

# A batch is a few random crops of examples. Their size is in cells: participants times frames.
_CROP_CELLS = 2048
_CROPS_PER_BATCH = 4
_BATCH_CELLS = _CROP_CELLS * _CROPS_PER_BATCH
_MIN_CROP_FIELDS = 3
"""However many people it has, a crop is this many times as long as the network looks back."""
_CROPS_PER_EXAMPLE = 12
_LAUGHTER_LOSS_WEIGHT = 0.5

# Fine-tuning on a user's conversations.
_MAX_EXAMPLE_FRAMES = 18_000
_MAX_POOL_SIZE = 32
_EPOCHS = 4
_MIN_STEPS = 10
_MAX_STEPS = 5000
_FINE_TUNING_RATE = 5e-4
_STYLED_SHARE = 0.3
"""This share of examples is shown as it will be sampled, so that samples take after the new data too."""


@dataclass(frozen=True)
class Example:
    """A chronogram, and the network's inputs for it."""

    frames: Frames
    inputs: Floats

    @classmethod
    def of(cls, frames: Frames, corpus_style: int = NO_STYLE) -> Example:
        return cls(frames, all_inputs(frames.speech, frames.laughter, corpus_style))


class _Target(NamedTuple):
    """One term of the cross-entropy. Its arrays are [participants, frames], or broadcast to that."""

    heads: Heads
    outcomes: Activity
    weights: NDArray[np.float64]


def train_network(
    network: Network, examples: Iterator[Example], steps: int, rate: float, rng: np.random.Generator
) -> Network:
    """Minimise the cross-entropy of the next frame, on random crops of `examples`, with this learning rate."""

    def batch_gradients(current: Network) -> Weights:
        by_crop = [_crop_gradients(current, next(examples), rng) for _ in range(_CROPS_PER_BATCH)]
        return {name: np.sum([gradients[name] for gradients in by_crop], axis=0) for name in current.weights}

    return optimise(network, batch_gradients, steps, rate)


def fine_tune(network: Network, talks: list[Frames]) -> Network:
    """Go on training at a low rate, for a number of steps that grows with the size of `talks`."""
    rng = np.random.default_rng(0)
    excerpts = [
        frames.part(first, first + _MAX_EXAMPLE_FRAMES)
        for frames in talks
        for first in range(0, len(frames.times), _MAX_EXAMPLE_FRAMES)
    ]
    cells = np.array([np.count_nonzero(excerpt.continues[1:]) * len(excerpt.names) for excerpt in excerpts])

    def fresh_examples() -> Iterator[Example]:
        while True:
            excerpt = excerpts[rng.choice(len(excerpts), p=cells / cells.sum())]
            is_styled = rng.random() < _STYLED_SHARE
            yield Example.of(excerpt, corpus_style_for(len(excerpt.names)) if is_styled else NO_STYLE)

    steps = int(np.clip(_EPOCHS * cells.sum() / _BATCH_CELLS, _MIN_STEPS, _MAX_STEPS))
    pool_size = min(2 * len(excerpts), _MAX_POOL_SIZE)
    uses = max(_CROPS_PER_EXAMPLE, int(cells.mean()) // _CROP_CELLS)  # an example of many people costs more to make
    return train_network(network, draw_from_pool(fresh_examples(), pool_size, rng, uses), steps, _FINE_TUNING_RATE, rng)


def draw_from_pool[Item](
    fresh: Iterator[Item], pool_size: int, rng: np.random.Generator, uses: int = _CROPS_PER_EXAMPLE
) -> Iterator[Item]:
    """Yield examples at random from a pool, whose oldest is replaced by a fresh one after every `uses` draws.

    Making an example costs more than learning from one crop of it.
    """
    pool = list(itertools.islice(fresh, pool_size))
    for example in fresh:
        pool = [*pool[1:], example]
        for index in rng.integers(pool_size, size=uses):
            yield pool[index]


def _crop_gradients(network: Network, example: Example, rng: np.random.Generator) -> Weights:
    """Return one random crop's share of the gradient of a batch."""
    participants, frame_count = example.frames.speech.shape
    length = max(_CROP_CELLS // participants, _MIN_CROP_FIELDS * network.receptive_field)
    # A crop may hang over either end by half its length, so that the first and last frames are not rarely seen.
    start = int(rng.integers(-length // 2, max(1, frame_count - 1 - length // 2)))
    # The frames before `start` only fill the network's memory.
    first = max(0, start - network.receptive_field)
    last = min(frame_count - 1, max(start + length, 1))
    targets = _targets(example.frames.part(first, last + 1), is_trained=np.arange(first, last) >= start)

    def loss_gradient(outputs: Floats) -> Floats:
        gradient = np.zeros_like(outputs)
        for heads, outcomes, weights in targets:
            errors = (sigmoid(select_logits(outputs, heads)) - outcomes) * weights / _BATCH_CELLS
            np.put_along_axis(gradient, heads[..., None], errors[..., None], axis=-1)
        return gradient

    return network.gradients(np.ascontiguousarray(example.inputs[:, first:last]), loss_gradient)


def _targets(crop: Frames, is_trained: NDArray[np.bool_]) -> list[_Target]:
    """Return what each frame but the last should predict of the next: speech, and laughter where that is known."""
    scored = crop.continues[1:] & is_trained
    next_speech = crop.speech[:, 1:]
    targets = [_Target(speech_heads(crop.speech[:, :-1], next_speech), next_speech, scored.astype(np.float64))]
    if crop.laughter is not None:
        weights = np.where(scored & ~next_speech, _LAUGHTER_LOSS_WEIGHT, 0.0)
        targets.append(_Target(laughter_heads(crop.laughter[:, :-1]), crop.laughter[:, 1:], weights))
    return targets
