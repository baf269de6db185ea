"""The recordings that the detector learns from, varied in pitch and pace. `test` material is never among them."""

import csv
import os
from functools import cache
from pathlib import Path

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks, istft, stft

from training.corpora import data_folder
from turnscope.acoustics.spectrum import RATE, spectra
from turnscope.core.spans import Spans
from turnscope.detection import bouts
from turnscope.synthesis.noise import filtered, unit, wandering
from turnscope.synthesis.voices import TICK_SAMPLES, Clip, find_voices, read_clip

FEEDBACK = ("Neutral", "Confusion", "Realization")
"""EmoGator's prompts that give sounds like "mm", "huh" and "oh", which transcribers take for words."""

clip = cache(read_clip.__wrapped__)


@cache
def voices(split: str) -> list[list[Path]]:
    """Every eighth of the voices that may be trained on is kept for development."""
    audio = data_folder() / "audio"
    if split == "test":
        return find_voices(audio / "librispeech/test-other")
    known = find_voices(audio / "librispeech/train-clean-100") + find_voices(audio / "speechocean")
    return [files for number, files in enumerate(known) if (number % 8 == 0) == (split == "development")]


@cache
def bursts(split: str) -> list[dict[str, str]]:
    """Rows of EmoGator's index, in its own split by speaker. Which of them are laughs is model-labelled."""
    folder = data_folder() / "audio/emogator"
    wanted = {"training": "train", "development": "dev", "test": "test"}[split]
    with (folder / "index.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == wanted]
    return [row | {"path": folder / row["file"]} for row in rows]


def laughers(split: str) -> list[list[Path]]:
    found = {}
    for row in bursts(split):
        if row["label"] == "laugh":
            found.setdefault(row["speaker"], []).append(row["path"])
    return list(found.values())


@cache
def chuckles() -> list[Path]:
    """Sounds of amusement that the labelling model was unsure of, but that have the rhythm of laughter."""
    found = []
    for row in bursts("training"):
        if row["label"] == "amusement_unconfirmed":
            level = np.convolve(clip(row["path"]).level, np.ones(3) / 3, "same")
            gaps = np.diff(find_peaks(level, height=-22, prominence=6, distance=10)[0])
            if np.count_nonzero(gaps < 30) >= 2:
                found.append(row["path"])
    return found


@cache
def voicing(path: Path) -> float:
    samples = clip(path).samples
    return bouts.voicing(np.concatenate(list(spectra([samples[None]])), axis=1)[0], Spans([(0, len(samples) / RATE)]))[
        0
    ]


@cache
def feedback() -> list[dict[str, str]]:
    return [row for row in bursts("training") if row["prompt"] in FEEDBACK and voicing(row["path"]) > 0.4]


@cache
def objects() -> list[Path]:
    """Sonic Pi's samples, which are in the public domain, without those that hold voices."""
    folder = Path(os.environ.get("SONIC_PI_SAMPLES", "/usr/share/sonic-pi/samples"))
    found = [
        path for path in sorted(folder.glob("*.flac")) if not any(w in path.name for w in ("vox", "choir", "robot"))
    ]
    if not found:
        raise SystemExit("Install Debian's sonic-pi-samples, or set SONIC_PI_SAMPLES to a folder of them.")
    return found


def faster(source: Clip, speed: float) -> Clip:
    """Higher and quicker together, like a tape."""
    ticks = int(len(source.active) / speed)
    which = ((np.arange(ticks) + 0.5) * speed).astype(int)
    samples = soxr.resample(np.pad(source.samples, (0, 64)), RATE * speed, RATE, "LQ")[: ticks * TICK_SAMPLES]
    return Clip(samples, source.level[which], source.active[which])


def whispered(rng: np.random.Generator, voice: np.ndarray) -> np.ndarray:
    """Noise with the voice's formants, and without its lowest ones."""
    shape, noise = (stft(samples, nperseg=256)[2] for samples in (voice, rng.standard_normal(len(voice), np.float32)))
    shape = np.sqrt(uniform_filter1d(np.abs(shape) ** 2, 5, axis=0).clip(0))
    whisper = filtered(
        istft(shape * noise)[1][: len(voice)], np.array([0, 400, 1200, 8000]), np.array([-30, -15, 0, 0])
    )
    return unit(whisper) * voice.std()


def _grain(rng: np.random.Generator, voiced: bool, seconds: float) -> np.ndarray:
    """A loud part of a real vocal burst, of unit power."""
    while True:
        row = (rows := bursts("training"))[rng.integers(len(rows))]
        if (row["label"] == "other" or voiced) and (voicing(row["path"]) > 0.4) == voiced:
            source = faster(clip(row["path"]), np.exp(rng.uniform(-0.25, 0.3)))
            first = rng.choice(np.flatnonzero(source.level > source.level.max() - 8)) * TICK_SAMPLES
            length = round(seconds * RATE)
            return unit(np.pad(source.samples[first : first + length], (0, length))[:length])


def spliced_cough(rng: np.random.Generator) -> np.ndarray:
    """Real breath and voice given a cough's shape: a blast, a noisy middle, and often a short catch of the voice."""
    length = rng.uniform(0.18, 0.42)
    air, other_air, onset, catch = (_grain(rng, voiced, length) for voiced in (False, False, True, True))
    air = unit(filtered(air, np.array([0, 500, 3000, 8000]), rng.uniform(0, 22) * np.array([0, 0, 1, 1])))
    time, parts = np.arange(len(air)) / RATE, []
    middle, rough, ending = 10 ** (-rng.uniform(4, 22) / 20), rng.uniform(0, 1.2), rng.choice([0, 0.3, 0.6, 1.0])
    for number in range(rng.choice([1, 1, 2, 2, 2, 3, 3, 4])):
        end = length * rng.uniform(0.7, 1)
        blast = np.exp(-((time / rng.uniform(0.035, 0.09)) ** 2))
        tail = np.exp(-np.square((time - end + rng.uniform(0.05, 0.09)) / rng.uniform(0.02, 0.04)))
        growl = onset * wandering(rng, len(time), rng.uniform(0.002, 0.01), 9)
        sound = (np.roll(air, 400 * number) + rough * unit(growl)) * blast + other_air * middle * np.exp(-time / length)
        sound += ending * rng.uniform(0.5, 1.3) * np.roll(catch, tail.argmax() - 500) * tail
        sound *= np.minimum(time / rng.uniform(0.003, 0.015), 1) * np.clip((end - time) / 0.05, 0, 1)
        gap = np.zeros(round(rng.uniform(max(0, 0.26 - end), 0.2) * RATE))
        parts += [sound[: round(end * RATE)] * rng.uniform(0.6, 1) ** number, gap]
    return unit(np.concatenate(parts))


def spliced_throat_clearing(rng: np.random.Generator) -> np.ndarray:
    """A real voice made to rasp, in pushes that start abruptly. The last may end as a hum."""
    voice, air, parts = _grain(rng, True, 0.6), _grain(rng, False, 0.6), []
    pushes = rng.choice([1, 1, 2, 2, 2, 3])
    for number in range(pushes):
        time = np.arange(round(rng.uniform(0.08, 0.55 / pushes + 0.05) * RATE)) / RATE
        rasp = wandering(rng, len(time), rng.uniform(0.002, 0.015), rng.uniform(6, 16))
        source = unit((voice[: len(time)] + rng.uniform(0.1, 1.2) * np.roll(air, 900 * number)[: len(time)]) * rasp)
        if number == pushes - 1 and rng.random() < 0.5:
            hum = np.clip((time / time[-1] - rng.uniform(0.2, 0.6)) * 4, 0, 1)
            source = source * (1 - hum) + unit(voice[: len(time)]) * hum * rng.uniform(0.3, 1)
        shape = np.minimum(time / rng.uniform(0.004, 0.03), 1) * (1 - time / time[-1]) ** rng.uniform(0.3, 1.2)
        parts += [source * shape * rng.uniform(0.4, 1), np.zeros(round(rng.uniform(0.02, 0.14) * RATE))]
    return unit(
        filtered(np.concatenate(parts), np.array([0, 500, 1500, 8000]), -rng.uniform(0, 25) * np.array([0, 0, 0.7, 1]))
    )
