"""Train the shipped labeller of dialog acts: python -m training.acts

A first network learns from the ICSI training meetings. Its scores on the development meetings give both the decision
rules and the stored validation, which is therefore slightly optimistic. The shipped network learns from both splits,
and keeps those rules. If the splits change, run `training.talk_fingerprints` too.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from copy import replace

from training.labelled_talk import augmented_examples, labelled_meetings, meeting_names
from training.shipping import ship
from turnscope.labelling.talk.acts import TYPES, DialogActLabeller
from turnscope.labelling.talk.learning import Schedule, learn
from turnscope.labelling.training.scoring import validate

WIDTH = 48
BLOCKS = 5
SCHEDULE = Schedule(steps=7000, learning_rate=4e-3, dropout=0.2, weight_decay=0.2, balance=0.3)
LAUGHTER_PROBABILITY = 0.7
STYLE_SHARES = {
    "words": 0.42,
    "talkspurts": 0.2,
    "heard": 0.22,
    "detected": 0.05,
    "utterances": 0.06,
    "cues": 0.03,
    "recognised": 0.02,
}


def fit(*splits: str) -> DialogActLabeller:
    """An uncalibrated labeller, trained from random weights on these splits of ICSI."""
    model = DialogActLabeller(task="acts", classes=TYPES)
    examples = augmented_examples(meeting_names(*splits), ["acts"], LAUGHTER_PROBABILITY, STYLE_SHARES)
    sequences = (model.training_sequence(example) for (example,) in examples)
    return model.with_network(learn(model.random_network(WIDTH, BLOCKS), sequences, model.heads, SCHEDULE))


def main() -> None:
    first = fit("training")
    held_out = [(example, first.decision_function(example)) for example in labelled_meetings("acts", "development")]
    final = fit("training", "development").calibrate(held_out)
    validation = validate("acts", TYPES, [(example, final.predict(example, scores)) for example, scores in held_out])
    print(validation)
    ship("acts", replace(final, validation=validation))


if __name__ == "__main__":
    main()
