"""The default labeller of dialog acts: where each ends, how, and what type it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from turnscope.core.labels import ENDINGS
from turnscope.engines.network import Floats, Network
from turnscope.engines.regression import softmax
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Array, HeldOut
from turnscope.labelling.marking import is_last, look_up
from turnscope.labelling.results import Act, Classification
from turnscope.labelling.sequences import Rows
from turnscope.labelling.talk.learning import Schedule
from turnscope.labelling.talk.neural import NeuralLabeller, segments_of
from turnscope.labelling.talk.segments import Segments
from turnscope.labelling.training.scoring import confusion, margins

TYPES = ("fh", "h", "fg", "b", "bk", "aa", "s", "q")
_LONGEST_PAUSE = 3.0  # seconds within one act


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DialogActLabeller(NeuralLabeller):
    """One head gives each cell's type. The other says whether an act goes on after it, or how it ends.

    Statements fill five sixths of all speech, so the likeliest class would hide the others. The choice is the one that
    adds most to the mean F over the classes.
    """

    kind = "acts-neural"
    adapting = Schedule(0, 2e-3, dropout=0.2, decay=0.1, balance=0.3)
    endings: bool = True
    """Whether its labels told the endings apart."""

    @property
    def heads(self) -> tuple[int, ...]:
        return len(self.classes), len(ENDINGS) + 1

    def configure(self, cases: Sequence[Example]) -> Self:
        """For the types that the labels have. One of the same name starts from what the model knows of it."""
        labels = [label for case in cases for label in case.labels]
        classes, weights = tuple(sorted({label.label for label in labels})), dict(self.network.weights)
        for name in ("out", "out_bias"):
            types, endings = np.split(weights[name], [len(self.classes)], axis=-1)
            known = dict(zip(self.classes, types.T, strict=True))
            columns = [known.get(label.lower(), types.mean(axis=-1)) for label in classes]
            weights[name] = np.concatenate([np.transpose(columns), endings], axis=-1)
        return replace(self, classes=classes, endings=any(label.ending for label in labels)).with_network(
            Network(weights)
        )

    def targets(self, case: Example, marks: Rows) -> Rows:
        types = look_up([self.classes.index(label.label) for label in case.labels], marks)
        endings = look_up([ENDINGS.index(label.ending or ENDINGS[0]) + 1 for label in case.labels], marks)
        return np.column_stack([types, np.where(marks < 0, -1, endings * is_last(marks, segments_of(case).rows))])

    def calibrate(self, held_out: HeldOut) -> Self:
        truth = np.vstack([self.targets(case, self.marks(case)) for case, _ in held_out])
        types, endings = self._chances(np.vstack([logits for _, logits in held_out]))
        rules = {"type_rule": _rule(types, truth[:, 0]), "ending_rule": _rule(endings, truth[:, 1])}
        return replace(self, arrays={**self.arrays, **rules})

    def _chances(self, logits: Floats) -> tuple[Floats, Floats]:
        return softmax(logits[:, : len(self.classes)]), softmax(logits[:, len(self.classes) :])

    def predict(self, case: Example, evidence: Floats) -> Classification:
        cells, names, (types, endings) = segments_of(case), case.talk.participants, self._chances(evidence)
        closes = _chosen(endings, self.arrays["ending_rule"])
        firsts = _firsts(cells, _chosen(types, self.arrays["type_rule"]), closes > 0)
        lasts = np.append(firsts[1:], len(cells)) - 1
        means = np.add.reduceat(types, firsts, dtype=np.float64) / (lasts - firsts + 1)[:, None]
        chosen, ended = _chosen(means, self.arrays["type_rule"]), np.maximum(closes[lasts], 1)
        p_ending = endings[lasts, ended] + endings[lasts, 0] * (ended == 1)
        told = self.endings and case.talk.marks_overlap
        columns = cells.starts[firsts].round(6), cells.ends[lasts].round(6), cells.rows[firsts], chosen, ended - 1
        columns += means[np.arange(len(means)), chosen].round(3), p_ending.astype(float).round(3)  # type: ignore[assignment]
        acts = [
            Act(names[row], start, end, self.classes[kind], ENDINGS[how] if told else None, p, q if told else None)
            for start, end, row, kind, how, p, q in sorted(zip(*(column.tolist() for column in columns), strict=True))
        ]
        return Classification(case.talk.name, acts=acts)


def _firsts(cells: Segments, types: Rows, closes: Array) -> Rows:
    """Where acts begin: after an ending or a long pause, and where the type changes for more than a cell."""
    same_span = np.diff(cells.spans) == 0
    lone = same_span[:-1] & same_span[1:] & (types[1:-1] != types[:-2]) & (types[1:-1] != types[2:])
    types[1:-1][lone] = types[:-2][lone]
    # Of two endings in a row, within one span, only the later stands.
    closed = closes[:-1] & ~(closes[1:] & same_span)
    apart = (np.diff(cells.rows) != 0) | (cells.starts[1:] - cells.ends[:-1] > _LONGEST_PAUSE)
    return np.flatnonzero(np.append(True, closed | apart | (np.diff(types) != 0)))


def _chosen(chances: Array, rule: Array) -> Rows:
    return np.asarray((chances * rule[0] - rule[1]).argmax(axis=1))


def _rule(chances: Floats, truth: Rows) -> Array:
    """Giving a cell to a class adds (2p - F) / (true + given) to its F, where F and the counts follow from the rule."""
    counts = np.bincount(truth[truth >= 0], minlength=chances.shape[1])
    scores, sizes = np.full(len(counts), 0.3), 2.0 * counts + 50
    for _ in range(12):
        rule = np.array([2 / sizes, scores / sizes]) * sizes.min()
        right, true, given = margins(confusion(truth, _chosen(chances, rule), len(counts)))
        scores, sizes = (scores + (2 * right + 15) / (true + given + 50)) / 2, (sizes + true + given + 50) / 2
    return np.asarray(rule)
