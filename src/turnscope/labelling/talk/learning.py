"""Training a network that labels segments. Its outputs are grouped into heads, each a softmax over a few classes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnscope.engines.network import Floats, Network, Weights
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import softmax
from turnscope.labelling.sequences import Rows

_CHUNK_SEGMENTS = 160
_BATCH_CHUNKS = 24
BATCH_SEGMENTS = _CHUNK_SEGMENTS * _BATCH_CHUNKS
_STEPS_PER_NEW_SEQUENCE = 6
_CLASS_PSEUDO_COUNT = 10.0


class TrainingSequence(NamedTuple):
    """The segments of one recording, or a batch of chunks of them."""

    inputs: Floats
    """[segments, features]"""
    targets: Rows
    """[segments, heads]: the class, or -1 where it is not known."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The hyperparameters of one training run."""

    steps: int
    learning_rate: float
    dropout: float
    """The probability that a feature is hidden from a chunk."""
    weight_decay: float
    balance: float
    """How far rare classes are weighted up: 0 not at all, and 1 until they count as much as common ones."""
    pool_size: int = 60
    """How many sequences are in memory at a time, for batches to be drawn from."""


def learn(network: Network, sequences: Iterator[TrainingSequence], heads: Sequence[int], schedule: Schedule) -> Network:
    """Minimise the class-weighted cross-entropy, on chunks drawn from a pool of sequences that is slowly renewed.

    Args:
        network: The weights to start from.
        sequences: An endless supply.
        heads: The number of classes in each head.
        schedule: The hyperparameters.
    """
    rng = np.random.default_rng(0)
    pool = list(itertools.islice(sequences, schedule.pool_size))
    targets_by_head = np.vstack([sequence.targets for sequence in pool]).T
    class_weights = [
        _class_weights(targets, classes, schedule.balance)
        for targets, classes in zip(targets_by_head, heads, strict=True)
    ]
    step_numbers = itertools.count(1)

    def gradients(current: Network) -> Weights:
        if next(step_numbers) % _STEPS_PER_NEW_SEQUENCE == 0:
            pool.pop(0)
            pool.append(next(sequences))
        inputs, targets = _draw_batch(pool, rng)
        # A feature is hidden from a whole chunk, so that no few features can identify a meeting.
        kept = rng.random((_BATCH_CHUNKS, 1, inputs.shape[2])) >= schedule.dropout
        inputs *= kept / np.float32(1 - schedule.dropout)
        return current.gradients(inputs, lambda logits: _loss_gradient(logits, targets, class_weights))

    return optimise(
        network, gradients, schedule.steps, schedule.learning_rate, orthogonal=True, decay=schedule.weight_decay
    )


def _loss_gradient(logits: Floats, targets: Rows, class_weights: Sequence[Floats]) -> Floats:
    """The gradient of a batch's loss with respect to the logits."""
    # Weighting a class would raise its logit. Adding that rise here keeps the network's own logits unbiased.
    logits = logits + np.log(np.concatenate(class_weights))
    gradients = []
    first = 0
    for head, weights in enumerate(class_weights):
        truth = targets[..., head]
        one_hot = truth[..., None] == np.arange(len(weights))
        errors = softmax(logits[..., first : first + len(weights)]) - one_hot
        segment_weights = np.where(truth >= 0, weights[truth], 0) / np.float32(BATCH_SEGMENTS)
        gradients.append(errors * segment_weights[..., None])
        first += len(weights)
    return np.concatenate(gradients, axis=-1)


def _class_weights(targets: Rows, classes: int, balance: float) -> Floats:
    """Each class's count to the power of `-balance`, scaled so that the mean weight of a segment is one."""
    counts = np.bincount(targets[targets >= 0], minlength=classes) + _CLASS_PSEUDO_COUNT
    return np.asarray(counts**-balance * counts.sum() / (counts ** (1 - balance)).sum(), np.float32)


def _draw_batch(pool: Sequence[TrainingSequence], rng: np.random.Generator) -> TrainingSequence:
    """Random chunks, from each sequence in proportion to its length. Those of a short sequence are padded."""
    sizes = np.array([len(sequence.inputs) for sequence in pool])
    inputs = np.zeros((_BATCH_CHUNKS, _CHUNK_SEGMENTS, pool[0].inputs.shape[1]), np.float32)
    targets = np.full((_BATCH_CHUNKS, _CHUNK_SEGMENTS, pool[0].targets.shape[1]), -1)
    for chunk, index in enumerate(rng.choice(len(pool), _BATCH_CHUNKS, p=sizes / sizes.sum())):
        size = sizes[index]
        latest_start = max(0, size - _CHUNK_SEGMENTS)
        start = int(np.clip(rng.integers(-_CHUNK_SEGMENTS // 2, size), 0, latest_start))
        inputs[chunk, :size] = pool[index].inputs[start : start + _CHUNK_SEGMENTS]
        targets[chunk, :size] = pool[index].targets[start : start + _CHUNK_SEGMENTS]
    return TrainingSequence(inputs, targets)
