"""What an echo changes, against the same call without it: python -m benchmarks.messy.echo [development]

The echoes are simulated. They are added to real calls, and to rendered scenes of two people without bleed.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import soxr
from scipy import signal

import turnscope as ts
from benchmarks.detection import percent, print_header, print_row
from benchmarks.recordings import read
from training.corpora import data_folder
from training.scenes import PEOPLE, scene
from turnscope.acoustics.decibels import amplitude_gain
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import DetectionError, detection_error
from turnscope.synthesis.codecs import apply_codec

type EchoMaker = Callable[[np.ndarray, np.random.Generator], np.ndarray]
"""From a source's samples to those of its echo."""

DEVELOPMENT_CALLS = ("MUL1423", "SNG0072")
"""The SpokenWOZ calls that constants were chosen on, beside the Harper Valley call. The other four are for testing."""

_NO_BLEED_DB = 200
_DELAYS_SECONDS = (0.1, 0.6)
_LOSSES_DB = (10, 20)
_DRIFT = 5e-5
_LOUDSPEAKER_BAND_HZ = (300, 3_400)
_REVERBERATION_SECONDS = (0.2, 0.6)
_DIRECT_TO_REVERBERANT_DB = (-3, 10)


def _late(track: np.ndarray, seconds: float, loss: float) -> np.ndarray:
    return np.pad(track, (round(seconds * RATE), 0))[: len(track)] * amplitude_gain(-loss)


def line(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _late(track, rng.uniform(*_DELAYS_SECONDS), rng.uniform(*_LOSSES_DB))


def loudspeaker(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Band-limited, in a room whose response is a direct sound and decaying noise."""
    time = np.arange(RATE) / RATE
    response = rng.standard_normal(RATE) * 10 ** (-3 * time / rng.uniform(*_REVERBERATION_SECONDS))
    response[0] = np.linalg.norm(response) * amplitude_gain(rng.uniform(*_DIRECT_TO_REVERBERANT_DB))
    band = signal.butter(2, _LOUDSPEAKER_BAND_HZ, "bandpass", fs=RATE, output="sos")
    played = signal.fftconvolve(signal.sosfilt(band, track), response)[: len(track)]
    return line(played * track.std() / played.std(), rng)


def distorting_loudspeaker_and_opus(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    limit = np.abs(track).max() / 3
    return apply_codec(loudspeaker(limit * np.tanh(track / limit), rng).astype(np.float32), "opus")


def drifting_loudspeaker(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return soxr.resample(loudspeaker(track, rng), RATE, RATE * (1 + _DRIFT))[: len(track)]


def short_and_loud(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _late(track, rng.uniform(0.03, 0.1), rng.uniform(6, 10))


def long_and_faint(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _late(track, rng.uniform(0.6, 1), rng.uniform(20, 30))


def changing_twice(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each third of the call has its own delay and level."""
    return np.concatenate([np.array_split(line(track, rng), 3)[third] for third in range(3)])


def only_in_the_middle(track: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return line(track, rng) * (np.arange(len(track)) * 3 // len(track) == 1)


ECHOES = (
    line,
    loudspeaker,
    distorting_loudspeaker_and_opus,
    drifting_loudspeaker,
    short_and_loud,
    long_and_faint,
    changing_twice,
    only_in_the_middle,
)
BOTH_SIDES = (0, 1)
ROWS = {
    "line, of the first side": (line, (0,)),
    "line, of the second side": (line, (1,)),
    **{make_echo.__name__.replace("_", " "): (make_echo, BOTH_SIDES) for make_echo in ECHOES},
}
"""The echo in each row of the table, and the sides that it is an echo of."""


def with_echo(call: np.ndarray, make_echo: EchoMaker, sources: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    echoed = call.copy()
    for source in sources:
        echoed[1 - source] += make_echo(call[source], rng)
    return echoed


def real_calls(split: str) -> Iterator[np.ndarray]:
    audio = data_folder() / "audio"
    is_development = split == "development"
    paths = [path for path in audio.glob("spokenwoz/*.flac") if (path.stem in DEVELOPMENT_CALLS) == is_development]
    if is_development:
        paths += audio.glob("harper-valley/*.flac")
    return (read([path]) for path in sorted(paths))


def rendered_calls(split: str) -> Iterator[np.ndarray]:
    return (scene(split, kind, people.index(2), bleed=_NO_BLEED_DB).tracks for kind, people in PEOPLE.items())


@dataclass(frozen=True)
class Outcome:
    """What turnscope makes of one call."""

    conversation: ts.Conversation
    median_offset: float
    live_starts: int

    @classmethod
    def of(cls, call: np.ndarray) -> Outcome:
        conversation = ts.detect(call, RATE)
        events = ts.Listener(conversation.participants, RATE).push(call)
        starts = sum(event.event == "speech_started" for event in events)
        return cls(conversation, ts.stats(conversation).floor_transfer_offset.median, starts)


@dataclass
class Tally:
    """How the calls with one kind of echo differ from the clean ones."""

    changes: list[DetectionError] = field(default_factory=list)
    offset_shifts_ms: list[float] = field(default_factory=list)
    clean_starts: int = 0
    echoed_starts: int = 0

    def add(self, clean: Outcome, echoed: Outcome) -> None:
        self.changes.append(detection_error(clean.conversation, echoed.conversation))
        self.offset_shifts_ms.append(abs(echoed.median_offset - clean.median_offset) * 1e3)
        self.clean_starts += clean.live_starts
        self.echoed_starts += echoed.live_starts

    def cells(self) -> list[str]:
        return [
            percent(sum(self.changes, DetectionError()).rate),
            percent(max(change.rate for change in self.changes)),
            f"{np.median(self.offset_shifts_ms):.0f}",
            f"{max(self.offset_shifts_ms):.0f}",
            f"{self.echoed_starts} for {self.clean_starts}",
        ]


def print_rows(label: str, calls: Iterator[np.ndarray]) -> None:
    rng = np.random.default_rng(0)
    tallies = {row: Tally() for row in ROWS}
    for call in calls:
        clean = Outcome.of(call)
        for row, (make_echo, sources) in ROWS.items():
            tallies[row].add(clean, Outcome.of(with_echo(call, make_echo, sources, rng)))
    for row, tally in tallies.items():
        print_row(label, row, *tally.cells())


def main(split: str = "test") -> None:
    print_header("calls", "echo", "speech changed, %", "at worst", "median offset moves, ms", "at worst", "live starts")
    print_rows("real", real_calls(split))
    print_rows("rendered", rendered_calls(split))


if __name__ == "__main__":
    main(*sys.argv[1:])
