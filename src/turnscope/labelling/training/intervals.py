"""The confidence interval of a labeller's score."""

from collections.abc import Callable

import numpy as np

from turnscope.engines.bootstrap import CONFIDENCE, Counts, bootstrap_interval
from turnscope.labelling.labeller import Array

WITHIN_RECORDING_CORRELATION = 0.1
"""How alike the errors within a recording are taken to be. A sample without errors cannot show it."""

_RESAMPLING_CHUNKS = 20  # bounds the memory when there are many classes


def confidence_interval(measure: Callable[[Array], Array], counts: Array, highest: float = 1.0) -> tuple[float, float]:
    """The 95% bootstrap interval over recordings, widened where needed for the cases that the sample missed.

    Resampling can only repeat what the sample holds, so it finds no doubt in a perfect score and too little in a
    nearly perfect one. Yet `n` independent examples can all miss a kind of case that makes up as much as
    `1 - 0.025 ** (1 / n)` of the population, which is Clopper and Pearson's bound for no events in `n` trials. The
    interval therefore reaches at least to the scores that would result if that share were all wrong or all right.
    The share shrinks like `1 / n` and the bootstrap's width like `1 / sqrt(n)`, so with enough errors and successes
    the bootstrap interval stands as it is.

    Args:
        measure: The score of each of a stack of confusion matrices.
        counts: [recordings, true classes, predicted classes], the confusion matrix of each recording.
        highest: The highest value that the measure can take. The lowest is zero.
    """

    def resampled_scores(draws: Counts) -> Array:
        chunks = np.array_split(draws, _RESAMPLING_CHUNKS)
        return np.concatenate([measure(np.tensordot(chunk, counts, 1)) for chunk in chunks])

    low, high = bootstrap_interval(resampled_scores, len(counts))
    score = float(measure(counts.sum(axis=0)))
    missed = _missed_share(counts.sum(axis=(1, 2)))
    return min(low, score * (1 - missed)), max(high, score + (highest - score) * missed)


def _missed_share(sizes: Array) -> float:
    """The largest share of cases that recordings with these numbers of examples could plausibly all have missed."""
    design_effects = 1 + (sizes - 1) * WITHIN_RECORDING_CORRELATION
    independent_examples = float((sizes / design_effects).sum())
    if not independent_examples:
        return 1.0
    tail = (1 - CONFIDENCE) / 2
    return float(1 - tail ** (1 / independent_examples))
