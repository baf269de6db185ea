"""Train the shipped labellers of humour and hot spots, which have the same network: python -m training.mirth

They learn from the ICSI training and development meetings, and are tuned and measured on four folds of those.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from training.corpora import icsi
from training.labelled_talk import case, endless
from training.turn_taking import ship
from turnscope.engines.network import Network
from turnscope.explain.case import Case
from turnscope.explain.learning import Example, Schedule, learn
from turnscope.explain.marking import marking
from turnscope.explain.mirth import HotSpots, Jokes
from turnscope.explain.neural import cells_of
from turnscope.explain.scoring import validate
from turnscope.explain.surroundings import INPUTS

WIDTH, BLOCKS, FOLDS = 24, 3, 4
SCHEDULE = Schedule(3000, 4e-3, dropout=0.3, decay=0.5, balance=0.5)
JOKES = Jokes(task="humour", classes=("other", "humour"))
HOT_SPOTS = HotSpots(task="hotspots", classes=("other", "hot spot"))


def example(jokes: Case, involved: Case) -> Example:
    (inputs, targets), cells = JOKES.example(jokes), cells_of(jokes)
    targets[:, HotSpots.head] = marking(involved.labels, jokes.talk.participants, cells.rows, cells.middles, 0) >= 0
    return Example(inputs, targets)


def network(names: Sequence[str]) -> Network:
    blank = Network.random(INPUTS, WIDTH, BLOCKS, sum(JOKES.heads), np.random.default_rng(0), True, pools=False)
    blank.weights["out_bias"][::2] = 4
    examples = (example(*pair) for pair in endless(names, ["humour", "hotspots"], laughter=0.88))
    return learn(blank, examples, JOKES.heads, SCHEDULE)


def without_laughter(one: Case) -> Case:
    return Case(replace(one.talk, laughter=None), one.labels)


if __name__ == "__main__":
    names = sorted(icsi().recordings("training") + icsi().recordings("development"))
    folds = {
        fold: network([n for n in names if n not in fold]) for fold in (tuple(names[k::FOLDS]) for k in range(FOLDS))
    }
    whole = network(names)
    for blank in (JOKES, HOT_SPOTS):
        own = [(case(blank.task, name), blank.with_network(found)) for fold, found in folds.items() for name in fold]
        held_out = [(one, model.evidence(one)) for one, model in own]
        plain = [(bare := without_laughter(one), model.evidence(bare)) for one, model in own if blank is HOT_SPOTS]
        final = blank.with_network(whole).tuned([*held_out, *plain])
        measured = [
            validate(blank.task, blank.classes, [(one, final.decide(one, evidence)) for one, evidence in some])
            for some in (held_out, plain)
            if some
        ]
        print(*measured, sep="\n")
        fields = dict(zip(("validation", "validation_without_laughter"), measured, strict=False))
        ship(blank.task, replace(final, **fields).save)
