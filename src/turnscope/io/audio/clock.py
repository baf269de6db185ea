"""How one recorder's time relates to another's."""

from turnscope.core.results import Result


class Clock(Result, frozen=True):
    """A recorder's clock against the first track's: its own time is `(time - start) * (1 + drift)`."""

    start: float = 0.0
    """When the recorder started, in seconds. It is negative if that was before the first track started."""
    drift: float = 0.0
    """The fraction by which the recorder runs fast: 1e-4 is 100 ppm."""

    def __bool__(self) -> bool:
        """Whether it differs from the first track's clock."""
        return bool(self.start or self.drift)

    def then(self, other: Clock) -> Clock:
        """Compose two clocks: given `other` against this clock, return it against the first track's."""
        start = self.start + other.start / (1 + self.drift)
        drift = (1 + self.drift) * (1 + other.drift) - 1
        return Clock(start=start, drift=drift)

    def inverse(self) -> Clock:
        """The first track's clock against this one."""
        return Clock(start=-self.start * (1 + self.drift), drift=1 / (1 + self.drift) - 1)
