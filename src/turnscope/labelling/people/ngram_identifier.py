"""Identity from an n-gram model of each person's turn-taking (Laskowski, "On the conversant-specificity of stochastic
turn-taking models")."""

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
from turnscope.labelling.people.group import GroupLabeller, type_of
from turnscope.labelling.results import Classification
from turnscope.labelling.sequences import Rows
from turnscope.turntaking.ngram import NGram

SEARCHES = ("optimal", "exhaustive", "greedy", "normalised", "typed")
HISTORY = 10


class Evidence(NamedTuple):
    scores: Array
    """[speakers, classes]: the mean log probability of a frame."""
    types: Array
    """[types, classes]: who was ever in a conversation of each type."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NGramIdentifier(GroupLabeller):
    """`exhaustive` and `greedy` search the scores as they are, and `normalised` greedily after Z-normalisation. `typed`
    does so among the people of each type of conversation, and keeps the best type. `optimal` is `typed` with an optimal
    assignment in place of the greedy one."""

    kind = "identity-ngram"
    search: str = "optimal"
    relevance: float = 300.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.search not in SEARCHES:
            raise InputError(f"the search must be one of {', '.join(SEARCHES)}")

    def fit(self, cases: Sequence[Example]) -> Self:
        """For each order of history: the contexts seen, as `context * classes + class`, and what followed them."""
        kinds = sorted({type_of(case) or "" for case in cases})
        types, parts = np.zeros((len(kinds), len(self.classes)), bool), []
        for case in cases:
            for label, (contexts, counts) in zip(self.truth(case), case.features(_events), strict=True):
                if label >= 0:
                    types[kinds.index(type_of(case) or ""), label] = True
                    parts.append((contexts, np.full(len(contexts), label), counts))
        contexts, labels, counts = map(np.concatenate, zip(*parts, strict=True))
        arrays = {"types": types | (np.array(self.classes) == UNKNOWN)}
        for order in range(HISTORY + 1):
            keys, which = np.unique(contexts % 4**order * len(self.classes) + labels, return_inverse=True)
            sums = [np.bincount(which, column) for column in counts.T]
            arrays |= {f"keys{order}": keys, f"counts{order}": np.transpose(sums).astype(np.int32)}
        return replace(self, arrays=arrays)

    def decision_function(self, case: Example) -> Evidence:
        """Each order is interpolated with the one below, as in `NGram`, but only for the contexts that occur."""
        events, classes = case.features(_events), len(self.classes)
        contexts, which = np.unique(np.concatenate([own for own, _ in events]), return_inverse=True)
        chances, shorter = np.full((1, classes), 0.5), np.zeros(1, np.int64)
        for order in range(HISTORY + 1):
            keys, counts, own = (
                self.arrays[f"keys{order}"],
                self.arrays[f"counts{order}"],
                np.unique(contexts % 4**order),
            )
            places = own.searchsorted(keys // classes)
            found = own.take(places, mode="clip") == keys // classes
            table = np.zeros((len(own), classes, 2))
            table[places[found], keys[found] % classes] = counts[found]
            lower = chances[shorter.searchsorted(own % 4 ** max(order - 1, 0))]
            weight = self.relevance if order else 1.0
            chances, shorter = (table[..., 1] + weight * lower) / (table.sum(axis=2) + weight), own
        logs = np.log(np.clip([1 - chances, chances], 1e-9, 1))
        bounds = np.cumsum([len(own) for own, _ in events])[:-1]
        scores = [
            np.einsum("co,ocl->l", counts, logs[:, own]) / max(counts.sum(), 1)
            for (_, counts), own in zip(events, np.split(which, bounds), strict=True)
        ]
        return Evidence(np.array(scores), self.arrays["types"])

    def calibrate(self, held_out: HeldOut) -> Self:
        return self

    def predict(self, case: Example, evidence: Evidence) -> Classification:
        return self.result(case, self._searched(evidence), None)

    def _searched(self, evidence: Evidence) -> Rows:
        if self.search in ("exhaustive", "greedy"):
            return (constraints.greedy if self.search == "greedy" else constraints.exhaustive)(
                evidence.scores, self.quotas
            )
        scores, people = constraints.normalised(evidence.scores), np.arange(len(evidence.scores))
        if self.search == "normalised":
            return constraints.greedy(scores, self.quotas)
        solve = constraints.greedy if self.search == "typed" else constraints.optimal
        allowed = [
            [q if seen or q.required else Quota(0) for q, seen in zip(self.quotas, own, strict=True)]
            for own in evidence.types
        ]
        return max((solve(scores, quotas) for quotas in allowed), key=lambda labels: scores[people, labels].sum())


def _events(talk: Conversation) -> list[tuple[Array, Array]]:
    """For each speaker: the contexts that occur, and how often silence and speech follow each."""
    model, found = NGram(bridge=0, history=HISTORY), []
    for _, contexts, outcomes in model.events(model.frames(talk)):
        seen, which = np.unique(contexts, return_inverse=True)
        found.append((seen, np.bincount(2 * which + outcomes, minlength=2 * len(seen)).reshape(-1, 2)))
    return found
