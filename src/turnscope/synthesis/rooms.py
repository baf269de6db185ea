"""People around a table in a simulated room, each with a microphone."""

from dataclasses import dataclass

import numpy as np
import pyroomacoustics
from numpy.typing import NDArray
from scipy import fft

from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.synthesis.noise import coloured

Range = tuple[float, float]

_ORDER = 5
_EARLY = slice(round(0.020 * RATE), round(0.040 * RATE))  # where images up to that order are still nearly complete
_FFT = 2**16


@dataclass(frozen=True)
class Microphones:
    reach: Range
    """From the wearer's mouth, in metres."""
    seats: Range
    """Between neighbours, in metres."""
    bleed: Range
    """How far down the nearest neighbour typically is, in dB."""


MICROPHONES = {
    "headset": Microphones((0.03, 0.06), (0.9, 1.5), (20, 30)),
    "lapel": Microphones((0.15, 0.25), (0.8, 1.3), (8, 12)),
    "table": Microphones((0.15, 0.3), (0.6, 0.9), (6.5, 9.5)),
}


def responses(
    rng: np.random.Generator, people: int, microphones: Microphones, reverberation: float, bleed: float
) -> Signal:
    """[mouths, microphones, taps], with unit energy from each mouth to its own microphone.

    The first 40 ms are pyroomacoustics's image sources, continued as noise that decays in `reverberation` seconds.
    Paths to others' microphones are scaled together to give `bleed`, which stands in for directivity.
    """
    size, mouths, places = _seating(rng, people, microphones)
    surface = 2 * (size @ np.roll(size, 1))
    absorption = 1 - np.exp(-0.161 * size.prod() / (surface * reverberation))  # Eyring's formula
    room = pyroomacoustics.ShoeBox(size, RATE, max_order=_ORDER, materials=pyroomacoustics.Material(absorption))
    for mouth in mouths:
        room.add_source(mouth)
    room.add_microphone_array(places.T)
    room.compute_rir()

    latency = pyroomacoustics.constants.get("frac_delay_length") // 2
    taps = _EARLY.stop + round(reverberation * RATE)
    paths = np.zeros((people, people, taps), np.float32)
    for source, microphone in np.ndindex(people, people):
        early = room.rir[microphone][source][latency : latency + _EARLY.stop]
        paths[source, microphone, : len(early)] = early
    # Late sound is diffuse, so it is equally strong everywhere. High frequencies die sooner.
    time = (np.arange(_EARLY.stop, taps) - (_EARLY.start + _EARLY.stop) / 2) / RATE
    decay = 10 ** (-3 * time / reverberation) * np.sqrt(np.median(np.square(paths[..., _EARLY]).mean(axis=2)))
    slope = rng.uniform(0, 0.6)
    for source, microphone in np.ndindex(people, people):
        paths[source, microphone, _EARLY.stop :] = coloured(rng, len(time), slope, corner=1_000) * decay

    own = np.eye(people, dtype=bool)
    paths /= np.sqrt(np.square(paths[own]).sum(axis=1))[:, None, None]
    if people > 1:
        nearest = np.where(own, 0, np.square(paths).sum(axis=2)).max(axis=1).mean()
        paths[~own] *= np.sqrt(10 ** (-bleed / 10) / nearest)
    return paths


def _seating(
    rng: np.random.Generator, people: int, microphones: Microphones
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """The room's size, and where the mouths and the microphones are."""
    radius = rng.uniform(*microphones.seats) / (2 * np.sin(np.pi / max(people, 2)))
    angles = 2 * np.pi * (rng.random() + (rng.permutation(people) + rng.uniform(-0.15, 0.15, people)) / people)
    outward = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(people)])
    size = np.append(2 * radius + rng.uniform(1.8, 5, 2), rng.uniform(2.4, 3.5))
    centre = np.append(size[:2] / 2 + rng.uniform(-0.4, 0.4, 2), 1.2)
    mouths = centre + radius * outward + rng.uniform(-0.08, 0.08, (people, 3))
    towards = rng.uniform(-0.3, 0.3, (people, 3)) - 0.4 * outward - [0, 0, 1]
    towards *= rng.uniform(*microphones.reach, (people, 1)) / np.linalg.norm(towards, axis=1, keepdims=True)
    return size, mouths, mouths + towards


def heard(dry: Signal, paths: Signal) -> Signal:
    """What each microphone picks up of [mouths, samples]."""
    filters, hop = fft.rfft(paths, _FFT), _FFT - paths.shape[2]
    tracks = np.zeros((paths.shape[1], dry.shape[1]), np.float32)
    for start in range(0, dry.shape[1], hop):
        parts = [(row, part) for row, part in enumerate(dry[:, start : start + hop]) if part.any()]
        if parts:
            mixed = fft.irfft(sum(fft.rfft(part, _FFT) * filters[row] for row, part in parts))
            tracks[:, start : start + _FFT] += mixed[:, : dry.shape[1] - start]
    return tracks
