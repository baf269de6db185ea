"""Fitting a network that labels cells. Each of its heads chooses among a few classes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnscope.engines.network import Floats, Network, Weights
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import softmax
from turnscope.labelling.sequences import Rows

_PIECE, _PIECES = 160, 24  # cells in a piece of a batch, and pieces
BATCH = _PIECE * _PIECES
_USES = 6  # steps for each new example


class TrainingSequence(NamedTuple):
    inputs: Floats
    targets: Rows
    """[cells, heads]: the class, or -1 where it is not known."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    dropout: float
    decay: float
    balance: float
    """How far rare classes are made to count more: 0 not at all, and 1 as much as common ones."""
    pool: int = 60


def learn(network: Network, examples: Iterator[TrainingSequence], heads: Sequence[int], schedule: Schedule) -> Network:
    """Minimise the cross-entropy on pieces of a pool that `examples` slowly renew. `heads` are their sizes."""
    rng, bounds = np.random.default_rng(0), np.cumsum([0, *heads])
    pool, clock = list(itertools.islice(examples, schedule.pool)), itertools.count(1)
    costs = [
        _costs(column, size, schedule.balance)
        for column, size in zip(np.vstack([one.targets for one in pool]).T, heads, strict=True)
    ]
    # The outputs are stored as true odds, and shifted by the costs only while learning.
    shift = np.log(np.concatenate(costs))

    def gradients(current: Network) -> Weights:
        if next(clock) % _USES == 0:
            pool[:] = [*pool[1:], next(examples)]
        inputs, targets = _batch(pool, rng)
        # Whole inputs are hidden from a piece, so that no few of them can identify a meeting.
        inputs *= (rng.random((_PIECES, 1, inputs.shape[2])) >= schedule.dropout) / np.float32(1 - schedule.dropout)

        def slope(logits: Floats) -> Floats:
            logits, parts = logits + shift, []
            for cost, truth, first in zip(costs, np.moveaxis(targets, 2, 0), bounds, strict=False):
                error = softmax(logits[..., first : first + len(cost)]) - (truth[..., None] == np.arange(len(cost)))
                parts.append(error * (cost[truth] * (truth >= 0) / np.float32(BATCH))[..., None])
            return np.concatenate(parts, axis=-1)

        return current.gradients(inputs, slope)

    return optimise(network, gradients, schedule.steps, schedule.rate, orthogonal=True, decay=schedule.decay)


def _costs(truth: Rows, classes: int, balance: float) -> Floats:
    counts = np.bincount(truth[truth >= 0], minlength=classes) + 10.0
    return np.asarray(counts**-balance * counts.sum() / (counts ** (1 - balance)).sum(), np.float32)


def _batch(pool: Sequence[TrainingSequence], rng: np.random.Generator) -> TrainingSequence:
    sizes = np.array([len(example.inputs) for example in pool])
    inputs = np.zeros((_PIECES, _PIECE, pool[0].inputs.shape[1]), np.float32)
    targets = np.full((_PIECES, _PIECE, pool[0].targets.shape[1]), -1)
    for piece, index in enumerate(rng.choice(len(pool), _PIECES, p=sizes / sizes.sum())):
        start = int(np.clip(rng.integers(-_PIECE // 2, sizes[index]), 0, max(0, sizes[index] - _PIECE)))
        for whole, part in zip((inputs, targets), pool[index], strict=True):
            whole[piece, : sizes[index]] = part[start : start + _PIECE]
    return TrainingSequence(inputs, targets)
