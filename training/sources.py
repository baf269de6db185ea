"""What one participant says, laughs and does in a training scene.

Levels are in dB relative to speech, and positions in frames of 10 ms unless they are called seconds. A pair of numbers
is a range that a value is drawn from. Reordering the draws would change every training scene.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

import turnscope as ts
from training import sounds as stock
from training.recorders import equalise_randomly
from turnscope.acoustics.decibels import amplitude_gain
from turnscope.acoustics.spectrum import RATE
from turnscope.detection.training.learning import NOT_LAUGHTER
from turnscope.synthesis import sounds
from turnscope.synthesis.noise import apply_filter, unit_power, wandering_gain
from turnscope.synthesis.sources import DrySource, add_at_random_time
from turnscope.synthesis.voices import FRAME_SAMPLES, FRAME_SECONDS, FRAMES_PER_SECOND, Clip

SPEECH = ts.Behaviour.SPEECH
LAUGHTER = ts.Behaviour.LAUGHTER
SILENCE = 0
SECONDS = 40
"""The length of a training scene."""
BRIDGE_SECONDS = {NOT_LAUGHTER: 0.2, LAUGHTER: 0.3, SPEECH: 0.2}
"""The gaps that are closed in each label, in the order in which the labels may claim them."""

# Speech
PROLIFIC_VOICES = 42
"""The last so many training voices have many files. They are few, so they are drawn more often than the others."""
PROLIFIC_VOICE_PROBABILITY = 0.25
MAX_CLIPS_PER_VOICE = 6
VOICE_LOG_SPEEDS = (-0.2, 0.22)
MIN_SPEECH_SECONDS = 0.1
TRAILING_OFF_PROBABILITY = 0.4
TRAILING_OFF_SECONDS = (0.2, 0.8)
TRAILING_OFF_DB = (0, 14)
OVERRUN_SECONDS = 0.2
"""How far the last piece of a talkspurt may run past its end."""

# Feedback
SHORT_TALKSPURT_SECONDS = 0.8
SHORT_FEEDBACK_PROBABILITY = 0.45
"""The probability that a short talkspurt begins with a feedback sound."""
LONG_FEEDBACK_PROBABILITY = 0.15
FEEDBACK_DB = (-16, 2)
FEEDBACK_FRAMES = (25, 90)
FEEDBACK_LOG_SPEEDS = (-0.15, 0.25)
REPEATED_SYLLABLE_PROBABILITY = 0.2
SYLLABLE_FRAMES = (15, 28)
SYLLABLE_REPEATS = (2, 5)
HUMMING_PROBABILITY = 0.3
AUDIBLE_HUM_DB = -28
"""Frames of a hummed sound that were softer than this before filtering are not labelled."""

# Laughs and other vocal bursts
CHUCKLE_PROBABILITY = 0.25
BURST_LOG_SPEEDS = (-0.3, 0.25)
MIN_LAUGH_SECONDS = 0.3
MAX_LAUGH_SECONDS = 4
LAUGH_MARGIN_SECONDS = 0.05
BURSTS_PER_SCENE = 1.6
BURST_IS_LAUGH_PROBABILITY = 0.4
BURST_DB = (-14, 5)
BURST_MARGIN_FRAMES = 10
LATEST_BURST_FRAME = SECONDS * FRAMES_PER_SECOND - 20
VOICED_BURST_SHARE = 0.25
"""A burst with more voicing is labelled only as not being laughter. One with less is labelled as silence."""

# Disturbances
COUGHS = (*sounds.VOCAL_SOUNDS, *[stock.spliced_cough] * 3, *[stock.spliced_throat_clearing] * 2)
"""Those that are listed more often are drawn more often."""
COUGHS_PER_SCENE = 1.6
COUGH_DB = (-18, 8)
OBJECT_DB = (-28, 3)
OBJECT_AVOIDS_VOICE_PROBABILITY = 0.6
SYNTHETIC_OBJECT_PROBABILITY = 0.6
OBJECT_FRAMES = (30, 300)
OBJECT_LOG_SPEEDS = (-0.7, 0.5)
OBJECT_END_MARGIN_FRAMES = 200
"""An excerpt of a recorded object starts at least this long before the recording's end, if it can."""

# Sounds at one microphone
BREATHS_PER_SCENE = (1, 12)
BREATH_DB = (-45, -10)
BREATH_OFFSET_DB = (-5, 5)
HANDLING_DB = (-35, 4)
HANDLING_AVOIDS_VOICE_PROBABILITY = 0.7


def pick[Item](rng: np.random.Generator, options: Sequence[Item]) -> Item:
    """Draw one of the options."""
    return options[rng.integers(len(options))]


