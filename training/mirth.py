"""Train the shipped labellers of humour and hot spots, which have the same network: python -m training.mirth

They learn from the ICSI training and development meetings, and are tuned and measured on four folds of those.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from training import habits
from training.corpora import icsi
from training.labelled_talk import case, endless
from training.turn_taking import ship
from turnscope.engines.network import Network
from turnscope.explain.case import Case
from turnscope.explain.labeller import HeldOut, Labeller
from turnscope.explain.learning import Example, Schedule, learn
from turnscope.explain.marking import marking
from turnscope.explain.mirth import HotSpots, Jokes
from turnscope.explain.neural import cells_of
from turnscope.explain.results import Validation
from turnscope.explain.scoring import validate
from turnscope.explain.surroundings import INPUTS

WIDTH, BLOCKS, FOLDS = 32, 4, 4
SCHEDULE = Schedule(3600, 5e-3, dropout=0.4, decay=0.3, balance=0.35)
HABITS = {"words": 0.62, "talkspurts": 0.12, "heard": 0.2, "utterances": 0.04, "cues": 0.02}
JOKES = Jokes(task="humour", classes=("other", "humour"))
HOT_SPOTS = HotSpots(task="hotspots", classes=("other", "hot spot"))


def example(jokes: Case, involved: Case) -> Example:
    (inputs, targets), cells = JOKES.example(jokes), cells_of(jokes)
    targets[:, HotSpots.head] = marking(involved.labels, jokes.talk.participants, cells.rows, cells.middles, 0) >= 0
    return Example(inputs, targets)


def network(names: Sequence[str]) -> Network:
    blank = Network.random(INPUTS, WIDTH, BLOCKS, sum(JOKES.heads), np.random.default_rng(0), True, pools=False)
    blank.weights["out_bias"][::2] = 4
    examples = (example(*pair) for pair in endless(names, ["humour", "hotspots"], 0.88, HABITS))
    return learn(blank, examples, JOKES.heads, SCHEDULE)


def versions(one: Case) -> dict[str, Case]:
    """The meeting as each variant of the hot-spot model would get it."""
    heard = habits.as_heard(one.talk, np.random.default_rng(list(one.talk.name.encode())))
    return {
        "laughed speech": one,
        "laughter": Case(heard, one.labels),
        "speech": Case(replace(one.talk, laughter=None), one.labels),
    }


def measured(model: Labeller, held_out: HeldOut) -> Validation:
    return validate(model.task, model.classes, [(one, model.decide(one, evidence)) for one, evidence in held_out])


def main() -> None:
    names = sorted(icsi().recordings("training") + icsi().recordings("development"))
    unseen_by = {}
    for fold in range(FOLDS):
        unseen_by |= dict.fromkeys(names[fold::FOLDS], network([n for n in names if n not in names[fold::FOLDS]]))
    whole = network(names)

    held_out = [(one := case("humour", name), JOKES.with_network(unseen_by[name]).evidence(one)) for name in names]
    jokes = JOKES.with_network(whole).tuned(held_out)
    ship("humour", (jokes := replace(jokes, validation=measured(jokes, held_out))).save)

    by_variant = defaultdict(list)
    for name in names:
        for variant, one in versions(case("hotspots", name)).items():
            by_variant[variant].append((one, HOT_SPOTS.with_network(unseen_by[name]).evidence(one)))
    spots = HOT_SPOTS.with_network(whole).tuned([pair for pairs in by_variant.values() for pair in pairs])
    validations = {variant: measured(spots, pairs) for variant, pairs in by_variant.items()}
    ship("hotspots", replace(spots, validation=validations["laughed speech"], validations=validations).save)
    print(jokes.validation, *validations.items(), sep="\n")


if __name__ == "__main__":
    main()
