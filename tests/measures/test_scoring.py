import itertools
import json

import pytest
from helpers import LINE, conversations
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyannote.core import Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

import turnscope as ts
from turnscope.measures.detection_error import DetectionError, detection_error

SCORED_SECONDS = 999


@given(conversations(), conversations(), st.sampled_from([0, 0.25]), st.booleans())
def test_agrees_with_pyannote(reference, hypothesis, collar, skip_overlap):
    reference = ts.Conversation(reference.speech, observed=[(0, SCORED_SECONDS)])
    uem = Timeline([Segment(0, SCORED_SECONDS)])
    metric = DiarizationErrorRate(collar=2 * collar, skip_overlap=skip_overlap)
    theirs = metric(reference.to_pyannote(), hypothesis.to_pyannote(), uem=uem, detailed=True)
    ours = ts.score(reference, hypothesis, collar=collar, skip_overlap=skip_overlap).seconds
    expected = [theirs[key] for key in ("total", "missed detection", "false alarm", "confusion")]
    assert [ours.speech, ours.miss, ours.false_alarm, ours.confusion] == pytest.approx(expected, abs=1e-5)


def test_the_detection_measures():
    reference = ts.Conversation({"A": [(0, 4)], "B": [(4, 8)]}, observed=[(0, 10)])
    swapped = ts.Conversation({"B": [(0, 3)], "A": [(3, 9)]})
    result = ts.score(reference, swapped)
    assert result.mapping == {"B": "A", "A": "B"}
    assert (result.der, result.confusion) == (0.25, 0.125)
    # Of 20 s of tracks, 7 are hits, 1 is missed, 2 are false and 10 are rightly silent.
    assert result.detection.to_dict() == pytest.approx(
        {
            "false_alarm_rate": 2 / 12,
            "miss_rate": 1 / 8,
            "error_rate": 2 / 12 + 1 / 8,
            "classification_error": 3 / 20,
            "precision": 7 / 9,
            "recall": 7 / 8,
            "f_score": 14 / 17,
            "detection_error": 3 / 8,
            "equal_error_rate": None,
        }
    )
    assert ts.score(reference, swapped, by_name=True).der == 1
    assert (result + ts.score(reference, None)).der == (2 + 8) / 16


@settings(max_examples=10)
@given(conversations(), conversations())
def test_the_equal_error_rate_is_that_of_the_best_padding(reference, hypothesis):
    truth = reference.speech["A"]
    detected = hypothesis.speech["A"]
    assume(truth)

    def larger_rate(padded):
        miss_rate = (truth - padded).duration / truth.duration
        false_alarm_rate = (padded - truth).duration / (SCORED_SECONDS - truth.duration)
        return max(miss_rate, false_alarm_rate)

    paddings = [step / 50 for step in range(51)]
    best = min(larger_rate(detected.pad(before, after)) for before, after in itertools.product(paddings, paddings))
    reference = ts.Conversation({"A": truth}, observed=[(0, SCORED_SECONDS)])
    result = ts.score(reference, ts.Conversation({"A": detected}), by_name=True, eer=True)
    assert result.detection.equal_error_rate == pytest.approx(best, abs=1e-8)
    assert ts.Score.pooled([result, result]).detection.equal_error_rate == pytest.approx(best, abs=1e-8)


def test_the_frame_error_compares_participants_of_the_same_name():
    reference = ts.Conversation({"A": [(0, 4)], "B": [(4, 6)]})
    detected = ts.Conversation({"A": [(1, 4)], "C": [(4, 6)]}, observed=[(0, 6)])
    error = detection_error(reference, detected)
    assert error == DetectionError(speech=6, missed=3, false_alarm=2)
    assert (error + DetectionError(speech=4)).rate == 0.5


@pytest.fixture
def rttm_files(here):
    """A reference and a hypothesis that share the recording `meet`, and have one of their own each."""
    here("ref.rttm", LINE.format(2, 4, "A") + LINE.format(0, 4, "A").replace("meet", "lost"))
    here("hyp.rttm", LINE.format(0, 5, "x") + LINE.format(0, 1, "x").replace("meet", "extra"))


def test_the_command_scores_each_reference_and_pools_them(rttm_files, here, run):
    def error_rates(*options):
        status, out, _ = run("score", "ref.rttm", "hyp.rttm", "--json", *options)
        assert status == 0
        return {line["recording"]: line["der"] for line in map(json.loads, out.splitlines())}

    assert error_rates() == {"meet": 0.75, "lost": 1, "*": 0.875}
    with_collar = ("--recording", "meet", "--collar", "0.5")
    assert error_rates(*with_collar)["*"] == pytest.approx(2 / 3)
    # The edge that a UEM cuts is no edge of speech, and gets no collar.
    assert error_rates(*with_collar, "--uem", here("a.uem", "meet 1 3 9\n"))["*"] == 0.2


def test_the_command_names_the_recordings_that_do_not_pair_up(rttm_files, here, run):
    _, out, err = run("score", "ref.rttm", "hyp.rttm")
    assert "87.50" in out.splitlines()[-1]
    assert "'lost'" in err
    assert "'extra'" in err
    here("x.csv", "speaker,start,end\nA,0,1\n")
    assert "no recording is in both" in run("score", "ref.rttm", "x.csv")[2]
    assert run("score", "ref.rttm", "x.csv", "--recording", "meet")[0] == 0
