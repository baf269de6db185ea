"""The Karhunen-Loève whitening transform."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from turnscope.acoustics.decibels import Floats

_VARIANCE_FLOOR = 1e-14


@dataclass(frozen=True, eq=False)
class Whitening:
    """An affine map that gives the features it was fitted to zero mean and unit covariance."""

    mean: Floats
    """[features]: the mean that is subtracted."""
    rotation: Floats
    """[features, components]: the principal directions over their standard deviations, the most variable first."""

    @classmethod
    def fit(cls, features: Floats) -> Self:
        """Estimate the transform from [..., features] observations."""
        rows = features.reshape(-1, features.shape[-1]).astype(np.float64)
        covariance = np.cov(rows, rowvar=False, bias=True)
        variances, directions = np.linalg.eigh(covariance)
        rotation = directions / np.sqrt(np.maximum(variances, _VARIANCE_FLOOR))
        return cls(rows.mean(axis=0), rotation[:, ::-1])

    def __call__(self, features: Floats) -> Floats:
        """Map [..., features] to [..., components], in standard deviations."""
        return (features - self.mean) @ self.rotation
