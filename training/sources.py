"""What one participant says, laughs and does in a training scene."""

from functools import partial

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.recorders import coloured_anew
from turnscope.acoustics.spectrum import RATE
from turnscope.detection.training.learning import NOT_LAUGHTER
from turnscope.synthesis import sounds
from turnscope.synthesis.laying import DrySource, add_somewhere
from turnscope.synthesis.noise import filtered, unit, wandering
from turnscope.synthesis.voices import TICK_SAMPLES, Clip

SPEECH, LAUGHTER = ts.Behaviour.SPEECH, ts.Behaviour.LAUGHTER
SECONDS = 40
COUGHS = (*sounds.FROM_THE_MOUTH, *[stock.spliced_cough] * 3, *[stock.spliced_throat_clearing] * 2)


def any_laugh(rng) -> Clip:
    path = pick(rng, stock.chuckles() if rng.random() < 0.25 else pick(rng, stock.laughers("training")))
    return stock.faster(stock.clip(path), np.exp(rng.uniform(-0.3, 0.25)))


def pick(rng, options):
    return options[rng.integers(len(options))]


def mouth_of(rng, talk: ts.Conversation, name: str, silent: bool, fidgeting: float) -> DrySource:
    mouth, speed = DrySource(SECONDS, rng), np.exp(rng.uniform(-0.2, 0.22))
    # The voices with many files are few, and are drawn more often than the others.
    files = pick(rng, stock.voices("training")[-42:] if rng.random() < 0.25 else stock.voices("training"))
    clips = [stock.faster(stock.clip(pick(rng, files)), speed) for _ in range(min(len(files), 6))]

    for start, end in () if silent else talk.laughter[name]:
        if end - start > 0.3:
            laughs = [any_laugh(rng) for _ in range(rng.choice([1, 3]))]
            mouth.fill(start, min(end, start + 4), partial(pick, rng, laughs), LAUGHTER)
    for start, end in () if silent else talk.speech[name] - talk.laughter[name].pad(0.05):
        if rng.random() < (0.45 if end - start < 0.8 else 0.15):
            start = put_feedback(rng, mouth, pick(rng, clips), start)
        if end - start > 0.1:
            mouth.fill(start, end, lambda: pick(rng, clips), SPEECH)
            if rng.random() < 0.4:  # trailing off
                tail = mouth.samples[round(max(start, end - rng.uniform(0.2, 0.8)) * RATE) : round((end + 0.2) * RATE)]
                tail *= np.geomspace(1, 10 ** (-rng.uniform(0, 14) / 20), len(tail), dtype=np.float32)

    for _ in range(0 if silent else rng.poisson(1.6)):
        put_burst(rng, mouth, any_laugh(rng) if rng.random() < 0.4 else None, int(rng.integers(100 * SECONDS - 20)))
    for _ in range(rng.poisson(1.6)):
        mouth.interject(pick(rng, COUGHS)(rng), rng.uniform(-18, 8))
    for _ in range(rng.poisson(fidgeting)):
        mouth.interject(any_thing(rng), rng.uniform(-28, 3), while_silent=rng.random() < 0.6)
    return mouth


def put_feedback(rng, mouth: DrySource, voice: Clip, start: float) -> float:
    """An "mm", an "oh" or a "no no no" at the start of a talkspurt. Returns when it ends."""
    at, level = round(start * 100), rng.uniform(-16, 2)
    if rng.random() < 0.2:
        first, length = int(rng.choice(voice.edges[0])), int(rng.integers(15, 28))
        for _ in range(rng.integers(2, 5)):
            if at < len(mouth.behaviours) - 2 and first + length < len(voice.active):
                mouth.put(at, voice, first, length, level + rng.uniform(-2, 2), SPEECH)
            at += length
        return at / 100
    row = pick(rng, stock.feedback())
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


def put_burst(rng, mouth: DrySource, laugh: Clip | None, at: int) -> float:
    """A whole laugh, or else a sigh, gasp or groan from the same corpus, if there is room. Returns its length."""
    sound, label = laugh, LAUGHTER
    if sound is None:
        while (row := pick(rng, stock.bursts("training")))["label"] != "other" or row["prompt"] == "Sadness":
            pass  # sobs are too like laughs to teach the difference
        sound = stock.faster(stock.clip(row["path"]), np.exp(rng.uniform(-0.3, 0.25)))
        label = NOT_LAUGHTER if stock.voicing(row["path"]) > 0.25 else 0
    if sound.active.any() and not mouth.behaviours[max(0, at - 10) : at + len(sound.active) + 10].any():
        first, last = np.flatnonzero(sound.active)[[0, -1]]
        mouth.put(at, sound, first, last + 1 - first, rng.uniform(-14, 5), label)
        return (last + 1 - first) / 100
    return 0


def any_thing(rng) -> np.ndarray:
    if rng.random() < 0.6:
        return pick(rng, sounds.FROM_THE_HANDS)(rng)
    source = stock.clip(pick(rng, stock.objects()))
    start = int(rng.integers(max(1, len(source.active) - 200)))
    part = slice(start, start + int(rng.integers(30, 300)))
    piece = Clip(
        source.samples[part.start * TICK_SAMPLES : part.stop * TICK_SAMPLES], source.level[part], source.active[part]
    )
    samples = stock.faster(piece, np.exp(rng.uniform(-0.7, 0.5))).samples
    return unit(samples * np.linspace(8, 0, len(samples)).clip(0, 1))


def bridged(behaviours: np.ndarray) -> np.ndarray:
    labels = behaviours.copy()
    for label, gap in ((NOT_LAUGHTER, 0.2), (LAUGHTER, 0.3), (SPEECH, 0.2)):
        for start, end in ts.Spans.from_frames(behaviours == label, 0.01).bridge(gap):
            part = labels[round(start * 100) : round(end * 100)]
            part[part == 0] = label
    return labels


def livelier(rng, samples: np.ndarray) -> np.ndarray:
    """Spontaneous talk varies more in level than reading does."""
    swings = wandering(rng, len(samples), rng.uniform(0.3, 2), rng.uniform(0, 5))
    return coloured_anew(rng, samples, 2) * swings * np.float32(10 ** (rng.uniform(-4, 4) / 20))


def handle(rng, track: np.ndarray, mouth: DrySource, fidgeting: float) -> None:
    """What only this microphone hears."""
    breathing = rng.uniform(-45, -10)
    for _ in range(rng.poisson(rng.uniform(1, 12))):
        add_somewhere(rng, track, sounds.breath(rng), breathing + rng.uniform(-5, 5), mouth.behaviours)
    for _ in range(rng.poisson(fidgeting)):
        add_somewhere(rng, track, any_thing(rng), rng.uniform(-35, 4), mouth.behaviours if rng.random() < 0.7 else None)
