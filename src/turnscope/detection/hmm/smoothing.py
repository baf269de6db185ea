"""The thesis's smoothing policies (Laskowski 2011, sections 11.4.2 and 11.4.3)."""

from dataclasses import dataclass

from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE


@dataclass(frozen=True)
class Smoothing:
    """In seconds. Gapping closes short gaps and then drops short spurts; padding then lengthens what is left."""

    bridge: float = BRIDGE
    shortest: float = 0.0
    before: float = 0.0
    after: float = 0.0

    def __call__(self, spans: Spans) -> Spans:
        closed = spans.bridge(self.bridge)
        return closed.select(closed.lengths >= self.shortest).pad(self.before, self.after)


POLICIES = {
    "gapping": Smoothing(),
    "padding": Smoothing(0, 0, 0.1, 0.1),
    "talkspurt": Smoothing(0.375, 0, 0.015, 0.025),
    "none": Smoothing(0),
}
"""`talkspurt` is the one with which the thesis makes its references from word times."""
