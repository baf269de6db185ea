"""The parts of the thesis's recogniser and of its support vector machine."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from talkers import meeting

import turnscope as ts
from turnscope.labelling.example import Example
from turnscope.labelling.thesis.densities import fit_projection
from turnscope.labelling.thesis.hotspots import HotSpotSVM
from turnscope.labelling.thesis.steps import IN_SPEECH, Steps

STORED = Path(__file__).parents[1] / "stored"


def test_a_gap_is_one_step_and_only_its_ends_emit():
    steps = Steps.of(ts.Conversation({"A": [(0, 0.1), (0.4, 0.5), (2.5, 2.6)]}))
    assert steps.frames.tolist() == [0, 1, 4, 5, 25]
    assert steps.gap_lengths.tolist() == [0, 3, 0, 20, 0]
    emitting = steps.emitting_frames()
    assert emitting.frames.tolist() == [*range(10), *range(20, 26)]
    assert emitting.gap_positions.tolist() == [IN_SPEECH, 0, 8, 9, IN_SPEECH, *range(10), IN_SPEECH]


def test_the_projection_whitens_the_classes_and_puts_what_separates_them_first():
    rng = np.random.default_rng(0)
    classes = rng.integers(0, 3, 3000)
    values = (rng.normal(size=(3000, 30)) * np.geomspace(0.1, 100, 30)).astype(np.float32)
    values[:, 0] += 0.3 * classes
    projected = values @ fit_projection(values, classes)
    means = np.array([projected[classes == label].mean(axis=0) for label in range(3)])
    assert np.cov(projected - means[classes], rowvar=False) == pytest.approx(np.eye(24), abs=0.02)
    assert np.abs(np.diff(means[:, 0])) == pytest.approx([3, 3], abs=0.2)
    assert np.ptp(means[:, 1:], axis=0).max() < 0.4


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [np.zeros(40, int), np.arange(40) % 2, np.arange(40) % 39, np.arange(40)])
@pytest.mark.parametrize("spread", [0, 1])
def test_any_frames_have_a_finite_projection(classes, spread):
    values = np.random.default_rng(0).normal(0, spread, (40, 5)).astype(np.float32)
    projection = fit_projection(values, classes)
    assert projection.shape == (5, 5)
    assert np.isfinite(projection).all()


@pytest.fixture(scope="module")
def merry_start():
    """A meeting whose jokes, and all its laughter, come in the first half."""
    talk, labels = meeting("m", ("slow", "brisk", "plain"), 0, 600, merry=300)
    return Example(talk, labels["humour"])


def test_the_machine_weighs_the_named_features_that_tell(merry_start):
    model = HotSpotSVM(task="hotspots", cues=("shares",), layers=("speech", "laughter")).fit([merry_start] * 3)
    weights = dict(zip(model.get_feature_names_out(), model.arrays["weights"][:-1], strict=True))
    assert max(weights, key=weights.get).startswith("shares.laughter.")
    assert weights["shares.speech.rank_9"] == 0  # only three speak
    assert len(set(HotSpotSVM(task="hotspots").get_feature_names_out())) == 234


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("all_hot", [False, True])
def test_a_machine_that_saw_one_class_always_gives_it(merry_start, all_hot):
    example = merry_start.with_labels([ts.Label("m", None, "hot", 0, 999)] if all_hot else [])
    model = HotSpotSVM(task="hotspots", cues=("shares",)).fit([example])
    assert ((model.decision_function(example) > 0) == all_hot).all()


def test_stored_models_apply_without_scikit_learn():
    program = """
import sys
sys.modules["sklearn"] = None
import turnscope as ts
talk = ts.Conversation({"A": [(0, 4), (7, 10)], "B": [(3, 6)]}, laughter={"B": [(10, 11)]})
assert ts.classify(talk, sys.argv[1]).acts
assert ts.classify(talk, sys.argv[2]).hotspots
"""
    models = [STORED / "acts-hmm-1.npz", STORED / "hotspots-svm-1.npz"]
    subprocess.run([sys.executable, "-c", program, *models], check=True)
