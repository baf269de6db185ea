"""Train the shipped labellers of humour and hot spots, which have the same network: python -m training.involvement

They learn from the ICSI training and development meetings. The held-out scores of four folds give both the calibration
and the stored validation, which is therefore slightly optimistic. If the meetings change, run
`training.talk_fingerprints` too.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from collections import defaultdict
from collections.abc import Sequence
from copy import replace

import numpy as np

from training import segmentation
from training.labelled_talk import augmented_examples, labelled_meeting, meeting_names
from training.shipping import ship
from turnscope.engines.crossvalidation import cross_validate, group_folds
from turnscope.engines.network import Network
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import HeldOut, Labeller
from turnscope.labelling.results import Validation
from turnscope.labelling.talk.hotspots import HotSpotLabeller
from turnscope.labelling.talk.humour import HumourLabeller
from turnscope.labelling.talk.learning import Schedule, TrainingSequence, learn
from turnscope.labelling.training.scoring import validate

WIDTH = 32
BLOCKS = 4
FOLDS = 4
SCHEDULE = Schedule(steps=3600, learning_rate=5e-3, dropout=0.4, weight_decay=0.3, balance=0.35)
LAUGHTER_PROBABILITY = 0.88
STYLE_SHARES = {"words": 0.62, "talkspurts": 0.12, "heard": 0.2, "utterances": 0.04, "cues": 0.02}
HUMOUR = HumourLabeller(task="humour", classes=("other", "humour"))
HOT_SPOTS = HotSpotLabeller(task="hotspots", classes=("other", "hot spot"))


def joint_sequence(humour: Example, hot_spots: Example) -> TrainingSequence:
    """The targets of both heads, from two examples of the same recording."""
    sequence = HUMOUR.training_sequence(humour)
    involved = HOT_SPOTS.targets(humour.with_labels(hot_spots.labels))
    sequence.targets[:, HOT_SPOTS.head] = involved[:, HOT_SPOTS.head]
    return sequence


def fit_network(names: Sequence[str]) -> Network:
    """Train both heads from random weights on these meetings."""
    examples = augmented_examples(names, ["humour", "hotspots"], LAUGHTER_PROBABILITY, STYLE_SHARES)
    sequences = (joint_sequence(humour, hot_spots) for humour, hot_spots in examples)
    return learn(HUMOUR.random_network(WIDTH, BLOCKS), sequences, HUMOUR.heads, SCHEDULE)


def variants(example: Example) -> dict[str, Example]:
    """A meeting as each variant of the hot-spot model would get it."""
    rng = np.random.default_rng(list(example.talk.name.encode()))
    return {
        "laughed speech": example,
        "laughter": Example(segmentation.as_detector_output(example.talk, rng), example.labels),
        "speech": Example(replace(example.talk, laughter=None), example.labels),
    }


def validate_scores(model: Labeller, held_out: HeldOut) -> Validation:
    outcomes = [(example, model.predict(example, scores)) for example, scores in held_out]
    return validate(model.task, model.classes, outcomes)


def humour_labeller(network: Network, fold_networks: dict[str, Network]) -> HumourLabeller:
    """Calibrate and validate `network`, given for each meeting a network that was not trained on it."""
    held_out = []
    for name, fold_network in fold_networks.items():
        example = labelled_meeting("humour", name)
        held_out.append((example, HUMOUR.with_network(fold_network).decision_function(example)))
    model = HUMOUR.with_network(network).calibrate(held_out)
    return replace(model, validation=validate_scores(model, held_out))


def hot_spot_labeller(network: Network, fold_networks: dict[str, Network]) -> HotSpotLabeller:
    """The same for hot spots, with each variant of input validated apart."""
    held_out = defaultdict(list)
    for name, fold_network in fold_networks.items():
        for variant, example in variants(labelled_meeting("hotspots", name)).items():
            held_out[variant].append((example, HOT_SPOTS.with_network(fold_network).decision_function(example)))
    model = HOT_SPOTS.with_network(network).calibrate([pair for pairs in held_out.values() for pair in pairs])
    validations = {variant: validate_scores(model, pairs) for variant, pairs in held_out.items()}
    return replace(model, validation=validations["laughed speech"], validations=validations)


def main() -> None:
    names = sorted(meeting_names("training", "development"))
    folds = group_folds([[name] for name in names], FOLDS)
    network_without = dict(cross_validate(fit_network, lambda network, _: network, folds))
    fold_networks = {name: network_without[name] for name in names}
    network = fit_network(names)

    humour = humour_labeller(network, fold_networks)
    hot_spots = hot_spot_labeller(network, fold_networks)
    ship("humour", humour)
    ship("hotspots", hot_spots)
    print(humour.validation, *hot_spots.validations.items(), sep="\n")


if __name__ == "__main__":
    main()
