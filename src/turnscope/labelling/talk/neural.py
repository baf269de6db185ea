"""What the default labellers of talk share: a two-way network along each participant's cells."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from turnscope.engines.network import Floats, Network
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.marking import NEAR, marking
from turnscope.labelling.sequences import Rows, runs
from turnscope.labelling.talk.context import ContextFeatures
from turnscope.labelling.talk.learning import BATCH, Schedule, TrainingSequence, learn
from turnscope.labelling.talk.segments import LENGTH, Segments

_PREFIX = "network."
_BLOCK = 2048  # cells that are run at once
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 12, 120, 2000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NeuralLabeller(Labeller):
    adapting: ClassVar[Schedule]
    """How `fit` goes on from the weights that it has. Its steps follow the amount of talk."""

    @property
    @abstractmethod
    def heads(self) -> tuple[int, ...]: ...

    @abstractmethod
    def targets(self, case: Example, marks: Rows) -> Rows:
        """[cells, heads], given the label that each cell lies in."""

    @cached_property
    def network(self) -> Network:
        return Network({name[len(_PREFIX) :]: array for name, array in self.arrays.items() if name.startswith(_PREFIX)})

    def with_network(self, network: Network) -> Self:
        return replace(
            self, arrays={**self.arrays, **{_PREFIX + name: array for name, array in network.weights.items()}}
        )

    def marks(self, case: Example, near: float = NEAR) -> Rows:
        cells = segments_of(case)
        return marking(case.labels, case.talk.participants, cells.rows, cells.middles, near)

    def training_sequence(self, case: Example) -> TrainingSequence:
        return TrainingSequence(case.features(ContextFeatures).inputs(), self.targets(case, self.marks(case)))

    def fit(self, cases: Sequence[Example]) -> Self:
        cells = sum(spans.duration for case in cases for spans in case.talk.speech.values()) / LENGTH
        steps = int(np.clip(_PASSES * cells / BATCH, _FEWEST_STEPS, _MOST_STEPS))
        schedule = replace(self.adapting, steps=steps, pool=min(2 * len(cases), self.adapting.pool))
        return self.with_network(
            learn(self.network, map(self.training_sequence, self._varied(cases)), self.heads, schedule)
        )

    def _varied(self, cases: Sequence[Example]) -> Iterator[Example]:
        """Round and round, now and then without laughter, so that the model stays fit for input that has none."""
        rng = np.random.default_rng(0)
        for index in itertools.cycle(rng.permutation(len(cases))):
            plain = Example(replace(cases[index].talk, laughter=None), cases[index].labels)
            yield (
                plain
                if cases[index].talk.laughter and rng.random() < 0.2 and not self.why_unavailable(plain)
                else cases[index]
            )

    def decision_function(self, case: Example) -> Floats:
        """[cells, outputs]. Labellers with the same network run it once."""
        return case.cached(self._fingerprint, lambda: self._outputs(case.features(ContextFeatures)))

    @cached_property
    def _fingerprint(self) -> bytes:
        return b"".join(array.tobytes() for array in self.network.weights.values())

    def _outputs(self, around: ContextFeatures) -> Floats:
        network = self.network
        cells, found = around.cells, []
        for first, last in runs(cells.rows):
            for start in range(first, last, _BLOCK):
                low, end = max(first, start - network.reach), min(last, start + _BLOCK)
                inputs = around.inputs(slice(low, min(last, end + network.reach)))
                found.append(network.run(inputs[None], network.start(1))[0][0, start - low : end - low])
        return np.concatenate(found)


def segments_of(case: Example) -> Segments:
    return case.features(ContextFeatures).cells
