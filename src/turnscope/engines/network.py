"""The one network: dilated convolutions in time, and pooling between participants. It is causal, or looks both ways.

Every participant has the same weights, and sees the others only through their maximum, so neither their number nor
their order is built in. It is small enough that NumPy both runs and trains it.

In terms of the weights' names, which model files hold, it computes for each participant and frame `t`:

    state = inputs @ in + in_bias
    for each residual block, with its own dilation d:
        hidden = relu(state[t] @ now + state[t - d] @ past + state[t + d] @ future + pooled @ pool + bias)
        state += hidden @ back
    outputs = relu(state) @ out + out_bias

`pooled` is the maximum of `state[t]` over the participants. A network may lack `future`, `pool` or both.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError

type Floats = NDArray[np.float32]
type Weights = dict[str, Floats]
type Memory = Sequence[Floats]
"""For each block, the `past` terms that its last frames pass on to later ones: [participants, dilation, width]."""

_MAX_BLOCKS = 12
_MAX_WEIGHT = 100
"""A weight of this size or more is taken for damage."""
_TWO_WAY_CYCLE = 6
"""In a network that looks both ways, the dilations start again from one after this many blocks."""

_INITIAL_GAINS = {"in": 0.8, "now": 0.8, "past": 0.8, "future": 0.8, "pool": 0.3, "back": 0.3, "out": 0.3}
"""A random matrix's standard deviation, times the root of its number of inputs. Biases start at zero."""


class _BlockActivations(NamedTuple):
    state: Floats
    """The block's input."""
    pooled: Floats
    hidden: Floats


@dataclass
class _Tape:
    """What back-propagation needs from the forward pass."""

    blocks: list[_BlockActivations] = field(default_factory=list)
    final_state: Floats = field(init=False)


