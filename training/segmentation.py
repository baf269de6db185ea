"""Data augmentation: the same talk in other segmentation styles, with other participants, or at another tempo.

A segmentation style is the way in which one kind of annotator or program cuts talk into segments. Each function draws
the strength of its effect afresh, between the limits that it states. Lengths and limits are in seconds.
"""

import copy
from collections.abc import Callable, Mapping

import numpy as np

import turnscope as ts
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND
from turnscope.measures.floor import floor
from turnscope.measures.timeline import Timeline

type Speech = dict[str, ts.Spans]

SECONDS_PER_HOUR = 3600


def draw_key(shares: Mapping[str, float], rng: np.random.Generator) -> str:
    """Draw one of the keys, each with its share as its probability."""
    return str(rng.choice(list(shares), p=list(shares.values())))


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    """Draw a number whose logarithm is uniform between those of the limits."""
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def _drop_short(spans: ts.Spans, longest: float, probability: float, rng: np.random.Generator) -> ts.Spans:
    """Drop each span that is no longer than `longest` with this probability."""
    return spans.select((spans.lengths > longest) | (rng.random(len(spans)) > probability))


def _widen(spans: ts.Spans, margins: np.ndarray) -> ts.Spans:
    """Move each start back and each end forward by [2, spans] ticks."""
    return ts.Spans.from_ticks(np.maximum(spans.starts - margins[0], 0), spans.ends + margins[1])


def as_detected(speech: Speech, rng: np.random.Generator) -> Speech:
    """Imitate a speech detector: edges are a little off and padded, and some short sounds are missed."""
    edge_deviation = rng.uniform(0.01, 0.08)
    padding = rng.uniform(-0.02, 0.12)
    miss_probability = rng.uniform(0, 0.4)
    bridge = rng.choice([0.2, 0.2, 0.3, 0.5])
    detected = {}
    for name, spans in speech.items():
        kept = _drop_short(spans.bridge(0.1), longest=0.5, probability=miss_probability, rng=rng)
        margins = rng.normal(padding, edge_deviation, (2, len(kept))) * TICKS_PER_SECOND
        detected[name] = _widen(kept, margins.astype(np.int64)).bridge(bridge)
    return detected


def as_utterances(speech: Speech, rng: np.random.Generator) -> Speech:
    """Imitate a transcriber or a diariser: pauses are closed, and the shortest remarks may be left out."""
    bridge = log_uniform(0.3, 3, rng)
    padding = rng.uniform(0, 0.2)
    longest_missed = rng.uniform(0.3, 1.5)
    miss_probability = rng.choice([0, 0.7, 0.95])
    return {
        name: _drop_short(spans.bridge(bridge), longest_missed, miss_probability, rng).pad(padding)
        for name, spans in speech.items()
    }


def as_cues(speech: Speech, rng: np.random.Generator) -> Speech:
    """Imitate subtitles: one speaker at a time, no feedback, and a cue often held until the next begins."""
    longest_hold = rng.choice([0, 0.5, 2])
    bridge = log_uniform(0.3, 4, rng)
    turns = floor(Timeline.of(ts.Conversation(speech), BRIDGE_SECONDS))
    next_starts = np.append(turns.starts[1:], turns.ends[-1:])
    is_held = next_starts - turns.ends < longest_hold * TICKS_PER_SECOND
    cue_ends = np.where(is_held, next_starts, turns.ends)
    cues = {}
    for row, (name, spans) in enumerate(speech.items()):
        is_theirs = turns.speakers == row
        holds = ts.Spans.from_ticks(turns.ends[is_theirs], cue_ends[is_theirs])
        on_screen = ts.Spans.from_ticks(turns.starts[is_theirs], cue_ends[is_theirs])
        cues[name] = (spans.bridge(bridge) | holds) & on_screen
    return cues


def as_recognised(speech: Speech, rng: np.random.Generator) -> Speech:
    """Imitate a speech recogniser on one mixed track: in overlap, only the last to start is heard."""
    timeline = Timeline.of(ts.Conversation(speech), BRIDGE_SECONDS)
    starts = timeline.starts[timeline.solos]
    ends = timeline.ends[timeline.solos]
    speakers = timeline.speakers[timeline.solos]
    ends = np.minimum(ends, np.append(starts[1:], ends[-1:]))
    return {
        name: ts.Spans.from_ticks(starts[speakers == row], ends[speakers == row]) for row, name in enumerate(speech)
    }


SEGMENTATION_STYLES: dict[str, Callable[[Speech, np.random.Generator], Speech]] = {
    "detected": as_detected,
    "utterances": as_utterances,
    "cues": as_cues,
    "recognised": as_recognised,
}
"""The segmentation styles that are imitated. The corpora's own words and talkspurts need no imitation."""
_STYLES_WITHOUT_OVERLAP = ("cues", "recognised")


def recut(talk: ts.Conversation, style: str, rng: np.random.Generator) -> ts.Conversation:
    """Return the conversation with its speech in one of the imitated segmentation styles."""
    speech = SEGMENTATION_STYLES[style](dict(talk.speech), rng)
    return copy.replace(talk, speech=speech, marks_overlap=style not in _STYLES_WITHOUT_OVERLAP)


_LAUGH_EDGE_DEVIATION_SECONDS = 0.1
_SPEECH_MISS_DECAY_SECONDS = 0.3
"""The probability of missing a talkspurt falls exponentially with its length, at this scale."""
_FALSE_TALKSPURTS_PER_FALSE_LAUGH = 3


