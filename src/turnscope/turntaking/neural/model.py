"""The causal network as a turn-taking model."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self, cast

import numpy as np

from turnscope.core.errors import InputError
from turnscope.engines.network import Network
from turnscope.engines.regression import log_bernoulli
from turnscope.models.modelfile import Arrays, Settings
from turnscope.models.registry import shipped_model
from turnscope.turntaking.base import Floats, Frames, States, TurnTakingModel
from turnscope.turntaking.neural.history import INPUTS
from turnscope.turntaking.neural.outputs import OUTPUTS, select_logits, speech_heads
from turnscope.turntaking.neural.stream import Stream


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Neural(TurnTakingModel):
    """A causal convolutional network that predicts each frame from everyone's speech and laughter before it.

    It is the default model, and is not in the thesis. It takes any number of participants, in any order. `score`
    gives the probability of the speech alone, and `sample` draws laughter too. `fit` goes on training from the
    present weights, so that little data moves them little.

    Args:
        network: The weights. By default they are the shipped ones.
        step: The frame step in seconds. The shipped weights were trained at 0.1.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed.

    Examples:
        >>> talk = ts.simulate(3, 60, seed=0)
        >>> adapted = ts.Neural().fit([talk])
        >>> ts.perplexity(talk, adapted).perplexity < ts.perplexity(talk, ts.Neural()).perplexity
        True
    """

    kind = "neural"
    network: Network | None = field(default=None, repr=False)
    """The weights, or None for the shipped ones."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network is None:
            return
        weights = self.network.weights
        if len(weights["in"]) != INPUTS or len(weights["out_bias"]) != OUTPUTS:
            raise InputError("the network's weights are not those of a turn-taking model")

    @property
    def _network(self) -> Network:
        return self.network or shipped_model("neural", Neural)._network

    @property
    def models_laughter(self) -> bool:
        return True

    @property
    def arrays(self) -> Arrays:
        return self._network.weights

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        return cls(network=Network(arrays), **cls._parse_settings(settings))

    def fit_frames(self, talks: list[Frames]) -> Self:
        from turnscope.turntaking.neural.learning import fine_tune

        return cast(Self, copy.replace(self, network=fine_tune(self._network, talks)))

    def score_frames(self, frames: Frames) -> Floats:
        before = frames.speech[:, :-1]
        after = frames.speech[:, 1:]
        laughter = None if frames.laughter is None else frames.laughter[:, :-1]
        log_probability = np.empty(before.shape[1])
        for block, outputs in Stream(self._network, len(before)).run(before, laughter):
            logits = select_logits(outputs, speech_heads(before[:, block], after[:, block]))
            log_probability[block] = log_bernoulli(logits, after[:, block]).sum(axis=0)
        return log_probability[frames.continues[1:]]

    def sample_frames(self, participants: int, rng: np.random.Generator) -> Iterator[States]:
        from turnscope.turntaking.neural.sampling import Sampler

        return Sampler(self._network, participants, rng).frames()
