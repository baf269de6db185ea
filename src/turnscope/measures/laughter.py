"""How laughter is spread over time and over people, beside speech (Laskowski 2011, section 12.5).

A bout is one person's unbroken laugh, and an island is an unbroken stretch in which anyone laughs.
The degree of overlap is the number of people who are active at once.
"""

import copy
from collections.abc import Iterator, Mapping

import numpy as np

from turnscope.core.chronogram import make_chronogram, overlap_degrees
from turnscope.core.spans import Spans
from turnscope.measures.records import DECIMALS, Degrees, DegreeTransition, Summary
from turnscope.measures.results import Stats

type Layer = Mapping[str, Spans]
"""One behaviour's spans, by participant."""

_HIGHEST_DEGREE = 4
"""In `Degrees`, this stands for itself and all higher degrees."""
_HIGHEST_TRANSITION_DEGREE = 3
"""The same for `DegreeTransition`."""
_FRAME_STEPS_SECONDS = (0.1, 0.5)


def with_laughter_stats(stats: Stats, speech: Layer, laughter: Layer, observed: Spans) -> Stats:
    """A copy of `stats` with the fields filled in that need laughter to be known."""
    islands = Spans.union(laughter.values())
    either = {name: speech[name] | laughter[name] for name in speech}
    both = {name: speech[name] & laughter[name] for name in speech}
    layers = {"speech": speech, "laughter": laughter, "either": either, "both": both}

    transitions: list[DegreeTransition] = []
    for behaviour in ("speech", "laughter"):
        for step in _FRAME_STEPS_SECONDS:
            transitions += _degree_transitions(behaviour, layers[behaviour], observed, step)
    return copy.replace(
        stats,
        laugh_bouts=Summary.of(np.concatenate([bouts.ends - bouts.starts for bouts in laughter.values()])),
        between_bouts=_time_between(list(laughter.values()), observed),
        laugh_islands=Summary.of_spans(islands),
        between_islands=_time_between([islands], observed),
        degrees=[_seconds_by_degree(behaviour, layer) for behaviour, layer in layers.items()],
        degree_transitions=transitions,
    )


def shared_bouts(laughter: Layer) -> dict[str, Spans]:
    """Each participant's bouts that overlap someone else's."""
    together = Spans.union(laughter.values(), at_least=2)
    return {name: bouts.touching(together) for name, bouts in laughter.items()}


def _time_between(rows: list[Spans], observed: Spans) -> Summary:
    """Summarise the time from the end of each span to the start of the next in its row and its observed region."""
    waits = []
    for spans in rows:
        regions = observed.starts.searchsorted(spans.starts, "right")
        until_next = spans.starts[1:] - spans.ends[:-1]
        waits.append(until_next[regions[1:] == regions[:-1]])
    return Summary.of(np.concatenate(waits))


def _seconds_by_degree(behaviour: str, layer: Layer) -> Degrees:
    """How long each number of people is active at once (section 12.5.2)."""
    participant_seconds = round(sum(spans.duration for spans in layer.values()), DECIMALS)
    at_least = [Spans.union(layer.values(), degree).duration for degree in range(1, _HIGHEST_DEGREE + 1)]
    exactly = -np.diff([*at_least, 0])
    return Degrees(behaviour, participant_seconds, at_least[0], *exactly.round(DECIMALS).tolist())


def _degree_transitions(behaviour: str, layer: Layer, observed: Spans, step: float) -> Iterator[DegreeTransition]:
    """How the number of active people changes from each frame to the next (section 12.5.3)."""
    chronogram = make_chronogram(layer, {}, observed, step, step)
    shape = (_HIGHEST_TRANSITION_DEGREE + 1,) * 3  # before, in both frames, after
    cells = np.ravel_multi_index(overlap_degrees(chronogram.speech, chronogram.continues), shape, mode="clip")
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    for before, both, after in np.argwhere(counts).tolist():
        count = int(counts[before, both, after])
        probability = round(count / int(counts[before].sum()), DECIMALS)
        yield DegreeTransition(behaviour, step, before, both, after, count, probability)
