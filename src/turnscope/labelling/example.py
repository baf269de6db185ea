"""A recording as labellers see it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.labels import Label

if TYPE_CHECKING:
    from turnscope.io.audio.tracks import Tracks

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Example:
    talk: Conversation
    labels: Sequence[Label] = ()
    words: Sequence[Label] = ()
    """Timed words, for the one method that reads them."""
    _found: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def with_labels(self, labels: Sequence[Label]) -> Example:
        """It shares what has been measured."""
        other = Example(self.talk, labels, self.words)
        vars(other)["_found"] = self._found
        return other

    def features(self, measure: Callable[..., Value], *settings: Hashable) -> Value:
        """`measure(talk, *settings)`, kept for other labellers and other folds."""
        return self.cached((measure, settings), lambda: measure(self.talk, *settings))

    def cached(self, key: Hashable, find: Callable[[], Value]) -> Value:
        if key not in self._found:
            self._found[key] = find()
        found: Value = self._found[key]
        return found


def tracks_of(talk: Conversation) -> tuple[Tracks, list[int]]:
    """The audio that `talk` was detected in, aligned, and each participant's track in it."""
    from turnscope.io.audio.tracks import Tracks

    names = [track.name for track in talk.tracks]
    if not set(talk.participants) <= set(names):
        raise InputError(f"this model listens to the sound, and recording {quoted(talk.name)} has only timings")
    return Tracks.of(talk.tracks), list(map(names.index, talk.participants))
