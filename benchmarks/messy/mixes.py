"""Stereo mixes, speech that is nobody's, faults and changes of gain: python -m benchmarks.messy.mixes [development]"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import turnscope as ts
from benchmarks.detection import percent, print_header, print_row
from benchmarks.messy.recordings import Mess, clipped, noise_gated
from benchmarks.messy.stereo_scenes import mixes, pairs
from benchmarks.recordings import real
from training.scenes import PEOPLE, SECONDS, scene
from turnscope.acoustics.spectrum import RATE
from turnscope.detection.pipeline import prepare
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import DetectionError, detection_error

_TWO_PERSON_SCENES = (1, 7, 13, 19)
"""The numbers of headset scenes that have two participants."""
_NO_BLEED_DB = 200
_SPEECH_PEAK = 0.05
_PEAK_QUANTILE = 0.99
_TIME = np.arange(SECONDS * RATE) / RATE
_CHANGE_DB = (6, 20)
_MUTE_SECONDS = 25
_NOTE_WORDS = {"gain": "The gain of", "dead": "nothing is known", "clipped": "is clipped"}


class _Row:
    """What became of the recordings of one kind."""

    def __init__(self) -> None:
        self.recordings = 0
        self.merged = 0
        self.with_unassigned = 0
        self.speech_seconds = 0.0
        self.kept_seconds = 0.0

    def add(self, tracks: np.ndarray, speech: ts.Spans) -> None:
        detection = ts.examine(tracks, RATE)
        with TemporaryDirectory() as folder:
            paths = detection.export_audio(folder)
            is_kept = np.any([soundfile.read(path, always_2d=True)[0].any(axis=1) for path in paths], axis=0)
        self.recordings += 1
        self.merged += len(detection.conversation.participants) == 1
        self.with_unassigned += paths[-1].stem == "unassigned"
        self.speech_seconds += speech.duration
        self.kept_seconds += (ts.Spans.from_frames(is_kept, 1 / RATE) & speech).duration


def _recordings(split: str, scenes: list[ts.Scene]) -> Iterator[tuple[str, np.ndarray, ts.Spans]]:
    """Each recording's kind, its tracks, and when anyone speaks in them."""
    for index in _TWO_PERSON_SCENES:
        dry = scene(split, "headset", index, bleed=_NO_BLEED_DB)
        voices = _SPEECH_PEAK * dry.tracks / np.quantile(np.abs(dry.tracks), _PEAK_QUANTILE, axis=1, keepdims=True)
        first, second = dry.reference.speech.values()
        for group, variants in (("mix", mixes), ("two people", pairs)):
            for kind, tracks in variants(voices, np.random.default_rng(index)):
                is_alone = kind.startswith(("one voice", "one side silent"))
                yield f"{group}: {kind}", tracks, first if is_alone else first | second
    for item in scenes:
        anyone = ts.Spans.union(item.reference.speech.values())
        yield "microphones", item.tracks, anyone
        if len(item.tracks) > 2:
            yield "microphones: only the first two", item.tracks[:2], anyone
        muted = item.tracks.copy()
        muted[0, : _MUTE_SECONDS * RATE] = 0
        yield "microphones: one is muted for a while", muted, anyone
    for kind, item in real():
        if len(item.tracks) == 2:
            yield f"two people: {kind}", item.tracks, ts.Spans.union(item.reference.speech.values())


def _print_mixes(split: str, scenes: list[ts.Scene]) -> None:
    rows = defaultdict(_Row)
    for kind, tracks, speech in _recordings(split, scenes):
        rows[kind].add(tracks, speech)
    print_header("audio", "recordings", "taken as one track", "with an unassigned file", "speech exported, %")
    for kind, row in rows.items():
        print_row(kind, row.recordings, row.merged, row.with_unassigned, percent(row.kept_seconds / row.speech_seconds))


def _gain_curves(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """[samples] in dB for each kind of change."""
    up, down, ramp, *steps = rng.uniform(*_CHANGE_DB, 6)
    step_times = np.linspace(0, SECONDS, 5)[1:-1] + rng.uniform(-5, 5, 3)
    signed_steps = rng.choice([-1, 1]) * np.multiply(steps, [1, -1, 1])
    ramp_times = np.cumsum([rng.uniform(10, 40), rng.uniform(5, 45)])
    return {
        "a step up": up * (rng.uniform(20, 70) < _TIME),
        "a step down": -down * (rng.uniform(20, 70) < _TIME),
        "three steps": signed_steps @ (step_times[:, None] < _TIME),
        "a ramp": np.interp(_TIME, ramp_times, [0, rng.choice([-1, 1]) * ramp]),
    }


def _print_gains(scenes: list[ts.Scene]) -> None:
    errors = defaultdict(DetectionError)
    noted = defaultdict(int)
    for seed, item in enumerate(scenes):
        rng = np.random.default_rng(seed)
        for kind, decibels in {"none": 0, **_gain_curves(rng)}.items():
            tracks = item.tracks.copy()
            tracks[rng.integers(2)] *= 10 ** (decibels / 20)
            found = ts.detect(tracks, RATE)
            errors[kind] += detection_error(item.reference, found)
            noted[kind] += _NOTE_WORDS["gain"] in " ".join(found.notes)
    print_header("change of gain", "error, %", "cost", f"scenes with a note, of {len(scenes)}")
    for kind, error in errors.items():
        print_row(kind, percent(error.rate), percent(error.rate - errors["none"].rate), noted[kind])


def _dies(mess: Mess, rng: np.random.Generator) -> None:
    mess.files["ch1"][rng.integers(20, 70) * RATE :] = 0


def _print_notes(scenes: list[ts.Scene]) -> None:
    print_header(f"scenes with a note, of {len(scenes)}", *_NOTE_WORDS)
    faults = {"clean": None, "gated": noise_gated, "clipped": clipped, "a track dies": _dies}
    for kind, add_fault in faults.items():
        notes = []
        for seed, item in enumerate(scenes):
            mess = Mess.clean(item)
            if add_fault:
                add_fault(mess, np.random.default_rng(seed))
            notes.append(" ".join(prepare(Tracks.from_array(list(mess.files.values()), RATE)).notes))
        print_row(kind, *(sum(words in text for text in notes) for words in _NOTE_WORDS.values()))


def main(split: str = "test", count: int = 6) -> None:
    scenes = [scene(split, kind, index) for kind, index in product(PEOPLE, range(count))]
    _print_mixes(split, scenes)
    print()
    _print_gains(scenes)
    print()
    _print_notes(scenes)


if __name__ == "__main__":
    main(*sys.argv[1:])
