"""Hot spots: python -m benchmarks.hotspots folds|thesis

`folds` trains the default from scratch five times, each time without a fifth of the 75 ICSI meetings. `thesis` fits
the support vector machine to the training and development meetings, and scores the evaluation meetings.
"""

import sys

from benchmarks.labelling import show
from training.corpora import icsi
from training.involvement import HOT_SPOTS, network, versions
from training.labelled_talk import case, cases
from turnscope.labelling.talk.window_features import KINDS, LAYERS
from turnscope.labelling.thesis.hotspots import HotSpotSVM
from turnscope.labelling.training.scoring import validate

TABLE_15_22 = {
    "speech": (75.2, 73.9, 75.3, 73.5, 75.5),
    "either": (77.7, 80.1, 77.1, 76.5, 80.0),
    "laughter": (80.6, 81.2, 80.8, 75.5, 80.0),
    "both": (83.0, 82.1, 78.1, 79.0, 84.2),
    "all": (83.4, 82.6, 82.7, 75.4, 84.0),
}


def folds() -> None:
    names, outcomes = icsi().recordings(), []
    for fold in range(5):
        model = HOT_SPOTS.with_network(network(rest := [name for name in names if name not in names[fold::5]]))
        model = model.calibrate(
            [(one, model.decision_function(one)) for name in rest for one in versions(case("hotspots", name)).values()]
        )
        outcomes += [(one := case("hotspots", name), model.label(one)) for name in names[fold::5]]
    show("five folds", validate("hotspots", HOT_SPOTS.classes, outcomes))


def machine(task: str = "hotspots", **settings):
    model = HotSpotSVM(task="hotspots", classes=HOT_SPOTS.classes, **settings)
    model = model.fit(learnt := cases(task, "training", "development"))
    model = model.calibrate([(one, model.decision_function(one)) for one in learnt[::8]])
    return validate("hotspots", model.classes, [(one, model.label(one)) for one in cases(task, "evaluation")])


def thesis() -> None:
    print("Table 15.22, accuracy (published):", *KINDS[:4], "all")
    for layer, published in TABLE_15_22.items():
        columns, layers = [*((kind,) for kind in KINDS[:4]), KINDS[:4]], LAYERS if layer == "all" else (layer,)
        found = (machine(cues=cues, layers=layers).value for cues in columns)
        print(
            f"{layer:9}",
            *(f"{100 * own:.1f} ({theirs})" for own, theirs in zip(found, published, strict=True)),
            flush=True,
        )
    for length in (30, 60, 100):
        show(f"proximity, {length} s (published for 60 s: 84.4, F 70.3)", machine(cues=("proximity",), length=length))
    show("proximity, amusement only (published 84.3, F 66.8)", machine("amusement", cues=("proximity",)))
    show("everything", machine())


if __name__ == "__main__":
    {"folds": folds, "thesis": thesis}[sys.argv[1]]()
