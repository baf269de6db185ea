"""A recording as labellers see it: with its labels, and a cache of its features."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.labels import Label

if TYPE_CHECKING:
    from turnscope.io.audio.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Example:
    """One recording to learn from or to label."""

    talk: Conversation
    labels: Sequence[Label] = ()
    """The true labels, where they are known."""
    words: Sequence[Label] = ()
    """Timed words, for the one method that reads them."""
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def with_labels(self, labels: Sequence[Label]) -> Example:
        """The same recording with other labels. The two examples share their cached features."""
        relabelled = Example(self.talk, labels, self.words)
        object.__setattr__(relabelled, "_cache", self._cache)
        return relabelled

    def features[Value](self, measure: Callable[..., Value], *settings: Hashable) -> Value:
        """The value of `measure(talk, *settings)`, computed once for all labellers and folds."""
        return self.cached((measure, settings), lambda: measure(self.talk, *settings))

    def cached[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The value of `compute()`, which is called only the first time that `key` is asked for."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: Value = self._cache[key]
        return value


def tracks_of(talk: Conversation) -> tuple[Tracks, list[int]]:
    """The aligned audio that `talk` was detected in, and the index of each participant's track in it."""
    from turnscope.io.audio.tracks import Tracks

    names = [track.name for track in talk.tracks]
    if not set(talk.participants) <= set(names):
        raise InputError(f"this model listens to the sound, and recording {quoted(talk.name)} has only timings")
    return Tracks.of(talk.tracks), [names.index(name) for name in talk.participants]
