"""Finding the clock on which a recording's labels were made."""

import copy

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.spectrum import STEP
from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.detection.alignment.envelopes import LOUD_RANGE_DB, relative_levels
from turnscope.detection.base import Recording
from turnscope.io.audio.clock import Clock

_BETTER_RATIO = 1.02
"""How much better than common time a track's clock has to fit."""


def on_common_time(labels: Conversation, recording: Recording) -> Conversation:
    """Labels with a participant for each kept track, in order, moved to common time from the clock that fits best.

    They may have been made on aligned audio, on any one of the files, or each person's on their own file.
    """
    sources = recording.tracks.sources_by_name()
    if not any(source.clock for source in sources.values()):
        return labels
    own = [sources[name].clock for name in recording.participants]
    shared = dict.fromkeys([Clock(), *(source.clock for source in sources.values())])
    options = [_moved(labels, clocks) for clocks in [*([clock] * len(own) for clock in shared), own]]

    is_loud = [relative_levels(track) > -LOUD_RANGE_DB for track in recording.spectra]
    fits = np.array([sum(map(_loud_seconds, _vocal(option), is_loud, strict=True)) for option in options])
    fits[0] *= _BETTER_RATIO
    return options[int(fits.argmax())]


def _vocal(labels: Conversation) -> list[Spans]:
    return [speech | (labels.laughter or {}).get(name, Spans()) for name, speech in labels.speech.items()]


def _loud_seconds(spans: Spans, is_loud: NDArray[np.bool_]) -> float:
    return (spans & Spans.from_frames(is_loud, STEP)).duration


def _moved(labels: Conversation, clocks: list[Clock]) -> Conversation:
    """Each participant's labels from their clock to common time. Only what all were labelled in is observed."""
    clock_of = dict(zip(labels.participants, clocks, strict=True))
    observed = Spans.union((_in_common_time(labels.observed, clock) for clock in clocks), at_least=len(clocks))
    return copy.replace(
        labels,
        speech={name: _in_common_time(spans, clock_of[name]) for name, spans in labels.speech.items()},
        laughter={name: _in_common_time(spans, clock_of[name]) for name, spans in (labels.laughter or {}).items()},
        observed=observed,
    )


def _in_common_time(spans: Spans, clock: Clock) -> Spans:
    parts = []
    for stretch in clock.stretches():
        edges = stretch.start + np.array([spans.starts, spans.ends]) / TICKS_PER_SECOND / (1 + stretch.drift)
        starts, ends = np.rint(edges.clip(max(stretch.begin, 0), stretch.end) * TICKS_PER_SECOND).astype(np.int64)
        parts.append(Spans.from_ticks(starts, ends))
    return Spans.union(parts)
