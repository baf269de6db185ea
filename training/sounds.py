"""The recordings that scenes are made of, and ways to vary them. The detector never learns from the `test` split.

The spliced sounds are recipes whose numbers are the ranges of their random parameters, so they stand where they are
drawn. Reordering the draws would change every training scene.
"""

import csv
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks, istft, stft

from training.corpora import data_folder
from turnscope.acoustics.spectrum import RATE, spectra
from turnscope.core.spans import Spans
from turnscope.detection import bouts
from turnscope.synthesis.noise import apply_filter, unit_power, wandering_gain
from turnscope.synthesis.sounds import push_envelope
from turnscope.synthesis.voices import FRAME_SAMPLES, Clip, find_voices, read_clip

DEVELOPMENT_STRIDE = 8
"""One in so many of the voices that may be trained on is kept for development."""
EMOGATOR_SPLITS = {"training": "train", "development": "dev", "test": "test"}
FEEDBACK_PROMPTS = ("Neutral", "Confusion", "Realization")
"""EmoGator's prompts that give sounds like "mm", "huh" and "oh", which transcribers take for words."""
VOICED_SHARE = 0.4
"""A burst counts as voiced if more than this share of it is."""
VOCAL_SAMPLE_NAMES = ("vox", "choir", "robot")
"""Sonic Pi's samples with these in their names hold voices."""

LAUGH_PULSE_GAP_FRAMES = 30
"""Peaks of level that follow each other sooner than this have the rhythm of laughter."""
RESAMPLING_PADDING = 64
"""Samples of silence that keep a resampled clip from coming out short."""
GRAIN_RANGE_DB = 8
"""A grain starts within this range of its burst's peak."""
COUGH_RELEASE_SECONDS = 0.05
MIN_COUGH_PERIOD_SECONDS = 0.26
CATCH_LEAD_SAMPLES = 500
"""The grain of a cough's catch starts this long before the peak of its envelope."""

clip = cache(read_clip.__wrapped__)
"""`read_clip` with a cache that never forgets, since training comes back to every file."""


class Burst(NamedTuple):
    """A vocal burst from EmoGator."""

    path: Path
    speaker: str
    prompt: str
    """The emotion that the speaker was asked to express."""
    label: str
    """Model-labelled: `laugh`, `amusement_unconfirmed` or `other`."""


@cache
def voices(split: str) -> list[list[Path]]:
    """The files of each speaking voice of `training`, `development` or `test`."""
    audio = data_folder() / "audio"
    if split == "test":
        return find_voices(audio / "librispeech/test-other")
    trainable = find_voices(audio / "librispeech/train-clean-100") + find_voices(audio / "speechocean")
    if split == "development":
        return trainable[::DEVELOPMENT_STRIDE]
    return [files for number, files in enumerate(trainable) if number % DEVELOPMENT_STRIDE]


