"""The thesis's policies for smoothing a decoder's output (Laskowski 2011, sections 11.4.2 and 11.4.3)."""

from dataclasses import dataclass

from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS


@dataclass(frozen=True)
class Smoothing:
    """A policy for smoothing detected speech, for `HMMDetector(smoothing=...)`.

    It closes short gaps, then drops short talkspurts, and then pads what is left (Laskowski 2011, section 11.4.3).

    Examples:
        >>> smooth = ts.Smoothing(bridge=0.3, shortest=0.5, before=0.1, after=0.2)
        >>> list(smooth(ts.Spans([(1.0, 1.2), (1.4, 1.6), (3.0, 3.2)])))
        [(0.9, 1.8)]
    """

    bridge: float = BRIDGE_SECONDS
    """Gaps shorter than this many seconds are closed."""
    shortest: float = 0.0
    """Talkspurts shorter than this many seconds are dropped."""
    before: float = 0.0
    """The seconds added before each talkspurt."""
    after: float = 0.0
    """The seconds added after each talkspurt."""

    def __call__(self, spans: Spans) -> Spans:
        """Apply the policy.

        Args:
            spans: One participant's speech.

        Returns:
            The smoothed speech.
        """
        bridged = spans.bridge(self.bridge)
        long_enough = bridged.select(bridged.lengths >= self.shortest)
        return long_enough.pad(self.before, self.after)


POLICIES = {
    "gapping": Smoothing(),
    "padding": Smoothing(bridge=0, before=0.1, after=0.1),
    "talkspurt": Smoothing(bridge=0.375, before=0.015, after=0.025),
    "none": Smoothing(bridge=0),
}
"""The policies that have names. `talkspurt` is the one with which the thesis makes its references from word times."""
