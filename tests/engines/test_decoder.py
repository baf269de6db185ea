import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnscope.engines.decoder import Decoder, Topology, decode


def joint_transitions(participants):
    """Log probabilities between all sets of speakers, where each person mostly keeps doing the same."""
    transitions = np.ones((1, 1))
    for _ in range(participants):
        transitions = np.kron(transitions, [[0.98, 0.02], [0.05, 0.95]])
    return np.log(transitions)


def topology_of(transitions, initial, final=None, emitters=None):
    arcs = np.nonzero(np.isfinite(transitions))
    return Topology.from_arcs(*arcs, transitions[arcs], initial, final, emitters)


def joint_topology(participants):
    return topology_of(joint_transitions(participants), np.zeros(2**participants))


def brute_force(initial, transitions, final, emissions):
    """Return a function that scores a path, and the best score of any path."""

    def score(path):
        path = np.array(path)
        steps = transitions[path[:-1], path[1:]].sum() + emissions[np.arange(len(path)), path].sum()
        return initial[path[0]] + steps + final[path[-1]]

    return score, max(map(score, itertools.product(range(len(initial)), repeat=len(emissions))))


@given(st.integers(0, 2**32), st.integers(1, 4), st.integers(1, 5), st.sampled_from([0, 0.3, 0.6]), st.integers(1, 5))
def test_decoder_equals_brute_force(seed, states, frames, sparsity, block):
    rng = np.random.default_rng(seed)

    def weights(shape, forbidden_share):
        return np.where(rng.random(shape) < forbidden_share, -np.inf, rng.normal(size=shape))

    initial = weights(states, sparsity / 2)
    transitions = weights((states, states), sparsity)
    final = weights(states, sparsity / 2)
    emitters = rng.integers(3, size=states)
    emissions = rng.normal(size=(frames, 3))
    topology = topology_of(transitions, initial, final, emitters)
    blocks = [emissions[first : first + block] for first in range(0, frames, block)]

    score, best = brute_force(initial, transitions, final, emissions[:, emitters])
    if best == -np.inf:
        with pytest.raises(ValueError, match="no path"):
            decode(topology, blocks)
    else:
        assert score(decode(topology, blocks)) == pytest.approx(best)


@pytest.mark.parametrize(("participants", "frames"), [(1, 10), (2, 6), (3, 4), (4, 3)])
def test_joint_decoding_equals_brute_force(participants, frames):
    topology = joint_topology(participants)
    emissions = np.random.default_rng(participants).normal(scale=8, size=(frames, 2**participants))
    score, best = brute_force(topology.initial, joint_transitions(participants), topology.final, emissions)
    assert score(decode(topology, [emissions])) == pytest.approx(best)


@given(st.integers(0, 2**32), st.sampled_from([0, 0.3]), st.sampled_from([0.1, 5]))
def test_the_dense_loop_equals_the_sparse_one(seed, sparsity, spread):
    rng = np.random.default_rng(seed)
    transitions = np.where(rng.random((20, 20)) < sparsity, -np.inf, rng.normal(size=(20, 20)))
    emissions = rng.normal(scale=spread, size=(30, 20))
    dense = topology_of(transitions, np.zeros(20))
    sparse = topology_of(transitions, np.zeros(20))
    vars(sparse)["dense"] = None
    assert dense.dense is not None
    assert decode(dense, [emissions]).tolist() == decode(sparse, [emissions]).tolist()


def test_frames_are_settled_as_they_arrive_and_block_size_changes_nothing():
    topology = joint_topology(3)
    emissions = np.random.default_rng(0).normal(scale=4, size=(5_000, 8))
    decoder = Decoder(topology)
    settled = np.concatenate([decoder.push(block) for block in np.split(emissions, [0, 1, 1, 700, 701, 4_000])])
    assert len(settled) > 4_900
    assert [*settled, *decoder.finish()] == decode(topology, [emissions]).tolist()


def test_a_topology_that_would_read_out_of_bounds_is_refused():
    with pytest.raises(ValueError, match="does not exist"):
        Topology.from_arcs([0, 2], [1, 1], [0, 0], [0, 0])
    with pytest.raises(ValueError, match="one entry for each state"):
        Topology.from_arcs([0], [1], [0], [0, 0], emitters=[0, -1])
    with pytest.raises(ValueError, match="column"):
        decode(joint_topology(2), [np.zeros((3, 2))])
