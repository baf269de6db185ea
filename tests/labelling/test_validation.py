"""The score that `train` reports: nothing behind it has seen the scored examples, and its interval holds."""

from copy import replace
from dataclasses import dataclass

import numpy as np
import pytest
from talkers import meeting

import turnscope as ts
from turnscope.engines.bootstrap import bootstrap_interval
from turnscope.engines.crossvalidation import Fold
from turnscope.labelling.example import Example
from turnscope.labelling.labeller import Labeller
from turnscope.labelling.registry import initial_model
from turnscope.labelling.talk import fingerprints, neural
from turnscope.labelling.training.fitting import cross_calibrated_outcomes, train_labeller
from turnscope.labelling.training.intervals import confidence_interval
from turnscope.labelling.training.scoring import accuracy

STYLES = ("slow", "brisk", "plain")


def confusions(correct, size):
    """A confusion matrix for each recording, in which so many of `size` examples are correct."""
    return np.array([[[count, size - count]] for count in correct])


def interval(correct, size):
    return confidence_interval(accuracy, confusions(correct, size))


def test_perfect_and_zero_scores_leave_doubt():
    assert interval([1] * 4, 1) == pytest.approx((0.3976, 1), abs=1e-4)  # Clopper and Pearson's
    assert interval([0] * 4, 1) == pytest.approx((0, 0.6024), abs=1e-4)
    assert interval([1] * 4, 1)[0] < interval([3] * 4, 3)[0] < interval([200] * 4, 200)[0] < 0.95


def test_a_better_score_never_has_lower_bounds():
    lows, highs = np.transpose([interval([1] * count + [0] * (12 - count), 1) for count in range(13)])
    assert (np.diff(lows) >= 0).all()
    assert (np.diff(highs) >= 0).all()
    assert interval([200, 200, 200, 199], 200)[0] < interval([200] * 4, 200)[0]


def test_plenty_of_evidence_keeps_the_bootstrap_interval():
    correct = np.random.default_rng(0).integers(150, 200, 20)
    expected = bootstrap_interval(lambda draws: draws @ correct / (200 * len(correct)), len(correct))
    assert interval(correct, 200) == pytest.approx(expected)


@pytest.mark.parametrize(("recordings", "size", "truth"), [(5, 1, 0.8), (8, 4, 0.95), (8, 100, 0.1)])
def test_the_interval_covers_the_true_accuracy(recordings, size, truth):
    rng = np.random.default_rng(0)
    accuracies = rng.beta(19 * truth, 19 * (1 - truth), (100, recordings))
    lows, highs = np.transpose([interval(correct, size) for correct in rng.binomial(size, accuracies)])
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.88


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Memoriser(Labeller):
    """Right about exactly those recordings that it was fitted to or calibrated on."""

    seen: tuple[str, ...] = ()

    def fit(self, examples):
        return replace(self, seen=(*self.seen, *(example.talk.name for example in examples)))

    def decision_function(self, example):
        return example.talk.name in self.seen

    def calibrate(self, held_out):
        return self.fit([example for example, _ in held_out])

    def predict(self, example, scores):
        remembered = scores or example.talk.name in self.seen
        return ts.Classification(example.talk.name, "right" if remembered else "wrong")


@pytest.mark.parametrize("one_fold", [False, True])
def test_neither_fitting_nor_calibration_sees_what_is_scored(one_fold):
    talks = [ts.Conversation({"A": [(0, 1)]}, f"m{number}") for number in range(25)]
    examples = [Example(talk, [ts.Label(talk.name, None, "right")]) for talk in talks]
    folds = [Fold(examples[3:], examples[:3])] if one_fold else None
    validation = train_labeller(Memoriser(task="conversation", classes=("right", "wrong")), examples, folds).validation
    assert validation.value == 0
    assert validation.recordings == (3 if one_fold else 25)


@pytest.mark.parametrize("task", ["humour", "hotspots"])
def test_calibration_copes_with_folds_that_lack_a_class(task):
    merry, labels = meeting("merry", STYLES, 0, 70)
    sober, _ = meeting("sober", STYLES, 1, 70, merry=0)
    examples = [Example(merry, labels["humour"]), Example(sober)]
    model = initial_model(task)
    outcomes = cross_calibrated_outcomes(model, [[(example, model.decision_function(example))] for example in examples])
    assert [example for example, _ in outcomes] == examples
    assert all(0 <= record.p <= 1 for _, result in outcomes for record in getattr(result, task))


def test_a_cleared_variant_without_held_out_examples_learns_from_the_others():
    talk, labels = meeting("merry", STYLES, 0, 200, merry=60)
    example = Example(talk, labels["humour"])
    cleared = initial_model("hotspots").without_regressions(["speech", "laughter"])
    model = cleared.calibrate([(example, cleared.decision_function(example))])
    assert model.arrays["speech"].any()
    assert np.array_equal(model.arrays["speech"], model.arrays["laughter"])
    assert np.array_equal(model.arrays["laughed speech"], cleared.arrays["laughed speech"])


@pytest.fixture
def seen_meeting(monkeypatch):
    """A meeting and its labels, which the shipped networks are taken to have been trained on."""
    talk, labels = meeting("seen", STYLES, 7, 600)
    stored = np.array([fingerprints.fingerprint(talk)], np.float32)
    monkeypatch.setattr(fingerprints, "_stored_fingerprints", lambda: stored)
    return talk, labels


def test_a_training_meeting_is_recognised_under_other_names_and_cuts(seen_meeting):
    talk, _ = seen_meeting
    talkspurts = reversed(talk.crop(100.37, 400).talkspurts(0.4).values())
    speech = {f"x{row}": [(start + 7.1, end + 7.1) for start, end in spans] for row, spans in enumerate(talkspurts)}
    assert fingerprints.seen_by_shipped_networks(ts.Conversation(speech, "other"))
    assert not fingerprints.seen_by_shipped_networks(meeting("seen", STYLES, 8, 600)[0])
    assert not fingerprints.seen_by_shipped_networks(ts.Conversation({"A": []}))


def test_the_shipped_fingerprints_are_of_every_training_meeting_and_match_no_stranger():
    assert len(fingerprints._stored_fingerprints()) == ts.labeller("humour").validation.recordings
    assert not fingerprints.seen_by_shipped_networks(ts.simulate(4, 300, seed=0))


@pytest.mark.parametrize(("task", "regression"), [("acts", None), ("humour", "span"), ("hotspots", "laughter")])
def test_training_starts_from_the_shipped_weights_only_if_they_saw_no_example(
    seen_meeting, monkeypatch, task, regression
):
    kind = "acts" if task == "acts" else "humour"
    new_talk, new_labels = meeting("new", STYLES, 9, 60)
    new = Example(new_talk, new_labels[kind])
    seen = Example(seen_meeting[0], seen_meeting[1][kind])
    shipped = initial_model(task)
    assert shipped.configure([new]).network.weights["in"] is shipped.network.weights["in"]

    fresh = shipped.configure([new, seen])
    assert not any(
        np.array_equal(array, shipped.network.weights[name]) for name, array in fresh.network.weights.items()
    )
    assert regression is None or not fresh.arrays[regression].any()
    monkeypatch.setattr(neural, "_FEWEST_STEPS", 2)
    assert fresh.fit([new]).stored()[0].keys() == shipped.stored()[0].keys()
