"""`score` against pyannote.metrics on an AMI meeting. Skipped without TURNSCOPE_DATA."""

from benchmarks.scoring import der_difference, simulate_diariser


def test_score_against_pyannote_on_a_real_meeting(data, tmp_path):
    reference = data / "corpora/ami-rttm/only_words/rttms/train/ES2002a.rttm"
    uem = data / "corpora/ami-rttm/uems/train/ES2002a.uem"
    hypothesis = simulate_diariser(reference, tmp_path)
    assert der_difference(reference, hypothesis, uem, collar=0.25, skip_overlap=False) < 0.01
