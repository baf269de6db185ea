"""The default labellers of attempts to amuse and of hot spots, whose network tells for each cell the odds of both."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from turnscope.engines.network import Floats
from turnscope.engines.regression import logistic_regression
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.talk.learning import Schedule
from turnscope.labelling.talk.neural import NeuralLabeller

JOKING, INVOLVED = 0, 1


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InvolvementNetwork(NeuralLabeller):
    adapting = Schedule(0, 1e-3, dropout=0.3, decay=0.1, balance=0.5)
    head: ClassVar[int]

    @property
    def heads(self) -> tuple[int, ...]:
        return 2, 2

    def marks(self, case: Example, near: float = 0.0) -> Rows:
        return super().marks(case, near)

    def targets(self, case: Example, marks: Rows) -> Rows:
        return np.where(np.arange(2) == self.head, marks[:, None] >= 0, -1)

    def _refitted(self, name: str, inputs: Array, truth: Array) -> dict[str, Array]:
        """Logistic weights, drawn towards those that the model has."""
        prior = self.arrays.get(name, np.zeros(inputs.shape[1]))
        return {name: logistic_regression(inputs, truth * 1.0, np.ones(len(truth)), prior, 10.0)}


def head_logits(outputs: Floats, head: int) -> Array:
    return np.asarray(outputs[:, 2 * head + 1] - outputs[:, 2 * head], np.float64)
