"""Rendering a conversation's timings as microphone tracks.

A seed always gives the same samples, and the benchmarks' test scenes rely on that. So the order of the random draws
matters, here and in the rest of `synthesis`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import soundfile

from turnscope.acoustics.decibels import amplitude_gain
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, quoted
from turnscope.core.limits import MAX_RENDERED_HOURS, MAX_TRACKS
from turnscope.io.discovery.inputs import REFERENCE
from turnscope.io.names import as_folder, unique_spellings
from turnscope.io.output import write_files
from turnscope.io.writers import render_timings
from turnscope.synthesis import sounds
from turnscope.synthesis.codecs import CODECS, apply_codec
from turnscope.synthesis.noise import coloured_noise, wandering_gain
from turnscope.synthesis.rooms import MICROPHONES, convolve_sources, room_responses
from turnscope.synthesis.sources import DrySource, add_at_random_time
from turnscope.synthesis.voices import Voices, assign_voices

type SoundSampler = Callable[[np.random.Generator], Signal]
"""A function that draws a sound of unit power at `RATE`."""

_SPEECH_AMPLITUDE = 0.02
"""The RMS of speech before gains, as a share of full scale. It leaves room for a cough on a track that is turned up."""
_MIN_TOTAL_SECONDS = 0.1
_MAX_TOTAL_SECONDS = MAX_RENDERED_HOURS * 3_600

_CHOICES = {"microphones": list(MICROPHONES), "codec": list(CODECS)}
_LIMITS = {"reverberation": (0.05, 2), "bleed": (0, 200), "noise": (0, 200), "gains": (0, 20), "disturbances": (0, 60)}

# The ranges that values are drawn from. Levels are relative to speech, and a spread is the most either way.
_REVERBERATION_SECONDS = (0.2, 0.6)
_SIGNAL_TO_NOISE_DB = (25, 50)
_NOISE_SPREAD_DB = 3
_NOISE_SLOPES = (0.5, 2)
_VOICE_SPREAD_DB = 3
_DISTURBANCE_DB = (-18, 0)
_BREATH_DB = (-40, -18)
_BREATH_SPREAD_DB = 4
_SECONDS_PER_BREATH = 6
_HEAD_TURN_SECONDS = 4
_HEAD_TURN_SPREAD_DB = 2.5


@dataclass(frozen=True)
class Room:
    """How `render` records a scene.

    Raises:
        InputError: If a setting is unknown or out of range.

    Examples:
        >>> ts.Room("headset", reverberation=0.3, codec="opus").codec
        'opus'
        >>> ts.Room("boom")
        Traceback (most recent call last):
        turnscope.core.errors.InputError: the microphones must be one of headset, lapel, table, not 'boom'
    """

    microphones: str = "lapel"
    """The kind of microphone that everyone has: `headset`, `lapel` or `table`."""
    reverberation: float | None = None
    """The seconds in which sound falls by 60 dB, from 0.05 to 2. By default it is drawn from 0.2 to 0.6."""
    bleed: float | None = None
    """How many dB down the nearest neighbour is. By default it is drawn from what is usual for the microphones."""
    noise: float | None = None
    """How many dB below speech the steady noise is. By default it is drawn from 25 to 50."""
    gains: float = 10.0
    """How many dB each track's gain may be off either way, up to 20."""
    codec: str | None = None
    """The lossy codec that each track passes through, if any: `opus`, `mp3` or `telephone`."""
    disturbances: float = 3.0
    """The mean number of coughs, keys, page turns and the like for each person in a minute, up to 60."""

    def __post_init__(self) -> None:
        for setting, known in _CHOICES.items():
            value = getattr(self, setting)
            if value is not None and value not in known:
                raise InputError(f"the {setting} must be one of {', '.join(known)}, not {quoted(str(value))}")
        for setting, (low, high) in _LIMITS.items():
            value = getattr(self, setting)
            if value is not None and not low <= value <= high:
                raise InputError(f"{setting} must be from {low} to {high}, not {value:g}")