@dataclass(frozen=True, eq=False)
class Network:
    """A network's weights, and its forward and backward passes. Arrays are [participants, frames, channels].

    Raises:
        InputError: The weights do not make a network.
    """

    weights: Mapping[str, Floats]

    def __post_init__(self) -> None:
        if not self._has_valid_shapes() or not all(map(_has_valid_values, self.weights.values())):
            raise InputError("the network's weights are missing or damaged")

    def _has_valid_shapes(self) -> bool:
        try:
            inputs, width = self.weights["in"].shape
            _, outputs = self.weights["out"].shape
            expected = _weight_shapes(inputs, width, self.blocks, outputs, self.two_way, self.pools)
        except KeyError, TypeError, ValueError:
            return False
        actual = {name: array.shape for name, array in self.weights.items()}
        return actual == expected and self.blocks <= _MAX_BLOCKS

    @classmethod
    def random(
        cls,
        inputs: int,
        width: int,
        blocks: int,
        outputs: int,
        rng: np.random.Generator,
        two_way: bool = False,
        pools: bool = True,
    ) -> Network:
        """Make an untrained network.

        Args:
            inputs: The number of input features.
            width: The number of channels in each block.
            blocks: The number of residual blocks. Block `n` looks `2 ** n` frames back.
            outputs: The number of output channels.
            rng: The source of the weights.
            two_way: Whether each block looks as far ahead as it looks back.
            pools: Whether the participants see each other.
        """
        weights = {}
        for name, shape in _weight_shapes(inputs, width, blocks, outputs, two_way, pools).items():
            deviation = _INITIAL_GAINS[name] / np.sqrt(shape[-2]) if name in _INITIAL_GAINS else 0
            weights[name] = (rng.standard_normal(shape) * deviation).astype(np.float32)
        return cls(weights)

    @property
    def blocks(self) -> int:
        """The number of residual blocks."""
        return len(self.weights["now"])

    @property
    def two_way(self) -> bool:
        """Whether outputs depend on later frames too."""
        return "future" in self.weights

    @property
    def pools(self) -> bool:
        """Whether the participants see each other."""
        return "pool" in self.weights

    @property
    def dilations(self) -> list[int]:
        """How many frames away each block looks."""
        if self.two_way:
            return [2 ** (block % _TWO_WAY_CYCLE) for block in range(self.blocks)]
        return [2**block for block in range(self.blocks)]

    @property
    def receptive_field(self) -> int:
        """How many earlier frames an output depends on, and if it looks both ways, how many later ones."""
        return sum(self.dilations)

    def start(self, participants: int) -> Memory:
        """Return the memory before the first frame."""
        width = len(self.weights["in_bias"])
        dtype = self.weights["in"].dtype
        return [np.zeros((participants, dilation, width), dtype) for dilation in self.dilations]

    def run(self, inputs: Floats, memory: Memory) -> tuple[Floats, Memory]:
        """Return the outputs for the next frames, and the memory after them.

        A causal network can be run along a recording in blocks of any length, each with the last one's memory.
        """
        return self._forward(inputs, memory, tape=None)

    def _forward(self, inputs: Floats, memory: Memory, tape: _Tape | None) -> tuple[Floats, Memory]:
        weights = self.weights
        participants, frames, _ = inputs.shape
        width = len(weights["in_bias"])
        # Three buffers serve every block: fresh memory would cost as much as the arithmetic.
        buffers = np.empty((3, participants, frames, width), weights["in"].dtype)
        state, hidden, term = buffers
        # The same buffers with a row for each participant and frame, so that each product is one call.
        state_rows, hidden_rows, term_rows = buffers.reshape(3, -1, width)
        zeros = np.zeros_like(state[0])  # NumPy is several times slower against a scalar or a short row

        np.matmul(inputs.reshape(len(state_rows), -1), weights["in"], out=state_rows)
        state += zeros + weights["in_bias"]
        next_memory = []
        for block, carried in enumerate(memory):
            dilation = carried.shape[1]
            np.matmul(state_rows, weights["now"][block], out=hidden_rows)
            if self.pools:
                pooled = state.max(axis=0)
                hidden += pooled @ weights["pool"][block] + weights["bias"][block]
            else:
                pooled = zeros
                hidden += zeros + weights["bias"][block]

            np.matmul(state_rows, weights["past"][block], out=term_rows)
            hidden[:, :dilation] += carried[:, :frames]
            hidden[:, dilation:] += term[:, :-dilation]
            next_memory.append(np.concatenate([carried[:, frames:], term[:, -dilation:]], axis=1))
            if self.two_way:
                np.matmul(state_rows, weights["future"][block], out=term_rows)
                hidden[:, :-dilation] += term[:, dilation:]

            np.maximum(hidden, zeros, out=hidden)
            if tape is not None:
                tape.blocks.append(_BlockActivations(state.copy(), pooled, hidden.copy()))
            np.matmul(hidden_rows, weights["back"][block], out=term_rows)
            state += term

        np.maximum(state, zeros, out=state)
        if tape is not None:
            tape.final_state = state
        return _project(state, weights["out"]) + weights["out_bias"], next_memory

    def gradients(self, inputs: Floats, loss_gradient: Callable[[Floats], Floats]) -> Weights:
        """Return the gradient of a loss with respect to each array of weights, by back-propagation.

        Args:
            inputs: [participants, frames, features], run from an empty memory.
            loss_gradient: Takes the outputs, and gives the gradient of the loss with respect to them.
        """
        tape = _Tape()
        outputs, _ = self._forward(inputs, self.start(len(inputs)), tape)
        output_gradient = loss_gradient(outputs)

        gradients = {name: np.empty_like(array) for name, array in self.weights.items()}
        gradients["out"] = _matrix_gradient(tape.final_state, output_gradient)
        gradients["out_bias"] = output_gradient.sum(axis=(0, 1))
        state_gradient = _project(output_gradient, self.weights["out"].T) * (tape.final_state > 0)
        for block in reversed(range(self.blocks)):
            self._backpropagate_block(block, tape.blocks.pop(), state_gradient, gradients)
        gradients["in"] = _matrix_gradient(inputs, state_gradient)
        gradients["in_bias"] = state_gradient.sum(axis=(0, 1))
        return gradients

    def _backpropagate_block(
        self, block: int, activations: _BlockActivations, state_gradient: Floats, gradients: Weights
    ) -> None:
        """Fill in one block's `gradients`, and carry `state_gradient` in place from its output to its input."""
        weights = self.weights
        state, pooled, hidden = activations
        dilation = self.dilations[block]

        gradients["back"][block] = _matrix_gradient(hidden, state_gradient)
        hidden_gradient = _project(state_gradient, weights["back"][block].T)
        hidden_gradient *= hidden > 0

        frame_gradient = hidden_gradient.sum(axis=0)
        gradients["bias"][block] = frame_gradient.sum(axis=0)
        if self.pools:
            gradients["pool"][block] = pooled.T @ frame_gradient
            # Participants who tie for the maximum share its gradient equally.
            shares = (state == pooled).astype(state.dtype)
            shares *= frame_gradient @ weights["pool"][block].T / shares.sum(axis=0)
            state_gradient += shares

        gradients["now"][block] = _matrix_gradient(state, hidden_gradient)
        state_gradient += _project(hidden_gradient, weights["now"][block].T)

        shifted = np.zeros_like(hidden_gradient)
        shifted[:, :-dilation] = hidden_gradient[:, dilation:]
        gradients["past"][block] = _matrix_gradient(state, shifted)
        state_gradient += _project(shifted, weights["past"][block].T)

        if self.two_way:
            shifted[:, :dilation] = 0
            shifted[:, dilation:] = hidden_gradient[:, :-dilation]
            gradients["future"][block] = _matrix_gradient(state, shifted)
            state_gradient += _project(shifted, weights["future"][block].T)


def _weight_shapes(
    inputs: int, width: int, blocks: int, outputs: int, two_way: bool, pools: bool
) -> dict[str, tuple[int, ...]]:
    """Return the shape of each array, in the order in which they are drawn and stored."""
    block_matrices = (blocks, width, width)
    shapes = {
        "in": (inputs, width),
        "in_bias": (width,),
        "now": block_matrices,
        "past": block_matrices,
        "pool": block_matrices,
        "back": block_matrices,
        "future": block_matrices,
        "bias": (blocks, width),
        "out": (width, outputs),
        "out_bias": (outputs,),
    }
    if not pools:
        del shapes["pool"]
    if not two_way:
        del shapes["future"]
    return shapes


def _has_valid_values(array: Floats) -> bool:
    return array.dtype.kind == "f" and bool((abs(array) < _MAX_WEIGHT).all())


def _project(values: Floats, matrix: Floats) -> Floats:
    """Return `values @ matrix` from one product for all participants, which is much faster than one for each."""
    rows = values.reshape(-1, values.shape[-1])
    return (rows @ matrix).reshape(*values.shape[:-1], -1)


def _matrix_gradient(inputs: Floats, output_gradient: Floats) -> Floats:
    """Return the gradient of the matrix in `inputs @ matrix`, summed over participants and frames."""
    return inputs.reshape(-1, inputs.shape[-1]).T @ output_gradient.reshape(-1, output_gradient.shape[-1])
