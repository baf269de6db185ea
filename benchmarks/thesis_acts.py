"""The thesis's recogniser beside its tables: python -m benchmarks.thesis_acts acts|humour [development]

Models learn from the ICSI training meetings, and their streams' weights are tuned on the development meetings.
"""

import sys
from copy import replace

from benchmarks.labelling import show
from training.corpora import icsi
from training.involvement import HUMOUR
from training.labelled_talk import meeting
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import HeldOut
from turnscope.labelling.thesis.recogniser import DialogActHMM
from turnscope.labelling.training.scoring import validate

PUBLISHED = {
    "acts": {
        (): 21.8,
        ("own-snapshots",): 25.5,
        ("snapshots",): 29.3,
        ("words",): 53.0,
        ("words", "snapshots"): 54.7,
    },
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
"""For each set of streams, in per cent: the mean F of acts, and the false alarms plus misses of humour."""


def load_examples(task: str, split: str) -> list[Example]:
    """The meetings with their words and dialog acts, and for humour with their jokes too."""
    corpus = icsi()
    examples = []
    for name in corpus.recordings(split):
        labels = list(corpus.labels("acts", name))
        if task == "humour":
            labels += corpus.labels("humour", name)
        examples.append(Example(meeting(name), labels, corpus.labels("words", name)))
    return examples


def score_split(model: DialogActHMM, split: str) -> HeldOut:
    """Each meeting of the split, with the scores of all the model's streams."""
    return [(example, model.decision_function(example)) for example in load_examples(model.task, split)]


def main(task: str, split: str = "evaluation") -> None:
    """Fit every stream once, and then tune and score each published set of them."""
    all_cues = tuple(sorted({cue for cues in PUBLISHED[task] for cue in cues}))
    training = load_examples(task, "training")
    full_model = DialogActHMM(task=task, classes=HUMOUR.classes, cues=all_cues).configure(training).fit(training)
    development = score_split(full_model, "development")
    test = score_split(full_model, split)
    for cues, published in PUBLISHED[task].items():
        model = replace(full_model, cues=cues).calibrate(development)
        outcomes = [(example, model.predict(example, scores)) for example, scores in test]
        weights = [round(weight, 2) for weight in (*model.weights, model.bonus)]
        title = f"{' + '.join(cues) or 'topology alone'}, weights {weights} (published {published})"
        show(title, validate(task, model.classes, outcomes))


if __name__ == "__main__":
    main(*sys.argv[1:])
