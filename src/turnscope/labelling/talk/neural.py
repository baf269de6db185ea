"""What the default labellers of talk share: a network that runs both ways along each participant's segments."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from turnscope.engines.network import Floats, Network
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import STORED_AS, Labeller
from turnscope.labelling.marking import LABEL_TOLERANCE_SECONDS, find_stretches
from turnscope.labelling.sequences import Rows, runs
from turnscope.labelling.talk.context import FEATURE_NAMES, ContextFeatures
from turnscope.labelling.talk.fingerprints import seen_by_shipped_networks
from turnscope.labelling.talk.learning import BATCH_SEGMENTS, Schedule, TrainingSequence, learn
from turnscope.labelling.talk.segments import SEGMENT_SECONDS, Segments

_WEIGHTS_PREFIX = "network."
_SEGMENTS_PER_BLOCK = 2048  # keeps the network's buffers small
_EPOCHS = 12
_FEWEST_STEPS = 120
_LAUGHTER_DROPOUT = 0.2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NeuralLabeller(Labeller):
    """A labeller that starts from a shipped network and fine-tunes it, unless that would spoil its validation."""

    fine_tuning_schedule: ClassVar[Schedule]
    """How `fit` goes on from trained weights. Its steps are an upper limit: a little speech takes fewer."""
    scratch_schedule: ClassVar[Schedule]
    """The same, from random weights."""
    label_tolerance: ClassVar[float] = LABEL_TOLERANCE_SECONDS
    """Seconds by which a segment may lie outside its label."""

    from_scratch: bool = field(default=False, metadata={STORED_AS: None})
    """Whether the weights are random, and still wait for `fit`."""

    @property
    @abstractmethod
    def heads(self) -> tuple[int, ...]:
        """The number of classes in each head of the network."""

    @abstractmethod
    def targets(self, example: Example) -> Rows:
        """[segments, heads]: the true class, or -1 where it is not known."""

    @cached_property
    def network(self) -> Network:
        names = [name for name in self.arrays if name.startswith(_WEIGHTS_PREFIX)]
        return Network({name.removeprefix(_WEIGHTS_PREFIX): self.arrays[name] for name in names})

    def with_network(self, network: Network) -> Self:
        """The same labeller with other weights."""
        weights = {_WEIGHTS_PREFIX + name: array for name, array in network.weights.items()}
        return replace(self, arrays={**self.arrays, **weights})

    def random_network(self, width: int, blocks: int) -> Network:
        """An untrained network with this labeller's inputs and heads."""
        rng = np.random.default_rng(0)
        return Network.random(len(FEATURE_NAMES), width, blocks, sum(self.heads), rng, two_way=True, pools=False)

    def get_feature_names_out(self) -> tuple[str, ...]:
        """The names of the network's inputs for each segment."""
        return FEATURE_NAMES

    def configure(self, examples: Sequence[Example]) -> Self:
        """Start from random weights if the shipped ones were trained on any example, since each may be held out."""
        if not any(seen_by_shipped_networks(example.talk) for example in examples):
            return self
        width = len(self.network.weights["in_bias"])
        return replace(self.with_network(self.random_network(width, self.network.blocks)), from_scratch=True)

    def label_indices(self, example: Example) -> Rows:
        """The index of the example's label that each segment lies in, or -1."""
        segments = segments_of(example)
        return find_stretches(
            example.labels, example.talk.participants, segments.rows, segments.middles, self.label_tolerance
        )

    def training_sequence(self, example: Example) -> TrainingSequence:
        """The network's inputs and targets for an example."""
        return TrainingSequence(example.features(ContextFeatures).inputs(), self.targets(example))

    def fit(self, examples: Sequence[Example]) -> Self:
        sequences = map(self.training_sequence, self._augmented(examples))
        network = learn(self.network, sequences, self.heads, self._schedule(examples))
        return replace(self.with_network(network), from_scratch=False)

    def _schedule(self, examples: Sequence[Example]) -> Schedule:
        """The schedule, cut down to the amount of speech."""
        schedule = self.scratch_schedule if self.from_scratch else self.fine_tuning_schedule
        seconds = sum(spans.duration for example in examples for spans in example.talk.speech.values())
        segments = seconds / SEGMENT_SECONDS
        steps = int(np.clip(_EPOCHS * segments / BATCH_SEGMENTS, _FEWEST_STEPS, schedule.steps))
        return replace(schedule, steps=steps, pool_size=min(2 * len(examples), schedule.pool_size))

    def _augmented(self, examples: Sequence[Example]) -> Iterator[Example]:
        """The examples over and over, at times without laughter, so that the model stays fit for input without it."""
        rng = np.random.default_rng(0)
        for index in itertools.cycle(rng.permutation(len(examples))):
            example = examples[index]
            if example.talk.laughter and rng.random() < _LAUGHTER_DROPOUT:
                without_laughter = Example(replace(example.talk, laughter=None), example.labels)
                if not self.why_unavailable(without_laughter):
                    example = without_laughter
            yield example

    def decision_function(self, example: Example) -> Floats:
        """[segments, outputs]: the network's logits. Labellers with the same weights run it only once."""
        return example.cached(self._weights_key, lambda: self._logits(example.features(ContextFeatures)))

    @cached_property
    def _weights_key(self) -> bytes:
        return b"".join(array.tobytes() for array in self.network.weights.values())

    def _logits(self, features: ContextFeatures) -> Floats:
        """Run the network over each participant in blocks, with enough context on both sides to hide the joins."""
        network = self.network
        blocks = []
        for first, last in runs(features.segments.rows):
            for start in range(first, last, _SEGMENTS_PER_BLOCK):
                end = min(last, start + _SEGMENTS_PER_BLOCK)
                context = slice(max(first, start - network.receptive_field), min(last, end + network.receptive_field))
                logits = network.run(features.inputs(context)[None], network.start(1))[0]
                blocks.append(logits[0, start - context.start : end - context.start])
        return np.concatenate(blocks)


def segments_of(example: Example) -> Segments:
    """The segments that the networks label in an example."""
    return example.features(ContextFeatures).segments
