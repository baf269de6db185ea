"""ICSI meetings rendered as audio and detected again, so that labellers can be tested on what `detect` gives.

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
PART_SECONDS = 600
"""A meeting is rendered in parts of about this length, each with other voices and another room."""
MICROPHONES = ("headset", "lapel")
_VOICE_SPLITS = {"training": "training", "development": "development", "evaluation": "test"}
"""For each split of the meetings, the split of the voices and laughs."""


def detected_in_rendering(talk: ts.Conversation, split: str) -> ts.Conversation:
    """What the detector finds in a rendering of the meeting, on the meeting's own clock."""
    path = CACHE / f"{talk.name}.csv"
    if not path.exists():
        ts.save(_render_and_detect(talk, _VOICE_SPLITS[split]), path)
    detected = ts.load(path)
    speech = {name: detected.speech.get(name, ()) for name in talk.participants}
    laughter = {name: detected.laughter.get(name, ()) for name in talk.participants}
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=talk.observed, marks_overlap=True)


def _render_and_detect(talk: ts.Conversation, voice_split: str) -> ts.Conversation:
    ((first, last),) = talk.observed.extent
    part_count = max(1, round((last - first) / PART_SECONDS))
    edges = np.linspace(first, last, part_count + 1).round(2)
    speech = {name: [] for name in talk.participants}
    laughter = {name: [] for name in talk.participants}
    for index, (part_start, part_end) in enumerate(pairwise(edges)):
        part = talk.crop(part_start, part_end)
        room = ts.Room(MICROPHONES[index % len(MICROPHONES)])
        seed = [*talk.name.encode(), index]
        scene = ts.render(part, stock.voices(voice_split), room, laughs=stock.laughers(voice_split), seed=seed)
        detected = ts.detect(scene.tracks, scene.rate, names=talk.participants)
        ((origin, _),) = part.observed.extent
        for name in detected.participants:
            speech[name] += [(start + origin, end + origin) for start, end in detected.speech[name]]
            laughter[name] += [(start + origin, end + origin) for start, end in detected.laughter[name]]
    return ts.Conversation(speech, talk.name, laughter=laughter, observed=talk.observed)


def main(split: str) -> None:
    for meeting in icsi().conversations(split):
        print(detected_in_rendering(meeting, split), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
