"""Generated conversations and audio."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from hypothesis import strategies as st

import turnscope as ts
from turnscope.analysis.pipeline import DEMO
from turnscope.turntaking.base import Frames

RATE = 16_000
TENTHS = 120

LINE = "SPEAKER meet 1 {} {} <NA> <NA> {} <NA> <NA>\n"
RTTM = """\
SPEAKER meet 1 1.000 3.000 <NA> <NA> A <NA> <NA>
SPEAKER meet 1 3.500 2.500 <NA> <NA> B <NA> <NA>
NON-LEX meet 1 4.500 1.000 <NA> laugh A <NA> <NA>
SPEAKER meet 1 66.500 3.500 <NA> <NA> A <NA> <NA>
"""

# Edges on a coarse grid, so that ties and exact boundaries are common.
spans = st.lists(st.tuples(st.integers(0, TENTHS - 30), st.integers(0, 30)), max_size=8).map(
    lambda pairs: ts.Spans((start / 10, (start + length) / 10) for start, length in pairs)
)


@st.composite
def conversations(draw, names=("A", "B", "C", "D")):
    people = names[: draw(st.integers(1, len(names)))]
    speech = {name: draw(spans) for name in people}
    laughter = draw(st.none() | st.fixed_dictionaries(dict.fromkeys(people, spans)))
    holes = draw(st.just(ts.Spans()) | spans)
    return ts.Conversation(speech, laughter=laughter, observed=ts.Spans([(0, TENTHS / 10)]) - holes)


def tenths(spans):
    """The tenths of a second that spans on the grid cover."""
    return {cell for start, end in spans for cell in range(round(start * 10), round(end * 10))}


def taking_turns(people, seconds, seed=0):
    """Turns of two to three seconds in rotation, some overlapping."""
    rng = np.random.default_rng(seed)
    speech, time, turn = {f"ch{person + 1}": [] for person in range(people)}, 0.5, 0
    while time + 3.5 < seconds:
        end = time + rng.uniform(2, 3)
        speech[f"ch{turn % people + 1}"].append((time, end))
        time, turn = end + rng.choice([-0.5, 0.4, 0.8]), turn + 1
    return ts.Conversation(speech, observed=[(0, seconds)])


@cache
def voice(number):
    """Unbroken speech of unit power: what one of the demo's voices says alone, slower or faster beyond the fourth."""
    speech = ts.load(DEMO / "demo.rttm").speech
    name = list(speech)[number % 4]
    alone = speech[name] - ts.Spans.union(spans.pad(0.2) for other, spans in speech.items() if other != name)
    track = soundfile.read(DEMO / "demo" / f"{name}.opus")[0]
    said = np.concatenate([track[round(start * RATE) : round(end * RATE)] for start, end in alone])
    return soxr.resample(said / said.std(), RATE * [1, 0.93, 1.07, 0.87][number // 4], RATE)


def render(talk, bleed=15, noise=45, seed=0):
    """[tracks, samples] of voices, each a few milliseconds late and `bleed` dB down on the other tracks."""
    rng = np.random.default_rng(seed)
    dry = np.zeros((len(talk.participants), round(talk.duration * RATE)))
    for row, speech in enumerate(talk.speech.values()):
        said = 0
        for start, end in speech:
            part = dry[row, round(start * RATE) : round(end * RATE)]
            part[:] = np.take(voice(row), np.arange(said, said := said + len(part)), mode="wrap")
    late = np.roll(dry, 64, axis=1) * 10 ** (-bleed / 20)
    return 0.05 * (dry + late.sum(axis=0) - late + rng.standard_normal(dry.shape) * 10 ** (-noise / 20))


def layers(talk):
    """Speech and laughter as plain lists."""
    speech, laughter = (
        {name: list(spans) for name, spans in (layer or {}).items()} for layer in (talk.speech, talk.laughter)
    )
    return speech, laughter or None


def grid(tiers):
    """A short TextGrid of ten seconds, from each tier's (start, end, label)."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 10, "<exists>", len(tiers)]
    for name, entries in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 10, len(entries)]
        for start, end, label in entries:
            lines += [start, end, '"{}"'.format(label.replace('"', '""'))]
    return "".join(f"{line}\n" for line in lines)


def framed(speech, continues=None, laughter=None):
    """Frames as a model sees them, of people called p0, p1..."""
    clock = np.arange(speech.shape[1])
    names = tuple(f"p{row}" for row in range(len(speech)))
    return Frames(names, speech, laughter, clock / 10, clock > 0 if continues is None else continues)


def write_audio(path, tracks):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.transpose(tracks), RATE)
