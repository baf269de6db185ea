"""The real recordings that detection is measured on, and the demo meeting."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

import turnscope as ts
from training.corpora import data_folder
from turnscope.acoustics.spectrum import RATE
from turnscope.analysis.pipeline import DEMO


def read(paths: list[Path]) -> np.ndarray:
    return np.vstack([soxr.resample(*soundfile.read(path, always_2d=True, dtype="float32"), RATE).T for path in paths])


def _scene(paths: list[Path], words: list[tuple[int, float, float]], laughs: list | None = None) -> ts.Scene:
    """Audio files, and (track, start, end) for each timed word and laugh."""
    tracks = read(paths)
    speech, laughter = (
        {f"ch{row + 1}": [span for track, *span in timed if track == row] for row in range(len(tracks))}
        for timed in (words, laughs or ())
    )
    return ts.Scene(tracks, ts.Conversation(speech, laughter=laughter, observed=[(0, tracks.shape[1] / RATE)]))


def demo() -> Iterator[tuple[str, ts.Scene]]:
    reference = ts.load(DEMO / "demo.rttm")
    spans = [(row, *span) for row, spans in enumerate(reference.speech.values()) for span in spans]
    yield "demo", _scene([DEMO / "demo" / f"{name}.opus" for name in reference.participants], spans)


def real() -> Iterator[tuple[str, ts.Scene]]:
    audio = data_folder() / "audio"
    for kind in ("ami-headset-pairs", "ami-mono"):
        timed = defaultdict(lambda: defaultdict(list))
        with (audio / kind / "events.tsv").open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if row["kind"] in ("word", "laugh") and (kind == "ami-mono" or row["channel"] != "-"):
                    track = 0 if kind == "ami-mono" else int(row["channel"])
                    timed[row["clip"]][row["kind"]].append((track, float(row["start"]), float(row["end"])))
        for clip, events in timed.items():
            yield kind, _scene([audio / kind / f"{clip}.flac"], events["word"], events["laugh"])
    for path in sorted((audio / "spokenwoz").glob("*.flac")):
        words = json.loads(path.with_suffix(".json").read_text())
        yield "spokenwoz", _scene([path], [("AB".index(w["speaker"]), w["start"], w["end"]) for w in words])
