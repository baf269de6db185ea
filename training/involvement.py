"""Train the shipped labellers of humour and hot spots, which have the same network: python -m training.involvement

They learn from the ICSI training and development meetings, and are tuned and measured on four folds of those.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from training import segmentation
from training.corpora import icsi
from training.labelled_talk import case, endless
from training.shipping import ship
from turnscope.engines.network import Network
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import HeldOut, Labeller
from turnscope.labelling.marking import marking
from turnscope.labelling.results import Validation
from turnscope.labelling.talk.context import INPUTS
from turnscope.labelling.talk.hotspots import HotSpotLabeller
from turnscope.labelling.talk.humour import HumourLabeller
from turnscope.labelling.talk.learning import Schedule, TrainingSequence, learn
from turnscope.labelling.talk.neural import segments_of
from turnscope.labelling.training.scoring import validate

WIDTH, BLOCKS, FOLDS = 32, 4, 4
SCHEDULE = Schedule(3600, 5e-3, dropout=0.4, decay=0.3, balance=0.35)
HABITS = {"words": 0.62, "talkspurts": 0.12, "heard": 0.2, "utterances": 0.04, "cues": 0.02}
HUMOUR = HumourLabeller(task="humour", classes=("other", "humour"))
HOT_SPOTS = HotSpotLabeller(task="hotspots", classes=("other", "hot spot"))


def training_sequence(jokes: Example, involved: Example) -> TrainingSequence:
    (inputs, targets), cells = HUMOUR.training_sequence(jokes), segments_of(jokes)
    targets[:, HotSpotLabeller.head] = (
        marking(involved.labels, jokes.talk.participants, cells.rows, cells.middles, 0) >= 0
    )
    return TrainingSequence(inputs, targets)


def network(names: Sequence[str]) -> Network:
    blank = Network.random(INPUTS, WIDTH, BLOCKS, sum(HUMOUR.heads), np.random.default_rng(0), True, pools=False)
    blank.weights["out_bias"][::2] = 4
    examples = (training_sequence(*pair) for pair in endless(names, ["humour", "hotspots"], 0.88, HABITS))
    return learn(blank, examples, HUMOUR.heads, SCHEDULE)


def versions(one: Example) -> dict[str, Example]:
    """The meeting as each variant of the hot-spot model would get it."""
    heard = segmentation.as_heard(one.talk, np.random.default_rng(list(one.talk.name.encode())))
    return {
        "laughed speech": one,
        "laughter": Example(heard, one.labels),
        "speech": Example(replace(one.talk, laughter=None), one.labels),
    }


def measured(model: Labeller, held_out: HeldOut) -> Validation:
    return validate(model.task, model.classes, [(one, model.predict(one, evidence)) for one, evidence in held_out])


def main() -> None:
    names = sorted(icsi().recordings("training") + icsi().recordings("development"))
    unseen_by = {}
    for fold in range(FOLDS):
        unseen_by |= dict.fromkeys(names[fold::FOLDS], network([n for n in names if n not in names[fold::FOLDS]]))
    whole = network(names)

    held_out = [
        (one := case("humour", name), HUMOUR.with_network(unseen_by[name]).decision_function(one)) for name in names
    ]
    jokes = HUMOUR.with_network(whole).calibrate(held_out)
    ship("humour", (jokes := replace(jokes, validation=measured(jokes, held_out))))

    by_variant = defaultdict(list)
    for name in names:
        for variant, one in versions(case("hotspots", name)).items():
            by_variant[variant].append((one, HOT_SPOTS.with_network(unseen_by[name]).decision_function(one)))
    spots = HOT_SPOTS.with_network(whole).calibrate([pair for pairs in by_variant.values() for pair in pairs])
    validations = {variant: measured(spots, pairs) for variant, pairs in by_variant.items()}
    ship("hotspots", replace(spots, validation=validations["laughed speech"], validations=validations))
    print(jokes.validation, *validations.items(), sep="\n")


if __name__ == "__main__":
    main()
