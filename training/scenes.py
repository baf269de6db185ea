"""Simulated scenes: real voices laid into real meeting timings, in simulated rooms.

Constants are chosen on `development` scenes only. `test` scenes have other voices (LibriSpeech test-other), laughers,
meetings (AMI unseen, ICSI evaluation) and seeds, and real coughs, keys and page turns that nothing else uses.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.corpora import data_folder, icsi, meetings
from turnscope.synthesis import sounds

SECONDS = 90
PEOPLE = {"headset": (4, 2, 6, 3, 4, 9), "lapel": (4, 2, 6, 3, 4, 9), "table": (2, 3, 4)}
CODECS = (None, None, None, "mp3", None, None, "opus")
_EVENTS = {"test": ("cough", "keysDrop", "pageturn"), "development": ("doorslam", "drawer", "keyboard", "knock")}


@cache
def _talks(split: str, laughing: bool) -> list[ts.Conversation]:
    if laughing:
        return list(icsi().conversations("evaluation" if split == "test" else split))
    return meetings("unseen" if split == "test" else split)


def _event(paths: list, rng: np.random.Generator) -> np.ndarray:
    return stock.clip(paths[rng.integers(len(paths))]).samples


def stretch(rng, talks: list[ts.Conversation], seconds: float, people: int, laughing: bool = False) -> ts.Conversation:
    """A lively part of one meeting from time zero, most talkative first. If people are lacking, talkers are split."""
    while True:
        talk = talks[rng.integers(len(talks))]
        first, last = next(iter(talk.observed.extent))
        start = round(rng.uniform(first, max(first, last - seconds)), 2)
        part = talk.crop(start, start + seconds)
        layers = part.talkspurts(), part.laughter or {}
        names = sorted(part.participants, key=lambda name: -layers[0][name].duration)
        rows = [
            [[(max(0, a - start), b - start) for a, b in layer.get(name, ())] for layer in layers] for name in names
        ]
        while len(rows) < people:
            busy = max(rows, key=lambda row: len(row[0]))
            rows.append([busy[0][1::2], []])
            busy[0] = busy[0][::2]
        speech, laughter = ({f"ch{n}": row[layer] for n, row in enumerate(rows[:people], 1)} for layer in (0, 1))
        found = ts.Conversation(speech, laughter=laughter, observed=[(0, seconds)])
        spoken = [spans.duration for spans in found.speech.values()]
        laughed = sum(spans.duration for spans in found.laughter.values())
        if sum(spoken) > 0.45 * seconds and all(spoken[:2]) and (laughed > 0.05 * seconds or not laughing):
            return found


def scene(split: str, kind: str, index: int, laughing: bool = False, silent: bool = False, **room) -> ts.Scene:
    """With `silent`, the third participant never speaks."""
    seed = [["development", "test", "training"].index(split), [*PEOPLE].index(kind), index, laughing]
    people = PEOPLE[kind][index % len(PEOPLE[kind])]
    talk = stretch(np.random.default_rng(seed), _talks(split, laughing), SECONDS, people, laughing)
    if silent:
        talk = replace(talk, speech={**talk.speech, "ch3": ()})
    events = [
        partial(_event, sorted((data_folder() / "audio/office-events" / name).iterdir()))
        for name in _EVENTS.get(split, ())
    ]
    if split != "test":
        events += [*sounds.FROM_THE_MOUTH, *sounds.FROM_THE_HANDS[:: 3 if events else 1]]
    room = ts.Room(kind, **{"codec": CODECS[index % len(CODECS)], **room})
    laughs = stock.laughers(split) if laughing else None
    return ts.render(talk, stock.voices(split), room, laughs=laughs, disturbances=events, seed=seed)


def scenes(split: str, count: int = 12, laughing: bool = False) -> Iterator[tuple[str, ts.Scene]]:
    """So many of each kind."""
    return ((kind, scene(split, kind, index, laughing)) for kind in PEOPLE for index in range(count))
