"""The shipped labellers of talk on the ICSI evaluation meetings: python -m benchmarks.labels

Each kind of input is scored against the meeting's own words. Rendering the meetings takes ten minutes the first time.
"""

from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from typing import NamedTuple

import numpy as np

import turnscope as ts
from benchmarks.labelling import show
from training import segmentation
from training.corpora import data_folder
from training.labelled_talk import labelled_meetings
from training.measured_scenes import detected_in_rendering
from turnscope.labelling.example import Example
from turnscope.labelling.marking import LABEL_TOLERANCE_SECONDS, find_stretches
from turnscope.labelling.results import Validation
from turnscope.labelling.talk.windows import Windows
from turnscope.labelling.training.scoring import Outcome, hot_windows, validate
from turnscope.report.wording import HEDGES, capped_probability, hedge_for

INPUTS = {
    "word times": lambda talk: talk,
    "gaps under 0.3 s closed": lambda talk: replace(talk, speech=talk.talkspurts(0.3)),
    "rendered and detected": lambda talk: detected_in_rendering(talk, "evaluation"),
    "without laughter": lambda talk: replace(talk, laughter=None),
    "subtitle cues": lambda talk: segmentation.recut(replace(talk, laughter=None), "cues", np.random.default_rng(0)),
}


class Claim(NamedTuple):
    """A label that the report could show."""

    probability: float
    """The one by which the report chooses its wording."""
    is_right: bool


def act_claims(example: Example, result: ts.Classification, validation: Validation) -> Iterator[Claim]:
    """Every act but the statements. One is right if the true act at its middle has the same type."""
    names = example.talk.participants
    acts = [act for act in result.acts if act.type != "s"]
    acts.sort(key=lambda act: (names.index(act.participant), act.start))
    rows = np.array([names.index(act.participant) for act in acts])
    middles = np.array([(act.start + act.end) / 2 for act in acts])
    for act, index in zip(
        acts, find_stretches(example.labels, names, rows, middles, LABEL_TOLERANCE_SECONDS), strict=True
    ):
        is_right = index >= 0 and example.labels[index].label == act.type
        yield Claim(capped_probability(act.p, validation, act.type), is_right)


def humour_claims(example: Example, result: ts.Classification, validation: Validation) -> Iterator[Claim]:
    """The spans that are likely enough to be listed. One is right if it overlaps a joke of its speaker's."""
    least_listed = HEDGES[-1][0]
    for span in result.humour:
        if span.p >= least_listed:
            jokes = ts.Spans((joke.start, joke.end) for joke in example.labels if joke.participant == span.participant)
            yield Claim(span.p, bool(jokes & ts.Spans([(span.start, span.end)])))


def hot_spot_claims(example: Example, result: ts.Classification, validation: Validation) -> Iterator[Claim]:
    """The windows that are more likely hot than not."""
    truth = hot_windows(Windows.of(example.talk), example.talk, example.labels)
    for spot, is_hot in zip(result.hotspots, truth, strict=True):
        if spot.p >= 0.5:
            yield Claim(capped_probability(spot.p, validation, "hot spot"), is_hot)


CLAIMS = {"acts": act_claims, "humour": humour_claims, "hotspots": hot_spot_claims}


def print_wording(task: str, outcomes: list[Outcome], validation: Validation) -> None:
    """How often the labels are right that the report words in each way."""
    claims = [claim for example, result in outcomes for claim in CLAIMS[task](example, result, validation)]
    by_wording = defaultdict(list)
    for claim in sorted(claims):
        by_wording[hedge_for(claim.probability)].append(claim.is_right)
    for wording, right in by_wording.items():
        print(f"    {wording or 'not listed'}: {np.mean(right):.0%} of {len(right)} right")


def evaluate_on_icsi(task: str) -> None:
    model = ts.labeller(task)
    references = labelled_meetings(task, "evaluation")
    for title, segment in INPUTS.items():
        inputs = [Example(segment(reference.talk)) for reference in references]
        if model.why_unavailable(inputs[0]):
            continue
        outcomes = list(zip(references, map(model.label, inputs), strict=True))
        show(f"{task}, {title}", validate(task, model.classes, outcomes))
        print_wording(task, outcomes, model.validation_for(inputs[0]))


def evaluate_backchannels_on_ami() -> None:
    ami = ts.AMI(data_folder() / "corpora/ami")
    model = ts.labeller("acts")
    outcomes = []
    for name in ami.recordings("unseen"):
        talk = ami.load(name)
        labels = [replace(act, label="b" if act.label == "bck" else "s") for act in ami.labels("acts", name)]
        outcomes.append((Example(talk, labels), ts.classify(talk, model)))
    scores = {score.label: score for score in validate("acts", model.classes, outcomes).labels}
    print(f"backchannels in the {len(outcomes)} unseen AMI meetings: {scores['b']}")


if __name__ == "__main__":
    for task in CLAIMS:
        evaluate_on_icsi(task)
    evaluate_backchannels_on_ami()
