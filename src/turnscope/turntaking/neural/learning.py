"""Fitting the network to chronograms."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from turnscope.engines.network import Floats, Network, Weights
from turnscope.engines.optimiser import optimise
from turnscope.engines.regression import sigmoid
from turnscope.turntaking.base import Frames
from turnscope.turntaking.neural.history import all_inputs, style_for
from turnscope.turntaking.neural.outputs import chosen, laughter_outputs, speech_outputs

_CELLS = 2048  # participants times frames in one piece of a batch
_PIECES = 4
_USES = 12
_LAUGHTER_WEIGHT = 0.5
_LONGEST = 18_000  # frames in an example
_PASSES, _MOST_STEPS, _GENTLE_RATE = 4, 5000, 5e-4


@dataclass(frozen=True)
class Example:
    frames: Frames
    inputs: Floats

    @classmethod
    def of(cls, frames: Frames, style: int = 0) -> Example:
        return cls(frames, all_inputs(frames.speech, frames.laughter, style))


def learn(network: Network, examples: Iterator[Example], steps: int, rate: float, rng: np.random.Generator) -> Network:
    """Minimise the cross-entropy of the next frame, on pieces of `examples`."""

    def gradients(current: Network) -> Weights:
        parts = [_piece_gradients(current, next(examples), rng) for _ in range(_PIECES)]
        return {name: np.sum([part[name] for part in parts], axis=0) for name in parts[0]}

    return optimise(network, gradients, steps, rate)


def adapt(network: Network, talks: list[Frames]) -> Network:
    """Train gently on `talks`, for a time that grows with their size."""
    rng = np.random.default_rng(0)
    pieces = [
        frames.part(start, start + _LONGEST) for frames in talks for start in range(0, len(frames.times), _LONGEST)
    ]
    sizes = np.array([np.count_nonzero(piece.continues[1:]) * len(piece.names) for piece in pieces])
    chosen_pieces = (pieces[rng.choice(len(pieces), p=sizes / sizes.sum())] for _ in itertools.count())
    # Some are shown as they will be sampled, so that samples take after the new data too.
    fresh = (Example.of(piece, style_for(len(piece.names)) * (rng.random() < 0.3)) for piece in chosen_pieces)
    steps = int(np.clip(_PASSES * sizes.sum() / (_CELLS * _PIECES), 10, _MOST_STEPS))
    uses = max(_USES, int(sizes.mean()) // _CELLS)  # an example of many people costs more to make
    return learn(network, drawn(fresh, min(2 * len(pieces), 32), rng, uses), steps, _GENTLE_RATE, rng)


def drawn(fresh: Iterator[Example], pool_size: int, rng: np.random.Generator, uses: int = _USES) -> Iterator[Example]:
    """Examples from a pool that slowly renews itself, since making one costs more than learning from a piece of it."""
    pool = list(itertools.islice(fresh, pool_size))
    for new in fresh:
        pool = [*pool[1:], new]
        yield from (pool[index] for index in rng.integers(pool_size, size=uses))


def _piece_gradients(network: Network, example: Example, rng: np.random.Generator) -> Weights:
    frames = example.frames
    participants, total = frames.speech.shape
    length = max(_CELLS // participants, 3 * network.reach)
    start = int(rng.integers(-length // 2, max(1, total - 1 - length // 2)))
    first, last = max(0, start - network.reach), min(total - 1, max(start + length, 1))
    now, then = np.s_[:, first:last], np.s_[:, first + 1 : last + 1]
    # The frames before `start` only fill the network's memory.
    scored = frames.continues[first + 1 : last + 1] & (np.arange(first, last) >= start)
    targets = [(speech_outputs(frames.speech[now], frames.speech[then]), frames.speech[then], scored * 1.0)]
    if frames.laughter is not None:
        weight = _LAUGHTER_WEIGHT * (scored & ~frames.speech[then])
        targets.append((laughter_outputs(frames.laughter[now]), frames.laughter[then], weight))

    def slope(outputs: Floats) -> Floats:
        result = np.zeros_like(outputs)
        for which, truth, weight in targets:
            error = (sigmoid(chosen(outputs, which)) - truth) * weight / (_CELLS * _PIECES)
            np.put_along_axis(result, which[..., None], error[..., None], axis=-1)
        return result

    return network.gradients(np.ascontiguousarray(example.inputs[now]), slope)
