"""A conversation's timings, voiced and recorded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import soundfile

from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, counted, quoted
from turnscope.core.limits import MAX_RENDERED_HOURS, MAX_TRACKS
from turnscope.io.discovery.inputs import REFERENCE
from turnscope.io.names import as_folder, distinct
from turnscope.io.output import write_files
from turnscope.io.writers import text_of
from turnscope.synthesis import sounds
from turnscope.synthesis.codecs import CODECS, coded
from turnscope.synthesis.laying import DrySource, add_somewhere
from turnscope.synthesis.noise import coloured, wandering
from turnscope.synthesis.rooms import MICROPHONES, heard, responses
from turnscope.synthesis.voices import Clip, find_voices, read_clip

Voices = str | PathLike[str] | Sequence[Sequence[Path]]
Sound = Callable[[np.random.Generator], Signal]

SPEECH_LEVEL = 0.02
"""Of full scale, before gains: it leaves room for a cough on a track that is turned up."""


@dataclass(frozen=True)
class Room:
    """How a scene is recorded. What is None is drawn at random."""

    microphones: str = "lapel"
    reverberation: float | None = None
    """Seconds, from 0.2 to 0.6 by default."""
    bleed: float | None = None
    """dB by which the nearest neighbour is down; by default as is usual for the microphones."""
    noise: float | None = None
    """dB by which steady noise is down, from 25 to 50 by default."""
    gains: float = 10.0
    """dB by which each track's gain may be off, either way."""
    codec: str | None = None
    """None leaves the tracks uncoded."""
    disturbances: float = 3.0
    """Coughs, keys, page turns and the like, for each person in a minute."""

    def __post_init__(self) -> None:
        for name, known in (("microphones", [*MICROPHONES]), ("codec", [*CODECS])):
            if (value := getattr(self, name)) is not None and value not in known:
                raise InputError(f"the {name} must be one of {', '.join(known)}, not {quoted(str(value))}")
        for name, low, high in (
            ("reverberation", 0.05, 2),
            ("bleed", 0, 200),
            ("noise", 0, 200),
            ("gains", 0, 20),
            ("disturbances", 0, 60),
        ):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low} to {high}, not {value:g}")


@dataclass(frozen=True, eq=False)
class Scene:
    tracks: Signal
    """[participants, samples] at `rate`."""
    reference: Conversation
    """Where each dry voice is active, with gaps under 0.2 s closed."""
    rate: int = RATE

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write a WAV file for each participant, and `reference.rttm`."""
        talk, stems = self.reference, distinct(self.reference.participants, as_folder)
        paths = [Path(folder, f"{stems[name]}.wav") for name in talk.participants]
        audio = [partial(soundfile.write, data=track, samplerate=self.rate, format="WAV") for track in self.tracks]
        reference = Path(folder, REFERENCE)
        write_files([*zip(paths, audio, strict=True), (reference, text_of([talk], reference))], talk.sources)
        return [*paths, reference]


def render(
    talk: Conversation,
    voices: Voices,
    room: Room | None = None,
    *,
    laughs: Voices | None = None,
    disturbances: Sequence[Sound] = (*sounds.FROM_THE_MOUTH, *sounds.FROM_THE_HANDS),
    seed: int | Sequence[int] | None = None,
) -> Scene:
    """Lay a voice of its own into each participant's talkspurts, and record them all in one room.

    `voices` and `laughs` are each a folder of recordings, or a list of files for each voice. Without `laughs`,
    laughter is left out. The first observed instant becomes time zero.
    """
    room, people = room or Room(), len(talk.participants)
    origin, end = next(iter(talk.observed.extent), (0, 0))
    if people > MAX_TRACKS or not 0.1 <= people * (end - origin) <= MAX_RENDERED_HOURS * 3600:
        raise InputError(f"a scene may have up to {MAX_TRACKS} tracks, of 0.1 s to {MAX_RENDERED_HOURS} hours in all")
    rng = np.random.default_rng(seed)
    speakers = _cast(rng, voices, people, "voice")
    laughers = None if laughs is None else _cast(rng, laughs, people, "laughing voice")

    mouths = [DrySource(end - origin, rng) for _ in range(people)]
    for row, (mouth, (name, speech)) in enumerate(zip(mouths, talk.talkspurts().items(), strict=True)):
        if laughers and talk.laughter:
            for start, stop in talk.laughter[name]:
                mouth.fill(start - origin, stop - origin, laughers[row], Behaviour.LAUGHTER)
            speech -= talk.laughter[name]
        for start, stop in speech:
            mouth.fill(start - origin, stop - origin, speakers[row], Behaviour.SPEECH)
        for _ in range(rng.poisson(room.disturbances * (end - origin) / 60)):
            mouth.interject(disturbances[int(rng.integers(len(disturbances)))](rng), rng.uniform(-18, 0))

    spoken, laughed = (
        {name: mouth.spans(behaviour) for name, mouth in zip(talk.participants, mouths, strict=True)}
        for behaviour in (Behaviour.SPEECH, Behaviour.LAUGHTER)
    )
    reference = Conversation(
        spoken, talk.name, laughter=laughed if laughers else None, observed=[(0, end - origin)], sources=talk.sources
    )
    return Scene(record(rng, mouths, room), reference)


def record(rng: np.random.Generator, mouths: Sequence[DrySource], room: Room) -> Signal:
    """[participants, samples] of what each one's microphone gives."""
    kind, length = MICROPHONES[room.microphones], len(mouths[0].samples)
    drawn = rng.uniform(*np.array([(0.2, 0.6), kind.bleed, (25, 50)]).T)
    given = (room.reverberation, room.bleed, room.noise)
    reverberation, bleed, noise = (usual if own is None else own for own, usual in zip(given, drawn, strict=True))
    dry = np.array([mouth.samples * np.float32(10 ** (rng.uniform(-3, 3) / 20)) for mouth in mouths])
    tracks = heard(dry, responses(rng, len(mouths), kind, reverberation, bleed))
    for track, voice, mouth in zip(tracks, dry, mouths, strict=True):
        track += voice * (wandering(rng, length, 4, 2.5) - 1)  # heads turn
        track += coloured(rng, length, rng.uniform(0.5, 2)) * np.float32(10 ** (-(noise + rng.uniform(-3, 3)) / 20))
        breathing = rng.uniform(-40, -18)
        for _ in range(rng.poisson(length / RATE / 6)):
            add_somewhere(rng, track, sounds.breath(rng), breathing + rng.uniform(-4, 4), mouth.behaviours)
        track *= np.float32(SPEECH_LEVEL * 10 ** (rng.uniform(-room.gains, room.gains) / 20))
        track[:] = coded(track, room.codec) if room.codec else track.clip(-1, 1)
    return tracks


def _cast(rng: np.random.Generator, voices: Voices, people: int, noun: str) -> list[Callable[[], Clip]]:
    """For each participant, a way to draw a clip of one voice."""
    folder = Path(voices) if isinstance(voices, str | PathLike) else None
    files = find_voices(Path(voices)) if isinstance(voices, str | PathLike) else voices
    if len(files) < people:
        raise InputError(f"holds {counted(len(files), noun)}, and each of {people} participants needs one", folder)

    def draw(own: Sequence[Path]) -> Clip:
        return read_clip(own[int(rng.integers(len(own)))])

    return [partial(draw, files[voice]) for voice in rng.choice(len(files), people, replace=False)]
