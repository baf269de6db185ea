"""The linear discriminant of the default models: Gaussian classes that share one covariance.

The covariance is shrunk towards a sphere, so that a few examples are enough. It is written in NumPy because training a
default model must not need scikit-learn.
"""

import numpy as np

from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows

_MEAN_PRIOR_EXAMPLES = 0.8
"""How many examples the overall mean counts for in each class's mean."""
_SPHERE_SCALE = 1.5
"""The variance of the sphere, relative to the mean variance within classes."""
_MIN_WITHIN_SHARE = 0.2
"""The share of the total variance that the sphere takes to lie within classes at the least."""
_MIN_WITHIN_VARIANCE = 1e-3
_MIN_SPREAD = 0.01


def fit_scaling(values: Array) -> dict[str, Array]:
    """The `mean` and `spread` that standardise [examples, features]. A feature that hardly varies is not blown up."""
    return {"mean": values.mean(axis=0), "spread": np.hypot(values.std(axis=0), _MIN_SPREAD)}


def fit_discriminant(values: Array, classes: Rows, class_count: int, weights: Array, shrinkage: float) -> Array:
    """[features + 1, classes]: the coefficients of each class's log density, with the intercepts in the last row.

    Args:
        values: [examples, features], centred.
        classes: The class of each example.
        class_count: The number of classes, some of which may have no example.
        weights: How much each example counts.
        shrinkage: The sphere's share of the covariance, from 0 to 1.
    """
    example_count, feature_count = values.shape
    memberships = (classes[:, None] == np.arange(class_count)) * weights[:, None]
    means = memberships.T @ values / (memberships.sum(axis=0) + _MEAN_PRIOR_EXAMPLES)[:, None]

    residuals = (values - means[classes]) * np.sqrt(weights)[:, None]
    degrees_of_freedom = example_count - len(set(classes.tolist())) + 1
    within = residuals.T @ residuals / degrees_of_freedom
    least_variance = _MIN_WITHIN_SHARE * np.square(values).sum() / example_count
    sphere = _SPHERE_SCALE * max(np.trace(within), least_variance, _MIN_WITHIN_VARIANCE) / feature_count
    covariance = (1 - shrinkage) * within + shrinkage * sphere * np.eye(feature_count)

    coefficients = np.linalg.solve(covariance, means.T)
    intercepts = -(means.T * coefficients).sum(axis=0) / 2
    return np.vstack([coefficients, intercepts])


def laughter_variants(uses_laughter: bool) -> tuple[bool, ...]:
    """For each set of arrays that a model holds, whether it uses laughter. One always serves input without any."""
    return (False, True) if uses_laughter else (False,)


def array_name(name: str, laughter: bool) -> str:
    """What an array is called in the set that uses laughter, or in the set that does not."""
    return f"{name}_laughter" if laughter else name
