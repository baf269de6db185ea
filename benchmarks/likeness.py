"""Whether human-likeness tells real talk from distorted copies: python -m benchmarks.likeness [development]

Nothing was fitted to these distortions. `development` uses the held-out PriMock57 consultations and the two main
speakers of excerpts of the development meetings, and otherwise it is the 128 Map Task dialogues.
"""

import sys
from collections.abc import Callable

import numpy as np

import turnscope as ts
from training import segmentation
from training.corpora import data_folder, human_talk
from turnscope.core.time import BRIDGE_SECONDS, TICKS_PER_SECOND
from turnscope.measures.floor import floor
from turnscope.measures.rhythm import Rhythm
from turnscope.measures.timeline import Timeline
from turnscope.turntaking.likeness import Peers

ERROR_SECONDS = (1, 2)
"""The range of every shift, wait and early start."""
MAX_OVERLAPPED_SHARE = 0.9
MID_TURN_SHARES = (0.3, 0.7)

EXCERPT_STARTS_SECONDS = (200, 600)
EXCERPT_SECONDS = 400
MIN_EXCERPT_TRANSFERS = 15


def retime(talk: ts.Conversation, offset_after: Callable[[float], float]) -> ts.Conversation:
    """Lay the same turns out again, without what the listener says in them.

    `offset_after` takes the length of a turn, and gives the time from its end to the next turn's start, in seconds.
    """
    turns = floor(Timeline.of(talk, BRIDGE_SECONDS))
    speech = {name: [] for name in talk.participants}
    previous_end = 0.0
    previous_length = 0.0
    for first, last, speaker in zip(turns.starts, turns.ends, turns.speakers, strict=True):
        name = talk.participants[speaker]
        spans = talk.speech[name] & ts.Spans.from_ticks([first], [last])
        within_turn = np.array(list(spans)) - first / TICKS_PER_SECOND
        start = max(previous_end + offset_after(previous_length), 0)
        speech[name] += (within_turn + start).tolist()
        previous_length = (last - first) / TICKS_PER_SECOND
        previous_end = start + previous_length
    return ts.Conversation(speech)


def shift_one_side(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    side = str(rng.choice(talk.participants))
    shifted = np.array(list(talk.speech[side])) + rng.uniform(*ERROR_SECONDS)
    return ts.Conversation({**talk.speech, side: shifted})


def reply_after_a_fixed_wait(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    wait = rng.uniform(*ERROR_SECONDS)
    return retime(talk, lambda length: wait)


def reply_late(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    return retime(talk, lambda length: rng.uniform(*ERROR_SECONDS))


def reply_early(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    return retime(talk, lambda length: -min(rng.uniform(*ERROR_SECONDS), MAX_OVERLAPPED_SHARE * length))


def reply_in_mid_turn(talk: ts.Conversation, rng: np.random.Generator) -> ts.Conversation:
    return retime(talk, lambda length: -rng.uniform(*MID_TURN_SHARES) * length)


DISTORTIONS = {
    "one side shifted by 1 to 2 s": shift_one_side,
    "no overlap, one reply time of 1 to 2 s": reply_after_a_fixed_wait,
    "no overlap, each reply after 1 to 2 s": reply_late,
    "every turn cut into 1 to 2 s early": reply_early,
    "every turn cut into at 30 to 70% of it": reply_in_mid_turn,
}


def likeness(talk: ts.Conversation) -> float:
    """Return the human-likeness, or NaN if there is too little to score. Such a pair counts against the measure."""
    score = Peers(Rhythm.of(talk)).likeness().score
    return np.nan if score is None else score


def development_dialogues() -> list[ts.Conversation]:
    corpora = human_talk("development")
    dialogues = corpora["primock57"]
    for meeting in [*corpora["icsi"], *corpora["ami"]]:
        for start in EXCERPT_STARTS_SECONDS:
            dialogue = segmentation.keep_main_speakers(meeting.crop(start, start + EXCERPT_SECONDS), 2)
            if Rhythm.of(dialogue).transfers >= MIN_EXCERPT_TRANSFERS:
                dialogues.append(dialogue)
    return dialogues


def summary_cells(scores: np.ndarray) -> str:
    return f"{np.nanmedian(scores):.2f} | {(scores < 0.5).sum()} of {len(scores)}"


def main(development: bool) -> None:
    if development:
        talks = development_dialogues()
    else:
        talks = list(ts.MapTask(data_folder() / "corpora/maptask").conversations())
    real = np.array([likeness(talk) for talk in talks])
    print("| dialogues | median score | under 0.5 | the real one preferred |\n|---|---|---|---|")
    print(f"| real | {summary_cells(real)} | |")
    rng = np.random.default_rng(0)
    for name, distort in DISTORTIONS.items():
        distorted = np.array([likeness(distort(talk, rng)) for talk in talks])
        print(f"| {name} | {summary_cells(distorted)} | {(real > distorted).mean():.1%} |")


if __name__ == "__main__":
    main(development=len(sys.argv) > 1)
