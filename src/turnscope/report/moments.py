"""The moments worth hearing again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from turnscope.core.spans import Spans
from turnscope.labelling.results import HotSpot
from turnscope.report.findings import Findings
from turnscope.report.wording import credence, firmness

_MOST = 6  # of each kind
_LEAD_IN = 4.0  # seconds before a laugh, in which its cause was said


class Moment(NamedTuple):
    start: float
    end: float
    words: str
    people: list[str]
    chance: float | None = None


def hot_spots(findings: Findings) -> list[Moment]:
    """The likeliest windows that do not overlap, the likeliest first."""
    explanation, found = findings.explanation, list[HotSpot]()
    for spot in sorted(explanation.hotspots or (), key=lambda spot: -spot.p):
        if spot.p >= 0.5 and len(found) < _MOST and all(spot.start >= o.end or spot.end <= o.start for o in found):
            found.append(spot)
    chances = [credence(spot.p, explanation.reliability.get("hotspots"), "hot spot") for spot in found]
    return [
        Moment(spot.start, spot.end, f"{firmness(chance)} a hot spot", _main_speakers(findings, spot), chance)
        for spot, chance in zip(found, chances, strict=True)
        if firmness(chance)
    ]


def _main_speakers(findings: Findings, spot: HotSpot) -> list[str]:
    window = Spans([(spot.start, spot.end)])
    seconds = {name: (spans & window).duration for name, spans in findings.conversation.speech.items()}
    return [
        name for name in sorted(seconds, key=lambda name: -seconds[name])[:3] if seconds[name] > 0.1 * window.duration
    ]


def shared_laughs(findings: Findings) -> Spans:
    """The stretches of unbroken laughter in which two or more laugh at once."""
    laughter = (findings.conversation.laughter or {}).values()
    return Spans.union(laughter).touching(Spans.union(laughter, at_least=2))


def _biggest_laughs(findings: Findings) -> Iterator[Moment]:
    islands, talk = shared_laughs(findings), findings.conversation
    if islands and talk.laughter:
        amounts = np.array(
            [own.covered_before(islands.ends) - own.covered_before(islands.starts) for own in talk.laughter.values()]
        )
        spans, ((first, _),) = list(islands), talk.observed.extent
        for index in np.argsort(-amounts.sum(axis=0), kind="stable")[:_MOST]:
            people = [name for name, own in zip(talk.laughter, amounts, strict=True) if own[index]]
            yield Moment(
                max(first, spans[index][0] - _LEAD_IN), spans[index][1], f"{len(people)} laugh together", people
            )


def _jokes(findings: Findings) -> Iterator[Moment]:
    for joke in sorted(findings.explanation.humour or (), key=lambda joke: -(joke.p or 0))[:_MOST]:
        if word := firmness(joke.p or 0):
            yield Moment(joke.start, joke.end, f"{word} a joke", [joke.participant], joke.p)


def moments(findings: Findings) -> dict[str, list[Moment]]:
    """By kind, each in order of time."""
    surprises = (Moment(m.start, m.end, "unexpected timing", m.participants) for m in findings.turn_taking.moments)
    kinds = {
        "Hot spots": hot_spots(findings),
        "Shared laughs": _biggest_laughs(findings),
        "Attempts to amuse": _jokes(findings),
        "Surprising turns": surprises,
    }
    return {title: own for title, found in kinds.items() if (own := sorted(found))}
