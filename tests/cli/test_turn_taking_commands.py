"""`simulate`, `train turn-taking`, `perplexity` and `compare`, each on what another wrote."""

import json

import pytest


@pytest.fixture
def simulated(here, run):
    """Five recordings from the network in `a`, and five from the independent model in `b`."""
    for number in range(5):
        for folder, model in (("a", "neural"), ("b", "independent")):
            options = "--participants", 3, "--duration", "2:00", "--seed", number, "--model", model
            assert run("simulate", *options, "-o", f"{folder}/{number}.rttm")[0] == 0


def test_compare_finds_more_overlap_among_independent_speakers(simulated, run):
    result = json.loads(run("compare", "a", "b", "--json")[1])
    overlap = next(measure for measure in result["measures"] if measure["name"] == "overlap_share")
    assert result["a"]["resampled"] == "recordings"
    assert overlap["interval"][0] > 0
    assert "overlap_share" in run("compare", "a/0.rttm", "b")[1]


def test_a_trained_model_scores_a_recording(simulated, run):
    trainings = {
        "neural": [],
        "edo": ["--model", "edo", "--ceiling", 2, "--step", 0.2],
        "ising": ["--model", "ising", "--tying", "pair"],
    }
    for kind, options in trainings.items():
        assert "5 recordings" in run("train", "turn-taking", "a", "-o", "m.npz", *options)[1]
        result = json.loads(run("perplexity", "a/0.rttm", "--model", "m.npz", "--json")[1])
        assert result["model"] == kind
        assert result["perplexity"] > 1


def test_training_joins_files_of_one_person_each(simulated, here, run):
    here("v_ann.csv", "start,end\n0,5\n")
    here("v_bob.csv", "start,end\n6,9\n")
    inputs = "v_ann.csv", "v_bob.csv", "a/0.rttm", "a/1.rttm"
    assert "3 recordings" in run("train", "turn-taking", *inputs, "-o", "m.npz", "--model", "do")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --participants 0 --duration 9 -o a.rttm", "1 to 256 participants"),
        ("simulate --participants 2 --duration 0 -o a.rttm", "above zero"),
        ("simulate --participants 2 --duration 9 --model oracle -o a.rttm", "nothing to sample"),
        ("train turn-taking a.csv -o m.npz --model edo --tying pair", "has no setting --tying"),
        ("train turn-taking a.csv -o m.npz --model ising --tying loose", "tying must be one of"),
        ("train turn-taking a.csv -o a.csv", "is an input"),
        ("train juggling a.csv -o m.npz", "invalid choice"),
        ("compare a.csv a.csv --split training", "has no splits"),
    ],
)
def test_bad_usage(here, run, arguments, message):
    here("a.csv", "speaker,start,end\nA,0,1\nB,1,2\n")
    status, _, error = run(*arguments.split())
    assert status == 2
    assert message in error
