"""The one network: dilated convolutions in time, and pooling between participants. Causal, or looking both ways.

Every participant has the same weights, and sees the others only through their maximum, so neither their number nor
their order is built in. It is small enough that NumPy both runs and trains it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError

Floats = NDArray[np.float32]
Weights = dict[str, Floats]
Memory = Sequence[Floats]
"""For each block, what its last frames pass on to later ones: [participants, dilation, width]."""

_MOST_BLOCKS = 12


@dataclass(frozen=True, eq=False)
class Network:
    """Arrays are [participants, frames, channels].

    Block `n` looks `2 ** n` frames back. In a network with `future` weights it looks as far ahead too, and the
    distances start again from one after six blocks. Without `pool` weights the rows do not see each other.
    """

    weights: Mapping[str, Floats]

    def __post_init__(self) -> None:
        try:
            (inputs, width), (_, outputs) = self.weights["in"].shape, self.weights["out"].shape
            expected = _shapes(inputs, width, self.blocks, outputs, self.two_way, self.pools)
        except KeyError, ValueError:
            expected = {"": ()}
        fits = expected == {name: array.shape for name, array in self.weights.items()} and self.blocks <= _MOST_BLOCKS
        if not fits or not all(array.dtype.kind == "f" and (abs(array) < 100).all() for array in self.weights.values()):
            raise InputError("the network's weights are missing or damaged")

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
        weights = {}
        for name, shape in _shapes(inputs, width, blocks, outputs, two_way, pools).items():
            scale = 0 if len(shape) == 1 else (0.3 if name in ("back", "pool", "out") else 0.8) / np.sqrt(shape[-2])
            weights[name] = (rng.standard_normal(shape) * (0 if name == "bias" else scale)).astype(np.float32)
        return cls(weights)

    @property
    def blocks(self) -> int:
        return len(self.weights["now"])

    @property
    def two_way(self) -> bool:
        return "future" in self.weights

    @property
    def pools(self) -> bool:
        return "pool" in self.weights

    @property
    def dilations(self) -> list[int]:
        return [2 ** (block % 6 if self.two_way else block) for block in range(self.blocks)]

    @property
    def reach(self) -> int:
        """How many earlier frames an output depends on, and if it looks both ways, how many later ones."""
        return sum(self.dilations)

    def start(self, participants: int) -> Memory:
        width, kind = len(self.weights["in_bias"]), self.weights["in"].dtype
        return [np.zeros((participants, dilation, width), kind) for dilation in self.dilations]

    def run(self, inputs: Floats, memory: Memory, tape: list[Floats] | None = None) -> tuple[Floats, Memory]:
        """The outputs for the next frames, and the memory after them. `tape` collects what `gradients` needs."""
        w, frames, kept = self.weights, inputs.shape[1], []
        # Three buffers serve every block: fresh memory would cost as much as the arithmetic.
        work = np.empty((3, len(inputs), frames, len(w["in_bias"])), w["in"].dtype)
        state, hidden, spare = work
        state_rows, hidden_rows, spare_rows = work.reshape(3, -1, work.shape[-1])
        zeros = np.zeros_like(state[0])  # NumPy is several times slower against a scalar
        np.matmul(inputs.reshape(len(state_rows), -1), w["in"], out=state_rows)
        state += zeros + w["in_bias"]
        for block, earlier in enumerate(memory):
            pooled, delay = state.max(axis=0) if self.pools else zeros, earlier.shape[1]
            np.matmul(state_rows, w["now"][block], out=hidden_rows)
            np.matmul(state_rows, w["past"][block], out=spare_rows)
            hidden += (pooled @ w["pool"][block] if self.pools else zeros) + w["bias"][block]
            hidden[:, :delay] += earlier[:, :frames]
            hidden[:, delay:] += spare[:, :-delay]
            kept.append(np.concatenate([earlier[:, frames:], spare[:, -delay:]], axis=1))
            if self.two_way:
                np.matmul(state_rows, w["future"][block], out=spare_rows)
                hidden[:, :-delay] += spare[:, delay:]
            np.maximum(hidden, zeros, out=hidden)
            if tape is not None:
                tape += (state.copy(), pooled, hidden.copy())
            np.matmul(hidden_rows, w["back"][block], out=spare_rows)
            state += spare
        np.maximum(state, zeros, out=state)
        if tape is not None:
            tape.append(state)
        return _times(state, w["out"]) + w["out_bias"], kept

    def gradients(self, inputs: Floats, slope: Callable[[Floats], Floats]) -> Weights:
        """The gradient of a loss, given its `slope` with respect to the outputs for `inputs`."""
        w, tape = self.weights, list[Floats]()
        outer = slope(self.run(inputs, self.start(len(inputs)), tape)[0])
        last = tape.pop()
        found = {name: np.empty_like(array) for name, array in w.items()}
        found["out"], found["out_bias"] = _products(last, outer), outer.sum(axis=(0, 1))
        outer = _times(outer, w["out"].T) * (last > 0)
        for block in reversed(range(self.blocks)):
            hidden, pooled, state = tape.pop(), tape.pop(), tape.pop()
            inner = _times(outer, w["back"][block].T)
            inner *= hidden > 0
            shared, delayed, delay = inner.sum(axis=0), np.zeros_like(inner), self.dilations[block]
            delayed[:, :-delay] = inner[:, delay:]
            found["back"][block] = _products(hidden, outer)
            found["now"][block], found["past"][block] = _products(state, inner), _products(state, delayed)
            found["bias"][block] = shared.sum(axis=0)
            if self.pools:
                found["pool"][block] = pooled.T @ shared
                largest = (state == pooled).astype(state.dtype)
                largest *= shared @ w["pool"][block].T / largest.sum(axis=0)
                outer += largest
            outer += _times(inner, w["now"][block].T)
            outer += _times(delayed, w["past"][block].T)
            if self.two_way:
                delayed[:, :delay], delayed[:, delay:] = 0, inner[:, :-delay]
                found["future"][block] = _products(state, delayed)
                outer += _times(delayed, w["future"][block].T)
        found["in"], found["in_bias"] = _products(inputs, outer), outer.sum(axis=(0, 1))
        return found


def _shapes(
    inputs: int, width: int, blocks: int, outputs: int, two_way: bool, pools: bool
) -> dict[str, tuple[int, ...]]:
    return {
        "in": (inputs, width),
        "in_bias": (width,),
        **dict.fromkeys(("now", "past", *["pool"] * pools, "back", *["future"] * two_way), (blocks, width, width)),
        "bias": (blocks, width),
        "out": (width, outputs),
        "out_bias": (outputs,),
    }


def _times(rows: Floats, matrix: Floats) -> Floats:
    """One matrix product for all participants, which is much faster than one for each."""
    return (rows.reshape(-1, rows.shape[-1]) @ matrix).reshape(*rows.shape[:-1], -1)


def _products(left: Floats, right: Floats) -> Floats:
    return left.reshape(-1, left.shape[-1]).T @ right.reshape(-1, right.shape[-1])
