"""People around a table in a simulated room, each with a microphone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyroomacoustics
from numpy.typing import NDArray
from scipy import fft

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.synthesis.noise import coloured_noise

type Range = tuple[float, float]
"""The least and the greatest value of something that is drawn uniformly."""

_WALL_CLEARANCE_METRES = (1.8, 5)
"""How much longer and wider the room is than the circle of seats."""
_CEILING_METRES = (2.4, 3.5)
_MAX_TABLE_OFFSET_METRES = 0.4
_SOURCE_HEIGHT_METRES = 1.2
_MAX_SOURCE_OFFSET_METRES = 0.08
_MAX_SEAT_OFFSET = 0.15
"""As a share of the angle between neighbouring seats."""

# A microphone lies below its wearer's mouth and towards the table. These are relative to one unit downwards.
_MICROPHONE_INWARDS = 0.4
_MICROPHONE_SCATTER = 0.3

_SABINE_SECONDS_PER_METRE = 0.161
_REFLECTION_ORDER = 5
_EARLY_SAMPLES = round(0.040 * RATE)
"""Image sources up to that order are still nearly complete for this long."""
_TAIL_REFERENCE = slice(round(0.020 * RATE), _EARLY_SAMPLES)
"""The taps whose level the diffuse tail continues from."""
_MAX_TAIL_SLOPE = 0.6
_TAIL_CORNER_HZ = 1_000

_FFT_SIZE = 2**16


@dataclass(frozen=True)
class Microphones:
    """A kind of microphone, and how people sit when they use it."""

    source_distance: Range
    """From the wearer's mouth, in metres."""
    seat_distance: Range
    """Between neighbours, in metres."""
    bleed: Range
    """How far down the nearest neighbour typically is, in dB."""


MICROPHONES = {
    "headset": Microphones(source_distance=(0.03, 0.06), seat_distance=(0.9, 1.5), bleed=(20, 30)),
    "lapel": Microphones(source_distance=(0.15, 0.25), seat_distance=(0.8, 1.3), bleed=(8, 12)),
    "table": Microphones(source_distance=(0.15, 0.3), seat_distance=(0.6, 0.9), bleed=(6.5, 9.5)),
}


class _Layout(NamedTuple):
    """A shoebox room and what is in it, in metres."""

    size: NDArray[np.float64]
    """The length, width and height."""
    sources: NDArray[np.float64]
    """[people, 3]."""
    microphones: NDArray[np.float64]
    """[people, 3]."""


def room_responses(
    rng: np.random.Generator, people: int, microphones: Microphones, reverberation: float, bleed: float
) -> Signal:
    """Draw a room, and compute the impulse response from each person to each microphone.

    The first 40 ms are pyroomacoustics's image sources, and the rest is decaying noise.

    Args:
        rng: The source of randomness.
        people: How many sit around the table.
        microphones: The kind that they use.
        reverberation: The time in seconds in which sound falls by 60 dB.
        bleed: How many dB down a voice is on the nearest other microphone, on average. The responses to others'
            microphones are scaled together to give this, which stands in for directivity.

    Returns:
        [sources, microphones, taps] at `RATE`, with unit energy from each source to its own microphone.
    """
    layout = _draw_layout(rng, people, microphones)
    impulses = np.zeros((people, people, _EARLY_SAMPLES + round(reverberation * RATE)), np.float32)
    _fill_early_reflections(impulses, layout, reverberation)
    _fill_diffuse_tails(rng, impulses, reverberation)
    _scale_to_bleed(impulses, bleed)
    return impulses


def _draw_layout(rng: np.random.Generator, people: int, microphones: Microphones) -> _Layout:
    """Seat people in a circle, in random order, near the middle of a room."""
    radius = rng.uniform(*microphones.seat_distance) / (2 * np.sin(np.pi / max(people, 2)))
    rotation = rng.random()
    seats = rng.permutation(people) + rng.uniform(-_MAX_SEAT_OFFSET, _MAX_SEAT_OFFSET, people)
    angles = 2 * np.pi * (rotation + seats / people)
    outwards = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(people)])

    floor_size = 2 * radius + rng.uniform(*_WALL_CLEARANCE_METRES, 2)
    room_size = np.append(floor_size, rng.uniform(*_CEILING_METRES))
    table_offset = rng.uniform(-_MAX_TABLE_OFFSET_METRES, _MAX_TABLE_OFFSET_METRES, 2)
    centre = np.append(floor_size / 2 + table_offset, _SOURCE_HEIGHT_METRES)
    source_offsets = rng.uniform(-_MAX_SOURCE_OFFSET_METRES, _MAX_SOURCE_OFFSET_METRES, (people, 3))
    sources = centre + radius * outwards + source_offsets

    scatter = rng.uniform(-_MICROPHONE_SCATTER, _MICROPHONE_SCATTER, (people, 3))
    to_microphones = scatter - _MICROPHONE_INWARDS * outwards - [0, 0, 1]
    distances = rng.uniform(*microphones.source_distance, (people, 1))
    to_microphones *= distances / np.linalg.norm(to_microphones, axis=1, keepdims=True)
    return _Layout(room_size, sources, sources + to_microphones)


