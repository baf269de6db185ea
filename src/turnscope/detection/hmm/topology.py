"""The pruned product of all participants' topologies (Laskowski 2011, sections 6.5.1 and 11.8.1)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from turnscope.core.chronogram import Behaviour
from turnscope.core.errors import InputError
from turnscope.engines.decoder import Topology
from turnscope.turntaking.markov.chain import Chain
from turnscope.turntaking.markov.gedo import GeneralisedEDO

UNVOICED_LAUGHTER = 3
"""The behaviour that a fourth minimum duration adds. `Behaviour.LAUGHTER` then stands for voiced laughter."""

_MAX_ARCS = 600_000
_MIN_LAUGHERS = 2
"""A topology that cannot let so many laugh at once is refused."""


@dataclass(frozen=True, eq=False)
class JointTopology:
    """A decoder's topology over all participants, and what its states mean."""

    topology: Topology
    behaviours: NDArray[np.int8]
    """[emitters, participants]: what each participant does, as a `Behaviour` or `UNVOICED_LAUGHTER`."""


@lru_cache(maxsize=4)
def build_joint_topology(
    participants: int, minimum: tuple[int, ...], most: tuple[int, int], model: GeneralisedEDO
) -> JointTopology:
    """Build the joint topology.

    Args:
        participants: How many are decoded together.
        minimum: Each behaviour's shortest duration in frames.
        most: How many may speak at once, and how many may be speaking or just have stopped. Laughers count towards
            neither, and as many may laugh at once as the limit on arcs allows.
        model: It gives each arc the probability of its changes of behaviour. Those of the arcs that leave a state are
            renormalised, since some have been pruned.

    Raises:
        InputError: If the topology would have too many arcs.
    """
    chain = Chain(minimum)
    arcs = _affordable_arcs(chain, participants, most)
    states, state_numbers = _distinct_rows(np.vstack([chain.sources[arcs], chain.targets[arcs]]))
    sources, targets = state_numbers.reshape(2, -1)

    # The model knows only one kind of laughter.
    modelled = np.minimum(chain.behaviours, Behaviour.LAUGHTER)
    before = modelled[chain.sources]
    after = modelled[chain.targets]
    log_probabilities = model.log_transitions(before[arcs], after[arcs])
    log_probabilities -= np.log(np.bincount(sources, np.exp(log_probabilities)))[sources]

    # States that differ only in how long a behaviour must still last share an emitter.
    behaviours, emitters = _distinct_rows(chain.behaviours[states])
    # A clip may begin in the middle of anything, so all first states are equally likely.
    initial = np.zeros(len(states))
    topology = Topology.from_arcs(sources, targets, log_probabilities, initial, emitters=emitters)
    return JointTopology(topology, behaviours)


def _affordable_arcs(chain: Chain, participants: int, most: tuple[int, int]) -> NDArray[np.int8]:
    """The joint arcs that let as many participants laugh at once as `_MAX_ARCS` allows."""
    fewest_laughers = min(participants, _MIN_LAUGHERS)
    for laughers in reversed(range(fewest_laughers, participants + 1)):
        arcs = _joint_arcs(chain, participants, (*most, laughers))
        if arcs is not None:
            return arcs
    raise InputError(
        f"decoding {participants} tracks jointly needs more than the limit of {_MAX_ARCS:,} arcs; "
        "shorten the minimum durations, let fewer speak at once, or decode independently"
    )


def _joint_arcs(chain: Chain, participants: int, limits: tuple[int, int, int]) -> NDArray[np.int8] | None:
    """[arcs, participants]: the arc that each participant takes in their own chain, or None if there are too many.

    `limits` says how many may be speaking, how many speaking or just have stopped, and how many laughing. They hold at
    both ends of an arc.
    """
    speaking = chain.behaviours == Behaviour.SPEECH
    laughing = chain.behaviours >= Behaviour.LAUGHTER
    at_rest = np.arange(len(chain.behaviours)) == 0
    state_costs = np.column_stack([speaking, ~at_rest & ~laughing, laughing])
    arc_costs = np.hstack([state_costs[chain.sources], state_costs[chain.targets]]).astype(np.int8)
    budget = np.tile(limits, 2)

    # Add one participant at a time, extending each joint arc by each of their arcs that keeps it within the budget.
    arcs = np.zeros((1, 0), np.int8)
    spent = np.zeros((1, len(budget)), np.int8)
    for _ in range(participants):
        allowed = (spent[:, None] + arc_costs <= budget).all(axis=2)
        extended, additions = np.nonzero(allowed)
        if len(extended) > _MAX_ARCS:
            return None
        arcs = np.column_stack([arcs[extended], additions.astype(np.int8)])
        spent = spent[extended] + arc_costs[additions]
    return arcs


def _distinct_rows(rows: NDArray[np.integer]) -> tuple[NDArray[np.int8], NDArray[np.intp]]:
    """The distinct rows of small integers, and for each row which of them it is."""
    compact = np.ascontiguousarray(rows, np.int8)
    # Sorting the rows as byte strings is much faster than `np.unique(axis=0)`.
    strings = compact.view(f"S{rows.shape[1]}").ravel()
    _, first_indices, numbers = np.unique(strings, return_index=True, return_inverse=True)
    return compact[first_indices], numbers
