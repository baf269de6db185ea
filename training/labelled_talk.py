"""ICSI meetings with their labels, and endless variations of them in the segmentation styles of users' recordings."""

from collections.abc import Iterator, Sequence
from copy import replace
from functools import cache

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import icsi
from turnscope.labelling.example import Example

EXCERPT_SHARES = {120: 0.1, 600: 0.2, 1800: 0.2, np.inf: 0.5}
"""How often an excerpt of so many seconds is taken. Infinity is the whole meeting."""
DIALOGUE_THIRD_PARTY_SHARE = 0.06
"""An excerpt counts as a dialogue if all but two people speak for less than this share of it."""
LOG_TEMPO_DEVIATION = 0.05
TALKSPURT_GAPS_SECONDS = (0.2, 0.3, 0.3, 0.5)
UNMARKED_LAUGHED_SPEECH_PROBABILITY = 0.25


@cache
def meeting(name: str) -> ts.Conversation:
    return icsi().load(name)


@cache
def labelled_meeting(task: str, name: str) -> Example:
    return Example(meeting(name), icsi().labels(task, name))


def labelled_meetings(task: str, *splits: str) -> list[Example]:
    return [labelled_meeting(task, name) for name in meeting_names(*splits)]


def meeting_names(*splits: str) -> list[str]:
    return [name for split in splits for name in icsi().recordings(split)]


def augmented_examples(
    names: Sequence[str], tasks: Sequence[str], laughter_probability: float, style_shares: dict[str, float]
) -> Iterator[list[Example]]:
    """The meetings over and over, each time as another excerpt at another tempo and in another segmentation style.

    Args:
        names: The meetings.
        tasks: Each variation is given as one example for each of these.
        laughter_probability: How often a variation keeps its laughter.
        style_shares: How often each segmentation style is used.
    """
    rng = np.random.default_rng(0)
    while True:
        for name in rng.permutation(names).tolist():
            talk = _random_excerpt(meeting(name), rng)
            tempo = np.exp(rng.normal(0, LOG_TEMPO_DEVIATION))
            talk = replace(segmentation.at_tempo(talk, tempo), marks_overlap=True)
            talk = _in_random_style(talk, style_shares, rng)
            if rng.random() >= laughter_probability:
                talk = replace(talk, laughter=None)
            if any(talk.speech.values()):
                yield [Example(talk, _stretched(labelled_meeting(task, name).labels, tempo)) for task in tasks]


def _random_excerpt(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    ((first, last),) = talk.observed.extent
    length = rng.choice(list(EXCERPT_SHARES), p=list(EXCERPT_SHARES.values()))
    if length >= last - first:
        return talk
    start = rng.uniform(first, last - length)
    talk = talk.crop(start, start + length)

    # ICSI has no meeting of two, but it has stretches in which only two say much.
    ranked = sorted(talk.speech, key=lambda name: -talk.speech[name].duration)
    if sum(talk.speech[name].duration for name in ranked[2:]) >= DIALOGUE_THIRD_PARTY_SHARE * length:
        return talk
    speech = {name: talk.speech[name] for name in ranked[:2]}
    laughter = {name: talk.laughter[name] for name in ranked[:2]}
    return replace(talk, speech=speech, laughter=laughter)


def _in_random_style(talk: ts.Conversation, shares: dict[str, float], rng: np.random.Generator) -> ts.Conversation:
    style = rng.choice(list(shares), p=list(shares.values()))
    if style == "heard":
        return segmentation.as_detector_output(talk, rng)
    if style == "talkspurts":
        talk = replace(talk, speech=talk.talkspurts(rng.choice(TALKSPURT_GAPS_SECONDS)))
    elif style != "words" and any(talk.speech.values()):
        talk = segmentation.recut(talk, style, rng)
    if rng.random() < UNMARKED_LAUGHED_SPEECH_PROBABILITY:  # most transcripts do not mark laughed speech
        talk = replace(talk, laughter={name: spans - talk.speech[name] for name, spans in talk.laughter.items()})
    return talk


def _stretched(labels: Sequence[ts.Label], factor: float) -> list[ts.Label]:
    return [replace(label, start=label.start * factor, end=label.end * factor) for label in labels]
