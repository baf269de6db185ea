"""What the levels of audio files say about whether they belong together, where names and lengths leave doubt."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.io.audio.tracks import Tracks

type Levels = NDArray[np.float64]
"""Decibels of full scale, with time as the last axis."""

_RATE = 8000
_STRETCH_SECONDS = 20  # audio is read in stretches, so that a plain case is settled early
_POWER_FLOOR = 1e-12
_DIGITAL_SILENCE_DB = -119
_FLOOR_AND_PEAK_PERCENTILES = [10, 97]
_LEAST_RANGE_DB = 6  # a channel whose level varies less holds only steady noise

_CHANNEL_FRAME_SECONDS = 0.1
_CHANNEL_STRETCHES = 30
_SPEECH_RANGE_DB = 15  # below a channel's peak
_LEAD_DB = 5
_FEWEST_LEADING_FRAMES = 5
_COPY_FRAMES = 300
_COPY_SPREAD_DB = 1.0

_ENVELOPE_FRAME_SECONDS = 0.04
_ENVELOPE_STRETCHES = 15
_SOUNDING_RANGE_DB = 25  # below a track's peak
_ENVELOPE_RANGE_DB = 50
_OVERLAP_PER_TRACK = 0.15
"""While any track sounds, fewer than 1 + this * tracks do on average if people take turns: about 1.1 of two."""
_LEAST_CORRELATION = 0.3
"""Of the changes in level on two tracks that hear the same sound."""
_STANDARD_ERRORS = 6
"""By how much it must exceed zero, since short tracks correlate at some lag by chance."""


def holds_several_people(tracks: Tracks) -> bool:
    """Whether two channels of a file are each the loudest at times. Those of one person in stereo never are."""
    levels = np.zeros((len(tracks.names), 0))
    for stretch in _stretches(tracks, _CHANNEL_FRAME_SECONDS, _CHANNEL_STRETCHES):
        levels = np.hstack([levels, stretch[:, stretch.max(axis=0) > _DIGITAL_SILENCE_DB]])
        if not levels.size:
            continue
        floors, peaks = np.percentile(levels, _FLOOR_AND_PEAK_PERCENTILES, axis=1, keepdims=True)
        varying = (peaks - floors).ravel() > _LEAST_RANGE_DB
        relative = (levels - peaks)[varying]
        if len(relative) < 2:
            continue
        runner_up = np.sort(relative, axis=0)[-2]
        leads = (relative > -_SPEECH_RANGE_DB) & (relative > runner_up + _LEAD_DB)
        if np.count_nonzero(leads.sum(axis=1) >= _FEWEST_LEADING_FRAMES) > 1:
            return True
        if _are_copies(relative):
            return False
    return False


def _are_copies(relative: Levels) -> bool:
    """Whether the channels have kept the same level through a good deal of sound."""
    loud = relative[:, relative.max(axis=0) > -_SPEECH_RANGE_DB]
    return loud.shape[1] >= _COPY_FRAMES and bool(np.ptp(loud, axis=0).max() < _COPY_SPREAD_DB)


def envelope(tracks: Tracks) -> Levels:
    """The level of a file's loudest channel in its first five minutes."""
    stretches = _stretches(tracks, _ENVELOPE_FRAME_SECONDS, _ENVELOPE_STRETCHES)
    levels = np.concatenate([np.zeros(0), *(stretch.max(axis=0) for stretch in stretches)])
    return levels[: int(tracks.seconds / _ENVELOPE_FRAME_SECONDS)]


def take_turns(envelopes: list[Levels]) -> bool:
    """Whether the tracks mostly sound one at a time, as those of people who do not hear each other do."""
    frames = sorted(map(len, envelopes))[-2]  # while only the longest goes on, nothing can be told
    sounding = np.zeros(frames, int)
    for levels in envelopes:
        active = _sounding(levels)[:frames]
        sounding[: len(active)] += active
    most_at_once = 1 + _OVERLAP_PER_TRACK * len(envelopes)
    return not sounding.any() or bool(sounding[sounding > 0].mean() <= most_at_once)


def _sounding(levels: Levels) -> NDArray[np.bool_]:
    if not len(levels):
        return np.zeros(0, bool)
    floor, peak = np.percentile(levels, _FLOOR_AND_PEAK_PERCENTILES)
    return np.asarray(levels > max(peak - _SOUNDING_RANGE_DB, floor + _LEAST_RANGE_DB))


def share_sound(first: Levels, second: Levels) -> bool:
    """Whether two tracks rise and fall together, whichever started first."""
    if min(len(first), len(second)) < 2:
        return False
    first_changes = _changes(first)
    second_changes = _changes(second)
    size = len(first) + len(second)
    products = np.fft.irfft(np.fft.rfft(first_changes, size) * np.fft.rfft(second_changes, size).conj(), size)
    frames = min(len(first_changes), len(second_changes))
    if_identical = first_changes.std() * second_changes.std() * frames
    needed = max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(frames))
    return bool(if_identical > 0 and products.max() > needed * if_identical)


def _changes(levels: Levels) -> Levels:
    """From frame to frame. Levels are floored, or a step out of digital silence would outweigh all else."""
    floor, peak = np.percentile(levels, _FLOOR_AND_PEAK_PERCENTILES)
    return np.asarray(np.diff(np.maximum(levels, max(floor, peak - _ENVELOPE_RANGE_DB))))


def _stretches(tracks: Tracks, frame_seconds: float, most: int) -> Iterator[Levels]:
    """[channels, frames] levels of each stretch in turn. A damaged file is refused when its recording is read."""
    frame = round(frame_seconds * _RATE)
    with suppress(InputError):
        for block in itertools.islice(tracks.blocks(_RATE, _STRETCH_SECONDS * _RATE), most):
            powers = block.reshape(len(block), -1, frame).var(axis=2)
            yield 10 * np.log10(powers + _POWER_FLOOR)
