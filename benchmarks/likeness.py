"""Whether human-likeness tells real talk from spoilt copies: python -m benchmarks.likeness [development]

Nothing was fitted to these distortions. `development` uses the held-out PriMock57 consultations and the two main
speakers of stretches of the development meetings, and otherwise it is the 128 Map Task dialogues.
"""

import sys

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import data_folder, human_talk
from turnscope.measures.floor import floor
from turnscope.measures.rhythm import Rhythm
from turnscope.measures.timeline import Timeline
from turnscope.turntaking.likeness import Peers


def shifted(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    side, shift = rng.choice(talk.participants), rng.uniform(1, 2)
    return ts.Conversation({name: np.array(list(s)) + shift * (name == side) for name, s in talk.speech.items()})


def retimed(talk: ts.Conversation, offset) -> ts.Conversation:
    """The same turns, without what the listener says in them, each `offset(length of the last turn)` after the last."""
    turns, speech = floor(Timeline.of(talk, 0.2)), {name: [] for name in talk.participants}
    end = length = 0.0
    for first, last, who in zip(turns.starts, turns.ends, turns.who, strict=True):
        name = talk.participants[who]
        own = np.array(list(talk.speech[name] & ts.Spans.from_ticks([first], [last]))) - first / 1e6
        start = max(end + offset(length), 0)
        speech[name] += (own + start).tolist()
        length = (last - first) / 1e6
        end = start + length
    return ts.Conversation(speech)


def fixed_replies(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    wait = rng.uniform(1, 2)
    return retimed(talk, lambda length: wait)


DISTORTIONS = {
    "one side shifted by 1 to 2 s": shifted,
    "no overlap, one reply time of 1 to 2 s": fixed_replies,
    "no overlap, each reply after 1 to 2 s": lambda talk, rng: retimed(talk, lambda length: rng.uniform(1, 2)),
    "every turn cut into 1 to 2 s early": lambda talk, rng: retimed(talk, lambda n: -min(rng.uniform(1, 2), 0.9 * n)),
    "every turn cut into at 30 to 70% of it": lambda talk, rng: retimed(talk, lambda n: -rng.uniform(0.3, 0.7) * n),
}


def likeness(talk: ts.Conversation) -> float:
    """A conversation too short to score loses its pair."""
    score = Peers(Rhythm.of(talk)).likeness()[0]
    return np.nan if score is None else score


def development() -> list[ts.Conversation]:
    corpora = human_talk("development")
    meetings = [*corpora["icsi"], *corpora["ami"]]
    pairs = [segmentation.among_few(talk.crop(start, start + 400), 2) for talk in meetings for start in (200, 600)]
    return [*corpora["primock57"], *(talk for talk in pairs if Rhythm.of(talk).transfers >= 15)]


if __name__ == "__main__":
    talks = development() if sys.argv[1:] else list(ts.MapTask(data_folder() / "corpora/maptask").conversations())
    real, rng = np.array(list(map(likeness, talks))), np.random.default_rng(0)
    print("| dialogues | median score | under 0.5 | the real one preferred |\n|---|---|---|---|")
    print(f"| real | {np.nanmedian(real):.2f} | {(real < 0.5).sum()} of {len(real)} | |")
    for name, distort in DISTORTIONS.items():
        spoilt = np.array([likeness(distort(talk, rng)) for talk in talks])
        under, preferred = (spoilt < 0.5).sum(), (real > spoilt).mean()
        print(f"| {name} | {np.nanmedian(spoilt):.2f} | {under} of {len(real)} | {preferred:.1%} |")
