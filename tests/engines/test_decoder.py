import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnscope.detection.hmm.detector import HMMDetector
from turnscope.detection.hmm.topology import product
from turnscope.engines.decoder import Decoder, Topology, decode


def joint_topology(participants):
    return product(participants, (1, 1), (3, 3), HMMDetector()._mixtures.transitions).topology


def best_by_brute_force(initial, transitions, final, emissions):
    def score(path):
        path = np.array(path)
        steps = transitions[path[:-1], path[1:]].sum() + emissions[np.arange(len(path)), path].sum()
        return initial[path[0]] + steps + final[path[-1]]

    return score, max(map(score, itertools.product(range(len(initial)), repeat=len(emissions))))


@given(st.integers(0, 2**32), st.integers(1, 4), st.integers(1, 5), st.sampled_from([0, 0.3, 0.6]), st.integers(1, 5))
def test_decoder_equals_brute_force(seed, states, frames, sparsity, block):
    rng = np.random.default_rng(seed)

    def weights(*shape):
        return np.where(rng.random(shape) < sparsity / (3 - len(shape)), -np.inf, rng.normal(size=shape))

    initial, transitions, final = weights(states), weights(states, states), weights(states)
    emitters, emissions = rng.integers(3, size=states), rng.normal(size=(frames, 3))
    arcs = np.nonzero(np.isfinite(transitions))
    topology = Topology.from_arcs(*arcs, transitions[arcs], initial, final, emitters)
    blocks = [emissions[first : first + block] for first in range(0, frames, block)]

    score, best = best_by_brute_force(initial, transitions, final, emissions[:, emitters])
    if best == -np.inf:
        with pytest.raises(ValueError, match="no path"):
            decode(topology, blocks)
    else:
        assert score(decode(topology, blocks)) == pytest.approx(best)


@pytest.mark.parametrize(("participants", "frames"), [(1, 10), (2, 6), (3, 4)])
def test_joint_decoding_equals_brute_force(participants, frames):
    topology, count = joint_topology(participants), 2**participants
    transitions = np.full((count, count), -np.inf)
    transitions[topology.sources, np.repeat(np.arange(count), np.diff(topology.offsets))] = topology.weights
    emissions = np.random.default_rng(participants).normal(scale=8, size=(frames, count))
    score, best = best_by_brute_force(topology.initial, transitions, topology.final, emissions[:, topology.emitters])
    assert score(decode(topology, [emissions])) == pytest.approx(best)


@given(st.integers(0, 2**32), st.sampled_from([0, 0.3]), st.sampled_from([0.1, 5]))
def test_the_dense_loop_equals_the_sparse_one(seed, sparsity, spread):
    rng = np.random.default_rng(seed)
    arcs = np.nonzero(rng.random((20, 20)) >= sparsity)
    model, emissions = (*arcs, rng.normal(size=len(arcs[0])), np.zeros(20)), rng.normal(scale=spread, size=(30, 20))
    dense, sparse = Topology.from_arcs(*model), Topology.from_arcs(*model)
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
    with pytest.raises(ValueError, match="column"):
        decode(joint_topology(2), [np.zeros((3, 2))])
