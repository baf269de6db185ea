"""Hot spots: python -m benchmarks.hotspots folds|thesis

`folds` trains the default from scratch five times, each time without a fifth of the 75 ICSI meetings. `thesis` fits
the support vector machine to the training and development meetings, and scores the evaluation meetings.
"""

import sys

from benchmarks.labelling import show
from training.corpora import icsi
from training.involvement import HOT_SPOTS, fit_network, variants
from training.labelled_talk import labelled_meeting, labelled_meetings
from turnscope.engines.crossvalidation import cross_validate, group_folds
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.results import Validation
from turnscope.labelling.talk.window_features import KINDS, LAYERS
from turnscope.labelling.talk.windows import WINDOW_SECONDS
from turnscope.labelling.thesis.hotspots import HotSpotSVM
from turnscope.labelling.training.scoring import validate

FOLDS = 5
CALIBRATION_STRIDE = 8
"""The machine's calibration is one factor that changes no decision, so every eighth meeting is enough."""
TABLE_WINDOW_SECONDS = (30, 60, 100)
TABLE_KINDS = ("shares", "overlap", "temperature", "own-temperature")
TABLE_15_22 = {
    "speech": (75.2, 73.9, 75.3, 73.5, 75.5),
    "either": (77.7, 80.1, 77.1, 76.5, 80.0),
    "laughter": (80.6, 81.2, 80.8, 75.5, 80.0),
    "both": (83.0, 82.1, 78.1, 79.0, 84.2),
    "all": (83.4, 82.6, 82.7, 75.4, 84.0),
}
"""The published accuracy of each layer, for each of `TABLE_KINDS` and then for all four (Laskowski 2011)."""


def fit_default(examples: list[Example]) -> Labeller:
    """The default model, trained from scratch and calibrated on these meetings alone."""
    model = HOT_SPOTS.with_network(fit_network([example.talk.name for example in examples]))
    versions = [version for example in examples for version in variants(example).values()]
    return model.calibrate([(version, model.decision_function(version)) for version in versions])


def folds() -> None:
    groups = [[labelled_meeting("hotspots", name)] for name in icsi().recordings()]
    outcomes = cross_validate(fit_default, Labeller.label, group_folds(groups, FOLDS))
    show("five folds", validate("hotspots", HOT_SPOTS.classes, outcomes))


def evaluate_svm(
    task: str = "hotspots",
    cues: tuple[str, ...] = KINDS,
    layers: tuple[str, ...] = LAYERS,
    length: float = WINDOW_SECONDS,
) -> Validation:
    """Fit the thesis's machine to the labels of `task`, and score it on the evaluation meetings."""
    training = labelled_meetings(task, "training", "development")
    model = HotSpotSVM(task="hotspots", classes=HOT_SPOTS.classes, cues=cues, layers=layers, length=length)
    model = model.fit(training)
    model = model.calibrate([(example, model.decision_function(example)) for example in training[::CALIBRATION_STRIDE]])
    outcomes = [(example, model.label(example)) for example in labelled_meetings(task, "evaluation")]
    return validate("hotspots", model.classes, outcomes)


def thesis() -> None:
    print("Table 15.22, accuracy (published):", *TABLE_KINDS, "all")
    columns = [*((kind,) for kind in TABLE_KINDS), TABLE_KINDS]
    for layer, published_row in TABLE_15_22.items():
        layers = LAYERS if layer == "all" else (layer,)
        cells = []
        for cues, published in zip(columns, published_row, strict=True):
            accuracy = evaluate_svm(cues=cues, layers=layers).value
            cells.append(f"{100 * accuracy:.1f} ({published})")
        print(f"{layer:9}", *cells, flush=True)
    proximity = ("proximity",)
    for length in TABLE_WINDOW_SECONDS:
        show(f"proximity, {length} s (published for 60 s: 84.4, F 70.3)", evaluate_svm(cues=proximity, length=length))
    show("proximity, amusement only (published 84.3, F 66.8)", evaluate_svm("amusement", cues=proximity))
    show("everything", evaluate_svm())


if __name__ == "__main__":
    {"folds": folds, "thesis": thesis}[sys.argv[1]]()