def as_detector_output(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    """Imitate `detect`: laughed speech is laughter, some soft sounds are missed, and a few are false alarms."""
    edge_deviation = rng.uniform(0.01, 0.06)
    padding = rng.uniform(-0.01, 0.05)
    speech_miss_probability = rng.uniform(0.05, 0.5)
    laugh_miss_probability = rng.uniform(0, 0.35)
    false_laughs_per_hour = rng.uniform(0, 4)
    false_talkspurts_per_hour = _FALSE_TALKSPURTS_PER_FALSE_LAUGH * false_laughs_per_hour
    ((first, last),) = talk.observed.extent

    def detect(spans: ts.Spans, miss_probability: float | np.ndarray, deviation: float) -> ts.Spans:
        """Miss some spans, and move the others' edges: their ends twice as far as their starts."""
        kept = spans.select(rng.random(len(spans)) > miss_probability)
        margins = rng.normal(padding, [[deviation / 2], [deviation]], (2, len(kept)))
        return _widen(kept, margins * TICKS_PER_SECOND)

    def random_spans(per_hour: float, shortest: float, longest: float) -> ts.Spans:
        starts = rng.uniform(first, last, rng.poisson(per_hour * (last - first) / SECONDS_PER_HOUR))
        ends = starts + rng.uniform(shortest, longest, len(starts))
        return ts.Spans.from_ticks(starts * TICKS_PER_SECOND, ends * TICKS_PER_SECOND)

    speech = {}
    laughter = {}
    for name, talkspurts in talk.talkspurts().items():
        true_laughs = (talk.laughter or {}).get(name, ts.Spans())
        laughs = detect(true_laughs, laugh_miss_probability, _LAUGH_EDGE_DEVIATION_SECONDS)
        false_laughs = random_spans(false_laughs_per_hour, shortest=0.3, longest=1) - talkspurts
        laughter[name] = laughs | false_laughs

        miss_probabilities = speech_miss_probability * np.exp(-talkspurts.lengths / _SPEECH_MISS_DECAY_SECONDS)
        detected = detect(talkspurts, miss_probabilities, edge_deviation)
        false_talkspurts = random_spans(false_talkspurts_per_hour, shortest=0.1, longest=0.5)
        dropouts = random_spans(per_hour=rng.uniform(0, 400), shortest=0.2, longest=0.35)
        speech[name] = (detected | false_talkspurts).bridge(BRIDGE_SECONDS) - dropouts - laughter[name]
    return copy.replace(talk, speech=speech, laughter=laughter if talk.laughter else talk.laughter)


_TURN_BRIDGE_SECONDS = 1.5
_SHORTEST_CUT_TURN_SECONDS = 1


def keep_main_speakers(talk: ts.Conversation, count: int) -> ts.Conversation:
    """Keep the `count` most talkative participants, and cut out the time in which the others hold the floor."""
    kept = sorted(talk.speech, key=lambda name: -talk.speech[name].duration)[:count]
    kept_speech = ts.Spans.union(talk.speech[name] for name in kept)
    other_speech = ts.Spans.union(spans for name, spans in talk.speech.items() if name not in kept)
    other_turns = other_speech.bridge(_TURN_BRIDGE_SECONDS)
    cut = other_turns.select(other_turns.lengths > _SHORTEST_CUT_TURN_SECONDS) - kept_speech
    remaining = talk.observed - cut

    def close_up(spans: ts.Spans) -> ts.Spans:
        return ts.Spans.from_ticks(remaining.covered_before(spans.starts), remaining.covered_before(spans.ends))

    speech = {name: close_up(talk.speech[name]) for name in kept}
    laughter = talk.laughter and {name: close_up(talk.laughter[name]) for name in kept}
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=close_up(remaining))


_MAX_PEOPLE_WITH_GUESTS = 24
_CHANGING_SEAT_SHARE = 0.8
_HANDOVER_PAUSE_SECONDS = 3
"""A seat changes hands only in a pause at least this long."""


def with_guests(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    """Imitate a broadcast: most participants' seats pass to a new person from time to time."""
    ((start, end),) = talk.observed.extent
    max_people_per_seat = max(2, _MAX_PEOPLE_WITH_GUESTS // len(talk.speech))
    speech = {}
    for name, spans in talk.speech.items():
        handovers = rng.integers(max_people_per_seat)
        if rng.random() >= _CHANGING_SEAT_SHARE:
            handovers = 0
        handover_times = np.sort(rng.uniform(start, end, handovers)) * TICKS_PER_SECOND
        turn_starts = spans.bridge(_HANDOVER_PAUSE_SECONDS).starts
        guest_of_turn = np.searchsorted(handover_times, turn_starts)
        turn_of_span = np.searchsorted(turn_starts, spans.starts, "right") - 1
        for guest in range(handovers + 1):
            speech[f"{name} {guest}"] = spans.select(guest_of_turn[turn_of_span] == guest)
    return ts.Conversation(speech, talk.name, observed=talk.observed)


def at_tempo(talk: ts.Conversation, factor: float) -> ts.Conversation:
    """Multiply every time by `factor`, so that a factor above 1 slows the talk down."""

    def stretch(spans: ts.Spans) -> ts.Spans:
        return ts.Spans.from_ticks(spans.starts * factor, spans.ends * factor)

    speech = {name: stretch(spans) for name, spans in talk.speech.items()}
    laughter = talk.laughter and {name: stretch(spans) for name, spans in talk.laughter.items()}
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=stretch(talk.observed))
