"""The profile of each speaker in a conversation: one row of named features."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.labeller import Array
from turnscope.labelling.people.profile import habits
from turnscope.labelling.people.profile.features import Feature
from turnscope.labelling.people.profile.neighbours import Neighbours
from turnscope.labelling.people.profile.participation import participation_features
from turnscope.labelling.sequences import Sequences

_TALKSPURT_BRIDGE_SECONDS = 0.3


class Groups[Item](NamedTuple):
    """One item for each of the three groups of features, in column order."""

    habits: Item
    laughter: Item
    participation: Item

    def select(self, *, laughter: bool, participation: bool = True) -> list[Item]:
        """The item of the habits, and those of the other groups that are asked for."""
        items = [self.habits]
        if laughter:
            items.append(self.laughter)
        if participation:
            items.append(self.participation)
        return items


class Profiles(NamedTuple):
    """The features of those who speak at all."""

    speakers: tuple[str, ...]
    tables: Groups[Array]
    """[speakers, features] for each group."""

    @classmethod
    def of(cls, talk: Conversation) -> Profiles:
        """The profiles of a conversation in which somebody speaks."""
        speakers = tuple(name for name, spans in talk.speech.items() if spans)
        # Ties, such as two talkspurts that start together or a plateau of dominance, fall by the order of the rows.
        # That order is taken from the timings, so that neither names nor channels have any say.
        by_timing = sorted(speakers, key=lambda name: _timing_key(talk, name))
        rows = [by_timing.index(name) for name in speakers]
        tables = [np.column_stack([feature.values for feature in group])[rows] for group in _features(talk, by_timing)]
        return cls(speakers, Groups(*tables))

    def values(self, *, laughter: bool, participation: bool = True) -> Array:
        """[speakers, features], in the order of `feature_names`."""
        return np.hstack(self.tables.select(laughter=laughter, participation=participation))


@cache
def feature_names(*, laughter: bool, participation: bool = True) -> tuple[str, ...]:
    """The name of each column of `Profiles.values`.

    Every conversation has the same features, so the names are read off those of the smallest one.
    """
    features = _features(Conversation({"A": [(0, 1)]}), ["A"])
    groups = features.select(laughter=laughter, participation=participation)
    return tuple(name for group in groups for feature in group for name in feature.column_names())


def _timing_key(talk: Conversation, name: str) -> list[bytes]:
    """A sort key that is the same for two participants only if all their speech and laughter is."""
    laughter = (talk.laughter or {}).get(name, Spans())
    return [ticks.tobytes() for spans in (talk.speech[name], laughter) for ticks in (spans.starts, spans.ends)]


def _features(talk: Conversation, speakers: Sequence[str]) -> Groups[list[Feature]]:
    laughter = talk.laughter or {}
    segments = Sequences(talk.speech[name] for name in speakers)
    laughs = Sequences(laughter.get(name, Spans()) for name in speakers)
    talkspurts = Sequences(spans.bridge(_TALKSPURT_BRIDGE_SECONDS) for spans in segments.sets)
    near = Neighbours(talkspurts)
    return Groups(
        habits=[
            *habits.segment_features(segments),
            *habits.talkspurt_features(talkspurts, near),
            *habits.rate_features(segments, talkspurts, near),
            *habits.turn_features(segments),
        ],
        laughter=list(habits.laughter_features(talkspurts, laughs)),
        participation=list(participation_features(talkspurts, near)),
    )
