"""The real recordings that detection is measured on, and the demo meeting. Each comes with the name of its kind."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

import turnscope as ts
from training.corpora import data_folder
from turnscope.acoustics.spectrum import RATE
from turnscope.analysis.pipeline import DEMO


class _Timed(NamedTuple):
    """A word or a laugh."""

    track: int
    start: float
    end: float


def read(paths: list[Path]) -> np.ndarray:
    """[tracks, samples] at 16 kHz: all channels of files that are equally long."""
    tracks = []
    for path in paths:
        samples, rate = soundfile.read(path, always_2d=True, dtype="float32")
        tracks.append(soxr.resample(samples, rate, RATE).T)
    return np.vstack(tracks)


def demo() -> Iterator[tuple[str, ts.Scene]]:
    reference = ts.load(DEMO / "demo.rttm")
    speech = [_Timed(track, *span) for track, spans in enumerate(reference.speech.values()) for span in spans]
    yield "demo", _scene([DEMO / "demo" / f"{name}.opus" for name in reference.participants], speech)


def real() -> Iterator[tuple[str, ts.Scene]]:
    audio = data_folder() / "audio"
    yield from _ami_clips(audio / "ami-headset-pairs", is_mono=False)
    yield from _ami_clips(audio / "ami-mono", is_mono=True)
    for path in sorted((audio / "spokenwoz").glob("*.flac")):
        transcript = json.loads(path.with_suffix(".json").read_text())
        words = [_Timed("AB".index(word["speaker"]), word["start"], word["end"]) for word in transcript]
        yield "spokenwoz", _scene([path], words)


def _ami_clips(folder: Path, is_mono: bool) -> Iterator[tuple[str, ts.Scene]]:
    """In a mono clip everyone is on the one track. In the others, those without a channel are left out."""
    events_by_clip = defaultdict(lambda: {"word": [], "laugh": []})
    with (folder / "events.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["kind"] in ("word", "laugh") and (is_mono or row["channel"] != "-"):
                track = 0 if is_mono else int(row["channel"])
                events_by_clip[row["clip"]][row["kind"]].append(_Timed(track, float(row["start"]), float(row["end"])))
    for clip, events in events_by_clip.items():
        yield folder.name, _scene([folder / f"{clip}.flac"], events["word"], events["laugh"])


def _scene(paths: list[Path], words: Sequence[_Timed], laughs: Sequence[_Timed] = ()) -> ts.Scene:
    tracks = read(paths)
    speech = _spans_by_track(words, len(tracks))
    laughter = _spans_by_track(laughs, len(tracks))
    return ts.Scene(tracks, ts.Conversation(speech, laughter=laughter, observed=[(0, tracks.shape[1] / RATE)]))


def _spans_by_track(events: Sequence[_Timed], track_count: int) -> dict[str, list[tuple[float, float]]]:
    return {
        f"ch{track + 1}": [(event.start, event.end) for event in events if event.track == track]
        for track in range(track_count)
    }
