"""The recogniser's stream of word bigrams: the thesis's upper bound (Laskowski 2011, section 14.12)."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.marking import marking
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.steps import STEP, Steps
from turnscope.labelling.thesis.topology import FRAGMENT_STATES, Layout
from turnscope.models.modelfile import Arrays

_SILENCE = 0.7  # seconds
_COMMON = 0.001  # of the tokens of any one type of act


def _trigrams(case: Example) -> Array:
    """[3, frames of speech]: checksums of the word before, the word and the word after, where silence is 0."""
    if not case.words:
        raise InputError(f"this model reads words, and none were given for recording {quoted(case.talk.name)}")
    words, steps = sorted(case.words, key=lambda word: (word.participant or "", word.start)), case.features(Steps.of)
    codes = np.array([zlib.crc32(word.label.casefold().encode()) for word in words])
    joined = [a.participant == b.participant and b.start - a.end <= _SILENCE for a, b in pairwise(words)]
    table = np.array([np.append(0, codes[:-1] * joined), codes, np.append(codes[1:] * joined, 0)], np.int64)
    times = steps.times[steps.speech] + STEP / 2
    return table[:, marking(words, case.talk.participants, steps.rows[steps.speech], times, np.inf)]


def _numbered(values: Array, vocabulary: Array) -> Rows:
    """From 1 on; all that is not in the sorted vocabulary is 0."""
    places = vocabulary.searchsorted(values)
    return np.where(vocabulary.take(places, mode="clip") == values, places + 1, 0)


def _common(values: Array, types: Rows) -> Array:
    counted = [np.unique(values[..., types == kind], return_counts=True) for kind in np.unique(types)]
    return np.unique(np.concatenate([seen[counts > _COMMON * counts.sum()] for seen, counts in counted]))


def _pairs(trigrams: Array, words: Array) -> Array:
    numbers = _numbered(trigrams, words)
    return np.asarray(numbers[:-1] * (len(words) + 1) + numbers[1:])


def fit_bigrams(layout: Layout, cases: Sequence[Example], paths: Sequence[Rows]) -> dict[str, Array]:
    """Each state's counts are smoothed towards those of its fragment, and those towards everyone's."""
    trigrams = np.hstack([_trigrams(case) for case in cases])
    states = np.concatenate([path[case.features(Steps.of).speech] for case, path in zip(cases, paths, strict=True)])
    types = layout.fragments[states // FRAGMENT_STATES, 0]
    words = np.union1d(_common(trigrams[1], types), [0])
    vocabulary = _common(pairs := _pairs(trigrams, words), types)
    counts = np.zeros((2, len(vocabulary) + 1, layout.speaking))
    np.add.at(counts, (np.arange(2)[:, None], _numbered(pairs, vocabulary), states), 1)
    by_fragment = counts.reshape(2, -1, len(layout.fragments), FRAGMENT_STATES).sum(axis=3).repeat(FRAGMENT_STATES, 2)
    chances = np.full((1, 1, 1), 1 / counts.shape[1])
    for level in (counts.sum(axis=2, keepdims=True), by_fragment, counts):
        chances = (level + 100 * chances) / (level.sum(axis=1, keepdims=True) + 100)
    return {"words": words, "pairs": vocabulary, "scores": np.log(chances).astype(np.float32)}


def bigram_scores(layout: Layout, model: Arrays, case: Example) -> Array:
    """[steps, states]"""
    steps = case.features(Steps.of)
    left, right = _numbered(_pairs(_trigrams(case), model["words"]), model["pairs"])
    scores = np.zeros((len(steps.gaps), layout.size), np.float32)
    scores[steps.speech, : layout.speaking] = model["scores"][0, left] + model["scores"][1, right]
    return scores
