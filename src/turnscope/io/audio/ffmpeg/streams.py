"""The reader for an audio stream that FFmpeg decodes."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from turnscope.core.errors import InputError
from turnscope.io.audio import notes, ogg, riff
from turnscope.io.audio.byterange import Content
from turnscope.io.audio.ffmpeg.decoding import Decoder
from turnscope.io.audio.ffmpeg.lengths import SHORTFALL_SECONDS
from turnscope.io.audio.ffmpeg.parts import parts_of, unreadable
from turnscope.io.audio.ffmpeg.survey import Plan, Survey, survey
from turnscope.io.audio.reader import Coding, Samples, silence

_DAMAGE_SPACING_SECONDS = 1
"""Damaged packets that lie closer than this are in one place."""


class _Stretch(NamedTuple):
    """What a stream has in one part of the file."""

    start: float
    """When the part begins, in seconds."""
    plan: Plan


@dataclass
class _Faults:
    """What was wrong with a stream, and when, in seconds. Decoding adds to what the survey found."""

    restarts: list[float] = field(default_factory=list)
    damaged: set[float] = field(default_factory=set)
    """Damage at the end is truncation."""
    is_unclosed: bool = False
    decoded_seconds: float = np.inf
    """Where decoding stopped, if that was before the end."""
    gaps: list[float] = field(default_factory=list)
    """The length of each."""
    overrun: float = 0.0
    """How much more was decoded than there was room for."""

    def notes(self, path: Path, seconds: float) -> Iterator[str]:
        places = np.array(sorted(self.damaged))
        is_at_end = places > min(seconds, self.decoded_seconds) - _DAMAGE_SPACING_SECONDS
        if is_at_end.any():
            yield notes.truncated(path, places[is_at_end][0])
        elif self.is_unclosed:
            yield notes.unclosed(path, seconds)
        is_new_place = np.diff(places, prepend=-np.inf) > _DAMAGE_SPACING_SECONDS
        if earlier_places := places[is_new_place & ~is_at_end].tolist():
            yield notes.undecodable(path, earlier_places)
        elif sum(self.gaps) > SHORTFALL_SECONDS:
            yield notes.gaps(path, self.gaps)
        if self.restarts:
            yield notes.restarted(path, self.restarts)
        if self.overrun:
            yield notes.overrun(path, self.overrun)


@dataclass(frozen=True, eq=False)
class MediaStream:
    """One audio stream of a file. The file is open only while it is read."""

    path: Path
    stretches: Sequence[_Stretch]
    rate: int
    channels: int
    time_reference: float | None
    faults: _Faults

    @property
    def title(self) -> str:
        return self.stretches[0].plan.title

    @property
    def coding(self) -> Coding:
        return self.stretches[0].plan.coding

    @property
    def frames(self) -> int:
        return self._frames_until_end_of(self.stretches[-1])

    @property
    def notes(self) -> list[str]:
        return list(self.faults.notes(self.path, self.frames / self.rate))

    def pieces(self) -> Iterator[Samples]:
        position = 0
        gaps = []
        overrun = 0.0
        for stretch in self.stretches:
            start = round(stretch.start * self.rate)
            end = self._frames_until_end_of(stretch)
            yield from silence(start - position, self.channels)
            position = start

            decoder = Decoder(stretch.plan, self.rate, self.channels)
            for piece in decoder.pieces():
                if position < end:  # codecs pad their last packet, and the padding is cut off here
                    yield piece[: end - position]
                position += len(piece)
            if position == start and decoder.damaged and len(self.stretches) == 1:
                raise InputError("is damaged or encrypted: none of its audio can be decoded", self.path)

            gaps += decoder.gaps
            self.faults.damaged.update(stretch.start + time for time in decoder.damaged)
            excess = (position - end) / self.rate
            if excess < -SHORTFALL_SECONDS:
                self.faults.damaged.add(position / self.rate)
                if stretch is self.stretches[-1]:
                    self.faults.decoded_seconds = position / self.rate
            elif excess > SHORTFALL_SECONDS:
                overrun += excess
            yield from silence(end - position, self.channels)
            position = end
        self.faults.gaps = gaps
        self.faults.overrun = overrun

    def _frames_until_end_of(self, stretch: _Stretch) -> int:
        return round((stretch.start + stretch.plan.seconds) * self.rate)


def media_streams(path: Path, content: Content) -> list[MediaStream]:
    """Describe each audio stream of a file, and refuse a file that has none. Its parts follow one another."""
    parts = parts_of(path, content)
    surveys: list[Survey | None] = []
    for part in parts:
        try:
            surveys += survey(part, content)
        except InputError:
            if part is parts[-1] and not any(surveys):
                raise
            surveys.append(None)

    stretches: dict[int, list[_Stretch]] = {}
    faults = _Faults()
    start = 0.0
    for found in surveys:
        if found is None:
            faults.damaged.add(start)
            continue
        for plan in found.plans:
            stretches.setdefault(plan.index, []).append(_Stretch(start, plan))
        faults.restarts += [start + time for time in found.restarts]
        faults.damaged.update(start + time for time in found.damaged)
        start += found.seconds
        if found.is_truncated:
            faults.damaged.add(start)
    faults.is_unclosed = parts[-1].container_format == "ogg" and not ogg.is_closed(content)

    streams = []
    for stream in stretches.values():
        rate = max(stretch.plan.rate for stretch in stream)
        channels = max(stretch.plan.channels for stretch in stream)
        if rate and channels:  # a broadcast may announce a stream that it never sends
            time_reference = riff.time_reference(content, rate)
            streams.append(MediaStream(path, stream, rate, channels, time_reference, copy.deepcopy(faults)))
    if not streams:
        raise unreadable(path)
    return streams
