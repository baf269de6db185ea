"""Scenes to train the detector on: wider in every way than those of `turnscope.render`, and messier."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.signal import lfilter

import turnscope as ts
from training import sounds as stock
from training.corpora import human_talk
from turnscope.acoustics.spectrum import RATE, spectra
from turnscope.detection.learning import NOT_LAUGHTER, UNKNOWN
from turnscope.synthesis import sounds
from turnscope.synthesis.codecs import coded
from turnscope.synthesis.laying import Mouth, add_somewhere
from turnscope.synthesis.noise import coloured, filtered, unit, wandering
from turnscope.synthesis.rooms import MICROPHONES, heard, responses
from turnscope.synthesis.voices import TICK_SAMPLES, Clip

SPEECH, LAUGHTER = ts.Behaviour.SPEECH, ts.Behaviour.LAUGHTER
SECONDS = 40
COUGHS = (*sounds.FROM_THE_MOUTH, *[stock.spliced_cough] * 3, *[stock.spliced_throat_clearing] * 2)


@dataclass(frozen=True)
class Example:
    spectra: np.ndarray
    labels: np.ndarray
    """[tracks, 10 ms ticks]."""
    alone: bool
    """Whether each track still has the right labels when it is the only one."""


@cache
def timings(split: str) -> dict[str, list[ts.Conversation]]:
    return human_talk(split)


def stretch(rng, talks: list[ts.Conversation], seconds: float, people: int, laughing: bool = False) -> ts.Conversation:
    """A lively part of one meeting from time zero, most talkative first. If people are lacking, talkers are split."""
    while True:
        talk = talks[rng.integers(len(talks))]
        first, last = next(iter(talk.observed.extent))
        start = round(rng.uniform(first, max(first, last - seconds)), 2)
        part = talk.crop(start, start + seconds)
        layers = part.talkspurts(), part.laughter or {}
        names = sorted(part.participants, key=lambda name: -layers[0][name].duration)
        rows = [
            [[(max(0, a - start), b - start) for a, b in layer.get(name, ())] for layer in layers] for name in names
        ]
        while len(rows) < people:
            busy = max(rows, key=lambda row: len(row[0]))
            rows.append([busy[0][1::2], []])
            busy[0] = busy[0][::2]
        speech, laughter = ({f"ch{n}": row[layer] for n, row in enumerate(rows[:people], 1)} for layer in (0, 1))
        found = ts.Conversation(speech, laughter=laughter, observed=[(0, seconds)])
        spoken = [spans.duration for spans in found.speech.values()]
        laughed = sum(spans.duration for spans in found.laughter.values())
        if sum(spoken) > 0.45 * seconds and all(spoken[:2]) and (laughed > 0.05 * seconds or not laughing):
            return found


def example(seed: int) -> Example:
    rng = np.random.default_rng([7, seed])
    if seed % 3 == 2:
        return _medley(rng)
    kind = rng.choice(["headset", "lapel", "table", "call", "mix"], p=[0.28, 0.26, 0.2, 0.1, 0.16])
    people = int(rng.choice([2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8]))
    people = {"call": 2, "mix": min(people, 4)}.get(kind, people)
    corpus = rng.choice(["icsi", "ami", "primock57"][: 2 + (people == 2)])
    talk = stretch(rng, timings("training")[corpus], SECONDS, people, corpus == "icsi" and rng.random() < 0.7)
    silent = set(rng.choice(people, rng.choice([0, 1, people - 1], p=[0.8, 0.14, 0.06]), replace=False))
    if rng.random() < (0.3 if kind == "mix" else 0.03):  # before a meeting: much handling and hardly a word
        start = rng.uniform(0, SECONDS - 1)
        talk = talk.crop(start, start + rng.uniform(0.1, 6))
    fidgeting = rng.choice([0.5, 2, 6], p=[0.35, 0.45, 0.2])
    mouths = [_mouth(rng, talk, name, row in silent, fidgeting) for row, name in enumerate(talk.participants)]
    labels = np.array([_bridged(mouth.behaviours) for mouth in mouths])

    dry = np.array([_voiced(rng, mouth.samples) for mouth in mouths])
    if seed % 30 == 0:
        dry = np.array([stock.whispered(rng, voice) for voice in dry])
    microphones = MICROPHONES[kind if kind in MICROPHONES else rng.choice([*MICROPHONES])]
    low, high = {"headset": (14, 36), "lapel": (7, 16), "table": (4.5, 11), "call": (45, 120), "mix": (15, 35)}[kind]
    bleed, reverberation = rng.uniform(low, high), rng.uniform(0.12, 0.75)
    if rng.random() < 0.25 and kind != "mix":
        paths = _plain_paths(rng, people, reverberation, bleed)
    else:
        paths = responses(rng, people, microphones, reverberation, bleed)
    if kind == "call" and rng.random() < 0.35:  # the line's or a loudspeaker's echo
        paths = np.pad(paths, ((0, 0), (0, 0), (0, RATE // 2)))
        for source in rng.choice(2, rng.integers(1, 3), replace=False):
            late = np.roll(paths[source, source], rng.integers(RATE // 30, 4 * RATE // 10))
            paths[source, 1 - source] = late * 10 ** (-rng.uniform(18, 45) / 20)
    paths *= 10 ** (rng.uniform(-2.5, 2.5, (people, people, 1)) / 20)
    if kind == "mix" and rng.random() < 0.3:  # one microphone in the middle of the table
        paths = np.roll(paths, 1, axis=1)[np.eye(people, dtype=bool)][:, None]
        paths = paths / np.sqrt(np.square(paths).sum(axis=2, keepdims=True))
    tracks = heard(dry, paths)
    if len(tracks) == people:
        tracks += dry * (np.array([wandering(rng, dry.shape[1], rng.uniform(1, 5), 2.5) for _ in dry]) - 1)
    for track, mouth in zip(tracks, mouths, strict=False):
        _handle(rng, track, mouth, fidgeting)
    if kind == "mix":
        tracks = (10 ** (rng.uniform(-rng.choice([6, 14, 22]), 3, len(tracks)) / 20)).astype(np.float32)[None] @ tracks
        order = np.array([0, 4, 3, 1, 2])  # speech hides laughter, and both hide what is unknown
        labels = np.argsort(order)[order[labels].max(axis=0, keepdims=True)].astype(np.int8)

    tracks = _recorded(rng, tracks, labels, kind == "call")
    return Example(
        np.concatenate(list(spectra([tracks])), axis=1), labels, kind == "mix" or (kind != "call" and bleed > 32)
    )


def _medley(rng) -> Example:
    """One track on which the sounds that are hardest to tell apart follow each other, near or far."""
    mouth, at, files = Mouth(SECONDS, rng), 0.0, _pick(rng, stock.voices("training"))
    while (at := at + rng.uniform(0.2, 1.2)) < SECONDS - 1:
        voice = stock.faster(stock.clip(_pick(rng, files)), np.exp(rng.uniform(-0.2, 0.3)))
        choice = rng.choice(
            ["cough", "thing", "laugh", "burst", "feedback", "speech"], p=[0.25, 0.15, 0.22, 0.13, 0.1, 0.15]
        )
        if choice in ("cough", "thing"):
            sound = (_pick(rng, COUGHS) if choice == "cough" else _thing)(rng)[: int((SECONDS - at - 0.1) * RATE)]
            mouth.samples[int(at * RATE) :][: len(sound)] += sound * 10 ** (rng.uniform(-12, 6) / 20)
            at += len(sound) / RATE
        elif choice == "feedback":
            at = _feedback(rng, mouth, voice, at)
        elif choice == "speech":
            mouth.fill(at, (at := at + rng.uniform(0.2, 2.5)), lambda voice=voice: voice, SPEECH)
        else:
            at += _burst(rng, mouth, _laugh(rng) if choice == "laugh" else None, round(at * 100))
    path = responses(rng, 2, MICROPHONES[rng.choice([*MICROPHONES])], rng.uniform(0.12, 0.7), 0)[
        :1, rng.choice([0, 0, 1]), None
    ]
    labels = _bridged(mouth.behaviours)[None]
    tracks = _recorded(rng, heard(_voiced(rng, mouth.samples)[None], path), labels, False)
    return Example(np.concatenate(list(spectra([tracks])), axis=1), labels, True)


def _laugh(rng) -> Clip:
    path = _pick(rng, stock.chuckles() if rng.random() < 0.25 else _pick(rng, stock.laughers("training")))
    return stock.faster(stock.clip(path), np.exp(rng.uniform(-0.3, 0.25)))


def _pick(rng, options):
    return options[rng.integers(len(options))]


def _mouth(rng, talk: ts.Conversation, name: str, silent: bool, fidgeting: float) -> Mouth:
    mouth, speed = Mouth(SECONDS, rng), np.exp(rng.uniform(-0.2, 0.22))
    # The voices with many files are few, and are drawn more often than the others.
    files = _pick(rng, stock.voices("training")[-42:] if rng.random() < 0.25 else stock.voices("training"))
    clips = [stock.faster(stock.clip(_pick(rng, files)), speed) for _ in range(min(len(files), 6))]

    for start, end in () if silent else talk.laughter[name]:
        if end - start > 0.3:
            laughs = [_laugh(rng) for _ in range(rng.choice([1, 3]))]
            mouth.fill(start, min(end, start + 4), partial(_pick, rng, laughs), LAUGHTER)
    for start, end in () if silent else talk.speech[name] - talk.laughter[name].pad(0.05):
        if rng.random() < (0.45 if end - start < 0.8 else 0.15):
            start = _feedback(rng, mouth, _pick(rng, clips), start)
        if end - start > 0.1:
            mouth.fill(start, end, lambda: _pick(rng, clips), SPEECH)
            if rng.random() < 0.4:  # trailing off
                tail = mouth.samples[round(max(start, end - rng.uniform(0.2, 0.8)) * RATE) : round((end + 0.2) * RATE)]
                tail *= np.geomspace(1, 10 ** (-rng.uniform(0, 14) / 20), len(tail), dtype=np.float32)

    for _ in range(0 if silent else rng.poisson(1.6)):
        _burst(rng, mouth, _laugh(rng) if rng.random() < 0.4 else None, int(rng.integers(100 * SECONDS - 20)))
    for _ in range(rng.poisson(1.6)):
        mouth.interject(_pick(rng, COUGHS)(rng), rng.uniform(-18, 8))
    for _ in range(rng.poisson(fidgeting)):
        mouth.interject(_thing(rng), rng.uniform(-28, 3), while_silent=rng.random() < 0.6)
    return mouth


def _feedback(rng, mouth: Mouth, voice: Clip, start: float) -> float:
    """An "mm", an "oh" or a "no no no" at the start of a talkspurt. Returns when it ends."""
    at, level = round(start * 100), rng.uniform(-16, 2)
    if rng.random() < 0.2:
        first, length = int(rng.choice(voice.edges[0])), int(rng.integers(15, 28))
        for _ in range(rng.integers(2, 5)):
            if at < len(mouth.behaviours) - 2 and first + length < len(voice.active):
                mouth.put(at, voice, first, length, level + rng.uniform(-2, 2), SPEECH)
            at += length
        return at / 100
    row = _pick(rng, stock.feedback())
    sound = stock.faster(stock.clip(row["path"]), np.exp(rng.uniform(-0.15, 0.25)))
    if rng.random() < 0.3:  # with the mouth shut
        hum = filtered(sound.samples, np.array([0, 300, 700, 8000]), np.array([0, 0, -20, -30]))
        sound = Clip(hum * (sound.samples.std() / hum.std()), sound.level, sound.active & (sound.level > -28))
    if at < len(mouth.behaviours) - 2 and sound.active.any():
        first, last = np.flatnonzero(sound.active)[[0, -1]]
        length = min(last + 1 - first, int(rng.integers(25, 90)))
        mouth.put(at, sound, first, length, level, SPEECH)
        at += length
    return at / 100


def _burst(rng, mouth: Mouth, laugh: Clip | None, at: int) -> float:
    """A whole laugh, or else a sigh, gasp or groan from the same corpus, if there is room. Returns its length."""
    sound, label = laugh, LAUGHTER
    if sound is None:
        while (row := _pick(rng, stock.bursts("training")))["label"] != "other" or row["prompt"] == "Sadness":
            pass  # sobs are too like laughs to teach the difference
        sound = stock.faster(stock.clip(row["path"]), np.exp(rng.uniform(-0.3, 0.25)))
        label = NOT_LAUGHTER if stock.voicing(row["path"]) > 0.25 else 0
    if sound.active.any() and not mouth.behaviours[max(0, at - 10) : at + len(sound.active) + 10].any():
        first, last = np.flatnonzero(sound.active)[[0, -1]]
        mouth.put(at, sound, first, last + 1 - first, rng.uniform(-14, 5), label)
        return (last + 1 - first) / 100
    return 0


def _thing(rng) -> np.ndarray:
    if rng.random() < 0.6:
        return _pick(rng, sounds.FROM_THE_HANDS)(rng)
    source = stock.clip(_pick(rng, stock.objects()))
    start = int(rng.integers(max(1, len(source.active) - 200)))
    part = slice(start, start + int(rng.integers(30, 300)))
    piece = Clip(
        source.samples[part.start * TICK_SAMPLES : part.stop * TICK_SAMPLES], source.level[part], source.active[part]
    )
    samples = stock.faster(piece, np.exp(rng.uniform(-0.7, 0.5))).samples
    return unit(samples * np.linspace(8, 0, len(samples)).clip(0, 1))


def _bridged(behaviours: np.ndarray) -> np.ndarray:
    labels = behaviours.copy()
    for label, gap in ((NOT_LAUGHTER, 0.2), (LAUGHTER, 0.3), (SPEECH, 0.2)):
        for start, end in ts.Spans.from_frames(behaviours == label, 0.01).bridge(gap):
            part = labels[round(start * 100) : round(end * 100)]
            part[part == 0] = label
    return labels


def _tone(rng, samples: np.ndarray, depth: float) -> np.ndarray:
    hertz = np.geomspace(60, 8000, 9)
    return filtered(samples, hertz, rng.normal(0, depth, 9) + rng.normal(0, depth / 2.5) * np.log2(hertz / 600))


def _voiced(rng, samples: np.ndarray) -> np.ndarray:
    """Spontaneous talk varies more in level than reading does."""
    swings = wandering(rng, len(samples), rng.uniform(0.3, 2), rng.uniform(0, 5))
    return _tone(rng, samples, 2) * swings * np.float32(10 ** (rng.uniform(-4, 4) / 20))


def _plain_paths(rng, people: int, reverberation: float, bleed: float) -> np.ndarray:
    """A delay and a diffuse tail of any strength: from open air to a hall."""
    time = np.arange(round(reverberation * RATE)) / RATE
    paths, leak, diffuse = np.zeros((people, people, len(time)), np.float32), 10 ** (-bleed / 10), rng.random() ** 1.5
    for source, hearer in np.ndindex(people, people):
        delay = 0 if source == hearer else int(rng.integers(130))
        tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / reverberation) * (time > delay / RATE + 0.002)
        paths[source, hearer] = tail * np.sqrt(leak * diffuse / np.square(tail).sum())
        paths[source, hearer, delay] = 1 if source == hearer else np.sqrt(leak * (1 - diffuse))
    return paths


def _handle(rng, track: np.ndarray, mouth: Mouth, fidgeting: float) -> None:
    """What only this microphone hears."""
    breathing = rng.uniform(-45, -10)
    for _ in range(rng.poisson(rng.uniform(1, 12))):
        add_somewhere(rng, track, sounds.breath(rng), breathing + rng.uniform(-5, 5), mouth.behaviours)
    for _ in range(rng.poisson(fidgeting)):
        add_somewhere(rng, track, _thing(rng), rng.uniform(-35, 4), mouth.behaviours if rng.random() < 0.7 else None)


def _recorded(rng, tracks: np.ndarray, labels: np.ndarray, call: bool) -> np.ndarray:
    """Noise, tone, latency, gates, mutes, clipping and codecs. Labels are cleared where a track is muted."""
    length, noise = tracks.shape[1], rng.choice([rng.uniform(25, 60), rng.uniform(12, 80)], p=[0.7, 0.3])
    spread, gating, clipping, latent = rng.choice([2, 4, 12]), *(rng.random(3) < [0.4 if call else 0.1, 0.1, 0.15])
    codec = rng.choice(
        ["", "opus", "mp3", "telephone"], p=[0.35, 0.03, 0.02, 0.6] if call else [0.92, 0.01, 0.03, 0.04]
    )
    fan = rng.random() < 0.1 and np.arange(length) // rng.integers(8 * RATE, 30 * RATE) % 2 == rng.integers(2)
    depth, time = rng.uniform(0, 4), np.arange(RATE) / RATE
    for track, label in zip(tracks, labels, strict=True):
        if latent:
            track[:] = np.roll(track, rng.integers(-130, 130))
        hiss = unit(_tone(rng, coloured(rng, length, rng.uniform(0, 2.2)), 3))
        if rng.random() < 0.15:
            mains = rng.choice([50, 60, 100, 120, 217]) * np.arange(1, 13)
            hiss += np.tile(rng.random(12) ** 4 @ np.sin(2 * np.pi * np.outer(mains, time)), SECONDS) * rng.uniform(
                0, 3
            )
        if rng.random() < 0.25:
            hiss *= wandering(rng, length, rng.uniform(0.1, 3), rng.uniform(1, 6))
        if fan is not False:
            hiss *= np.where(fan, np.float32(10 ** (min(rng.uniform(5, 20), noise - 12) / 20)), np.float32(1))
        track += hiss * np.float32(10 ** (-max(10, noise + rng.uniform(-spread, spread)) / 20))
        track[:] = _tone(rng, track, depth)
        if rng.random() < 0.07:  # a compressor
            power = lfilter([0.1], [1, -0.9], np.square(track).reshape(-1, TICK_SAMPLES).mean(axis=1))
            track *= np.repeat((1 + power / 10 ** rng.uniform(-2.5, -0.5)) ** -rng.uniform(0.1, 0.35), TICK_SAMPLES)
        if gating and rng.random() < 0.7:
            level = np.square(track).reshape(-1, TICK_SAMPLES).mean(axis=1)
            opened = label > 0 if rng.random() < 0.3 else level > 10 ** (-rng.uniform(14, 38) / 10)
            opened = np.convolve(opened, np.ones(rng.integers(5, 40)))[rng.integers(4) :][: len(level)] > 0
            track *= np.repeat(np.where(opened, 1, rng.choice([0, 0, 0.01, 0.1])).astype(np.float32), TICK_SAMPLES)
        if rng.random() < 0.06:
            first = int(rng.integers(-1000, len(label)))
            muted = slice(max(0, first), max(0, first + int(rng.integers(200, 3000))))
            track[muted.start * TICK_SAMPLES : muted.stop * TICK_SAMPLES] = 0
        gone = ~track.reshape(-1, TICK_SAMPLES).any(axis=1)
        label[gone & (label > 0)] = UNKNOWN
        label[np.convolve(~gone, np.ones(31), "same") == 0] = 0
        if clipping:
            track[:] = track.clip(*np.array([-1, 1]) * rng.uniform(0.4, 3))
        track *= np.float32(0.02 * 10 ** (rng.uniform(-11, 11) / 20))
        if codec:
            track[:] = coded(track, codec)
        elif rng.random() < 0.1:
            edge = rng.choice([3_600, 5_000, 7_000])
            track[:] = filtered(track, np.array([0, 150, 300, edge, edge + 400]), np.array([-30, -15, 0, 0, -90]))
    return np.round(tracks * 32_768) / np.float32(32_768) if rng.random() < 0.5 else tracks
