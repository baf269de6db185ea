"""Which of a folder's audio files make one recording."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from turnscope.core.errors import InputError
from turnscope.io.annotations.tiernames import without_shared_ending
from turnscope.io.audio.tracks import Tracks
from turnscope.io.discovery.grouping import by_stem
from turnscope.io.names import shared_folder

_RATE, _FRAME = 8000, 800
_STRETCH, _STRETCHES = 20, 30  # seconds that are read between looks, and the most looks
_TRIED = 3  # files


class AudioSet(NamedTuple):
    name: str
    paths: list[Path]
    names: list[str] | None = None
    """Of the participants, if they are not the files' stems."""


def audio_sets(files: list[Path], loose: bool = False) -> list[AudioSet]:
    """A file that holds several people is a recording. So are the others together, or those that share a stem.

    In a `loose` folder, which is meant to hold many recordings, they are one only if they are about equally long.
    """
    if len(files) == 1:
        return [AudioSet(files[0].stem, files)]
    opened: dict[Path, Tracks] = {}
    for file in files:
        with suppress(InputError):  # it is refused when its recording is read
            opened[file] = Tracks.open([file])
    wide = [file for file, tracks in opened.items() if len(tracks.names) > 1]
    calls = any(_holds_several_people(opened[file]) for file in wide[:_TRIED])
    alone = [file for file in files if calls and (file in wide or file not in opened)]
    rest = [file for file in files if file not in alone]
    groups = by_stem(without_shared_ending([file.stem for file in rest]), rest)
    paired = sum(len(own) for own in groups.values() if len(own) > 1)
    sets, lengths = [AudioSet(shared_folder(files), rest)], [opened[file].seconds for file in rest if file in opened]
    if (
        sum(map(len, groups.values())) == len(rest)
        and sum(len(own) > 1 for stem, own in groups.items() if stem) > 1
        and paired > 2 * len(rest) / 3
    ):
        alone += groups.pop("", {}).values()
        sets = [AudioSet(stem, list(own.values()), list(own)) for stem, own in groups.items()]
    elif len(rest) < 2 or (loose and min(lengths, default=0) < 0.9 * max(lengths, default=1)):
        alone, sets = files, []
    return [*(AudioSet(file.stem, [file]) for file in alone), *sets]


def _holds_several_people(tracks: Tracks) -> bool:
    """Two channels are each the loudest at times, against their own usual level. One person's, in stereo, are not."""
    levels = np.zeros((len(tracks.names), 0))
    with suppress(InputError):
        for block in itertools.islice(tracks.blocks(_RATE, _STRETCH * _RATE), _STRETCHES):
            levels = np.hstack([levels, 10 * np.log10(block.reshape(len(block), -1, _FRAME).var(axis=2) + 1e-12)])
            heard = levels[:, levels.max(axis=0) > -119]
            if not heard.size:
                continue
            floors, peaks = np.percentile(heard, [10, 97], axis=1, keepdims=True)
            relative = (heard - peaks)[(peaks - floors).ravel() > 6]
            if len(relative) > 1:
                leads = (relative > -15) & (relative > np.sort(relative, axis=0)[-2] + 5)
                if np.count_nonzero(leads.sum(axis=1) >= 5) > 1:
                    return True
    return False
