"""What clocks that jump cost, against the same scene recorded cleanly: python -m benchmarks.messy.clocks [development]

Both are scored only where a participant's own recorder ran. Times are compared as they are reported, so a jump that is
missed or given to the wrong recorder moves all that follows it.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

import turnscope as ts
from benchmarks.detection import percent, print_header, print_row
from benchmarks.messy.recordings import WHOLE, Mess, audible_error
from training.scenes import PEOPLE, SECONDS, scene
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import DetectionError

_JUMPS = 3
_JUMP_SECONDS = (0.1, 4.0)
_JUMP_SLOTS = np.arange(5, SECONDS - 10, 8)
_PAUSE_SECONDS = 60
_LATE_SECONDS = 20
_DRIFT = 3e-4
_FOUND_SECONDS = 0.03
"""How close a reported jump's size has to be."""


@dataclass
class JumpyMess(Mess):
    """A mess that knows its jumps."""

    jumps: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))
    """Each track's times, and the seconds that it lost or, below zero, inserted."""

    def jump(self, name: str, time: float, seconds: float) -> None:
        """Cut sound out of a track, or put silence in. Later jumps have to be made first."""
        track = self.files[name]
        filler = np.zeros(round(max(-seconds, 0) * RATE), track.dtype)
        rest = track[round((time + max(seconds, 0)) * RATE) :]
        self.files[name] = np.concatenate([track[: round(time * RATE)], filler, rest])
        self.audible[name] = self.audible.get(name, WHOLE) - ts.Spans([(time, time + max(seconds, 0))])
        self.jumps[name].append((time, seconds))


def _jump_thrice(mess: JumpyMess, rng: np.random.Generator, names: list[str], sign: int) -> None:
    times = np.sort(rng.choice(_JUMP_SLOTS, _JUMPS, replace=False)) + rng.uniform(0, 2, _JUMPS)
    for time in times[::-1]:
        mess.jump(str(rng.choice(names)), time, sign * np.exp(rng.uniform(*np.log(_JUMP_SECONDS))))


def three_drops_on_any_tracks(mess: JumpyMess, rng: np.random.Generator) -> None:
    _jump_thrice(mess, rng, list(mess.files), 1)


def three_drops_on_the_first_track(mess: JumpyMess, rng: np.random.Generator) -> None:
    _jump_thrice(mess, rng, ["ch1"], 1)


def three_insertions(mess: JumpyMess, rng: np.random.Generator) -> None:
    _jump_thrice(mess, rng, list(mess.files), -1)


def pause_of_a_minute(mess: JumpyMess, rng: np.random.Generator) -> None:
    mess.jump(str(rng.choice(list(mess.files))), rng.uniform(10, 20), _PAUSE_SECONDS)


def drift_that_changes(mess: JumpyMess, rng: np.random.Generator) -> None:
    before, after = np.split(mess.files["ch2"], [round(rng.uniform(30, 60) * RATE)])
    parts = [soxr.resample(part, RATE, RATE * (1 + drift)) for part, drift in ((before, _DRIFT), (after, -_DRIFT))]
    mess.files["ch2"] = np.concatenate(parts)


def first_track_starts_late(mess: JumpyMess, rng: np.random.Generator) -> None:
    mess.files["ch1"] = mess.files["ch1"][_LATE_SECONDS * RATE :]
    mess.audible["ch1"] = ts.Spans([(_LATE_SECONDS, SECONDS)])


MESSES = (
    three_drops_on_any_tracks,
    three_drops_on_the_first_track,
    three_insertions,
    pause_of_a_minute,
    drift_that_changes,
    first_track_starts_late,
)
"""Each function's name is its row in the table."""


def count_jumps(mess: JumpyMess, detection: ts.Detection) -> Counter[str]:
    """How many jumps there are, how many were reported on their track with their size, and how many others."""
    counts: Counter[str] = Counter()
    for name, clock in detection.findings.clocks.items():
        reported = [jump.seconds for jump in clock.jumps if jump.seconds]
        found = sum(any(abs(size - seconds) < _FOUND_SECONDS for size in reported) for _, seconds in mess.jumps[name])
        counts.update(made=len(mess.jumps[name]), found=found, other=max(len(reported) - found, 0))
    return counts


def main(split: str = "test", count: int = 4) -> None:
    clean_errors, messy_errors, jumps = defaultdict(DetectionError), defaultdict(DetectionError), defaultdict(Counter)
    for seed, (kind, index) in enumerate(product(PEOPLE, range(int(count)))):
        item = scene(split, kind, index)
        rng = np.random.default_rng(seed)
        clean = ts.detect(item.tracks, RATE)
        for make_mess in MESSES:
            name = make_mess.__name__.replace("_", " ")
            mess = JumpyMess(Mess.clean(item).files)
            make_mess(mess, rng)
            with TemporaryDirectory() as scratch:
                detection = mess.examine(Path(scratch))
            clean_errors[name] += audible_error(item.reference, clean, mess.audible)
            messy_errors[name] += audible_error(item.reference, detection.conversation, mess.audible)
            jumps[name] += count_jumps(mess, detection)

    print_header("clocks", "clean, %", "messy, %", "cost", "jumps found", "other jumps")
    for name, clean in clean_errors.items():
        messy, counts = messy_errors[name], jumps[name]
        rates = percent(clean.rate), percent(messy.rate), percent(messy.rate - clean.rate)
        print_row(name, *rates, f"{counts['found']} of {counts['made']}", counts["other"])


if __name__ == "__main__":
    main(*sys.argv[1:])
