"""How laughter is spread over time and over people, beside speech (Laskowski 2011, section 12.5)."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from turnscope.core.chronogram import degrees, frame
from turnscope.core.spans import Spans
from turnscope.measures.results import Degrees, DegreeTransition, Summary

_HIGHEST_DEGREE = 4
_CEILING = 3
_STEPS = (0.1, 0.5)

Layer = Mapping[str, Spans]


def laughter_fields(speech: Layer, laughter: Layer, observed: Spans) -> dict[str, Any]:
    """The fields of `Stats` that need laughter to be known."""
    islands = Spans.union(laughter.values())
    layers = {"speech": speech, "laughter": laughter}
    either = {name: speech[name] | laughter[name] for name in speech}
    both = {name: speech[name] & laughter[name] for name in speech}
    return {
        "laugh_bouts": Summary.of(np.concatenate([spans.ends - spans.starts for spans in laughter.values()])),
        "between_bouts": _between(list(laughter.values()), observed),
        "laugh_islands": Summary.of(islands.ends - islands.starts),
        "between_islands": _between([islands], observed),
        "degrees": [_degrees(*pair) for pair in {**layers, "either": either, "both": both}.items()],
        "degree_transitions": [
            row
            for name, layer in layers.items()
            for step in _STEPS
            for row in _transitions(name, layer, observed, step)
        ],
    }


def shared(laughter: Layer) -> dict[str, Spans]:
    """Each participant's bouts that overlap someone else's."""
    together = Spans.union(laughter.values(), at_least=2)
    return {name: bouts.touching(together) for name, bouts in laughter.items()}


def _between(rows: list[Spans], observed: Spans) -> Summary:
    """From the end of each span to the start of the next in its row and its observed region."""
    same_region = (np.diff(observed.starts.searchsorted(spans.starts, "right")) == 0 for spans in rows)
    return Summary.of(
        np.concatenate([(s.starts[1:] - s.ends[:-1])[same] for s, same in zip(rows, same_region, strict=True)])
    )


def _degrees(behaviour: str, layer: Layer) -> Degrees:
    at_least = [Spans.union(layer.values(), count).duration for count in range(1, _HIGHEST_DEGREE + 1)]
    exactly = -np.diff([*at_least, 0])
    return Degrees(
        behaviour, round(sum(spans.duration for spans in layer.values()), 6), at_least[0], *exactly.round(6).tolist()
    )


def _transitions(behaviour: str, layer: Layer, observed: Spans, step: float) -> Iterator[DegreeTransition]:
    chronogram, shape = frame(layer, {}, observed, step, step), (_CEILING + 1,) * 3
    cells = np.ravel_multi_index(degrees(chronogram.speech, chronogram.continues), shape, mode="clip")
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    for before, both, after in np.argwhere(counts).tolist():
        count = int(counts[before, both, after])
        yield DegreeTransition(behaviour, step, before, both, after, count, round(count / int(counts[before].sum()), 6))
