"""What the page's script draws the chronogram from. Spans are lists of start, end, start... in milliseconds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from turnscope.core.spans import Spans
from turnscope.report.findings import Findings
from turnscope.report.sound import Sound
from turnscope.report.wording import ACTS, credence, firmness

ACT_COLOURS = {"feedback": "#009e73", "question": "#5c4a72", "floor": "#e3a9cb", "other": "#56b4e9"}
HOT = "#d55e00"


def timeline(findings: Findings, sounds: Sequence[Sound]) -> str:
    """JSON that is safe within a `script` element."""
    talk, explanation, curve = findings.conversation, findings.explanation, findings.turn_taking.curve
    whole, talkspurts = talk.observed.extent or Spans([(0, 1)]), talk.talkspurts(findings.stats.bridge)
    phrases, acts = _acts(findings)
    data = {
        "extent": _edges(whole),
        "holes": _edges(whole - talk.observed),
        "rows": [
            {
                "name": name,
                "speech": _edges(spans),
                "laughter": _edges((talk.laughter or {}).get(name, Spans())),
                "acts": acts[name],
            }
            for name, spans in talkspurts.items()
        ],
        "phrases": phrases,
        "overlap": _edges(Spans.union(talkspurts.values(), at_least=2)) if talk.marks_overlap else [],
        "hot": [[round(500 * (spot.start + spot.end)), spot.p] for spot in explanation.hotspots or ()],
        "surprise": [
            [round(1000 * time), round(value, 3)] for time, value in zip(curve.times, curve.perplexity, strict=True)
        ],
        "sounds": [[sound.start, sound.drift] for sound in sounds],
    }
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")


def _edges(spans: Spans) -> list[int]:
    edges: list[int] = ((np.column_stack([spans.starts, spans.ends]).ravel() + 500) // 1000).tolist()
    return edges


def act_group(kind: str) -> str | None:
    return ACTS.get(kind, (kind, "other"))[1]


def _acts(findings: Findings) -> tuple[list[Any], defaultdict[str, dict[str, Any]]]:
    """Each act's tag and words once, and for each participant and group the spans with the numbers of theirs."""
    how, phrases = findings.explanation.reliability.get("acts"), dict[tuple[str, str], int]()
    rows = defaultdict[str, dict[str, Any]](dict)
    caps = {score.label: credence(None, how, score.label) for score in how.labels} if how else {}

    def add(group: str, name: str, start: float, end: float, tag: str, words: str, p: float | None, label: str) -> None:
        word = firmness(min(caps.get(label, 0.0), 1.0 if p is None else p)) or "a weak guess:"
        layer = rows[name].setdefault(group, {"edges": [], "phrases": []})
        layer["edges"] += (round(1000 * start), round(1000 * end))
        layer["phrases"].append(phrases.setdefault((tag, f"{word} {words}"), len(phrases)))

    for act in findings.explanation.acts or ():
        if group := act_group(act.type):
            words = ACTS[act.type][0] if act.type in ACTS else f"“{act.type}”"
            add(group, act.participant, act.start, act.end, act.type, words, act.p, act.type)
        if act.ending == "interrupted":
            add("interrupted", act.participant, act.end - 0.05, act.end, "", "interrupted", act.p_ending, act.ending)
    return list(phrases), rows
