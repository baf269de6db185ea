"""Scenes to train the detector on: wider in every way than those of `turnscope.render`, and messier."""

from dataclasses import dataclass
from functools import cache

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.corpora import human_talk
from training.recorders import recorded
from training.scenes import stretch
from training.sources import (
    COUGHS,
    SECONDS,
    SPEECH,
    any_laugh,
    any_thing,
    bridged,
    handle,
    livelier,
    mouth_of,
    pick,
    put_burst,
    put_feedback,
)
from turnscope.acoustics.spectrum import RATE, spectra
from turnscope.synthesis.laying import DrySource
from turnscope.synthesis.noise import wandering
from turnscope.synthesis.rooms import MICROPHONES, heard, responses

CLOSE = 2_050
"""Scenes from this seed on are single noisy tracks of whole meetings."""


@dataclass(frozen=True)
class Example:
    spectra: np.ndarray
    labels: np.ndarray
    """[tracks, 10 ms ticks]."""
    alone: bool
    """Whether each track still has the right labels when it is the only one."""


@cache
def timings(split: str) -> dict[str, list[ts.Conversation]]:
    return human_talk(split)


def example(seed: int) -> Example:
    rng = np.random.default_rng([7, seed])
    distant = seed >= CLOSE
    if seed % 3 == 2 and not distant:
        return _medley(rng)
    kind = rng.choice(["headset", "lapel", "table", "call", "mix"], p=[0.28, 0.26, 0.2, 0.1, 0.16])
    kind = "mix" if distant else kind
    people = int(rng.choice([2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8]))
    people = {"call": 2, "mix": min(people, 4)}.get(kind, people)
    corpus = rng.choice(["icsi", "ami", "primock57"][: 2 + (people == 2)])
    talk = stretch(rng, timings("training")[corpus], SECONDS, people, corpus == "icsi" and rng.random() < 0.7)
    silent = set(rng.choice(people, rng.choice([0, 1, people - 1], p=[0.8, 0.14, 0.06]), replace=False))
    if rng.random() < (0.3 if kind == "mix" else 0.03):  # before a meeting: much handling and hardly a word
        start = rng.uniform(0, SECONDS - 1)
        talk = talk.crop(start, start + rng.uniform(0.1, 6))
    fidgeting = rng.choice([0.5, 2, 6], p=[0.35, 0.45, 0.2])
    mouths = [mouth_of(rng, talk, name, row in silent, fidgeting) for row, name in enumerate(talk.participants)]
    labels = np.array([bridged(mouth.behaviours) for mouth in mouths])

    dry = np.array([livelier(rng, mouth.samples) for mouth in mouths])
    if seed % 30 == 0:
        dry = np.array([stock.whispered(rng, voice) for voice in dry])
    microphones = MICROPHONES[kind if kind in MICROPHONES else rng.choice([*MICROPHONES])]
    low, high = {"headset": (14, 36), "lapel": (7, 16), "table": (4.5, 11), "call": (45, 120), "mix": (15, 35)}[kind]
    bleed, reverberation = rng.uniform(low, high), rng.uniform(0.12, 0.75)
    if rng.random() < 0.25 and kind != "mix":
        paths = _plain_paths(rng, people, reverberation, bleed)
    else:
        paths = responses(rng, people, microphones, reverberation, bleed)
    if kind == "call" and rng.random() < 0.35:  # the line's or a loudspeaker's echo
        paths = np.pad(paths, ((0, 0), (0, 0), (0, RATE // 2)))
        for source in rng.choice(2, rng.integers(1, 3), replace=False):
            late = np.roll(paths[source, source], rng.integers(RATE // 30, 4 * RATE // 10))
            paths[source, 1 - source] = late * 10 ** (-rng.uniform(18, 45) / 20)
    paths *= 10 ** (rng.uniform(-2.5, 2.5, (people, people, 1)) / 20)
    if kind == "mix" and rng.random() < (0.7 if distant else 0.3):  # one microphone in the middle of the table
        paths = np.roll(paths, 1, axis=1)[np.eye(people, dtype=bool)][:, None]
        paths = paths / np.sqrt(np.square(paths).sum(axis=2, keepdims=True))
    tracks = heard(dry, paths)
    if len(tracks) == people:
        tracks += dry * (np.array([wandering(rng, dry.shape[1], rng.uniform(1, 5), 2.5) for _ in dry]) - 1)
    for track, mouth in zip(tracks, mouths, strict=False):
        handle(rng, track, mouth, fidgeting)
    if kind == "mix":
        tracks = (10 ** (rng.uniform(-rng.choice([6, 14, 22]), 3, len(tracks)) / 20)).astype(np.float32)[None] @ tracks
        order = np.array([0, 4, 3, 1, 2])  # speech hides laughter, and both hide what is unknown
        labels = np.argsort(order)[order[labels].max(axis=0, keepdims=True)].astype(np.int8)

    tracks = recorded(rng, tracks, labels, kind == "call", noisy=distant)
    return Example(
        np.concatenate(list(spectra([tracks])), axis=1), labels, kind == "mix" or (kind != "call" and bleed > 32)
    )


def _medley(rng) -> Example:
    """One track on which the sounds that are hardest to tell apart follow each other, near or far."""
    mouth, at, files = DrySource(SECONDS, rng), 0.0, pick(rng, stock.voices("training"))
    while (at := at + rng.uniform(0.2, 1.2)) < SECONDS - 1:
        voice = stock.faster(stock.clip(pick(rng, files)), np.exp(rng.uniform(-0.2, 0.3)))
        choice = rng.choice(
            ["cough", "thing", "laugh", "burst", "feedback", "speech"], p=[0.25, 0.15, 0.22, 0.13, 0.1, 0.15]
        )
        if choice in ("cough", "thing"):
            sound = (pick(rng, COUGHS) if choice == "cough" else any_thing)(rng)[: int((SECONDS - at - 0.1) * RATE)]
            mouth.samples[int(at * RATE) :][: len(sound)] += sound * 10 ** (rng.uniform(-12, 6) / 20)
            at += len(sound) / RATE
        elif choice == "feedback":
            at = put_feedback(rng, mouth, voice, at)
        elif choice == "speech":
            mouth.fill(at, (at := at + rng.uniform(0.2, 2.5)), lambda voice=voice: voice, SPEECH)
        else:
            at += put_burst(rng, mouth, any_laugh(rng) if choice == "laugh" else None, round(at * 100))
    path = responses(rng, 2, MICROPHONES[rng.choice([*MICROPHONES])], rng.uniform(0.12, 0.7), 0)[
        :1, rng.choice([0, 0, 1]), None
    ]
    labels = bridged(mouth.behaviours)[None]
    tracks = recorded(rng, heard(livelier(rng, mouth.samples)[None], path), labels, False)
    return Example(np.concatenate(list(spectra([tracks])), axis=1), labels, True)


def _plain_paths(rng, people: int, reverberation: float, bleed: float) -> np.ndarray:
    """A delay and a diffuse tail of any strength: from open air to a hall."""
    time = np.arange(round(reverberation * RATE)) / RATE
    paths, leak, diffuse = np.zeros((people, people, len(time)), np.float32), 10 ** (-bleed / 10), rng.random() ** 1.5
    for source, hearer in np.ndindex(people, people):
        delay = 0 if source == hearer else int(rng.integers(130))
        tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / reverberation) * (time > delay / RATE + 0.002)
        paths[source, hearer] = tail * np.sqrt(leak * diffuse / np.square(tail).sum())
        paths[source, hearer, delay] = 1 if source == hearer else np.sqrt(leak * (1 - diffuse))
    return paths