def make_source(
    rng: np.random.Generator, talk: ts.Conversation, name: str, silent: bool, fidgeting: float
) -> DrySource:
    """Make one participant's dry source.

    Args:
        rng: The source of randomness.
        talk: The timings of the scene.
        name: The participant whose speech and laughter to follow.
        silent: Whether to leave out their voice, so that they only cough and handle things.
        fidgeting: The mean number of sounds of objects in the scene.
    """
    source = DrySource(SECONDS, rng)
    clips = _draw_voice(rng)
    if not silent:
        _add_laughter(rng, source, talk.laughter[name])
        _add_speech(rng, source, talk.speech[name] - talk.laughter[name].pad(LAUGH_MARGIN_SECONDS), clips)
        for _ in range(rng.poisson(BURSTS_PER_SCENE)):
            laugh = draw_laugh(rng) if rng.random() < BURST_IS_LAUGH_PROBABILITY else None
            put_burst(rng, source, laugh, at=int(rng.integers(LATEST_BURST_FRAME)))
    for _ in range(rng.poisson(COUGHS_PER_SCENE)):
        draw_cough = pick(rng, COUGHS)
        source.add_disturbance(draw_cough(rng), level=rng.uniform(*COUGH_DB))
    for _ in range(rng.poisson(fidgeting)):
        sound = draw_object_sound(rng)
        level = rng.uniform(*OBJECT_DB)
        source.add_disturbance(sound, level, only_if_silent=rng.random() < OBJECT_AVOIDS_VOICE_PROBABILITY)
    return source


def _draw_voice(rng: np.random.Generator) -> list[Clip]:
    """A few clips of one training voice, all at the same random speed."""
    speed = np.exp(rng.uniform(*VOICE_LOG_SPEEDS))
    voices = stock.voices("training")
    if rng.random() < PROLIFIC_VOICE_PROBABILITY:
        voices = voices[-PROLIFIC_VOICES:]
    files = pick(rng, voices)
    paths = [pick(rng, files) for _ in range(min(len(files), MAX_CLIPS_PER_VOICE))]
    return [stock.change_speed(stock.clip(path), speed) for path in paths]


def _add_laughter(rng: np.random.Generator, source: DrySource, laughter: ts.Spans) -> None:
    """Fill each bout with pieces of one laugh or of three."""
    for start, end in laughter:
        if end - start > MIN_LAUGH_SECONDS:
            laughs = [draw_laugh(rng) for _ in range(rng.choice([1, 3]))]
            source.fill(start, min(end, start + MAX_LAUGH_SECONDS), partial(pick, rng, laughs), LAUGHTER)


def _add_speech(rng: np.random.Generator, source: DrySource, speech: ts.Spans, clips: list[Clip]) -> None:
    """Fill each talkspurt with pieces of the clips. Some begin with a feedback sound, and some trail off."""
    for start, end in speech:
        is_short = end - start < SHORT_TALKSPURT_SECONDS
        if rng.random() < (SHORT_FEEDBACK_PROBABILITY if is_short else LONG_FEEDBACK_PROBABILITY):
            start = put_feedback(rng, source, pick(rng, clips), start)
        if end - start > MIN_SPEECH_SECONDS:
            source.fill(start, end, partial(pick, rng, clips), SPEECH)
            if rng.random() < TRAILING_OFF_PROBABILITY:
                _trail_off(rng, source, start, end)


def _trail_off(rng: np.random.Generator, source: DrySource, start: float, end: float) -> None:
    """Fade the end of the talkspurt between those seconds."""
    fade_start = max(start, end - rng.uniform(*TRAILING_OFF_SECONDS))
    tail = source.samples[round(fade_start * RATE) : round((end + OVERRUN_SECONDS) * RATE)]
    final_gain = 10 ** (-rng.uniform(*TRAILING_OFF_DB) / 20)
    tail *= np.geomspace(1, final_gain, len(tail), dtype=np.float32)


def put_feedback(rng: np.random.Generator, source: DrySource, voice: Clip, start: float) -> float:
    """Add an "mm", an "oh" or a "no no no" at `start` seconds, and return when it ends, in seconds."""
    position = round(start * FRAMES_PER_SECOND)
    latest = len(source.behaviours) - 2
    level = rng.uniform(*FEEDBACK_DB)
    if rng.random() < REPEATED_SYLLABLE_PROBABILITY:
        first = int(rng.choice(voice.cut_points.starts))
        length = int(rng.integers(*SYLLABLE_FRAMES))
        for _ in range(rng.integers(*SYLLABLE_REPEATS)):
            if position < latest and first + length < len(voice.active):
                source.put(position, voice, first, length, level + rng.uniform(-2, 2), SPEECH)
            position += length
    else:
        sound = _draw_feedback_sound(rng)
        if position < latest and sound.active.any():
            frames = sound.active_range
            length = min(len(frames), int(rng.integers(*FEEDBACK_FRAMES)))
            source.put(position, sound, frames.start, length, level, SPEECH)
            position += length
    return position / FRAMES_PER_SECOND


def _draw_feedback_sound(rng: np.random.Generator) -> Clip:
    """A recorded "mm", "huh" or "oh", which is sometimes muffled as if the lips were closed."""
    path = pick(rng, stock.feedback_sounds())
    sound = stock.perturb_speed(rng, stock.clip(path), FEEDBACK_LOG_SPEEDS)
    if rng.random() < HUMMING_PROBABILITY:
        hum = apply_filter(sound.samples, hertz=[0, 300, 700, 8_000], decibels=[0, 0, -20, -30])
        hum *= sound.samples.std() / hum.std()
        return Clip(hum, sound.level, sound.active & (sound.level > AUDIBLE_HUM_DB))
    return sound