@cache
def bursts(split: str) -> list[Burst]:
    """The vocal bursts of a split. The index divides them by speaker."""
    folder = data_folder() / "audio/emogator"
    with (folder / "index.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == EMOGATOR_SPLITS[split]]
    return [Burst(folder / row["file"], row["speaker"], row["prompt"], row["label"]) for row in rows]


def laughers(split: str) -> list[list[Path]]:
    """The files of each laughing voice of a split."""
    files = defaultdict(list)
    for burst in bursts(split):
        if burst.label == "laugh":
            files[burst.speaker].append(burst.path)
    return list(files.values())


@cache
def chuckles() -> list[Path]:
    """Sounds of amusement that the labelling model was unsure of, but that have the rhythm of laughter."""
    unconfirmed = [burst.path for burst in bursts("training") if burst.label == "amusement_unconfirmed"]
    return [path for path in unconfirmed if _has_laugh_rhythm(clip(path))]


def _has_laugh_rhythm(sound: Clip) -> bool:
    smoothed_level = np.convolve(sound.level, np.ones(3) / 3, "same")
    peaks, _ = find_peaks(smoothed_level, height=-22, prominence=6, distance=10)
    return np.count_nonzero(np.diff(peaks) < LAUGH_PULSE_GAP_FRAMES) >= 2


@cache
def voiced_share(path: Path) -> float:
    """How much of a file's sound is voiced, from 0 to 1."""
    samples = clip(path).samples
    (frames,) = np.concatenate(list(spectra([samples[None]])), axis=1)
    whole_file = Spans([(0, len(samples) / RATE)])
    return bouts.voiced_fractions(frames, whole_file)[0]


@cache
def feedback_sounds() -> list[Path]:
    """Voiced bursts that can pass for backchannels."""
    prompted = [burst.path for burst in bursts("training") if burst.prompt in FEEDBACK_PROMPTS]
    return [path for path in prompted if voiced_share(path) > VOICED_SHARE]


@cache
def object_sounds() -> list[Path]:
    """Sonic Pi's samples, which are in the public domain, without those that hold voices."""
    folder = Path(os.environ.get("SONIC_PI_SAMPLES", "/usr/share/sonic-pi/samples"))
    paths = [path for path in sorted(folder.glob("*.flac")) if not _holds_voice(path)]
    if not paths:
        raise SystemExit("Install Debian's sonic-pi-samples, or set SONIC_PI_SAMPLES to a folder of them.")
    return paths


def _holds_voice(sample: Path) -> bool:
    return any(word in sample.name for word in VOCAL_SAMPLE_NAMES)


def change_speed(source: Clip, speed: float) -> Clip:
    """Play a clip `speed` times as fast, which changes its pitch and its pace together, like a tape."""
    frame_count = int(len(source.active) / speed)
    original_frames = ((np.arange(frame_count) + 0.5) * speed).astype(int)
    samples = soxr.resample(np.pad(source.samples, (0, RESAMPLING_PADDING)), RATE * speed, RATE, "LQ")
    return Clip(samples[: frame_count * FRAME_SAMPLES], source.level[original_frames], source.active[original_frames])


def perturb_speed(rng: np.random.Generator, source: Clip, log_speeds: tuple[float, float]) -> Clip:
    """Play a clip at a random speed, whose natural logarithm is drawn from that range."""
    return change_speed(source, np.exp(rng.uniform(*log_speeds)))


def whisper(rng: np.random.Generator, voice: np.ndarray) -> np.ndarray:
    """Turn speech into a whisper of the same power: noise with the voice's formants, except for the lowest."""
    _, _, voice_spectra = stft(voice, nperseg=256)
    _, _, noise_spectra = stft(rng.standard_normal(len(voice), np.float32), nperseg=256)
    # Smoothing along frequency removes the harmonics.
    envelopes = np.sqrt(uniform_filter1d(np.abs(voice_spectra) ** 2, size=5, axis=0).clip(0))
    _, shaped_noise = istft(envelopes * noise_spectra)
    whisper = apply_filter(shaped_noise[: len(voice)], hertz=[0, 400, 1_200, 8_000], decibels=[-30, -15, 0, 0])
    return unit_power(whisper) * voice.std()


def _draw_grain(rng: np.random.Generator, seconds: float, *, voiced: bool) -> np.ndarray:
    """A loud part of a real vocal burst, at unit power. Unvoiced grains are never taken from laughs."""
    candidates = bursts("training")
    while True:
        burst = candidates[rng.integers(len(candidates))]
        if (voiced or burst.label == "other") and (voiced_share(burst.path) > VOICED_SHARE) == voiced:
            break
    sound = perturb_speed(rng, clip(burst.path), log_speeds=(-0.25, 0.3))
    loud_frames = np.flatnonzero(sound.level > sound.level.max() - GRAIN_RANGE_DB)
    first = rng.choice(loud_frames) * FRAME_SAMPLES
    length = round(seconds * RATE)
    grain = sound.samples[first : first + length]
    return unit_power(np.pad(grain, (0, length - len(grain))))


def spliced_cough(rng: np.random.Generator) -> np.ndarray:
    """Real breath and voice given a cough's shape: a blast, a noisy middle, and often a short catch of the voice."""
    seconds = rng.uniform(0.18, 0.42)
    blast_air = _draw_grain(rng, seconds, voiced=False)
    middle_air = _draw_grain(rng, seconds, voiced=False)
    onset_voice = _draw_grain(rng, seconds, voiced=True)
    catch_voice = _draw_grain(rng, seconds, voiced=True)
    treble_db = rng.uniform(0, 22)
    blast_air = unit_power(apply_filter(blast_air, hertz=[0, 500, 3_000, 8_000], decibels=[0, 0, treble_db, treble_db]))

    middle_gain = 10 ** (-rng.uniform(4, 22) / 20)
    growl_gain = rng.uniform(0, 1.2)
    catch_gain = rng.choice([0, 0.3, 0.6, 1.0])
    burst_count = rng.choice([1, 1, 2, 2, 2, 3, 3, 4])
    time = np.arange(len(blast_air)) / RATE
    parts = []
    for number in range(burst_count):
        end = seconds * rng.uniform(0.7, 1)
        blast_seconds = rng.uniform(0.035, 0.09)
        blast_envelope = np.exp(-np.square(time / blast_seconds))
        catch_before_end = rng.uniform(0.05, 0.09)
        catch_seconds = rng.uniform(0.02, 0.04)
        catch_envelope = np.exp(-np.square((time - end + catch_before_end) / catch_seconds))

        growl = unit_power(onset_voice * wandering_gain(rng, len(time), seconds=rng.uniform(0.002, 0.01), decibels=9))
        air = np.roll(blast_air, shift=400 * number)  # so that no two bursts are the same
        blast = (air + growl_gain * growl) * blast_envelope
        middle = middle_air * middle_gain * np.exp(-time / seconds)
        catch_samples = np.roll(catch_voice, catch_envelope.argmax() - CATCH_LEAD_SAMPLES)
        catch = catch_gain * rng.uniform(0.5, 1.3) * catch_samples * catch_envelope

        attack_seconds = rng.uniform(0.003, 0.015)
        gate = np.minimum(time / attack_seconds, 1) * np.clip((end - time) / COUGH_RELEASE_SECONDS, 0, 1)
        burst = (blast + middle + catch) * gate
        pause_seconds = rng.uniform(max(0, MIN_COUGH_PERIOD_SECONDS - end), 0.2)
        gain = rng.uniform(0.6, 1) ** number
        parts += [burst[: round(end * RATE)] * gain, np.zeros(round(pause_seconds * RATE))]
    return unit_power(np.concatenate(parts))


def spliced_throat_clearing(rng: np.random.Generator) -> np.ndarray:
    """A real voice made to rasp, in pushes that start abruptly. The last may end as a hum."""
    voice_grain = _draw_grain(rng, seconds=0.6, voiced=True)
    air_grain = _draw_grain(rng, seconds=0.6, voiced=False)
    push_count = rng.choice([1, 1, 2, 2, 2, 3])
    parts = []
    for number in range(push_count):
        push_seconds = rng.uniform(0.08, 0.55 / push_count + 0.05)
        time = np.arange(round(push_seconds * RATE)) / RATE
        voice = voice_grain[: len(time)]
        air = np.roll(air_grain, shift=900 * number)[: len(time)]  # so that no two pushes are the same
        rasp = wandering_gain(rng, len(time), seconds=rng.uniform(0.002, 0.015), decibels=rng.uniform(6, 16))
        air_gain = rng.uniform(0.1, 1.2)
        push = unit_power((voice + air_gain * air) * rasp)
        if number == push_count - 1 and rng.random() < 0.5:
            push = _fade_into_hum(rng, push, voice, time)

        envelope = push_envelope(time, attack_seconds=rng.uniform(0.004, 0.03), decay_power=rng.uniform(0.3, 1.2))
        gain = rng.uniform(0.4, 1)
        pause_seconds = rng.uniform(0.02, 0.14)
        parts += [push * envelope * gain, np.zeros(round(pause_seconds * RATE))]
    muffling_db = rng.uniform(0, 25) * np.array([0, 0, 0.7, 1])
    return unit_power(apply_filter(np.concatenate(parts), hertz=[0, 500, 1_500, 8_000], decibels=-muffling_db))


def _fade_into_hum(rng: np.random.Generator, push: np.ndarray, voice: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Cross-fade from a rasping push to the plain voice, over a quarter of the push's length."""
    fade_position = rng.uniform(0.2, 0.6)
    hum_share = np.clip((time / time[-1] - fade_position) * 4, 0, 1)
    hum_gain = rng.uniform(0.3, 1)
    return push * (1 - hum_share) + unit_power(voice) * hum_share * hum_gain
