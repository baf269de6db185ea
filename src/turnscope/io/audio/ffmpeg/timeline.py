"""When each packet is due, given timestamps that jitter, skip and start anew. All times are in seconds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

type Times = NDArray[np.float64]

GAP_SECONDS = 0.015
"""How far timestamps must stay ahead of the samples for there to be a gap. A lost packet is usually 20 ms."""

_LOOKAHEAD_PACKETS = 16
"""For how many packets they must stay ahead. One that is merely late is followed by others that are not."""
_INTERLEAVED_PACKETS = 64
"""How far one stream may lie ahead of another in the file."""
_RESTART_SECONDS = 0.5
"""A step back of more than this is the start of another clock."""


class Packets(NamedTuple):
    """The packets of one stream, in the order of the file."""

    times: Times
    durations: Times
    positions: NDArray[np.int64]
    """Where each lies in the file, in bytes. In Ogg it is where its page lies."""
    sizes: NDArray[np.int64]

    @property
    def ends(self) -> Times:
        return self.times + self.durations


def end_to_end(packets: Packets) -> Packets:
    """The same packets, with each following the one before, whatever the timestamps say."""
    elapsed = np.cumsum(packets.durations) - packets.durations
    return packets._replace(times=packets.times[:1] + elapsed)


def steady(packets: Packets) -> Packets:
    """The same packets, where none is later than the packets that follow leave room for."""
    if not len(packets.times):
        return packets
    gapless = end_to_end(packets).times
    delays = np.pad(packets.times - gapless, (0, _LOOKAHEAD_PACKETS - 1), "edge")
    return packets._replace(times=gapless + sliding_window_view(delays, _LOOKAHEAD_PACKETS).min(axis=1))


def on_one_clock(
    streams: Sequence[Packets], others: Sequence[Packets], longest_gap: float
) -> tuple[list[Packets], list[float]]:
    """Let each stretch with a clock of its own follow the one before, and return the times of the joins too.

    The streams of a file are moved together, so that they stay in step. A step ahead by more than
    `longest_gap` is a new clock too, unless one of the streams or of the `others`, such as a video, goes on meanwhile.
    """
    streams = [_without_strays(stream) for stream in streams]
    fullest = max(streams, key=lambda stream: len(stream.times))
    steps = fullest.times[1:] - fullest.ends[:-1]
    is_restart = steps < -_RESTART_SECONDS
    for before in np.flatnonzero(steps > longest_gap).tolist():
        is_restart[before] = not any(_goes_on(stream, fullest, before) for stream in (*streams, *others))
    firsts = np.flatnonzero(is_restart) + 1
    if not len(firsts):
        return streams, []

    stretches = [np.split(np.arange(len(stream.times)), _matching(stream, fullest, firsts)) for stream in streams]
    moved = [stream.times.copy() for stream in streams]
    joins: list[float] = []
    for stretch in zip(*stretches, strict=True):
        present = [(stream, indices) for stream, indices in zip(streams, stretch, strict=True) if len(indices)]
        start = min(stream.times[indices[0]] for stream, indices in present)
        end = max(stream.times[indices[-1]] + stream.durations[indices[-1]] for stream, indices in present)
        shift = joins[-1] - start if joins else 0.0
        for times, indices in zip(moved, stretch, strict=True):
            times[indices] += shift
        joins.append(float(end + shift))
    return [stream._replace(times=times) for stream, times in zip(streams, moved, strict=True)], joins[:-1]


def _goes_on(stream: Packets, paused: Packets, before: int) -> bool:
    """Whether a stream has packets in the middle of the gap that follows a packet of another."""
    first, last = stream.positions.searchsorted(paused.positions[before : before + 2])
    start, end = paused.times[before : before + 2]
    return bool(np.any(np.abs(stream.times[first:last] - (start + end) / 2) < (end - start) / 4))


def _without_strays(packets: Packets) -> Packets:
    """Replace each timestamp that is far from both of its neighbours' while those agree."""
    times = packets.times.copy()
    expected = packets.ends[:-2]
    neighbours_agree = np.abs(times[2:] - expected - packets.durations[1:-1]) < _RESTART_SECONDS
    is_stray = neighbours_agree & (np.abs(times[1:-1] - expected) > _RESTART_SECONDS)
    times[1:-1][is_stray] = expected[is_stray]
    return packets._replace(times=times)


def _matching(stream: Packets, fullest: Packets, firsts: NDArray[np.intp]) -> NDArray[np.intp]:
    """For some packets of the fullest stream that begin a new clock, the packets of another stream that do.

    Streams are interleaved only roughly, so it is the largest step in time near that place in the file.
    """
    if stream is fullest:
        return firsts
    steps = np.abs(np.diff(stream.times, prepend=stream.times[:1], append=stream.times[-1:]))
    matches: list[int] = []
    for near in stream.positions.searchsorted(fullest.positions[firsts]):
        earliest = max(near - _INTERLEAVED_PACKETS, matches[-1] + 1 if matches else 0)
        nearby = steps[earliest : near + _INTERLEAVED_PACKETS]
        has_step = nearby.max(initial=0) > _RESTART_SECONDS
        matches.append(int(earliest + nearby.argmax() if has_step else near))
    return np.maximum.accumulate(matches)
