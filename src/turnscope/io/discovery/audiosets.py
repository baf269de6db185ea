"""Which audio files make one recording."""

import unicodedata
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_TRACKS
from turnscope.io.annotations.tiernames import without_shared_ending
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery import levels
from turnscope.io.discovery.grouping import by_stem
from turnscope.io.names import shared_folder

_SAMPLED_FILES = 4
"""The files of one folder are usually alike, so only a few are listened to."""
_LENGTH_RATIO = 0.9
"""Tracks are about equally long if the shortest has this share of the longest."""
_USUAL_TRACKS = 8
"""More files than this of one length are as likely to be clips of a data set, so they are listened to."""
_PAIRED_SHARE = 2 / 3


class AudioSet(NamedTuple):
    """The audio files of one recording."""

    name: str
    paths: list[Path]
    track_names: list[str] | None = None
    """If they are not the files' stems."""


class AudioFiles:
    """Audio files that lie in one folder, or that a user gave together. None is opened before it has to be."""

    def __init__(self, files: list[Path]) -> None:
        self._files = files
        self._envelope = cache(lambda file: levels.envelope(self._opened[file]))

    def sets(self, given_together: bool) -> list[AudioSet]:
        """A file with several people on its channels is a recording, and so is each stem with a file for each person.

        The other files are the tracks of one recording, unless they plainly have nothing to do with each other.
        If they were `given_together`, they are one without that doubt.
        """
        if len(self._files) == 1:
            return [_alone(self._files[0])]
        calls = self._calls()
        tracks = [file for file in self._files if file not in calls]
        sets = _by_shared_stems(tracks)
        if not sets and len(tracks) > 1 and (given_together or self._belong_together(tracks)):
            tracks = [file for file in self._files if file not in calls or self._is_mix_of(file, tracks)]
            sets = [AudioSet(shared_folder(tracks), tracks)]
        taken = {path for audio in sets for path in audio.paths}
        return [*(_alone(file) for file in self._files if file not in taken), *sets]

    def seconds(self, audio: AudioSet) -> float:
        return max((self._opened[path].seconds for path in audio.paths if path in self._opened), default=0.0)

    def is_one_track(self, audio: AudioSet) -> bool:
        return len(audio.paths) == 1 and audio.paths[0] not in self._multichannel

    @cached_property
    def _opened(self) -> dict[Path, Tracks]:
        opened = {}
        for file in self._files:
            with suppress(InputError):  # it is refused when its recording is read
                opened[file] = Tracks.open([file])
        return opened

    @cached_property
    def _multichannel(self) -> list[Path]:
        return [file for file, tracks in self._opened.items() if len(tracks.names) > 1]

    def _calls(self) -> set[Path]:
        """The files with several people on their channels. One that does not open counts as their like."""
        if not any(levels.holds_several_people(self._opened[file]) for file in self._multichannel[:_SAMPLED_FILES]):
            return set()
        return {*self._multichannel, *(file for file in self._files if file not in self._opened)}

    def _belong_together(self, files: list[Path]) -> bool:
        """Tracks of one recording are about equally long, or take turns, or hear the same sound."""
        if len(files) > MAX_TRACKS:
            return False
        readable = sorted((file for file in files if file in self._opened), key=lambda f: -self._opened[f].seconds)
        lengths = [self._opened[file].seconds for file in readable]
        if len(readable) < 2:
            return bool(readable)
        if len(files) <= _USUAL_TRACKS and lengths[-1] >= _LENGTH_RATIO * lengths[0]:
            return True
        longest, *others = map(self._envelope, readable[:_SAMPLED_FILES])
        return levels.take_turns([longest, *others]) or any(levels.share_sound(longest, other) for other in others)

    def _is_mix_of(self, file: Path, tracks: list[Path]) -> bool:
        """A stereo mix stays with its tracks, where detection knows it and leaves it out."""
        if len(self._multichannel) > _SAMPLED_FILES or file not in self._opened:
            return False
        sampled = [track for track in tracks if track in self._opened][:_SAMPLED_FILES]
        return any(levels.share_sound(self._envelope(file), self._envelope(track)) for track in sampled)


def _alone(file: Path) -> AudioSet:
    return AudioSet(unicodedata.normalize("NFC", file.stem), [file])


def _by_shared_stems(files: list[Path]) -> list[AudioSet]:
    """`visit1_doctor`, `visit1_patient`, `visit2_doctor`... are a recording for each stem, if most files fit that."""
    groups = by_stem(without_shared_ending([file.stem for file in files]), files)
    names_repeat = sum(map(len, groups.values())) < len(files)
    shared = [people for stem, people in groups.items() if stem and len(people) > 1]
    if names_repeat or len(shared) < 2 or sum(map(len, shared)) <= _PAIRED_SHARE * len(files):
        return []
    return [AudioSet(stem, list(people.values()), list(people)) for stem, people in groups.items() if stem]
