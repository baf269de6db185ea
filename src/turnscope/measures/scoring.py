"""Diarisation error, as NIST's md-eval defines it, and the detection measures of Laskowski (2011), section 11.4."""

import itertools

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans, Ticks
from turnscope.core.time import TICKS_PER_SECOND, ticks
from turnscope.engines.assignment import assign
from turnscope.measures.padding import padded_errors
from turnscope.measures.score import Score, Seconds


def score(
    reference: Conversation,
    hypothesis: Conversation | None,
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    by_name: bool = False,
    eer: bool = False,
) -> Score:
    """How far the speech in `hypothesis` is from that in `reference`. With no hypothesis, all speech is missed.

    `collar` seconds on each side of every reference edge are not scored, nor with `skip_overlap` is overlap in the
    reference. Speakers are paired so that the error is least, or with `by_name` by their names. `eer` adds the
    equal error rate.
    """
    guessed = {} if hypothesis is None else hypothesis.speech
    truth, found = list(reference.speech.values()), list(guessed.values())
    scored = _scored_time(reference, found, ticks(collar, "collar"), skip_overlap)

    lengths, speaking, detected, together = _pieces(scored, truth, found)

    names, others = list(reference.speech), list(guessed)
    if by_name:
        pairs = [(row, others.index(name)) for row, name in enumerate(names) if name in guessed]
    else:
        pairs = [pair for pair in assign(together.astype(np.float64)) if together[pair]]
    speech, claimed, matched = (int(count @ lengths) for count in (speaking, detected, np.minimum(speaking, detected)))
    correct = sum(int(together[pair]) for pair in pairs)
    # A hypothesised speaker who pairs with nobody has a track of their own, unless the reference has one to spare.
    tracks = len(names) + len(others) - len(pairs) if by_name else max(len(names), len(others))
    totals = (speech, speech - matched, claimed - matched, matched - correct, int(lengths.sum()) * tracks)
    curve = padded_errors(_paired(truth, found, pairs), scored) if eer else None
    mapping = {others[column]: names[row] for row, column in pairs}
    return Score.of(reference.name, Seconds(*(total / TICKS_PER_SECOND for total in totals)), mapping, curve)


def _scored_time(reference: Conversation, found: list[Spans], collar: int, skip_overlap: bool) -> Spans:
    scored, speech = reference.observed, list(reference.speech.values())
    # A reference that says no more than when people speak is taken to be silent before and after.
    if reference.cut_from is None and scored.extent == Spans.around([*speech, *(reference.laughter or {}).values()]):
        holes = scored.extent - scored if len(scored) > 1 else None
        scored = Spans.around([scored, *found])
        scored = scored - holes if holes else scored
    if collar:
        whole = (reference.cut_from or reference).speech.values()
        edges = np.concatenate([edge for spans in whole for edge in (spans.starts, spans.ends)])
        scored -= Spans.from_ticks(edges - collar, edges + collar)
    return scored - Spans.union(speech, at_least=2) if skip_overlap else scored


def _pieces(scored: Spans, truth: list[Spans], found: list[Spans]) -> tuple[Ticks, Ticks, Ticks, Ticks]:
    """Cut time at every edge. For each piece: its scored length, and how many reference and hypothesised speakers
    speak in it. Last comes [reference, hypothesised speakers], the scored time in which both speak.
    """
    layers = [scored, *truth, *found]
    bounds = np.array([0, *itertools.accumulate(map(len, layers))])
    count, middle = bounds[-1], bounds[1 + len(truth)]
    edges = np.concatenate([*(spans.starts for spans in layers), *(spans.ends for spans in layers)])
    order = edges.argsort(kind="stable")
    places = np.empty(len(edges), np.int64)
    places[order] = np.arange(len(edges))
    starts, ends = places[:count], places[count:]

    def active(first: int, last: int) -> Ticks:
        steps = np.zeros(len(edges), np.int64)
        steps[starts[first:last]], steps[ends[first:last]] = 1, -1
        return steps.cumsum()[:-1]

    in_order = edges[order]
    lengths = (in_order[1:] - in_order[:-1]) * active(0, bounds[1])
    totals = np.zeros((len(truth), len(found) + 1), np.int64)
    before, shared = np.zeros(len(edges), np.int64), np.zeros(count - middle + 1, np.int64)
    for row in range(len(truth)):
        (active(bounds[row + 1], bounds[row + 2]) * lengths).cumsum(out=before[1:])
        (before[ends[middle:]] - before[starts[middle:]]).cumsum(out=shared[1:])
        totals[row] = shared[bounds[1 + len(truth) :] - middle]
    return lengths, active(bounds[1], middle), active(middle, count), totals[:, 1:] - totals[:, :-1]


def _paired(truth: list[Spans], found: list[Spans], pairs: list[tuple[int, int]]) -> list[tuple[Spans, Spans]]:
    partner = {column: truth[row] for row, column in pairs}
    return [(partner.get(column, Spans()), spans) for column, spans in enumerate(found)]
