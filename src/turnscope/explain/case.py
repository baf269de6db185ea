"""A recording as labellers see it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.labels import Label
from turnscope.io.containers import AUDIO

if TYPE_CHECKING:
    from turnscope.io.tracks import Tracks

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Case:
    talk: Conversation
    labels: Sequence[Label] = ()
    words: Sequence[Label] = ()
    """Timed words, for the one method that reads them."""
    _found: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def relabelled(self, labels: Sequence[Label]) -> Case:
        """It shares what has been measured."""
        other = Case(self.talk, labels, self.words)
        vars(other)["_found"] = self._found
        return other

    def once(self, measure: Callable[..., Value], *settings: Hashable) -> Value:
        """`measure(talk, *settings)`, kept for other labellers and other folds."""
        if (key := (measure, settings)) not in self._found:
            self._found[key] = measure(self.talk, *settings)
        found: Value = self._found[key]
        return found


def tracks_of(talk: Conversation) -> tuple[Tracks, list[int]]:
    """The audio that `talk` was detected in, aligned, and each participant's track in it."""
    from turnscope.detection.preparing import aligned
    from turnscope.io.tracks import Tracks

    if not (paths := [Path(source) for source in talk.sources if Path(source).suffix.lower() in AUDIO]):
        raise InputError(f"this model listens to the sound, and recording {quoted(talk.name)} has only timings")
    tracks = aligned(Tracks.open(paths))
    if set(talk.participants) <= set(tracks.names):
        return tracks, [tracks.names.index(name) for name in talk.participants]
    if len(talk.participants) != len(tracks.names):
        raise InputError(f"the participants of recording {quoted(talk.name)} do not have a track each")
    return tracks, list(range(len(tracks.names)))
