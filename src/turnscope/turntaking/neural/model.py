"""The causal network as a turn-taking model."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

import numpy as np

from turnscope.core.errors import InputError
from turnscope.engines.network import Network
from turnscope.engines.regression import log_bernoulli
from turnscope.models.modelfile import Arrays
from turnscope.turntaking.base import Floats, Frames, States, TurnTakingModel
from turnscope.turntaking.neural.history import INPUTS
from turnscope.turntaking.neural.outputs import OUTPUTS, chosen, speech_outputs
from turnscope.turntaking.neural.stream import Stream
from turnscope.turntaking.registry import turn_taking_model


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Neural(TurnTakingModel):
    """Predicts each frame from everyone's speech and laughter before it. Without `network`, it is the shipped one."""

    kind = "neural"
    network: Network | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network and (len(self.network.weights["in"]), len(self.network.weights["out_bias"])) != (
            INPUTS,
            OUTPUTS,
        ):
            raise InputError("the network's weights are not those of a turn-taking model")

    @property
    def _network(self) -> Network:
        return self.network or cast(Neural, turn_taking_model("neural"))._network

    @property
    def models_laughter(self) -> bool:
        return True

    @property
    def arrays(self) -> Arrays:
        return self._network.weights

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        return cls(network=Network(arrays), **cls._checked(settings))

    def fit_frames(self, talks: list[Frames]) -> Self:
        """Go on training from these weights, so that little data can move them only a little."""
        from turnscope.turntaking.neural.learning import adapt

        return replace(self, network=adapt(self._network, talks))

    def score_frames(self, frames: Frames) -> Floats:
        before, after = frames.speech[:, :-1], frames.speech[:, 1:]
        laughter, scores = None if frames.laughter is None else frames.laughter[:, :-1], np.empty(before.shape[1])
        for some, outputs in Stream(self._network, len(before)).run(before, laughter):
            now, then = before[:, some], after[:, some]
            scores[some] = log_bernoulli(chosen(outputs, speech_outputs(now, then)), then).sum(axis=0)
        return scores[frames.continues[1:]]

    def walk(self, participants: int, rng: np.random.Generator) -> Iterator[States]:
        from turnscope.turntaking.neural.sampling import walk

        return walk(self._network, participants, rng)
