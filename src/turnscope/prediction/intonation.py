"""Speaker change from the last half second of pitch movement (Laskowski, Edlund and Heldner 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics import ffv
from turnscope.acoustics.spectrum import RATE, Signal
from turnscope.acoustics.whitening import Whitening
from turnscope.core.spans import Ticks
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.engines.baumwelch import Floats, GaussianHMMs
from turnscope.io.audio.tracks import Tracks

FRAMES = 59
SAMPLES = FRAMES * ffv.HOP + ffv.OVERHANG
"""The last 500 ms."""
MODELS, STATES = 10, 4
COMBINATIONS = ("mean", "product")

_MOST_ENDINGS = 1_000  # of each class in one fit


def ending(samples: Signal) -> Floats:
    """[FRAMES, filters] for the `SAMPLES` before a pause."""
    return np.asarray(ffv.spectrum(ffv.frames_in(samples)) @ ffv.FILTERBANK, np.float64)


def endings(tracks: Tracks, speakers: Sequence[str], times: Ticks) -> Floats:
    places = [
        (tracks.names.index(name), time * RATE // TICKS_PER_SECOND - SAMPLES)
        for name, time in zip(speakers, times.tolist(), strict=True)
    ]
    return np.reshape(
        [ending(samples) for samples in tracks.excerpts(places, RATE, SAMPLES)], (-1, FRAMES, len(ffv.FILTERS))
    )


@dataclass(frozen=True, eq=False)
class Intonation:
    whitening: Whitening
    hold: GaussianHMMs
    shift: GaussianHMMs

    @classmethod
    def fit(cls, sequences: Floats, shifts: NDArray[np.bool_]) -> Intonation:
        whitening, rng = (
            Whitening.fit(sequences[sequences.any(axis=2)] if sequences.any() else sequences),
            np.random.default_rng(0),
        )
        classes = (rng.permutation(sequences[shifts == label])[:_MOST_ENDINGS] for label in (False, True))
        return cls(whitening, *(GaussianHMMs.fit(_whitened(whitening, own), MODELS, STATES, rng) for own in classes))

    def evidence(self, sequences: Floats) -> dict[str, Floats]:
        """The log-likelihood ratio for a shift: of the models' mean likelihoods, and of their geometric means."""
        hold, shift = (
            models.log_likelihoods(_whitened(self.whitening, sequences)) for models in (self.hold, self.shift)
        )
        return {"mean": np.logaddexp.reduce(shift) - np.logaddexp.reduce(hold), "product": (shift - hold).mean(axis=0)}


def _whitened(whitening: Whitening, sequences: Floats) -> Floats:
    """Digital silence would lie far from all sound and outweigh it, so it is put at the mean."""
    return np.where(sequences.any(axis=2, keepdims=True), whitening(sequences), 0)
