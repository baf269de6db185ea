"""The pruned product of all participants' topologies (Laskowski 2011, sections 6.5.1 and 11.8.1)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from turnscope.core.chronogram import Behaviour
from turnscope.core.errors import InputError
from turnscope.engines.decoder import Topology
from turnscope.turntaking.chain import Chain
from turnscope.turntaking.gedo import GeneralisedEDO

_MOST_ARCS = 600_000


@dataclass(frozen=True, eq=False)
class Product:
    topology: Topology
    behaviours: NDArray[np.int8]
    """[emitters, participants]: what each does. Beyond `Behaviour`, 3 is unvoiced laughter."""


@lru_cache(maxsize=4)
def product(participants: int, minimum: tuple[int, ...], most: tuple[int, int], model: GeneralisedEDO) -> Product:
    """`minimum` holds each behaviour's shortest duration in frames. `most` is how many may speak at once, and how
    many may be speaking or just have stopped. Laughers count towards neither, and as many may laugh as can be afforded.

    An arc has the probability that `model` gives its changes of behaviour, shared out over the arcs that are left.
    """
    chain = Chain(minimum)
    attempts = (
        _arcs(chain, participants, *most, laughers) for laughers in range(participants, min(participants, 2) - 1, -1)
    )
    if (arcs := next((arcs for arcs in attempts if arcs is not None), None)) is None:
        raise InputError(
            f"decoding {participants} tracks jointly needs more than the limit of {_MOST_ARCS:,} arcs; "
            "shorten the minimum durations, let fewer speak at once, or decode independently"
        )
    states, numbers = _distinct(np.vstack([chain.sources[arcs], chain.targets[arcs]]))
    sources, targets = numbers.reshape(2, -1)
    before, after = (np.minimum(chain.behaviours[ends], Behaviour.LAUGHTER) for ends in (chain.sources, chain.targets))
    weights = model.log_transitions(before[arcs], after[arcs])
    weights -= np.log(np.bincount(sources, np.exp(weights)))[sources]
    behaviours, emitters = _distinct(chain.behaviours[states])
    # A clip may begin in the middle of anything, so all first states are alike.
    return Product(Topology.from_arcs(sources, targets, weights, np.zeros(len(states)), emitters=emitters), behaviours)


def _arcs(chain: Chain, participants: int, *limits: int) -> NDArray[np.int8] | None:
    """[arcs, participants]: the arc that each takes in their own topology. None if there are too many."""
    laughing = chain.behaviours >= Behaviour.LAUGHTER
    counted = np.column_stack(
        [chain.behaviours == Behaviour.SPEECH, (np.arange(len(laughing)) > 0) & ~laughing, laughing]
    )
    costs = np.hstack([counted[chain.sources], counted[chain.targets]]).astype(np.int8)
    arcs, used = np.zeros((1, 0), np.int8), np.zeros((1, 6), np.int8)
    for _ in range(participants):
        rows, own = np.nonzero((used[:, None] + costs <= np.array(limits * 2)).all(axis=2))
        if len(rows) > _MOST_ARCS:
            return None
        arcs, used = np.column_stack([arcs[rows], own.astype(np.int8)]), used[rows] + costs[own]
    return arcs


def _distinct(rows: NDArray[np.integer]) -> tuple[NDArray[np.int8], NDArray[np.intp]]:
    keys = np.ascontiguousarray(rows, np.int8)
    _, first, numbers = np.unique(keys.view(f"S{rows.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return keys[first], numbers
