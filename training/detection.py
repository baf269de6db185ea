"""Trains the detection network: python -m training.detection

Scenes are rendered once, and augmented in the spectral domain each time that they are drawn. The numbers in the
augmentations are the probabilities and ranges that they are drawn from.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from training.detection_scenes import Example, make_example
from training.shipping import ship
from turnscope.acoustics.decibels import from_db, to_db
from turnscope.acoustics.spectrum import BANDS, LEVEL, SILENCE, UNIT, VOICING
from turnscope.detection.calibration import LEVELS, PEAK_FRACTION, calibrate
from turnscope.detection.features import FEATURE_NAMES
from turnscope.detection.neural import CLASS_COUNT, NeuralDetector
from turnscope.detection.training.learning import EXCERPT_FRAMES, LABELS_PER_FRAME, Excerpt, train_network
from turnscope.engines.network import Network

SCENES = 2_350
WIDTH = 64
BLOCKS = 8
SCHEDULE = ((6_000, 0.003), (14_000, 0.0022), (8_000, 0.0015), (2_400, 0.0008))
"""The steps and the learning rate of each stage."""

_SCENES_PER_SHUFFLE = 40
_PEAK_FRACTIONS = [PEAK_FRACTION, PEAK_FRACTION, 0.02, 0.06]
"""In a long recording the peak of someone who says little lies below their speech, as a larger fraction puts it."""
_PERIODICITY_OF_NOISE = (np.array([32, 48, 30, 42]) / UNIT).astype(np.int16)
_FIRST_BAND_ABOVE_TELEPHONE = 23  # 3.6 kHz


class AugmentedScene(NamedTuple):
    spectra: np.ndarray
    labels: np.ndarray
    excerpt_count: int
    """How many excerpts to take of it."""


type Cutter = Callable[[AugmentedScene, np.random.Generator], Iterator[Excerpt]]


def make_examples() -> list[Example]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(make_example, range(SCENES), chunksize=50))


def cut_excerpts(scene: AugmentedScene, rng: np.random.Generator) -> Iterator[Excerpt]:
    """Random excerpts, calibrated on the whole scene."""
    calibration = calibrate(scene.spectra, rng.choice(_PEAK_FRACTIONS))
    latest_start = max(scene.spectra.shape[1] - EXCERPT_FRAMES, 0)
    for start in rng.integers(latest_start + 1, size=scene.excerpt_count):
        yield Excerpt.cut(scene.spectra, calibration, scene.labels, start)


def excerpt_stream(examples: Sequence[Example], rng: np.random.Generator, cut: Cutter) -> Iterator[Excerpt]:
    """An endless, shuffled stream of excerpts of augmented scenes."""
    while True:
        pool = []
        for _ in range(_SCENES_PER_SHUFFLE):
            example = examples[rng.integers(len(examples))]
            pool += cut(_augment(example, rng), rng)
        for index in rng.permutation(len(pool)):
            yield pool[index]


def _augment(example: Example, rng: np.random.Generator) -> AugmentedScene:
    """A copy of the scene, perhaps with fewer tracks, cut to a few seconds, or altered in several other ways."""
    tracks, frames, _ = example.spectra.shape
    kept = _choose_tracks(example, rng)
    if rng.random() < 0.75:
        length = frames
    else:
        shortest, longest = (100, 600) if tracks > 1 else (40, 250)
        length = int(rng.integers(shortest, longest))
    first = int(rng.integers(frames - length + 1))
    spectra = example.spectra[kept, first : first + length]
    labels = example.labels[kept, LABELS_PER_FRAME * first : LABELS_PER_FRAME * (first + length)]

    if rng.random() < 0.45:
        spectra, labels = _warp_time(spectra, labels, rng)
    if rng.random() < 0.5:
        _shift_formants(spectra, rng)
    if rng.random() < 0.35:
        _blur_periodicity(spectra, rng)
    if rng.random() < 0.3:
        _suppress_noise(spectra, rng)
    _equalise(spectra, rng)
    if len(kept) > 1 and rng.random() < 0.12:
        _mute_first_track(spectra, labels, rng)
    if len(kept) > 1 and rng.random() < 0.03:
        spectra = np.concatenate([spectra, _compressed_mix(spectra, rng)])
        labels = np.pad(labels, ((0, 1), (0, 0)))

    if length < frames:
        return AugmentedScene(spectra, labels, excerpt_count=1)
    return AugmentedScene(spectra, labels, excerpt_count=3 if tracks > 2 else 4)


def _choose_tracks(example: Example, rng: np.random.Generator) -> np.ndarray:
    """All or most tracks, shuffled. Those who say most are likeliest to lose theirs, which is the harder case."""
    tracks = len(example.spectra)
    vocal_fractions = (example.labels > 0).mean(axis=1)
    kept = np.argsort((vocal_fractions + 0.3) * rng.random(tracks))
    if rng.random() < 0.4:
        fewest = 1 if example.tracks_stand_alone else 2
        dropped = rng.choice([1, 1, 1, 2, 3])
        kept = kept[: max(fewest, tracks - dropped)]
    return rng.permutation(kept)


def _warp_time(spectra: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Change the pace every eight frames, since spontaneous talk drawls and hurries as reading does not."""
    frames = spectra.shape[1]
    mean_log_pace = rng.uniform(-0.15, 0.15)
    deviation = rng.uniform(0, 0.4)
    paces = np.exp(mean_log_pace + deviation * rng.standard_normal(frames // 4).clip(-2.5, 1)).repeat(8)
    middles = np.cumsum(paces) - paces / 2
    is_inside = middles < frames - 1
    middles = middles[is_inside]
    paces = paces[is_inside]

    before, fraction = np.divmod(np.maximum(middles - 0.5, 0).astype(np.float32), 1)
    earlier = spectra[:, before.astype(int)]
    later = spectra[:, before.astype(int) + 1]
    interpolated = earlier + (fraction[:, None] * (later - earlier)).astype(np.int16)
    ticks = (LABELS_PER_FRAME * middles[:, None] + paces[:, None] * [-0.5, 0.5]).astype(int).ravel()
    return interpolated, labels[:, ticks]


def _shift_formants(spectra: np.ndarray, rng: np.random.Generator) -> None:
    """Another vocal tract: move every band part of the way to its upper or its lower neighbour."""
    shift = np.float32(rng.uniform(0, 0.9))
    lower = spectra[..., : BANDS - 1]
    upper = spectra[..., 1:BANDS]
    if rng.random() < 0.5:
        lower += (shift * (upper - lower)).astype(np.int16)
    else:
        upper += (shift * (lower - upper)).astype(np.int16)


def _blur_periodicity(spectra: np.ndarray, rng: np.random.Generator) -> None:
    """A creakier or breathier voice: move the periodicity towards that of noise, anew every ten frames."""
    tracks, frames, _ = spectra.shape
    blur = rng.random((tracks, frames // 10 + 1, 1), np.float32).repeat(10, axis=1)[:, :frames]
    blur = blur * rng.uniform(0, 0.8)
    periodicity = spectra[..., VOICING:]
    periodicity += (blur * (_PERIODICITY_OF_NOISE - periodicity)).astype(np.int16)


def _suppress_noise(spectra: np.ndarray, rng: np.random.Generator) -> None:
    """As calling software does: what is weak is pushed far down, within words too, and perhaps all above 3.6 kHz."""
    levels = spectra[..., LEVELS] * np.float32(UNIT)
    peaks = np.percentile(levels, 99, axis=1, keepdims=True).astype(np.float32)
    thresholds = peaks - rng.uniform(12, 38)
    shortfall = np.maximum(thresholds - levels, 0)
    by_band = np.float32(rng.random())
    expansion = rng.uniform(0.5, 3)
    levels -= expansion * (by_band * shortfall + (1 - by_band) * shortfall[..., LEVEL:])
    if rng.random() < 0.4:
        bands_above_cutoff = np.arange(1, BANDS - _FIRST_BAND_ABOVE_TELEPHONE + 1)
        levels[..., _FIRST_BAND_ABOVE_TELEPHONE:BANDS] -= np.minimum(12 * bands_above_cutoff**2, 70)
    floor = np.maximum(peaks[..., LEVEL:] - rng.uniform(55, 140), SILENCE)
    spectra[..., LEVELS] = np.maximum(levels, floor) / UNIT


def _equalise(spectra: np.ndarray, rng: np.random.Generator) -> None:
    tilt_db = rng.normal(0, 2, (len(spectra), 1, 1)) * np.linspace(-0.5, 1.5, BANDS)
    ripple_db = rng.normal(0, 0.7, (len(spectra), 1, BANDS))
    spectra[..., :BANDS] += ((tilt_db + ripple_db) / UNIT).astype(np.int16)


def _mute_first_track(spectra: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> None:
    """Mute it for a while, or throughout."""
    start, end = np.sort(rng.integers(-500, spectra.shape[1] + 500, 2)).clip(0)
    spectra[0, start:end] = 0
    spectra[0, start:end, LEVELS] = SILENCE / UNIT
    labels[0, LABELS_PER_FRAME * start : LABELS_PER_FRAME * end] = 0


def _compressed_mix(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[1, frames, COLUMNS]: a mix of all tracks, which is nobody's. It has the periodicity of the loudest."""
    loudest = spectra[..., LEVEL].argmax(axis=0)
    mix = spectra[loudest, np.arange(spectra.shape[1])]
    gains_db = rng.normal(0, 2, (len(spectra), 1, 1))
    levels = to_db(from_db(spectra[..., LEVELS] * UNIT + gains_db).sum(axis=0))
    over_threshold = np.maximum(levels[:, LEVEL:] - np.percentile(levels[:, LEVEL], 70), 0)
    levels -= rng.uniform(0, 0.5) * over_threshold
    jitter_db = rng.normal(0, 1, levels.shape)
    mix[:, LEVELS] = (levels + jitter_db + rng.uniform(-10, 6)) / UNIT
    return mix[None]


def main() -> None:
    rng = np.random.default_rng(0)
    excerpts = excerpt_stream(make_examples(), rng, cut_excerpts)
    network = Network.random(len(FEATURE_NAMES), WIDTH, BLOCKS, CLASS_COUNT, rng, two_way=True)
    for steps, learning_rate in SCHEDULE:
        network = train_network(network, excerpts, steps, learning_rate)
    ship("detector", NeuralDetector(network))


if __name__ == "__main__":
    main()
