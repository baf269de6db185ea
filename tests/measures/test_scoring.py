import itertools
import json

import numpy as np
import pytest
from helpers import LINE, conversations
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pyannote.core import Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

import turnscope as ts
from turnscope.engines.assignment import assign


@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(-9, 9)))
def test_assignment_is_optimal(gains):
    pairs = assign(gains.astype(float))
    wide = gains if gains.shape[0] <= gains.shape[1] else gains.T
    best = max(wide[range(len(wide)), list(c)].sum() for c in itertools.permutations(range(wide.shape[1]), len(wide)))
    assert (sum(gains[pair] for pair in pairs), *(len(set(side)) for side in zip(*pairs, strict=True))) == (
        best,
        len(wide),
        len(wide),
    )


@given(conversations(), conversations(), st.sampled_from([0, 0.25]), st.booleans())
def test_agrees_with_pyannote(reference, hypothesis, collar, skip_overlap):
    reference = ts.Conversation(reference.speech, observed=[(0, 999)])
    uem = Timeline([Segment(0, 999)])
    metric = DiarizationErrorRate(collar=2 * collar, skip_overlap=skip_overlap)
    theirs = metric(reference.to_pyannote(), hypothesis.to_pyannote(), uem=uem, detailed=True)
    ours = ts.score(reference, hypothesis, collar=collar, skip_overlap=skip_overlap).seconds
    expected = [theirs[key] for key in ("total", "missed detection", "false alarm", "confusion")]
    assert [ours.speech, ours.miss, ours.false_alarm, ours.confusion] == pytest.approx(expected, abs=1e-5)


def test_the_detection_measures():
    reference = ts.Conversation({"A": [(0, 4)], "B": [(4, 8)]}, observed=[(0, 10)])
    swapped = ts.Conversation({"B": [(0, 3)], "A": [(3, 9)]})
    result = ts.score(reference, swapped)
    assert (result.mapping, result.der, result.confusion) == ({"B": "A", "A": "B"}, 0.25, 0.125)
    # Of 20 s of tracks, 7 are hits, 1 is missed, 2 are false and 10 are rightly silent.
    assert list(result.detection.to_dict().values()) == pytest.approx(
        [2 / 12, 1 / 8, 2 / 12 + 1 / 8, 3 / 20, 7 / 9, 7 / 8, 14 / 17, 3 / 8, None]
    )
    assert ts.score(reference, swapped, by_name=True).der == 1
    assert (result + ts.score(reference, None)).der == (2 + 8) / 16


@settings(max_examples=10)
@given(conversations(), conversations())
def test_the_equal_error_rate_is_that_of_the_best_padding(reference, hypothesis):
    reference = ts.Conversation({"A": next(iter(reference.speech.values()))}, observed=[(0, 999)])
    truth, found = reference.speech["A"], next(iter(hypothesis.speech.values()))
    assume(truth)
    padded = (found.pad(a / 50, b / 50) for a in range(51) for b in range(51))
    best = min(
        max((truth - p).duration / truth.duration, (p - truth).duration / (999 - truth.duration)) for p in padded
    )
    result = ts.score(reference, ts.Conversation({"A": found}), by_name=True, eer=True)
    assert ts.Score.pooled([result, result]).detection.equal_error_rate == pytest.approx(best, abs=1e-8)


def test_the_command(here, run):
    here("ref.rttm", LINE.format(2, 4, "A") + LINE.format(0, 4, "A").replace("meet", "lost"))
    here("hyp.rttm", LINE.format(0, 5, "x") + LINE.format(0, 1, "x").replace("meet", "extra"))

    def ders(*options):
        status, out, _ = run("score", "ref.rttm", "hyp.rttm", "--json", *options)
        assert status == 0
        return {line["recording"]: line["der"] for line in map(json.loads, out.splitlines())}

    assert ders() == {"meet": 0.75, "lost": 1, "*": 0.875}
    assert ders("--recording", "meet", "--collar", "0.5")["*"] == pytest.approx(2 / 3)
    # The edge that a UEM cuts is no edge of speech, and gets no collar.
    assert ders("--recording", "meet", "--collar", "0.5", "--uem", here("a.uem", "meet 1 3 9\n"))["*"] == 0.2
    _, out, err = run("score", "ref.rttm", "hyp.rttm")
    assert ("87.50" in out.splitlines()[-1], "'lost'" in err, "'extra'" in err) == (True, True, True)
    assert "no recording is in both" in run("score", "ref.rttm", here("x.csv", "speaker,start,end\nA,0,1\n"))[2]
    assert run("score", "ref.rttm", "x.csv", "--recording", "meet")[0] == 0
