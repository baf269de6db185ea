"""Scenes to train the detector on: wider in every way than those of `turnscope.render`, and messier.

The numbers are the probabilities and ranges that scenes are drawn from.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.corpora import human_talk
from training.recorders import record
from training.scenes import draw_excerpt
from training.sources import (
    COUGHS,
    SECONDS,
    SPEECH,
    add_microphone_noises,
    bridge_labels,
    draw_laugh,
    draw_object_sound,
    make_source,
    pick,
    put_burst,
    put_feedback,
    vary_voice,
)
from turnscope.acoustics.spectrum import RATE, spectra
from turnscope.synthesis.noise import wandering_gain
from turnscope.synthesis.rooms import MICROPHONES, convolve_sources, room_responses
from turnscope.synthesis.sources import DrySource

FIRST_DISTANT_SEED = 2_050
"""Scenes from this seed on are single noisy tracks of whole meetings."""

_KIND_PROBABILITIES = {"headset": 0.28, "lapel": 0.26, "table": 0.2, "call": 0.1, "mix": 0.16}
_BLEED_RANGES_DB = {"headset": (14, 36), "lapel": (7, 16), "table": (4.5, 11), "call": (45, 120), "mix": (15, 35)}
_NEGLIGIBLE_BLEED_DB = 32
_PARTICIPANT_COUNTS = [2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 8]
_MOST_PARTICIPANTS = {"call": 2, "mix": 4}
_WHISPERED_ONE_IN = 30
_MEDLEY_PROBABILITIES = {"cough": 0.25, "thing": 0.15, "laugh": 0.22, "burst": 0.13, "feedback": 0.1, "speech": 0.15}
_LABEL_PRIORITIES = np.array([0, 4, 3, 1, 2])
"""For each label, its rank in a mix: speech hides laughter, and both hide what is unknown."""


@dataclass(frozen=True)
class Example:
    """A measured scene with its labels."""

    spectra: np.ndarray
    """[tracks, frames, COLUMNS]."""
    labels: np.ndarray
    """[tracks, 10 ms ticks]."""
    tracks_stand_alone: bool
    """Whether each track still has the right labels when it is the only one."""


def make_example(seed: int) -> Example:
    """Two conversations for each medley, and from `FIRST_DISTANT_SEED` on only distant mixes."""
    rng = np.random.default_rng([7, seed])
    is_distant = seed >= FIRST_DISTANT_SEED
    if seed % 3 == 2 and not is_distant:
        return _medley(rng)
    return _conversation(rng, is_distant, is_whispered=seed % _WHISPERED_ONE_IN == 0)


def _conversation(rng: np.random.Generator, is_distant: bool, is_whispered: bool) -> Example:
    kind = _choose(rng, _KIND_PROBABILITIES)
    if is_distant:
        kind = "mix"
    people = int(rng.choice(_PARTICIPANT_COUNTS))
    people = min(people, _MOST_PARTICIPANTS.get(kind, people))

    talk = _draw_timings(rng, people)
    silent_count = rng.choice([0, 1, people - 1], p=[0.8, 0.14, 0.06])
    silent = set(rng.choice(people, silent_count, replace=False))
    if rng.random() < (0.3 if kind == "mix" else 0.03):  # before a meeting: much handling and hardly a word
        start = rng.uniform(0, SECONDS - 1)
        talk = talk.crop(start, start + rng.uniform(0.1, 6))
    fidgeting = rng.choice([0.5, 2, 6], p=[0.35, 0.45, 0.2])
    sources = [make_source(rng, talk, name, row in silent, fidgeting) for row, name in enumerate(talk.participants)]
    labels = np.array([bridge_labels(source.behaviours) for source in sources])
    dry = np.array([vary_voice(rng, source.samples) for source in sources])
    if is_whispered:
        dry = np.array([stock.whisper(rng, voice) for voice in dry])

    impulse_responses, bleed_db = _draw_room(rng, kind, people)
    if kind == "mix" and rng.random() < (0.7 if is_distant else 0.3):
        impulse_responses = _to_one_distant_microphone(impulse_responses)
    tracks = convolve_sources(dry, impulse_responses)
    if len(tracks) == people:  # wearers move towards and away from their microphones
        gains = np.array([wandering_gain(rng, dry.shape[1], rng.uniform(1, 5), 2.5) for _ in dry])
        tracks += dry * (gains - 1)
    for track, source in zip(tracks, sources, strict=False):
        add_microphone_noises(rng, track, source, fidgeting)
    if kind == "mix":
        tracks, labels = _mix_down(rng, tracks, labels)

    tracks = record(rng, tracks, labels, is_call=kind == "call", is_noisy=is_distant)
    tracks_stand_alone = kind == "mix" or (kind != "call" and bleed_db > _NEGLIGIBLE_BLEED_DB)
    return Example(_measure(tracks), labels, tracks_stand_alone)


@cache
def _training_conversations() -> dict[str, list[ts.Conversation]]:
    return human_talk("training")


def _draw_timings(rng: np.random.Generator, people: int) -> ts.Conversation:
    corpus = rng.choice(["icsi", "ami", "primock57"] if people == 2 else ["icsi", "ami"])
    with_laughter = corpus == "icsi" and rng.random() < 0.7
    return draw_excerpt(rng, _training_conversations()[corpus], SECONDS, people, with_laughter)


def _draw_room(rng: np.random.Generator, kind: str, people: int) -> tuple[np.ndarray, float]:
    """[sources, microphones, samples] impulse responses, and how many dB down the bleed is."""
    microphones = MICROPHONES[kind if kind in MICROPHONES else rng.choice([*MICROPHONES])]
    bleed_db = rng.uniform(*_BLEED_RANGES_DB[kind])
    reverberation_seconds = rng.uniform(0.12, 0.75)
    if rng.random() < 0.25 and kind != "mix":
        impulse_responses = _statistical_responses(rng, people, reverberation_seconds, bleed_db)
    else:
        impulse_responses = room_responses(rng, people, microphones, reverberation_seconds, bleed_db)
    if kind == "call" and rng.random() < 0.35:
        impulse_responses = _with_echo(rng, impulse_responses)
    impulse_responses *= 10 ** (rng.uniform(-2.5, 2.5, (people, people, 1)) / 20)
    return impulse_responses, bleed_db


def _statistical_responses(
    rng: np.random.Generator, people: int, reverberation_seconds: float, bleed_db: float
) -> np.ndarray:
    """Impulse responses of a delay and a diffuse tail of any strength: from open air to a hall."""
    time = np.arange(round(reverberation_seconds * RATE)) / RATE
    decay = 10 ** (-3 * time / reverberation_seconds)  # 60 dB in that time
    bleed_power = 10 ** (-bleed_db / 10)
    diffuse_fraction = rng.random() ** 1.5
    impulse_responses = np.zeros((people, people, len(time)), np.float32)
    for source, receiver in np.ndindex(people, people):
        delay = 0 if source == receiver else int(rng.integers(130))
        after_direct_sound = time > delay / RATE + 0.002
        tail = rng.standard_normal(len(time)) * decay * after_direct_sound
        direct_gain = 1 if source == receiver else np.sqrt(bleed_power * (1 - diffuse_fraction))
        impulse_responses[source, receiver] = tail * np.sqrt(bleed_power * diffuse_fraction / np.square(tail).sum())
        impulse_responses[source, receiver, delay] = direct_gain
    return impulse_responses


def _with_echo(rng: np.random.Generator, impulse_responses: np.ndarray) -> np.ndarray:
    """A call in which the line or a loudspeaker returns one side or both, 33 to 400 ms late."""
    echoing = np.pad(impulse_responses, ((0, 0), (0, 0), (0, RATE // 2)))
    for source in rng.choice(2, rng.integers(1, 3), replace=False):
        delay = rng.integers(RATE // 30, 4 * RATE // 10)
        loss_db = rng.uniform(18, 45)
        echoing[source, 1 - source] = np.roll(echoing[source, source], delay) * 10 ** (-loss_db / 20)
    return echoing


def _to_one_distant_microphone(impulse_responses: np.ndarray) -> np.ndarray:
    """One microphone in the middle of the table, which everyone reaches as they do a neighbour's, at unit energy."""
    to_neighbour = np.roll(impulse_responses, 1, axis=1)[np.eye(len(impulse_responses), dtype=bool)][:, None]
    return to_neighbour / np.sqrt(np.square(to_neighbour).sum(axis=2, keepdims=True))


