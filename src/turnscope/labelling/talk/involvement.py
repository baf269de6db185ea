"""The network that the default labellers of humour and of hot spots share.

It has two yes-or-no heads: whether a segment is part of an attempt to amuse, and whether it is involved speech. Each
labeller trains its own head, and turns the logits into probabilities of spans or windows by a logistic regression.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from turnscope.engines.network import Floats, Network
from turnscope.engines.regression import logistic_regression
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.talk.learning import Schedule
from turnscope.labelling.talk.neural import NeuralLabeller

HUMOUR_HEAD = 0
INVOLVEMENT_HEAD = 1

_INITIAL_LOGIT_OF_NO = 4  # both behaviours are rare
_PRIOR_PRECISION = 10.0


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InvolvementLabeller(NeuralLabeller):
    """The base class of the humour and hot-spot labellers."""

    fine_tuning_schedule = Schedule(steps=2000, learning_rate=1e-3, dropout=0.3, weight_decay=0.1, balance=0.5)
    scratch_schedule = Schedule(steps=2000, learning_rate=5e-3, dropout=0.4, weight_decay=0.3, balance=0.35)
    label_tolerance = 0.0
    head: ClassVar[int]
    """The head that this labeller's labels train."""

    @property
    def heads(self) -> tuple[int, ...]:
        return 2, 2

    def random_network(self, width: int, blocks: int) -> Network:
        network = super().random_network(width, blocks)
        network.weights["out_bias"][::2] = _INITIAL_LOGIT_OF_NO
        return network

    def targets(self, example: Example) -> Rows:
        is_labelled = self.label_indices(example) >= 0
        targets = np.full((len(is_labelled), len(self.heads)), -1)
        targets[:, self.head] = is_labelled
        return targets

    def with_regression(self, name: str, inputs: Array, truth: Array) -> Self:
        """Refit the logistic regression whose weights are the array `name`, with its present weights as the prior."""
        prior = self.arrays.get(name, np.zeros(inputs.shape[1]))
        weights = logistic_regression(inputs, truth.astype(np.float64), np.ones(len(truth)), prior, _PRIOR_PRECISION)
        return replace(self, arrays={**self.arrays, name: weights})

    def without_regressions(self, names: Iterable[str]) -> Self:
        """Set these regressions' weights to zero, so that nothing of what they were fitted to remains as a prior."""
        zeros = {name: np.zeros_like(self.arrays[name]) for name in names}
        return replace(self, arrays={**self.arrays, **zeros})


def head_logits(outputs: Floats, head: int) -> Array:
    """Each segment's log odds of "yes" in one head."""
    return np.asarray(outputs[:, 2 * head + 1] - outputs[:, 2 * head], np.float64)
