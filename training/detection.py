"""Trains the detection network: python -m training.detection"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from training.detection_scenes import Example, example
from training.shipping import ship
from turnscope.acoustics.decibels import from_db, to_db
from turnscope.acoustics.spectrum import BANDS, LEVEL, SILENCE, UNIT, VOICING
from turnscope.detection.calibration import LEVELS, calibrate
from turnscope.detection.inputs import INPUTS, network_inputs
from turnscope.detection.neural import NeuralDetector
from turnscope.detection.training.learning import Piece, learn
from turnscope.engines.network import Network

SCENES, WIDTH, BLOCKS = 2_350, 64, 8
STAGES = ((6_000, 0.003), (14_000, 0.0022), (8_000, 0.0015), (2_400, 0.0008))
"""Steps and learning rates."""
PIECE = 250
_NOISE_LIKE = (np.array([32, 48, 30, 42]) / UNIT).astype(np.int16)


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
    # Those who say most are likeliest to lose their microphone, which is the harder case.
    kept = np.argsort(((scene.labels > 0).mean(axis=1) + 0.3) * rng.random(tracks))
    if rng.random() < 0.4:
        kept = kept[: max(1 if scene.alone else 2, tracks - rng.choice([1, 1, 1, 2, 3]))]
    kept = rng.permutation(kept)
    length = frames if rng.random() < 0.75 else int(rng.integers(*(100, 600) if tracks > 1 else (40, 250)))
    first = int(rng.integers(frames - length + 1))
    spectra, labels = scene.spectra[kept, first : first + length], scene.labels[kept, 2 * first : 2 * (first + length)]
    if rng.random() < 0.45:
        spectra, labels = _warped(spectra, labels, rng)
    if rng.random() < 0.5:  # another throat
        shift = rng.uniform(0, 0.9)
        lower, upper = spectra[..., : BANDS - 1], spectra[..., 1:BANDS]
        target, other = (lower, upper) if rng.random() < 0.5 else (upper, lower)
        target += (np.float32(shift) * (other - target)).astype(np.int16)
    if rng.random() < 0.35:  # a creakier or breathier voice
        blur = rng.random((len(kept), spectra.shape[1] // 10 + 1, 1), np.float32).repeat(10, axis=1) * rng.uniform(
            0, 0.8
        )
        periodicity = spectra[..., VOICING:]
        periodicity += (blur[:, : spectra.shape[1]] * (_NOISE_LIKE - periodicity)).astype(np.int16)

    if rng.random() < 0.3:
        _suppress_noise(spectra, rng)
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


def _warped(spectra: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Spontaneous talk drawls and hurries as reading does not."""
    frames = spectra.shape[1]
    paces = np.exp(
        rng.uniform(-0.15, 0.15) + rng.uniform(0, 0.4) * rng.standard_normal(frames // 4).clip(-2.5, 1)
    ).repeat(8)
    middles = np.cumsum(paces) - paces / 2
    middles, paces = middles[middles < frames - 1], paces[middles < frames - 1]
    before, share = np.divmod(np.maximum(middles - 0.5, 0).astype(np.float32), 1)
    earlier, later = spectra[:, before.astype(int)], spectra[:, before.astype(int) + 1]
    ticks = (2 * middles[:, None] + paces[:, None] * [-0.5, 0.5]).astype(int).ravel()
    return earlier + (share[:, None] * (later - earlier)).astype(np.int16), labels[:, ticks]


def _suppress_noise(spectra: np.ndarray, rng: np.random.Generator) -> None:
    """As calling software does: what is weak is pushed far down, within words too, and perhaps all above 3.6 kHz."""
    levels = spectra[..., LEVELS] * np.float32(UNIT)
    peaks = np.percentile(levels, 99, axis=1, keepdims=True).astype(np.float32)
    weak = np.maximum(peaks - rng.uniform(12, 38) - levels, 0)
    by_band = np.float32(rng.random())
    levels -= rng.uniform(0.5, 3) * (by_band * weak + (1 - by_band) * weak[..., LEVEL:])
    if rng.random() < 0.4:
        levels[..., 23:BANDS] -= np.minimum(12 * np.arange(1, BANDS - 22) ** 2, 70)
    spectra[..., LEVELS] = np.maximum(levels, np.maximum(peaks[..., LEVEL:] - rng.uniform(55, 140), SILENCE)) / UNIT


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


def main() -> None:
    rng = np.random.default_rng(0)
    stream, network = pieces(examples(), rng), Network.random(INPUTS, WIDTH, BLOCKS, 3, rng, two_way=True)
    for steps, rate in STAGES:
        network = learn(network, stream, steps, rate)
    ship("detector", NeuralDetector(network))


if __name__ == "__main__":
    main()
