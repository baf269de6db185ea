"""The recogniser's stream of word bigrams, which is the thesis's upper bound (Laskowski 2011, section 14.12)."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from turnscope.core.errors import InputError, quoted
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows
from turnscope.labelling.thesis.steps import Steps
from turnscope.labelling.thesis.topology import FRAGMENT_STATES, Layout
from turnscope.models.modelfile import Arrays

_SILENCE_TOKEN = 0
_SILENCE_SECONDS = 0.7
"""A longer pause between two words is a token of its own."""
_MIN_FREQUENCY = 0.001
"""The vocabulary is what makes up more than this share of the tokens of any one type of act."""
_PRIOR_COUNT = 100
_SIDES = 2
"""Each word has a left and a right bigram."""


def fit_bigrams(layout: Layout, examples: Sequence[Example], paths: Sequence[Rows]) -> dict[str, Array]:
    """The vocabularies of `words` and their `pairs`, and the [sides, pairs + 1, states] log probabilities (`scores`).

    Each state's counts are smoothed towards those of its fragment, and those towards the counts of all states.
    """
    trigrams = np.hstack([_trigrams(example) for example in examples])
    speech_paths = [path[example.features(Steps.of).speech] for example, path in zip(examples, paths, strict=True)]
    states = np.concatenate(speech_paths)
    types = layout.types_of(states)
    words = np.union1d(_vocabulary(trigrams[1], types), [_SILENCE_TOKEN])
    bigrams = _bigrams(trigrams, words)
    pairs = _vocabulary(bigrams, types)

    token_count = len(pairs) + 1
    by_state = np.zeros((_SIDES, token_count, layout.speech_state_count))
    np.add.at(by_state, (np.arange(_SIDES)[:, None], _indices(bigrams, pairs), states), 1)
    by_fragment = by_state.reshape(_SIDES, token_count, -1, FRAGMENT_STATES).sum(axis=3).repeat(FRAGMENT_STATES, 2)
    overall = by_state.sum(axis=2, keepdims=True)

    probabilities = np.full((1, 1, 1), 1 / token_count)
    for counts in (overall, by_fragment, by_state):
        probabilities = (counts + _PRIOR_COUNT * probabilities) / (counts.sum(axis=1, keepdims=True) + _PRIOR_COUNT)
    return {"words": words, "pairs": pairs, "scores": np.log(probabilities).astype(np.float32)}


def bigram_scores(layout: Layout, arrays: Arrays, example: Example) -> Array:
    """[steps, states]: the log probability of each frame's left and right bigram. Gaps score 0."""
    steps = example.features(Steps.of)
    left, right = _indices(_bigrams(_trigrams(example), arrays["words"]), arrays["pairs"])
    scores = np.zeros((len(steps), layout.state_count), np.float32)
    scores[steps.speech, : layout.speech_state_count] = arrays["scores"][0, left] + arrays["scores"][1, right]
    return scores


def _trigrams(example: Example) -> Array:
    """[3, frames of speech]: the checksums of the word before, the word itself and the word after."""
    if not example.words:
        raise InputError(f"this model reads words, and none were given for recording {quoted(example.talk.name)}")
    words = sorted(example.words, key=lambda word: (word.participant or "", word.start))
    tokens = np.array([zlib.crc32(word.label.casefold().encode()) for word in words], np.int64)
    are_adjacent = [
        word.participant == following.participant and following.start - word.end <= _SILENCE_SECONDS
        for word, following in pairwise(words)
    ]
    before = np.append(_SILENCE_TOKEN, np.where(are_adjacent, tokens[:-1], _SILENCE_TOKEN))
    after = np.append(np.where(are_adjacent, tokens[1:], _SILENCE_TOKEN), _SILENCE_TOKEN)
    return np.array([before, tokens, after])[:, example.features(Steps.of).align(words, np.inf)]


def _bigrams(trigrams: Array, words: Array) -> Array:
    """[sides, frames of speech]: one number for each pair of entries in the vocabulary of `words`."""
    indices = _indices(trigrams, words)
    return np.asarray(indices[:-1] * (len(words) + 1) + indices[1:])


def _indices(tokens: Array, vocabulary: Array) -> Rows:
    """The place of each token in the sorted vocabulary, counted from 1. An unknown token gets 0."""
    places = vocabulary.searchsorted(tokens)
    return np.where(vocabulary.take(places, mode="clip") == tokens, places + 1, 0)


def _vocabulary(tokens: Array, types: Rows) -> Array:
    """Those of the [..., frames] `tokens` that are frequent in some type of act, in ascending order."""
    frequent = []
    for act_type in np.unique(types):
        distinct, counts = np.unique(tokens[..., types == act_type], return_counts=True)
        frequent.append(distinct[counts > _MIN_FREQUENCY * counts.sum()])
    return np.unique(np.concatenate(frequent))