def draw_laugh(rng: np.random.Generator) -> Clip:
    """Draw a training laugh or chuckle, at a random speed."""
    files = stock.chuckles() if rng.random() < CHUCKLE_PROBABILITY else pick(rng, stock.laughers("training"))
    return stock.perturb_speed(rng, stock.clip(pick(rng, files)), BURST_LOG_SPEEDS)


def put_burst(rng: np.random.Generator, source: DrySource, laugh: Clip | None, at: int) -> float:
    """Add a whole laugh at frame `at`, or without one a sigh, gasp or groan from the same corpus.

    Returns:
        Its length in seconds, or 0 if it was dropped because the source vocalises there already.
    """
    if laugh is None:
        sound, label = _draw_other_burst(rng)
    else:
        sound = laugh
        label = LAUGHTER
    surroundings = source.behaviours[max(0, at - BURST_MARGIN_FRAMES) : at + len(sound.active) + BURST_MARGIN_FRAMES]
    if not sound.active.any() or surroundings.any():
        return 0
    frames = sound.active_range
    source.put(at, sound, frames.start, len(frames), rng.uniform(*BURST_DB), label)
    return len(frames) / FRAMES_PER_SECOND


def _draw_other_burst(rng: np.random.Generator) -> tuple[Clip, int]:
    """A vocal burst that is not a laugh, and its label."""
    while True:
        burst = pick(rng, stock.bursts("training"))
        # Sobs are too like laughs to teach the difference.
        if burst.label == "other" and burst.prompt != "Sadness":
            break
    sound = stock.perturb_speed(rng, stock.clip(burst.path), BURST_LOG_SPEEDS)
    label = NOT_LAUGHTER if stock.voiced_share(burst.path) > VOICED_BURST_SHARE else SILENCE
    return sound, label


def draw_object_sound(rng: np.random.Generator) -> np.ndarray:
    """Draw the sound of an object at unit power: a synthetic one, or an excerpt of a recording at a random speed."""
    if rng.random() < SYNTHETIC_OBJECT_PROBABILITY:
        draw_sound = pick(rng, sounds.OBJECT_SOUNDS)
        return draw_sound(rng)
    whole = stock.clip(pick(rng, stock.object_sounds()))
    first = int(rng.integers(max(1, len(whole.active) - OBJECT_END_MARGIN_FRAMES)))
    stop = first + int(rng.integers(*OBJECT_FRAMES))
    samples = whole.samples[first * FRAME_SAMPLES : stop * FRAME_SAMPLES]
    excerpt = Clip(samples, whole.level[first:stop], whole.active[first:stop])
    sound = stock.perturb_speed(rng, excerpt, OBJECT_LOG_SPEEDS).samples
    fade_over_last_eighth = np.linspace(8, 0, len(sound)).clip(0, 1)
    return unit_power(sound * fade_over_last_eighth)


def bridge_labels(behaviours: np.ndarray) -> np.ndarray:
    """Copy [frames] labels, and fill the short silent gaps within each label."""
    labels = behaviours.copy()
    for label, gap in BRIDGE_SECONDS.items():
        for start, end in ts.Spans.from_frames(behaviours == label, FRAME_SECONDS).bridge(gap):
            span = labels[round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)]
            span[span == SILENCE] = label
    return labels


def vary_voice(rng: np.random.Generator, samples: np.ndarray) -> np.ndarray:
    """Vary a voice's timbre and level, since spontaneous talk varies more in level than reading does."""
    swings = wandering_gain(rng, len(samples), seconds=rng.uniform(0.3, 2), decibels=rng.uniform(0, 5))
    recoloured = equalise_randomly(rng, samples, 2)
    level = rng.uniform(-4, 4)
    return recoloured * swings * amplitude_gain(level)


def add_microphone_noises(rng: np.random.Generator, track: np.ndarray, source: DrySource, fidgeting: float) -> None:
    """Add what only the wearer's own microphone picks up: breaths, and on average `fidgeting` handling noises."""
    breath_level = rng.uniform(*BREATH_DB)
    mean_breaths = rng.uniform(*BREATHS_PER_SCENE)
    for _ in range(rng.poisson(mean_breaths)):
        breath = sounds.breath(rng)
        level = breath_level + rng.uniform(*BREATH_OFFSET_DB)
        add_at_random_time(rng, track, breath, level, busy=source.behaviours)
    for _ in range(rng.poisson(fidgeting)):
        sound = draw_object_sound(rng)
        level = rng.uniform(*HANDLING_DB)
        avoids_voice = rng.random() < HANDLING_AVOIDS_VOICE_PROBABILITY
        add_at_random_time(rng, track, sound, level, busy=source.behaviours if avoids_voice else None)
