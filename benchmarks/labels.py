"""The shipped labellers of talk on the ICSI evaluation meetings: python -m benchmarks.labels

Each kind of input is scored against the meeting's own words. Rendering the meetings takes ten minutes the first time.
"""

from dataclasses import replace

import numpy as np

import turnscope as ts
from benchmarks.labelling import show
from training import segmentation
from training.corpora import data_folder
from training.labelled_talk import cases
from training.measured_scenes import heard
from turnscope.labelling.example import Example
from turnscope.labelling.marking import marking
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.training.scoring import hot, validate
from turnscope.report.wording import BANDS, credence, firmness

INPUTS = {
    "word times": lambda talk: talk,
    "gaps under 0.3 s closed": lambda talk: replace(talk, speech=talk.talkspurts(0.3)),
    "rendered and detected": lambda talk: heard(talk, "evaluation"),
    "without laughter": lambda talk: replace(talk, laughter=None),
    "subtitle cues": lambda talk: segmentation.recut(replace(talk, laughter=None), "cues", np.random.default_rng(0)),
}


def claims(task: str, case: Example, result: ts.Classification, how) -> list[tuple[float, bool]]:
    """For each label that the report could show: the chance by which it is worded, and whether it is right."""
    if task == "hotspots":
        truth = hot(Windows.of(case.talk), case.talk, case.labels)
        return [
            (credence(spot.p, how, "hot spot"), right)
            for spot, right in zip(result.hotspots, truth, strict=True)
            if spot.p >= 0.5
        ]
    if task == "humour":
        own = {name: ts.Spans(x[3:5] for x in case.labels if x.participant == name) for name in case.talk.speech}
        return [
            (x.p, bool(own[x.participant] & ts.Spans([(x.start, x.end)]))) for x in result.humour if x.p >= BANDS[-1][0]
        ]
    names = case.talk.participants
    acts = sorted(
        (act for act in result.acts if act.type != "s"), key=lambda act: (names.index(act.participant), act.start)
    )
    rows, middles = np.array([(names.index(act.participant), (act.start + act.end) / 2) for act in acts]).T
    true = marking(case.labels, names, rows, middles, 0.3)
    return [
        (credence(act.p, how, act.type), at >= 0 and case.labels[at].label == act.type)
        for act, at in zip(acts, true, strict=True)
    ]


def backchannels_on_ami() -> None:
    ami, model, outcomes = ts.AMI(data_folder() / "corpora/ami"), ts.labeller("acts"), []
    for name in ami.recordings("unseen"):
        labels = [one._replace(label="b" if one.label == "bck" else "s") for one in ami.labels("acts", name)]
        outcomes.append((Example(talk := ami.load(name), labels), ts.classify(talk, model)))
    (found,) = (score for score in validate("acts", model.classes, outcomes).labels if score.label == "b")
    print(f"backchannels in the {len(outcomes)} unseen AMI meetings: {found}")


if __name__ == "__main__":
    for task in ("acts", "humour", "hotspots"):
        model = ts.labeller(task)
        for title, cut in INPUTS.items():
            given = [(case, Example(cut(case.talk))) for case in cases(task, "evaluation")]
            if not model.why_unavailable(given[0][1]):
                outcomes = [(case, model.label(own)) for case, own in given]
                show(f"{task}, {title}", validate(task, model.classes, outcomes))
                said = [one for pair in outcomes for one in claims(task, *pair, model.validation_for(given[0][1]))]
                for word in dict.fromkeys(firmness(p) for p, _ in sorted(said)):
                    right = [is_right for p, is_right in said if firmness(p) == word]
                    print(f"    {word or 'not listed'}: {np.mean(right):.0%} of {len(right)} right")
    backchannels_on_ami()
