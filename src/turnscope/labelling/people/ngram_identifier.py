"""Identity from an n-gram model of each person's turn-taking.

The method is that of Laskowski, "On the conversant-specificity of stochastic turn-taking models".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.people import constraints
from turnscope.labelling.people.constraints import UNKNOWN, Quota
from turnscope.labelling.people.group import UNLABELLED, GroupLabeller, conversation_type
from turnscope.labelling.results import Classification
from turnscope.labelling.sequences import Rows
from turnscope.turntaking.markov.ngram import NGram

SEARCHES = ("optimal", "exhaustive", "greedy", "normalised", "typed")

_HISTORY_FRAMES = 10
_FRAME_STATES = 4
"""A frame of history tells whether the speaker spoke and whether anyone else did. A context has a digit for each."""
_MIN_PROBABILITY = 1e-9


class NGramScores(NamedTuple):
    """The decision function for one recording."""

    log_likelihoods: Array
    """[speakers, classes]: the mean log probability of a frame."""
    attendance: Array
    """[types, classes]: who was ever in a conversation of each type."""


class _ContextCounts(NamedTuple):
    """What one speaker did in one recording."""

    contexts: Array
    """The contexts that occur, in ascending order."""
    counts: Array
    """[contexts, 2]: how often silence and speech follow each."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NGramIdentifier(GroupLabeller):
    """Scores each speaker under each person's n-gram model, and searches for the best labelling.

    Its arrays are the attendance (`types`) and, for each order N of history, the contexts that each person was seen in
    (`keysN`, as `context * classes + class`) and how often silence and speech followed (`countsN`).
    """

    kind = "identity-ngram"
    search: str = "optimal"
    """`exhaustive` and `greedy` search the scores as they are, and `normalised` greedily after Z-normalisation. `typed`
    does so among the people of each type of conversation, and keeps the best type. `optimal` is `typed` with an optimal
    assignment in place of the greedy one."""
    relevance: float = 300.0
    """How many frames the estimate of the next lower order counts for."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.search not in SEARCHES:
            raise InputError(f"the search must be one of {', '.join(SEARCHES)}")

    def fit(self, examples: Sequence[Example]) -> Self:
        labelled = [
            (target, speaker)
            for example in examples
            for target, speaker in zip(self.targets(example), example.features(_count_contexts), strict=True)
            if target != UNLABELLED
        ]
        targets = np.concatenate([np.full(len(speaker.contexts), target) for target, speaker in labelled])
        contexts = np.concatenate([speaker.contexts for _, speaker in labelled])
        counts = np.concatenate([speaker.counts for _, speaker in labelled])

        arrays = {"types": self._attendance(examples)}
        for order in range(_HISTORY_FRAMES + 1):
            keys, key_indices = np.unique(_shorten(contexts, order) * len(self.classes) + targets, return_inverse=True)
            totals = [np.bincount(key_indices, of_outcome) for of_outcome in counts.T]
            arrays[f"keys{order}"] = keys
            arrays[f"counts{order}"] = np.transpose(totals).astype(np.int32)
        return replace(self, arrays=arrays)

    def _attendance(self, examples: Sequence[Example]) -> Array:
        """[types, classes]: who was in a conversation of each type. Someone unknown may be in any."""
        types = sorted({conversation_type(example) for example in examples})
        attendance = np.tile(np.array(self.classes) == UNKNOWN, (len(types), 1))
        for example in examples:
            targets = self.targets(example)
            attendance[types.index(conversation_type(example)), targets[targets != UNLABELLED]] = True
        return attendance

    def decision_function(self, example: Example) -> NGramScores:
        speakers = example.features(_count_contexts)
        contexts = np.unique(np.concatenate([speaker.contexts for speaker in speakers]))
        of_speech = self._speech_probabilities(contexts)
        log_probabilities = np.log(np.clip([1 - of_speech, of_speech], _MIN_PROBABILITY, 1))
        log_likelihoods = []
        for speaker in speakers:
            in_own_contexts = log_probabilities[:, contexts.searchsorted(speaker.contexts)]
            totals = np.einsum("co,ocl->l", speaker.counts, in_own_contexts)  # c: context, o: outcome, l: label
            log_likelihoods.append(totals / max(speaker.counts.sum(), 1))
        return NGramScores(np.array(log_likelihoods), self.arrays["types"])

    def _speech_probabilities(self, contexts: Array) -> Array:
        """[contexts, classes]: the probability that each person speaks after each of the sorted `contexts`.

        Each order is interpolated with the one below, as in `NGram`, but only for the contexts that occur.
        """
        probabilities = np.full((1, len(self.classes)), 0.5)
        lower_contexts = np.zeros(1, np.int64)
        for order in range(_HISTORY_FRAMES + 1):
            shortened = np.unique(_shorten(contexts, order))
            counts = self._training_counts(shortened, order)
            lower_order = probabilities[lower_contexts.searchsorted(_shorten(shortened, max(order - 1, 0)))]
            relevance = self.relevance if order else 1.0
            probabilities = (counts[..., 1] + relevance * lower_order) / (counts.sum(axis=2) + relevance)
            lower_contexts = shortened
        return probabilities

    def _training_counts(self, contexts: Array, order: int) -> Array:
        """[contexts, classes, 2]: how often silence and speech followed each of the sorted `contexts` of one order."""
        keys = self.arrays[f"keys{order}"]
        stored_contexts = keys // len(self.classes)
        rows = contexts.searchsorted(stored_contexts)
        occurs = contexts.take(rows, mode="clip") == stored_contexts
        counts = np.zeros((len(contexts), len(self.classes), 2))
        counts[rows[occurs], keys[occurs] % len(self.classes)] = self.arrays[f"counts{order}"][occurs]
        return counts

    def calibrate(self, held_out: HeldOut) -> Self:
        """The model itself, which has nothing to tune."""
        return self

    def predict(self, example: Example, scores: NGramScores) -> Classification:
        return self._classification(example, self._search(scores))

    def _search(self, scores: NGramScores) -> Rows:
        if self.search == "exhaustive":
            return constraints.assign_exhaustively(scores.log_likelihoods, self.quotas)
        if self.search == "greedy":
            return constraints.assign_greedily(scores.log_likelihoods, self.quotas)
        normalised = constraints.z_normalise(scores.log_likelihoods)
        if self.search == "normalised":
            return constraints.assign_greedily(normalised, self.quotas)
        assign = constraints.assign_greedily if self.search == "typed" else constraints.assign_optimally
        by_type = [assign(normalised, self._quotas_among(attended)) for attended in scores.attendance]
        rows = np.arange(len(normalised))
        return max(by_type, key=lambda labels: normalised[rows, labels].sum())

    def _quotas_among(self, attended: Array) -> list[Quota]:
        """The quotas, without the people who never attended and are not known to be there."""
        return [
            quota if has_attended or quota.required else Quota(0)
            for quota, has_attended in zip(self.quotas, attended, strict=True)
        ]


def _shorten(contexts: Array, order: int) -> Array:
    """The contexts, with only their latest `order` frames."""
    return np.asarray(contexts % _FRAME_STATES**order)


def _count_contexts(talk: Conversation) -> list[_ContextCounts]:
    """The counts of each speaker."""
    model = NGram(bridge=0, history=_HISTORY_FRAMES)
    speakers = []
    for _, contexts, outcomes in model.events(model.frames(talk)):
        distinct, indices = np.unique(contexts, return_inverse=True)
        counts = np.bincount(2 * indices + outcomes, minlength=2 * len(distinct))
        speakers.append(_ContextCounts(distinct, counts.reshape(-1, 2)))
    return speakers