@dataclass(frozen=True, eq=False)
class Scene:
    """Simulated microphone tracks with their exact timings. `render` returns it.

    Examples:
        >>> voices = [[path] for path in ts.demo().conversation.sources]
        >>> scene = ts.render(ts.Conversation({"Ann": [(0, 2)], "Bob": [(2, 4)]}), voices, seed=0)
        >>> [path.name for path in scene.save("scene")]
        ['Ann.wav', 'Bob.wav', 'reference.rttm']
    """

    tracks: Signal
    """[participants, samples] at `rate`, with a full scale of 1."""
    reference: Conversation
    """Where each dry voice is active, with gaps under 0.2 s closed. Its participants are in track order."""
    rate: int = RATE
    """The sample rate in Hz."""

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write a WAV file for each participant, and `reference.rttm`.

        Args:
            folder: Where to write them. It is made if it does not exist.

        Returns:
            The paths of the audio files in track order, and last that of the reference.

        Raises:
            InputError: If a file cannot be written.
        """
        participants = self.reference.participants
        stems = unique_spellings(participants, as_folder)
        audio_paths = [Path(folder, f"{stems[name]}.wav") for name in participants]
        writers = [partial(soundfile.write, data=track, samplerate=self.rate, format="WAV") for track in self.tracks]
        reference_path = Path(folder, REFERENCE)
        reference_text = render_timings([self.reference], reference_path)
        write_files([*zip(audio_paths, writers, strict=True), (reference_path, reference_text)], self.reference.sources)
        return [*audio_paths, reference_path]


def render(
    talk: Conversation,
    voices: Voices,
    room: Room | None = None,
    *,
    laughs: Voices | None = None,
    disturbances: Sequence[SoundSampler] = (*sounds.VOCAL_SOUNDS, *sounds.OBJECT_SOUNDS),
    seed: int | Sequence[int] | None = None,
) -> Scene:
    """Lay a different voice into each participant's talkspurts, and record them all in one simulated room.

    It needs the `training` extra.

    Args:
        talk: The timings to follow. The first observed instant becomes time zero.
        voices: A folder of recordings, or a list of files for each voice. In a folder, a voice is the files of one
            subfolder, or those whose names agree up to a `-` or `_`.
        room: How the scene is recorded. By default everyone has a lapel microphone.
        laughs: Recordings of laughs, given like `voices`. Without them, laughter is left out.
        disturbances: Functions that each take a NumPy random generator and return a sound of unit power at 16 kHz.
            By default they synthesise coughs, keys, page turns and the like.
        seed: The same seed gives the same samples. By default every scene is different.

    Returns:
        A track for each participant, and a reference that says where each voice really is.

    Raises:
        InputError: If there are fewer voices than participants, a file cannot be read, or the scene is too large.

    Examples:
        >>> voices = [[path] for path in ts.demo().conversation.sources]
        >>> talk = ts.Conversation({"Ann": [(0, 2)], "Bob": [(2, 4)]})
        >>> scene = ts.render(talk, voices, ts.Room("headset"), seed=0)
        >>> scene.tracks.shape, scene.rate
        ((2, 64000), 16000)
        >>> scene.reference.participants
        ('Ann', 'Bob')
    """
    room = room or Room()
    people = len(talk.participants)
    origin, end = next(iter(talk.observed.extent), (0, 0))
    seconds = end - origin
    if people > MAX_TRACKS or not _MIN_TOTAL_SECONDS <= people * seconds <= _MAX_TOTAL_SECONDS:
        raise InputError(
            f"a scene may have up to {MAX_TRACKS} tracks, "
            f"of {_MIN_TOTAL_SECONDS} s to {MAX_RENDERED_HOURS} hours in all"
        )
    rng = np.random.default_rng(seed)
    speech_clips = assign_voices(rng, voices, people, "voice")
    laugh_clips = None if laughs is None else assign_voices(rng, laughs, people, "laughing voice")

    sources = {}
    for number, (name, speech) in enumerate(talk.talkspurts().items()):
        source = DrySource(seconds, rng)
        if laugh_clips and talk.laughter:
            for start, stop in talk.laughter[name]:
                source.fill(start - origin, stop - origin, laugh_clips[number], Behaviour.LAUGHTER)
            speech -= talk.laughter[name]
        for start, stop in speech:
            source.fill(start - origin, stop - origin, speech_clips[number], Behaviour.SPEECH)
        for _ in range(rng.poisson(room.disturbances * seconds / 60)):
            draw_sound = disturbances[int(rng.integers(len(disturbances)))]
            source.add_disturbance(draw_sound(rng), level=rng.uniform(*_DISTURBANCE_DB))
        sources[name] = source

    reference = Conversation(
        {name: source.spans(Behaviour.SPEECH) for name, source in sources.items()},
        talk.name,
        laughter={name: source.spans(Behaviour.LAUGHTER) for name, source in sources.items()} if laugh_clips else None,
        observed=[(0, seconds)],
        sources=talk.sources,
    )
    return Scene(record(rng, list(sources.values()), room), reference)


def record(rng: np.random.Generator, sources: Sequence[DrySource], room: Room) -> Signal:
    """Play the sources in a room, and return the [participants, samples] that their microphones give."""
    microphones = MICROPHONES[room.microphones]
    # All three are drawn even if the room gives them, so that a setting does not shift the later draws.
    lows, highs = np.transpose([_REVERBERATION_SECONDS, microphones.bleed, _SIGNAL_TO_NOISE_DB])
    drawn_reverberation, drawn_bleed, drawn_noise = rng.uniform(lows, highs, size=3)
    reverberation = drawn_reverberation if room.reverberation is None else room.reverberation
    bleed = drawn_bleed if room.bleed is None else room.bleed
    signal_to_noise = drawn_noise if room.noise is None else room.noise

    dry = np.array([source.samples * amplitude_gain(_draw_offset(rng, _VOICE_SPREAD_DB)) for source in sources])
    tracks = convolve_sources(dry, room_responses(rng, len(sources), microphones, reverberation, bleed))
    for track, voice, source in zip(tracks, dry, sources, strict=True):
        # The wearer's own voice rises and falls as they turn their head.
        track += voice * (wandering_gain(rng, len(track), _HEAD_TURN_SECONDS, _HEAD_TURN_SPREAD_DB) - 1)
        _add_noise(rng, track, signal_to_noise)
        _add_breaths(rng, track, source)
        track *= np.float32(_SPEECH_AMPLITUDE * 10 ** (_draw_offset(rng, room.gains) / 20))
        track[:] = apply_codec(track, room.codec) if room.codec else track.clip(-1, 1)
    return tracks


def _add_noise(rng: np.random.Generator, track: Signal, signal_to_noise: float) -> None:
    """Add steady noise about so many dB below speech."""
    noise = coloured_noise(rng, len(track), slope=rng.uniform(*_NOISE_SLOPES))
    level = -(signal_to_noise + _draw_offset(rng, _NOISE_SPREAD_DB))
    track += noise * amplitude_gain(level)


def _add_breaths(rng: np.random.Generator, track: Signal, source: DrySource) -> None:
    """Add breaths, which only the wearer's microphone picks up, where the wearer is silent."""
    typical_level = rng.uniform(*_BREATH_DB)
    for _ in range(rng.poisson(len(track) / RATE / _SECONDS_PER_BREATH)):
        breath = sounds.breath(rng)
        level = typical_level + _draw_offset(rng, _BREATH_SPREAD_DB)
        add_at_random_time(rng, track, breath, level, busy=source.behaviours)


def _draw_offset(rng: np.random.Generator, spread: float) -> float:
    return rng.uniform(-spread, spread)
