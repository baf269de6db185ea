"""The data from which the page's script draws the chronogram.

Times are whole milliseconds, and spans are flat lists of start, end, start, end and so on.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import msgspec
import numpy as np

from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.labelling.explanation import Explanation
from turnscope.report.findings import Findings
from turnscope.report.sound import Sound
from turnscope.report.wording import act_group, act_name, capped_probability, hedge_for

ACT_COLOURS = {"feedback": "#009e73", "question": "#5c4a72", "floor": "#e3a9cb", "other": "#56b4e9"}
"""The colour of each group of dialog acts."""
HOT_SPOT_COLOUR = "#d55e00"

_TICKS_PER_MILLISECOND = TICKS_PER_SECOND // 1000
_PERPLEXITY_DECIMALS = 3
_INTERRUPTION_MARK_SECONDS = 0.05
"""An interruption is an instant at the end of an act, and is given this length so that it is a span like the rest."""


def timeline_json(findings: Findings, sounds: Sequence[Sound]) -> str:
    """The script's data, as JSON that is safe within a `script` element."""
    talk = findings.conversation
    extent = talk.observed.extent or Spans([(0, 1)])
    talkspurts = talk.talkspurts(findings.stats.bridge)
    laughter = talk.laughter or {}
    acts = _ActLayers(findings.explanation)
    hot_spots = findings.explanation.hotspots or ()
    curve = findings.turn_taking.curve
    rows = [
        {
            "name": name,
            "speech": _edges(speech),
            "laughter": _edges(laughter.get(name, Spans())),
            "acts": acts.layers[name],
        }
        for name, speech in talkspurts.items()
    ]
    data = {
        "extent": _edges(extent),
        "holes": _edges(extent - talk.observed),
        "rows": rows,
        "phrases": list(acts.phrase_numbers),
        "overlap": _edges(Spans.union(talkspurts.values(), at_least=2)) if talk.marks_overlap else [],
        "hot": [[_milliseconds((spot.start + spot.end) / 2), spot.p] for spot in hot_spots],
        "surprise": [
            [_milliseconds(time), round(perplexity, _PERPLEXITY_DECIMALS)]
            for time, perplexity in zip(curve.times, curve.perplexity, strict=True)
        ],
        "sounds": [[sound.start, sound.drift, *sound.jumps] for sound in sounds],
    }
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def _milliseconds(seconds: float) -> int:
    return round(1000 * seconds)


def _edges(spans: Spans) -> list[int]:
    edges = np.column_stack([spans.starts, spans.ends]).ravel()
    milliseconds: list[int] = ((edges + _TICKS_PER_MILLISECOND // 2) // _TICKS_PER_MILLISECOND).tolist()
    return milliseconds


class _Phrase(NamedTuple):
    tag: str
    """What is written on the act's bar."""
    description: str
    """What is said of the act when the pointer is over it."""


class _Layer(TypedDict):
    edges: list[int]
    phrases: list[int]
    """The number of each span's phrase."""


class _ActLayers:
    """The dialog acts as `layers`, by participant and group. Each distinct phrase is stored once, and numbered."""

    def __init__(self, explanation: Explanation) -> None:
        self.layers: defaultdict[str, dict[str, _Layer]] = defaultdict(dict)
        self.phrase_numbers: dict[_Phrase, int] = {}

        # A meeting has thousands of acts and few labels, so each label's limit is looked up once.
        validation = explanation.reliability.get("acts")
        labels = [score.label for score in validation.labels] if validation else []
        self._highest_confidence = {label: capped_probability(None, validation, label) for label in labels}

        for act in explanation.acts or ():
            if group := act_group(act.type):
                phrase = _Phrase(act.type, f"{self._hedge(act.type, act.p)} {act_name(act.type)}")
                self._add(act.participant, group, act.start, act.end, phrase)
            if act.ending == "interrupted":
                phrase = _Phrase("", f"{self._hedge(act.ending, act.p_ending)} interrupted")
                self._add(act.participant, "interrupted", act.end - _INTERRUPTION_MARK_SECONDS, act.end, phrase)

    def _hedge(self, label: str, probability: float | None) -> str:
        confidence = self._highest_confidence.get(label, 0.0)
        if probability is not None:
            confidence = min(confidence, probability)
        return hedge_for(confidence) or "a weak guess:"

    def _add(self, participant: str, group: str, start: float, end: float, phrase: _Phrase) -> None:
        layer = self.layers[participant].setdefault(group, {"edges": [], "phrases": []})
        layer["edges"] += (_milliseconds(start), _milliseconds(end))
        layer["phrases"].append(self.phrase_numbers.setdefault(phrase, len(self.phrase_numbers)))
