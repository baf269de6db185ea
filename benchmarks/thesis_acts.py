"""The thesis's recogniser beside its tables: python -m benchmarks.thesis_acts acts|humour [development]

Models learn from the ICSI training meetings, and their streams' weights are tuned on the development meetings.
"""

import sys
from dataclasses import replace

from benchmarks.labelling import show
from training.corpora import icsi
from training.involvement import HUMOUR
from training.labelled_talk import meeting
from turnscope.labelling.example import Example
from turnscope.labelling.thesis.recogniser import DialogActHMM
from turnscope.labelling.training.scoring import validate

PUBLISHED = {
    "acts": {(): 21.8, ("own-snapshots",): 25.5, ("snapshots",): 29.3, ("words",): 53.0, ("words", "snapshots"): 54.7},
    "humour": {
        (): 94.2,
        ("words",): 83.3,
        ("snapshots",): 71.4,
        ("own-laughter",): 31.0,
        ("laughter",): 23.7,
        ("laughter", "snapshots"): 19.4,
        ("laughter", "snapshots", "words"): 19.4,
    },
}


def cases(task: str, split: str) -> list[Example]:
    corpus = icsi()
    labels = {
        name: [x for own in {"acts", task} for x in corpus.labels(own, name)] for name in corpus.recordings(split)
    }
    return [Example(meeting(name), own, corpus.labels("words", name)) for name, own in labels.items()]


def main(task: str, split: str = "evaluation") -> None:
    cues = tuple(sorted({cue for some in PUBLISHED[task] for cue in some}))
    training = cases(task, "training")
    whole = DialogActHMM(task=task, classes=HUMOUR.classes, cues=cues).configure(training).fit(training)
    development, scored = ([(c, whole.decision_function(c)) for c in cases(task, s)] for s in ("development", split))
    for some, published in PUBLISHED[task].items():
        model = replace(whole, cues=some).calibrate(development)
        result = validate(task, model.classes, [(case, model.predict(case, found)) for case, found in scored])
        weights = [round(weight, 2) for weight in (*model.weights, model.bonus)]
        show(f"{' + '.join(some) or 'topology alone'}, weights {weights} (published {published})", result)


if __name__ == "__main__":
    main(*sys.argv[1:])
