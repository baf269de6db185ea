"""The same talk as other people and programs would have cut it, and with other numbers of participants."""

from dataclasses import replace

import numpy as np

import turnscope as ts
from turnscope.measures.floor import floor
from turnscope.measures.timeline import Timeline

Speech = dict[str, ts.Spans]


def as_detected(speech: Speech, rng: np.random.Generator) -> Speech:
    """A detector's: edges a little off and padded, and some short sounds missed."""
    spread, padding, missed = rng.uniform(0.01, 0.08), rng.uniform(-0.02, 0.12), rng.uniform(0, 0.4)
    bridge, result = rng.choice([0.2, 0.2, 0.3, 0.5]), {}
    for name, spans in speech.items():
        spans = spans.bridge(0.1)
        spans = spans.select((spans.lengths > 0.5) | (rng.random(len(spans)) > missed))
        shifts = (rng.normal(padding, spread, (2, len(spans))) * 1e6).astype(np.int64)
        result[name] = ts.Spans.from_ticks(np.maximum(spans.starts - shifts[0], 0), spans.ends + shifts[1]).bridge(
            bridge
        )
    return result


def as_utterances(speech: Speech, rng: np.random.Generator) -> Speech:
    """A transcriber's or a diariser's: pauses closed, and perhaps the shortest remarks left out."""
    bridge, padding = np.exp(rng.uniform(np.log(0.3), np.log(3))), rng.uniform(0, 0.2)
    shortest, missed = rng.uniform(0.3, 1.5), rng.choice([0, 0.7, 0.95])
    closed = {name: spans.bridge(bridge) for name, spans in speech.items()}
    kept = {name: s.select((s.lengths > shortest) | (rng.random(len(s)) > missed)) for name, s in closed.items()}
    return {name: spans.pad(padding) for name, spans in kept.items()}


def as_cues(speech: Speech, rng: np.random.Generator) -> Speech:
    """Subtitles': one speaker at a time, no feedback, and a cue often held until the next begins."""
    talk = ts.Conversation(speech)
    turns = floor(Timeline.of(talk, 0.2))
    next_starts = np.append(turns.starts[1:], turns.ends[-1:])
    held = next_starts - turns.ends < rng.choice([0, 0.5e6, 2e6])
    ends, bridge = np.where(held, next_starts, turns.ends), np.exp(rng.uniform(np.log(0.3), np.log(4)))
    result = {}
    for row, (name, spans) in enumerate(speech.items()):
        own = turns.who == row
        lingering = ts.Spans.from_ticks(turns.ends[own], ends[own])
        result[name] = (spans.bridge(bridge) | lingering) & ts.Spans.from_ticks(turns.starts[own], ends[own])
    return result


def as_recognised(speech: Speech, rng: np.random.Generator) -> Speech:
    """A recogniser's on one mixed track: timed words, of which only those of the last to start are heard."""
    line = Timeline.of(ts.Conversation(speech), 0.2)
    starts, ends, who = (values[line.solos] for values in (line.starts, line.ends, line.who))
    ends = np.minimum(ends, np.append(starts[1:], ends[-1:]))
    return {name: ts.Spans.from_ticks(starts[who == row], ends[who == row]) for row, name in enumerate(speech)}


HABITS = {"detected": as_detected, "utterances": as_utterances, "cues": as_cues, "recognised": as_recognised}


def recut(talk: ts.Conversation, habit: str, rng: np.random.Generator) -> ts.Conversation:
    return replace(
        talk, speech=HABITS[habit](dict(talk.speech), rng), marks_overlap=habit not in ("cues", "recognised")
    )


def as_heard(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    """As `detect` gives it: laughed speech is laughter, and some soft sounds are lost and a few made up."""
    spread, padding, deafness = rng.uniform(0.01, 0.06), rng.uniform(-0.01, 0.05), rng.uniform(0.05, 0.5)
    ((first, last),) = talk.observed.extent

    def moved(spans: ts.Spans, lost: np.ndarray, spread: float) -> ts.Spans:
        spans = spans.select(rng.random(len(spans)) > lost)
        shifts = rng.normal(padding, [[spread / 2], [spread]], (2, len(spans))) * 1e6
        return ts.Spans.from_ticks(np.maximum(spans.starts - shifts[0], 0), spans.ends + shifts[1])

    def scattered(per_hour: float, shortest: float, longest: float) -> ts.Spans:
        starts = rng.uniform(first, last, rng.poisson(per_hour * (last - first) / 3600))
        return ts.Spans.from_ticks(starts * 1e6, (starts + rng.uniform(shortest, longest, len(starts))) * 1e6)

    speech, laughter, missed, false = {}, {}, rng.uniform(0, 0.35), rng.uniform(0, 4)
    for name, spans in talk.talkspurts().items():
        laughs = (talk.laughter or {}).get(name, ts.Spans())
        laughter[name] = moved(laughs, np.full(len(laughs), missed), 0.1) | (scattered(false, 0.3, 1) - spans)
        spans = moved(spans, deafness * np.exp(-spans.lengths / 0.3), spread) | scattered(3 * false, 0.1, 0.5)
        speech[name] = spans.bridge(0.2) - scattered(rng.uniform(0, 400), 0.2, 0.35) - laughter[name]
    return replace(talk, speech=speech, laughter=talk.laughter and laughter)


def among_few(talk: ts.Conversation, count: int) -> ts.Conversation:
    """The most talkative participants, with the time cut out in which the others hold the floor."""
    kept = sorted(talk.speech, key=lambda name: -talk.speech[name].duration)[:count]
    others = ts.Spans.union(spans for name, spans in talk.speech.items() if name not in kept).bridge(1.5)
    observed = talk.observed - (others.select(others.lengths > 1) - ts.Spans.union(talk.speech[name] for name in kept))

    def closed_up(spans: ts.Spans) -> ts.Spans:
        return ts.Spans.from_ticks(observed.covered_before(spans.starts), observed.covered_before(spans.ends))

    laughter = talk.laughter and {name: closed_up(talk.laughter[name]) for name in kept}
    speech = {name: closed_up(talk.speech[name]) for name in kept}
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=closed_up(observed))


def with_guests(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    """As in a broadcast: most seats pass to a new person from time to time."""
    ((start, end),) = talk.observed.extent
    speech, most = {}, max(2, 24 // len(talk.speech))
    for name, spans in talk.speech.items():
        cuts = np.sort(rng.uniform(start, end, rng.integers(most) * (rng.random() < 0.8))) * 1e6
        guest = np.searchsorted(cuts, spans.bridge(3).starts)[
            np.searchsorted(spans.bridge(3).starts, spans.starts, "right") - 1
        ]
        speech |= {f"{name} {number}": spans.select(guest == number) for number in range(len(cuts) + 1)}
    return ts.Conversation(speech, talk.name, observed=talk.observed)


def at_tempo(talk: ts.Conversation, factor: float) -> ts.Conversation:
    def stretched(spans: ts.Spans) -> ts.Spans:
        return ts.Spans.from_ticks(spans.starts * factor, spans.ends * factor)

    speech, laughter = (
        layer and {name: stretched(s) for name, s in layer.items()} for layer in (talk.speech, talk.laughter)
    )
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=stretched(talk.observed))
