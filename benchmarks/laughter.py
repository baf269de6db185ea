"""Laughter detection: python -m benchmarks.laughter [development|test|real]..."""

import sys
from dataclasses import replace

import numpy as np

import turnscope as ts
from benchmarks.detection import pooled, with_interval
from benchmarks.recordings import read, real
from training import sounds as stock
from training.corpora import data_folder
from training.scenes import scenes
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import DetectionError, detection_error

DETECTORS = ("neural", "independent-3", "independent-4", "joint-3", "joint-4")


def laughter_error(reference: ts.Conversation, found: ts.Conversation) -> DetectionError:
    return detection_error(*(replace(talk, speech=talk.laughter, laughter=None) for talk in (reference, found)))


def f_score(error: DetectionError) -> float:
    hits = error.speech - error.missed
    return 2 * hits / max(2 * hits + error.missed + error.false_alarm, 1e-9)


def simulated(split: str, detectors: tuple[str, ...] = DETECTORS) -> None:
    """A laugh is on the wrong track if someone else laughs then, and its owner does not within 0.2 s."""
    print(
        "| detector | F | on the right track, % | recall of shared laughter, % | speech error, % |\n" + "|---" * 5 + "|"
    )
    items = [item for _, item in scenes(split, 8, laughing=True)]
    for name in detectors:
        laughs, speech, (detected, misplaced, shared, shared_found) = [], [], np.zeros(4)
        for item in (item for item in items if name == "neural" or len(item.tracks) <= 4):
            truth, found = item.reference, ts.detect(item.tracks, RATE, detector=name)
            laughs.append(laughter_error(truth, found))
            speech.append(detection_error(truth, found))
            anyone, several = (ts.Spans.union(truth.laughter.values(), least) for least in (1, 2))
            for who, spans in found.laughter.items():
                detected += spans.duration
                misplaced += ((spans & anyone) - truth.laughter[who].pad(0.2)).duration
                shared += (truth.laughter[who] & several).duration
                shared_found += (truth.laughter[who] & several & spans).duration
        print(
            f"| {name} | {with_interval(laughs, f_score)} | {100 - 100 * misplaced / detected:.1f} "
            f"| {100 * shared_found / shared:.1f} | {100 * pooled(speech).rate:.1f} |",
            flush=True,
        )
    plain = [(item.reference, ts.detect(item.tracks, RATE)) for _, item in scenes(split)]
    with_it = pooled([detection_error(*pair) for pair in plain]).rate
    either = (replace(found, speech={n: s | found.laughter[n] for n, s in found.speech.items()}) for _, found in plain)
    without = pooled([detection_error(truth, found) for (truth, _), found in zip(plain, either, strict=True)]).rate
    print(f"Speech error where nobody laughs: {with_it:.2%}, and {without:.2%} if laughs found count as speech")


def events(name: str) -> str:
    """How many of the 20 are laughs: each as a file of its own, and each in a pause of one reader's speech."""
    paths = sorted((data_folder() / "audio/office-events" / name).iterdir())
    alone = sum(any(ts.detect(path).laughter.values()) for path in paths)
    among = 0
    for number, path in enumerate(paths):
        before, after = (stock.clip(file).samples for file in stock.voices("test")[number % 10][number // 10 * 2 :][:2])
        sound = np.pad(stock.clip(path).samples, RATE // 2)
        track = np.concatenate([before, sound, after])
        track += np.random.default_rng(number).normal(0, 0.005, len(track))
        where = ts.Spans([(len(before) / RATE, (len(before) + len(sound)) / RATE)])
        among += bool(ts.detect(0.03 * track, RATE).laughter["ch1"] & where)
    return f"| {name} | {alone} | {among} |"


def on_real_audio() -> None:
    print("| office-events, of 20 | laughs, each alone | each among speech |\n|---|---|---|")
    for name in ("laughter", "cough", "clearthroat"):
        print(events(name))
    errors = [
        laughter_error(item.reference, ts.detect(item.tracks, RATE)) for kind, item in real() if kind == "ami-mono"
    ]
    print("F on the timed laughs of ami-mono:", with_interval(errors, f_score))
    pitch = [sorted((data_folder() / "audio/fda-pitch").glob(f"{who}*.flac")) for who in ("rl", "sb")]
    for name, voices in (("librispeech/test-other", stock.voices("test")), ("fda-pitch", pitch)):
        tracks = [np.hstack([read([path]) for path in files]) for files in voices]
        count = sum(len(ts.detect(track, RATE).laughter["ch1"]) for track in tracks)
        print(f"False laughs in {name}: {count} in {sum(track.size for track in tracks) / RATE / 60:.1f} minutes")


def main(*sets: str) -> None:
    for name in sets or ("test", "real"):
        on_real_audio() if name == "real" else simulated(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