def _fill_early_reflections(impulses: Signal, layout: _Layout, reverberation: float) -> None:
    """Write the direct sound and the image sources into the first taps."""
    surface = 2 * (layout.size @ np.roll(layout.size, 1))
    volume = layout.size.prod()
    absorption = 1 - np.exp(-_SABINE_SECONDS_PER_METRE * volume / (surface * reverberation))  # Eyring's formula
    walls = pyroomacoustics.Material(absorption)
    room = pyroomacoustics.ShoeBox(layout.size, RATE, max_order=_REFLECTION_ORDER, materials=walls)
    for position in layout.sources:
        room.add_source(position)
    room.add_microphone_array(layout.microphones.T)
    room.compute_rir()

    # The simulator's fractional-delay filters make everything late by half their length.
    latency = pyroomacoustics.constants.get("frac_delay_length") // 2
    for source, microphone in np.ndindex(impulses.shape[:2]):
        early = room.rir[microphone][source][latency : latency + _EARLY_SAMPLES]
        impulses[source, microphone, : len(early)] = early


def _fill_diffuse_tails(rng: np.random.Generator, impulses: Signal, reverberation: float) -> None:
    """Continue the early reflections with noise that is equally strong everywhere, and weaker at high frequencies."""
    reference_power = np.median(np.square(impulses[..., _TAIL_REFERENCE]).mean(axis=2))
    reference_tap = (_TAIL_REFERENCE.start + _TAIL_REFERENCE.stop) / 2
    time = (np.arange(_EARLY_SAMPLES, impulses.shape[2]) - reference_tap) / RATE
    # 60 dB is a factor of 10 ** 3 in amplitude.
    envelope = 10 ** (-3 * time / reverberation) * np.sqrt(reference_power)
    slope = rng.uniform(0, _MAX_TAIL_SLOPE)
    for source, microphone in np.ndindex(impulses.shape[:2]):
        noise = coloured_noise(rng, len(time), slope, corner=_TAIL_CORNER_HZ)
        impulses[source, microphone, _EARLY_SAMPLES:] = noise * envelope


def _scale_to_bleed(impulses: Signal, bleed: float) -> None:
    """Give each source unit energy on its own microphone, and `bleed` dB less on the nearest other, on average."""
    people = len(impulses)
    is_own = np.eye(people, dtype=bool)
    own_energies = np.square(impulses[is_own]).sum(axis=1)
    impulses /= np.sqrt(own_energies)[:, None, None]
    if people > 1:
        bleed_energies = np.where(is_own, 0, np.square(impulses).sum(axis=2))
        nearest_energy = bleed_energies.max(axis=1).mean()
        impulses[~is_own] *= np.sqrt(10 ** (-bleed / 10) / nearest_energy)


def convolve_sources(dry: Signal, paths: Signal) -> Signal:
    """Convolve sources with impulse responses by overlap-add, and mix them at each microphone.

    Args:
        dry: [sources, samples].
        paths: [sources, microphones, taps] impulse responses.

    Returns:
        [microphones, samples], cut to the length of the sources.
    """
    _, microphones, taps = paths.shape
    length = dry.shape[1]
    filters = fft.rfft(paths, _FFT_SIZE)
    block_size = _FFT_SIZE - taps
    tracks = np.zeros((microphones, length), np.float32)
    for start in range(0, length, block_size):
        blocks = dry[:, start : start + block_size]
        # Most sources are silent most of the time, and those need no transform.
        sounding = [source for source, block in enumerate(blocks) if block.any()]
        if sounding:
            spectra = sum(fft.rfft(blocks[source], _FFT_SIZE) * filters[source] for source in sounding)
            tracks[:, start : start + _FFT_SIZE] += fft.irfft(spectra)[:, : length - start]
    return tracks
