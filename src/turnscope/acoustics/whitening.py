"""The Karhunen-Loève whitening transform."""

from dataclasses import dataclass

import numpy as np

from turnscope.acoustics.decibels import Floats


@dataclass(frozen=True, eq=False)
class Whitening:
    """Gives the features it was fitted to zero mean and unit covariance, the direction of most variance first."""

    mean: Floats
    rotation: Floats

    @classmethod
    def fit(cls, features: Floats) -> Whitening:
        """From [..., features]."""
        rows = features.reshape(-1, features.shape[-1]).astype(np.float64)
        variances, directions = np.linalg.eigh(np.cov(rows, rowvar=False, bias=True))
        return cls(rows.mean(axis=0), (directions / np.sqrt(np.maximum(variances, 1e-14)))[:, ::-1])

    def __call__(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.rotation
