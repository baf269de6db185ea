"""Train the shipped labeller of dialog acts: python -m training.acts

A first network learns from the ICSI training meetings, and is tuned and measured on the development meetings. The
shipped one learns from both, and keeps that tuning.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from dataclasses import replace

import numpy as np

from training.corpora import icsi
from training.labelled_talk import cases, endless
from training.shipping import ship
from turnscope.engines.network import Network
from turnscope.labelling.talk.acts import TYPES, DialogActLabeller
from turnscope.labelling.talk.context import INPUTS
from turnscope.labelling.talk.learning import Schedule, learn
from turnscope.labelling.training.scoring import validate

WIDTH, BLOCKS = 48, 5
SCHEDULE = Schedule(7000, 4e-3, dropout=0.2, decay=0.2, balance=0.3)
HABITS = {
    "words": 0.42,
    "talkspurts": 0.2,
    "heard": 0.22,
    "detected": 0.05,
    "utterances": 0.06,
    "cues": 0.03,
    "recognised": 0.02,
}


def fitted(*splits: str) -> DialogActLabeller:
    model = DialogActLabeller(task="acts", classes=TYPES)
    network = Network.random(INPUTS, WIDTH, BLOCKS, sum(model.heads), np.random.default_rng(0), True, pools=False)
    names = [name for split in splits for name in icsi().recordings(split)]
    examples = (model.training_sequence(case) for (case,) in endless(names, ["acts"], 0.7, HABITS))
    return model.with_network(learn(network, examples, model.heads, SCHEDULE))


if __name__ == "__main__":
    first = fitted("training")
    held_out = [(case, first.decision_function(case)) for case in cases("acts", "development")]
    final = fitted("training", "development").calibrate(held_out)
    validation = validate("acts", TYPES, [(case, final.predict(case, evidence)) for case, evidence in held_out])
    print(validation)
    ship("acts", replace(final, validation=validation))
