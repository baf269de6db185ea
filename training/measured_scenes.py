"""ICSI meetings rendered as audio and detected again, so that labels can be tested on what `detect` gives.

python -m training.measured_scenes SPLIT fills the cache, `build/heard`; delete that folder when the detector changes.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.corpora import icsi

CACHE = Path(__file__).parents[1] / "build" / "heard"
PIECE = 600  # seconds; each has other voices, and another room
MICROPHONES = ("headset", "lapel")
_STOCK = {"training": "training", "development": "development", "evaluation": "test"}


def heard(talk: ts.Conversation, split: str) -> ts.Conversation:
    """On the meeting's own clock. Evaluation meetings get the voices and laughs that are kept for tests."""
    if not (path := CACHE / f"{talk.name}.csv").exists():
        ts.save(_detected(talk, _STOCK[split]), path)
    found = ts.load(path)
    speech, laughter = (
        {name: layer.get(name, ()) for name in talk.participants} for layer in (found.speech, found.laughter)
    )
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=talk.observed, marks_overlap=True)


def _detected(talk: ts.Conversation, voices: str) -> ts.Conversation:
    ((first, last),) = talk.observed.extent
    edges = np.linspace(first, last, max(1, round((last - first) / PIECE)) + 1).round(2)
    speech, laughter = ({name: [] for name in talk.participants} for _ in range(2))
    for number, (start, end) in enumerate(pairwise(edges)):
        piece, room = talk.crop(start, end), ts.Room(MICROPHONES[number % 2])
        seed = [*talk.name.encode(), number]
        scene = ts.render(piece, stock.voices(voices), room, laughs=stock.laughers(voices), seed=seed)
        found = ts.detect(scene.tracks, scene.rate, names=talk.participants)
        ((origin, _),) = piece.observed.extent
        for whole, layer in ((speech, found.speech), (laughter, found.laughter)):
            for name, spans in layer.items():
                whole[name] += [(a + origin, b + origin) for a, b in spans]
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=talk.observed)


if __name__ == "__main__":
    for meeting in icsi().conversations(sys.argv[1]):
        print(heard(meeting, sys.argv[1]), flush=True)
