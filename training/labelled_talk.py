"""ICSI meetings with their labels, cut in the ways that users' recordings are."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import icsi
from turnscope.labelling.example import Example


@cache
def meeting(name: str) -> ts.Conversation:
    return icsi().load(name)


@cache
def case(task: str, name: str) -> Example:
    return Example(meeting(name), icsi().labels(task, name))


def cases(task: str, *splits: str) -> list[Example]:
    return [case(task, name) for split in splits for name in icsi().recordings(split)]


def endless(
    names: Sequence[str], tasks: Sequence[str], laughter: float, shares: dict[str, float]
) -> Iterator[list[Example]]:
    """The meetings over and over, each time cut another way, as a case for each of `tasks`.

    `laughter` is the chance that it is kept, and `shares` are those of the habits.
    """
    rng = np.random.default_rng(0)
    for name in (str(name) for _ in itertools.count() for name in rng.permutation(names)):
        talk, tempo = _varied(meeting(name), rng, laughter, shares)
        if any(talk.speech.values()):
            labels = (case(task, name).labels for task in tasks)
            yield [Example(talk, [x._replace(start=x.start * tempo, end=x.end * tempo) for x in own]) for own in labels]


def _varied(
    talk: ts.Conversation, rng: np.random.Generator, laughter: float, shares: dict[str, float]
) -> tuple[ts.Conversation, float]:
    """A part of the meeting under one habit, with laughter at that chance, and the factor on its times."""
    ((first, last),) = talk.observed.extent
    if (length := rng.choice([120, 600, 1800, np.inf], p=[0.1, 0.2, 0.2, 0.5])) < last - first:
        start = rng.uniform(first, last - length)
        talk = talk.crop(start, start + length)
        # ICSI has no meeting of two, but it has stretches in which only two say much.
        ranked = sorted(talk.speech, key=lambda name: -talk.speech[name].duration)
        if sum(talk.speech[name].duration for name in ranked[2:]) < 0.06 * length:
            speech, laughs = ({name: layer[name] for name in ranked[:2]} for layer in (talk.speech, talk.laughter))
            talk = replace(talk, speech=speech, laughter=laughs)
    tempo = np.exp(rng.normal(0, 0.05))
    talk = replace(segmentation.at_tempo(talk, tempo), marks_overlap=True)
    habit = rng.choice(list(shares), p=list(shares.values()))
    if habit == "talkspurts":
        talk = replace(talk, speech=talk.talkspurts(rng.choice([0.2, 0.3, 0.3, 0.5])))
    elif habit == "heard":
        talk = segmentation.as_heard(talk, rng)
    elif habit != "words" and any(talk.speech.values()):
        talk = segmentation.recut(talk, habit, rng)
    if habit != "heard" and rng.random() < 0.25:  # most transcripts do not mark laughed speech
        talk = replace(talk, laughter={name: spans - talk.speech[name] for name, spans in talk.laughter.items()})
    return talk if rng.random() < laughter else replace(talk, laughter=None), tempo
