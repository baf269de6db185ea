"""Simulated scenes: real voices laid into real meeting timings, in simulated rooms.

Constants are chosen on `development` scenes only. `test` scenes have other voices (LibriSpeech test-other), laughers,
meetings (AMI unseen, ICSI evaluation) and seeds, and real coughs, keys and page turns that nothing else uses.
"""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.corpora import ami_meetings, data_folder, icsi
from turnscope.synthesis import sounds
from turnscope.synthesis.scene import SoundSampler

SECONDS = 90
"""The length of a scene."""
SPLITS = ("development", "test", "training")
"""A split's position here is part of its scenes' seeds."""
PEOPLE = {"headset": (4, 2, 6, 3, 4, 9), "lapel": (4, 2, 6, 3, 4, 9), "table": (2, 3, 4)}
"""For each kind of microphone, the numbers of participants that its scenes cycle through."""
CODECS = (None, None, None, "mp3", None, None, "opus")
"""The codecs that scenes cycle through."""
RECORDED_EVENTS = {
    "test": ("cough", "keysDrop", "pageturn"),
    "development": ("doorslam", "drawer", "keyboard", "knock"),
    "training": (),
}
"""The folders of office events that disturb each split's scenes."""
SYNTHETIC_EVENTS = {
    "test": (),
    "development": (*sounds.VOCAL_SOUNDS, sounds.knocks, sounds.rustle, sounds.beeps),
    "training": (*sounds.VOCAL_SOUNDS, *sounds.OBJECT_SOUNDS),
}

# What makes an excerpt lively enough, as the sum over participants of their shares of its length.
MIN_SPEECH_SHARE = 0.45
MIN_LAUGHTER_SHARE = 0.05


@dataclass
class _Participant:
    """One participant's spans, in seconds from the start of an excerpt."""

    speech: list[tuple[float, float]]
    laughter: list[tuple[float, float]]


def draw_excerpt(
    rng: np.random.Generator, talks: list[ts.Conversation], seconds: float, people: int, laughing: bool = False
) -> ts.Conversation:
    """Draw a lively excerpt of one of the conversations.

    Args:
        rng: The source of randomness.
        talks: The conversations to draw from.
        seconds: The length of the excerpt, which is moved to start at zero.
        people: How many participants it has. They are named `ch1`, `ch2` and so on, the most talkative first.
        laughing: Whether it must hold laughter.
    """
    while True:
        talk = talks[rng.integers(len(talks))]
        first, last = next(iter(talk.observed.extent))
        start = round(rng.uniform(first, max(first, last - seconds)), 2)
        excerpt = _cut_excerpt(talk, start, seconds, people)
        if _is_lively(excerpt, seconds, laughing):
            return excerpt


def _cut_excerpt(talk: ts.Conversation, start: float, seconds: float, people: int) -> ts.Conversation:
    cropped = talk.crop(start, start + seconds)
    speech = cropped.talkspurts()
    laughter = cropped.laughter or {}
    names = sorted(cropped.participants, key=lambda name: -speech[name].duration)
    participants = [_Participant(_shift(speech[name], start), _shift(laughter.get(name, ()), start)) for name in names]

    # While there are too few people, a new one takes over every other talkspurt of whoever has the most.
    while len(participants) < people:
        busiest = max(participants, key=lambda participant: len(participant.speech))
        participants.append(_Participant(busiest.speech[1::2], laughter=[]))
        busiest.speech = busiest.speech[::2]

    channels = {f"ch{number}": participant for number, participant in enumerate(participants[:people], 1)}
    return ts.Conversation(
        {name: participant.speech for name, participant in channels.items()},
        laughter={name: participant.laughter for name, participant in channels.items()},
        observed=[(0, seconds)],
    )


def _shift(spans: Iterable[tuple[float, float]], origin: float) -> list[tuple[float, float]]:
    return [(max(0, start - origin), end - origin) for start, end in spans]


def _is_lively(excerpt: ts.Conversation, seconds: float, laughing: bool) -> bool:
    """Whether there is enough speech, from the first two participants at least, and if asked for enough laughter."""
    speech_seconds = [spans.duration for spans in excerpt.speech.values()]
    laughter_seconds = sum(spans.duration for spans in excerpt.laughter.values())
    if laughing and laughter_seconds <= MIN_LAUGHTER_SHARE * seconds:
        return False
    return sum(speech_seconds) > MIN_SPEECH_SHARE * seconds and all(speech_seconds[:2])


def scene(
    split: str,
    kind: str,
    index: int,
    laughing: bool = False,
    silent: bool = False,
    *,
    bleed: float | None = None,
    disturbances: float = ts.Room.disturbances,
) -> ts.Scene:
    """Render one scene. The same arguments always give the same samples.

    Args:
        split: One of `SPLITS`.
        kind: The kind of microphone.
        index: The number of the scene within its split and kind.
        laughing: Whether it holds laughter.
        silent: Whether the third participant never speaks.
        bleed: As in `ts.Room`.
        disturbances: As in `ts.Room`.
    """
    seed = [SPLITS.index(split), list(PEOPLE).index(kind), index, laughing]
    people = PEOPLE[kind][index % len(PEOPLE[kind])]
    talk = draw_excerpt(np.random.default_rng(seed), _timings(split, laughing), SECONDS, people, laughing)
    if silent:
        talk = copy.replace(talk, speech={**talk.speech, "ch3": ()})
    room = ts.Room(kind, bleed=bleed, codec=CODECS[index % len(CODECS)], disturbances=disturbances)
    laughs = stock.laughers(split) if laughing else None
    return ts.render(talk, stock.voices(split), room, laughs=laughs, disturbances=_disturbances(split), seed=seed)


def scenes(split: str, count: int = 12, laughing: bool = False) -> Iterator[tuple[str, ts.Scene]]:
    """Yield `count` scenes of each kind of microphone, each with its kind."""
    for kind in PEOPLE:
        for index in range(count):
            yield kind, scene(split, kind, index, laughing)


@cache
def _timings(split: str, laughing: bool) -> list[ts.Conversation]:
    """ICSI's meetings for scenes with laughter, and otherwise AMI's."""
    if laughing:
        return list(icsi().conversations("evaluation" if split == "test" else split))
    return ami_meetings("unseen" if split == "test" else split)


def _disturbances(split: str) -> list[SoundSampler]:
    folder = data_folder() / "audio/office-events"
    recorded = [partial(_draw_recording, sorted((folder / name).iterdir())) for name in RECORDED_EVENTS[split]]
    return [*recorded, *SYNTHETIC_EVENTS[split]]


def _draw_recording(paths: list[Path], rng: np.random.Generator) -> np.ndarray:
    return stock.clip(paths[rng.integers(len(paths))]).samples