def _mix_down(rng: np.random.Generator, tracks: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One track, and its labels."""
    gains_db = rng.uniform(-rng.choice([6, 14, 22]), 3, len(tracks))
    mix = (10 ** (gains_db / 20)).astype(np.float32)[None] @ tracks
    highest_priority = _LABEL_PRIORITIES[labels].max(axis=0, keepdims=True)
    return mix, np.argsort(_LABEL_PRIORITIES)[highest_priority].astype(np.int8)


def _medley(rng: np.random.Generator) -> Example:
    """One track on which the sounds that are hardest to tell apart follow each other, near or far."""
    source = DrySource(SECONDS, rng)
    voice_files = pick(rng, stock.voices("training"))
    time = 0.0
    while (time := time + rng.uniform(0.2, 1.2)) < SECONDS - 1:
        time = _add_medley_sound(rng, source, voice_files, time)

    microphones = MICROPHONES[rng.choice([*MICROPHONES])]
    impulse_responses = room_responses(rng, 2, microphones, rng.uniform(0.12, 0.7), 0)
    receiver = rng.choice([0, 0, 1])  # their own microphone, or a neighbour's
    labels = bridge_labels(source.behaviours)[None]
    tracks = convolve_sources(vary_voice(rng, source.samples)[None], impulse_responses[:1, receiver, None])
    return Example(_measure(record(rng, tracks, labels, is_call=False)), labels, tracks_stand_alone=True)


def _add_medley_sound(rng: np.random.Generator, source: DrySource, voice_files: list, start: float) -> float:
    """Add one sound at `start` seconds, and return when it ends."""
    clip = stock.clip(pick(rng, voice_files))
    voice = stock.change_speed(clip, np.exp(rng.uniform(-0.2, 0.3)))
    kind = _choose(rng, _MEDLEY_PROBABILITIES)
    if kind == "feedback":
        return put_feedback(rng, source, voice, start)
    if kind == "speech":
        end = start + rng.uniform(0.2, 2.5)
        source.fill(start, end, lambda: voice, SPEECH)
        return end
    if kind in ("laugh", "burst"):
        laugh = draw_laugh(rng) if kind == "laugh" else None
        return start + put_burst(rng, source, laugh, round(start * 100))
    make_sound = pick(rng, COUGHS) if kind == "cough" else draw_object_sound
    sound = make_sound(rng)[: int((SECONDS - start - 0.1) * RATE)]
    first = int(start * RATE)
    source.samples[first : first + len(sound)] += sound * 10 ** (rng.uniform(-12, 6) / 20)
    return start + len(sound) / RATE


def _choose(rng: np.random.Generator, probabilities: dict[str, float]) -> str:
    return str(rng.choice(list(probabilities), p=list(probabilities.values())))


def _measure(tracks: np.ndarray) -> np.ndarray:
    return np.concatenate(list(spectra([tracks])), axis=1)
