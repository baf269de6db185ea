"""Trains the detection network: python -m training.detection [steps]"""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from training.detection_scenes import Example, example
from training.turn_taking import ship
from turnscope.acoustics.decibels import from_db, to_db
from turnscope.acoustics.spectrum import BANDS, LEVEL, SILENCE, UNIT
from turnscope.detection.calibration import LEVELS, calibrate
from turnscope.detection.inputs import INPUTS, network_inputs
from turnscope.detection.learning import Piece, learn
from turnscope.detection.neural import NeuralDetector
from turnscope.engines.network import Network

SCENES, STEPS, WIDTH, BLOCKS, RATE = 4_000, 20_000, 64, 8, 0.004
PIECE = 250


def cut(spectra: np.ndarray, labels: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[Piece]:
    # In a long recording the peak of someone who says little lies below their speech.
    calibration = calibrate(spectra, rng.choice([0.005, 0.005, 0.02, 0.06]))
    size = min(PIECE, spectra.shape[1])
    for start in rng.integers(spectra.shape[1] - size + 1, size=count):
        yield Piece(
            network_inputs(spectra, calibration, start, start + size), labels[:, 2 * start : 2 * (start + size)]
        )


def pieces(scenes: Sequence[Example], rng: np.random.Generator, cut=cut) -> Iterator[Piece]:
    """Parts of scenes, shuffled."""
    while True:
        batch = [piece for _ in range(40) for piece in cut(*_varied(scenes[rng.integers(len(scenes))], rng), rng)]
        yield from (batch[place] for place in rng.permutation(len(batch)))


def _varied(scene: Example, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
    """Perhaps with fewer tracks, cut to a few seconds, or faster or slower; and how many pieces to take of it."""
    tracks, frames, _ = scene.spectra.shape
    kept = rng.permutation(tracks)
    if rng.random() < 0.4:
        kept = kept[: max(1 if scene.alone else 2, tracks - rng.choice([1, 1, 1, 2, 3]))]
    length = frames if rng.random() < 0.75 else int(rng.integers(*(100, 600) if tracks > 1 else (40, 250)))
    first, pace = int(rng.integers(frames - length + 1)), np.exp(rng.uniform(-0.2, 0.2)) if rng.random() < 0.4 else 1
    ticks = 2 * first + (np.arange(int(length / pace) * 2) * pace + pace / 2).astype(int).clip(max=2 * length - 1)
    spectra, labels = (
        scene.spectra[kept][:, ticks[::2] // 2 if pace == 1 else (ticks[::2] + ticks[1::2] + 1) // 4],
        scene.labels[kept][:, ticks],
    )

    tilt = rng.normal(0, 2, (len(kept), 1, 1)) * np.linspace(-0.5, 1.5, BANDS) + rng.normal(
        0, 0.7, (len(kept), 1, BANDS)
    )
    spectra[..., :BANDS] += (tilt / UNIT).astype(np.int16)
    if len(kept) > 1 and rng.random() < 0.12:  # muted for a while, or throughout
        start, end = np.sort(rng.integers(-500, spectra.shape[1] + 500, 2)).clip(0)
        spectra[0, start:end], labels[0, 2 * start : 2 * end] = 0, 0
        spectra[0, start:end, LEVELS] = SILENCE / UNIT
    if len(kept) > 1 and rng.random() < 0.03:
        spectra, labels = np.concatenate([spectra, _mixed(spectra, rng)]), np.pad(labels, ((0, 1), (0, 0)))
    return spectra, labels, (3 if tracks > 2 else 4) if length == frames else 1


def _mixed(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A compressed mix of all tracks, which is nobody's."""
    mix = spectra[spectra[..., LEVEL].argmax(axis=0), np.arange(spectra.shape[1])]
    level = to_db(from_db(spectra[..., LEVELS] * UNIT + rng.normal(0, 2, (len(spectra), 1, 1))).sum(axis=0))
    level -= rng.uniform(0, 0.5) * np.maximum(level[:, LEVEL:] - np.percentile(level[:, LEVEL], 70), 0)
    mix[:, LEVELS] = (level + rng.normal(0, 1, level.shape) + rng.uniform(-10, 6)) / UNIT
    return mix[None]


def examples() -> list[Example]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(example, range(SCENES), chunksize=50))


def main(steps: int = STEPS) -> None:
    rng = np.random.default_rng(0)
    network = Network.random(INPUTS, WIDTH, BLOCKS, 3, rng, two_way=True)
    ship("detector", NeuralDetector(learn(network, pieces(examples(), rng), steps, RATE)).save)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
