"""Models that are one network."""

from typing import Self

from turnscope.engines.network import Network
from turnscope.models.base import Model
from turnscope.models.modelfile import Arrays, Settings


class NetworkModel(Model):
    """A model that is a network's weights and nothing else."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def stored(self) -> tuple[Settings, Arrays]:
        return {}, self.network.weights

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        return cls(Network(arrays))
