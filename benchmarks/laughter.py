"""Laughter detection: python -m benchmarks.laughter [development|test|real]..."""

import copy
import sys
from pathlib import Path

import numpy as np

import turnscope as ts
from benchmarks.detection import percent, pooled, print_header, print_row, with_interval
from benchmarks.recordings import read, real
from training import sounds as stock
from training.corpora import data_folder
from training.scenes import scenes
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import DetectionError, detection_error

DETECTORS = ("neural", "independent-3", "independent-4", "joint-3", "joint-4")

_SCENES_PER_KIND = 8
_MOST_HMM_TRACKS = 4
_TOLERANCE_SECONDS = 0.2
_EPSILON = 1e-9
_READERS = 10
_NOISE_DEVIATION = 0.005
_GAIN = 0.03


def laughter_error(reference: ts.Conversation, detected: ts.Conversation) -> DetectionError:
    """The detection error with laughter in the place of speech."""
    reference = copy.replace(reference, speech=reference.laughter, laughter=None)
    detected = copy.replace(detected, speech=detected.laughter, laughter=None)
    return detection_error(reference, detected)


def f_score(error: DetectionError) -> float:
    hits = error.speech - error.missed
    return 2 * hits / max(2 * hits + error.missed + error.false_alarm, _EPSILON)


def report_simulated(split: str, detectors: tuple[str, ...] = DETECTORS) -> None:
    print_header("detector", "F", "on the right track, %", "recall of shared laughter, %", "speech error, %")
    all_scenes = [scene for _, scene in scenes(split, _SCENES_PER_KIND, laughing=True)]
    small_scenes = [scene for scene in all_scenes if len(scene.tracks) <= _MOST_HMM_TRACKS]
    for detector in detectors:
        _print_scores(detector, all_scenes if detector == "neural" else small_scenes)
    _print_cost_to_speech(split)


def _print_scores(detector: str, laughing_scenes: list[ts.Scene]) -> None:
    """A laugh is on the wrong track if someone else laughs then, and the track's wearer does not within 0.2 s."""
    laughter_errors = []
    speech_errors = []
    detected_seconds = misplaced_seconds = shared_seconds = shared_detected_seconds = 0.0
    for scene in laughing_scenes:
        reference = scene.reference
        detected = ts.detect(scene.tracks, RATE, detector=detector)
        laughter_errors.append(laughter_error(reference, detected))
        speech_errors.append(detection_error(reference, detected))
        anyone_laughs = ts.Spans.union(reference.laughter.values(), 1)
        several_laugh = ts.Spans.union(reference.laughter.values(), 2)
        for name, bouts in detected.laughter.items():
            shared = reference.laughter[name] & several_laugh
            detected_seconds += bouts.duration
            misplaced_seconds += ((bouts & anyone_laughs) - reference.laughter[name].pad(_TOLERANCE_SECONDS)).duration
            shared_seconds += shared.duration
            shared_detected_seconds += (shared & bouts).duration
    print_row(
        detector,
        with_interval(laughter_errors, f_score),
        percent(1 - misplaced_seconds / detected_seconds),
        percent(shared_detected_seconds / shared_seconds),
        percent(pooled(speech_errors).rate),
    )


def _print_cost_to_speech(split: str) -> None:
    """Print how much speech is lost to false laughs, in scenes without laughter."""
    errors = []
    merged_errors = []
    for _, scene in scenes(split):
        detected = ts.detect(scene.tracks, RATE)
        merged = {name: speech | detected.laughter[name] for name, speech in detected.speech.items()}
        errors.append(detection_error(scene.reference, detected))
        merged_errors.append(detection_error(scene.reference, copy.replace(detected, speech=merged)))
    print(
        f"Speech error where nobody laughs: {pooled(errors).rate:.2%}, "
        f"and {pooled(merged_errors).rate:.2%} if laughs found count as speech"
    )


def report_real() -> None:
    audio = data_folder() / "audio"
    print_header("office-events, of 20", "laughs, each alone", "each among speech")
    for name in ("laughter", "cough", "clearthroat"):
        paths = sorted((audio / "office-events" / name).iterdir())
        alone = sum(any(ts.detect(path).laughter.values()) for path in paths)
        among_speech = sum(_is_laugh_among_speech(path, index) for index, path in enumerate(paths))
        print_row(name, alone, among_speech)

    ami_scenes = [scene for kind, scene in real() if kind == "ami-mono"]
    errors = [laughter_error(scene.reference, ts.detect(scene.tracks, RATE)) for scene in ami_scenes]
    print("F on the timed laughs of ami-mono:", with_interval(errors, f_score))

    fda_voices = [sorted((audio / "fda-pitch").glob(f"{speaker}*.flac")) for speaker in ("rl", "sb")]
    _print_false_laughs("librispeech/test-other", stock.voices("test"))
    _print_false_laughs("fda-pitch", fda_voices)


def _is_laugh_among_speech(path: Path, index: int) -> bool:
    """Whether a sound is taken for a laugh in a pause of one reader's speech. `index` picks the reader's clips."""
    reader_files = stock.voices("test")[index % _READERS]
    first_file = index // _READERS * 2
    before = stock.clip(reader_files[first_file]).samples
    after = stock.clip(reader_files[first_file + 1]).samples
    sound = np.pad(stock.clip(path).samples, RATE // 2)
    track = np.concatenate([before, sound, after])
    track += np.random.default_rng(index).normal(0, _NOISE_DEVIATION, len(track))
    pause = ts.Spans([(len(before) / RATE, (len(before) + len(sound)) / RATE)])
    return bool(ts.detect(_GAIN * track, RATE).laughter["ch1"] & pause)


def _print_false_laughs(corpus: str, voices: list[list[Path]]) -> None:
    """Print how many laughs are found in read speech, with each voice's files joined as one track."""
    tracks = [np.hstack([read([path]) for path in files]) for files in voices]
    count = sum(len(ts.detect(track, RATE).laughter["ch1"]) for track in tracks)
    minutes = sum(track.size for track in tracks) / RATE / 60
    print(f"False laughs in {corpus}: {count} in {minutes:.1f} minutes")


def main(*names: str) -> None:
    for name in names or ("test", "real"):
        if name == "real":
            report_real()
        else:
            report_simulated(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
