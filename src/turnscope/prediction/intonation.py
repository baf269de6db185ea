"""Speaker change from the last half second of pitch movement (Laskowski, Edlund and Heldner 2008).

The features are the filterbank of the fundamental frequency variation (FFV) spectrum. An ending is their sequence
just before a pause.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics import ffv
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import RATE
from turnscope.acoustics.whitening import Whitening
from turnscope.core.spans import Ticks
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.baumwelch import Floats, GaussianHMMs
from turnscope.io.audio.tracks import Tracks

FRAMES = 59
"""The FFV frames in an ending."""
SAMPLES = FRAMES * ffv.HOP + ffv.OVERHANG
"""The samples that those frames take, which is 500 ms."""
MODELS = 10
"""The hidden Markov models for each class. They differ only in their random starts."""
STATES = 4
COMBINATIONS = ("mean", "product")
"""The ways to combine the likelihoods of a class's models."""

_MOST_ENDINGS_PER_CLASS = 1_000


def ending(samples: Signal) -> Floats:
    """The [FRAMES, filters] features of the `SAMPLES` before a pause."""
    return np.asarray(ffv.spectrum(ffv.frames_in(samples)) @ ffv.FILTERBANK, np.float64)


def endings(tracks: Tracks, speakers: Sequence[str], times: Ticks) -> Floats:
    """The [pauses, FRAMES, filters] features before each of `times`, from the track of that pause's speaker."""
    rows = [tracks.names.index(name) for name in speakers]
    first_samples = [time * RATE // TICKS_PER_SECOND - SAMPLES for time in times.tolist()]
    excerpts = tracks.excerpts(list(zip(rows, first_samples, strict=True)), RATE, SAMPLES)
    return np.reshape([ending(samples) for samples in excerpts], (-1, FRAMES, len(ffv.FILTERS)))


@dataclass(frozen=True, eq=False)
class Intonation:
    """Hidden Markov models of whitened endings, for holds and for shifts."""

    whitening: Whitening
    hold: GaussianHMMs
    shift: GaussianHMMs

    @classmethod
    def fit(cls, endings: Floats, shifts: NDArray[np.bool_]) -> Intonation:
        """Fit the whitening to all frames with sound, and each class's models to a random choice of its endings."""
        with_sound = endings.any(axis=2)
        whitening = Whitening.fit(endings[with_sound] if with_sound.any() else endings)
        rng = np.random.default_rng(0)

        def fit_class(members: Floats) -> GaussianHMMs:
            chosen = rng.permutation(members)[:_MOST_ENDINGS_PER_CLASS]
            return GaussianHMMs.fit(_whiten(whitening, chosen), MODELS, STATES, rng)

        hold = fit_class(endings[~shifts])
        shift = fit_class(endings[shifts])
        return cls(whitening, hold, shift)

    def log_likelihood_ratios(self, endings: Floats) -> dict[str, Floats]:
        """For each of `COMBINATIONS`, each ending's log-likelihood ratio of a shift to a hold.

        `mean` compares the arithmetic means of the models' likelihoods, and `product` their geometric means.
        """
        whitened = _whiten(self.whitening, endings)
        hold = self.hold.log_likelihoods(whitened)
        shift = self.shift.log_likelihoods(whitened)
        return {"mean": np.logaddexp.reduce(shift) - np.logaddexp.reduce(hold), "product": (shift - hold).mean(axis=0)}


def _whiten(whitening: Whitening, endings: Floats) -> Floats:
    """Digital silence would lie far from all sound and outweigh it, so it is put at the mean."""
    return np.where(endings.any(axis=2, keepdims=True), whitening(endings), 0)
