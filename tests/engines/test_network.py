import numpy as np
import pytest

from turnscope.core.errors import InputError
from turnscope.engines.network import Network
from turnscope.engines.optimiser import optimise


def run(network, inputs):
    outputs, _ = network.run(inputs, network.start(len(inputs)))
    return outputs


def random_network(rng, two_way=False, pools=True):
    """In double precision, and with biases that are not zero."""
    shapes = Network.random(3, 8, 3, 2, rng, two_way, pools).weights
    return Network({name: rng.normal(0, 0.3, array.shape) for name, array in shapes.items()})


@pytest.mark.parametrize("two_way", [False, True])
@pytest.mark.parametrize("pools", [False, True])
def test_gradients_are_those_of_finite_differences(two_way, pools):
    rng = np.random.default_rng(0)
    network = random_network(rng, two_way, pools)
    inputs = rng.normal(size=(3, 12, 3))
    target = rng.normal(size=(3, 12, 2))

    def loss(name, change):
        changed = Network(network.weights | {name: network.weights[name] + change})
        return np.square(run(changed, inputs) - target).sum() / 2

    gradients = network.gradients(inputs, lambda outputs: outputs - target)
    assert gradients.keys() == network.weights.keys()
    for name, gradient in gradients.items():
        change = rng.normal(size=gradient.shape) * 1e-7
        assert np.vdot(gradient, change) == pytest.approx((loss(name, change) - loss(name, -change)) / 2, rel=1e-4)


@pytest.mark.parametrize("two_way", [False, True])
def test_a_frame_affects_exactly_the_outputs_within_reach(two_way):
    rng = np.random.default_rng(0)
    network = random_network(rng, two_way)
    inputs = rng.normal(size=(2, 40, 3))
    changed = inputs.copy()
    changed[:, 20] += 3
    affected = np.flatnonzero((run(network, inputs) != run(network, changed)).any(axis=(0, 2)))
    first = 20 - network.receptive_field if two_way else 20
    assert affected.tolist() == list(range(first, 20 + network.receptive_field + 1))


def test_memory_carries_a_causal_network_from_block_to_block():
    rng = np.random.default_rng(0)
    network = random_network(rng)
    inputs = rng.normal(size=(2, 30, 3))
    memory = network.start(2)
    parts = []
    for block in np.split(inputs, [1, 3, 20], axis=1):
        outputs, memory = network.run(block, memory)
        parts.append(outputs)
    assert np.concatenate(parts, axis=1) == pytest.approx(run(network, inputs))


@pytest.mark.parametrize(
    "damage",
    [{"now": np.zeros(())}, {"in": np.zeros(3)}, {"out_bias": np.full(2, np.nan)}, {"extra": np.zeros(1)}],
)
def test_damaged_weights_are_refused(damage):
    weights = random_network(np.random.default_rng(0)).weights
    with pytest.raises(InputError, match="missing or damaged"):
        Network(weights | damage)


@pytest.mark.parametrize("orthogonal", [False, True])
def test_the_optimiser_learns_a_delay_and_leaves_its_start_alone(orthogonal):
    rng = np.random.default_rng(0)
    start = Network.random(1, 8, 2, 1, rng)
    inputs = rng.normal(size=(2, 200, 1)).astype(np.float32)
    target = np.pad(inputs, ((0, 0), (2, 0), (0, 0)))[:, :-2]

    def gradients(network):
        return network.gradients(inputs, lambda outputs: (outputs - target) / target.size)

    trained = optimise(start, gradients, steps=200, rate=0.02, orthogonal=orthogonal)
    assert np.square(run(trained, inputs) - target).mean() < 0.02
    assert np.square(run(start, inputs) - target).mean() > 0.5
