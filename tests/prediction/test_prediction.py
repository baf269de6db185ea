import json

import pytest
from helpers import RTTM, conversations
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.models.registry import SHIPPED_FOLDER


def test_a_pause_follows_a_lone_speaker_and_lasts_a_fifth_of_a_second():
    speech = {"A": [(0, 1), (1.2, 2), (3, 4), (5, 6), (7, 8)], "B": [(2.1, 2.5), (3.5, 4), (7, 7.5), (8.5, 9)]}
    pauses = ts.predict(ts.Conversation(speech, observed=[(0, 9.2)])).pauses
    expected = [(1, "A", "A"), (2.5, "B", "A"), (6, "A", None), (8, "A", "B"), (9, "B", None)]
    assert [(pause.time, pause.speaker, pause.actual) for pause in pauses] == expected


@settings(max_examples=60)
@given(conversations(), st.integers(5, 119))
def test_probabilities_sum_to_one_and_depend_neither_on_the_future_nor_on_order(talk, tenths):
    assume(talk.observed & ts.Spans([(0, tenths / 10)]))
    whole = ts.predict(talk).pauses
    early = ts.predict(talk.crop(end=tenths / 10)).pauses
    reordered = ts.Conversation(dict(reversed(talk.speech.items())), laughter=talk.laughter, observed=talk.observed)
    backwards = ts.predict(reordered).pauses

    assert [pause.time for pause in early] == [pause.time for pause in whole if round(10 * pause.time) + 2 <= tenths]
    for pause, other in [*zip(whole, early, strict=False), *zip(whole, backwards, strict=True)]:
        assert pause.next == pytest.approx(other.next, abs=2e-4)
    for pause in whole:
        assert sum(pause.next.values()) == pytest.approx(1, abs=1e-3)
        assert pause.p_shift == pytest.approx(1 - pause.next[pause.speaker])


def test_feedback_hands_the_floor_back_and_a_lecturer_keeps_it():
    lecture = [(start, start + 2.6) for start in range(0, 60, 3)]
    pauses = ts.predict(ts.Conversation({"A": lecture, "B": [(59.7, 60)], "C": []}, observed=[(0, 61)])).pauses
    assert pauses[-2].p_shift < 0.2
    assert pauses[-1].next["A"] > 0.6


def test_the_command(here, run):
    here("meet.rttm", RTTM)
    status, out, _ = run("predict", "meet.rttm", "--json")
    ((pause,),) = [json.loads(line)["pauses"] for line in out.splitlines()]
    assert status == 0
    assert (pause["time"], pause["speaker"], list(pause["next"])) == (6, "B", ["A", "B"])
    assert "meet: 1 pause" in run("predict", "meet.rttm")[1]
    assert "train speaker-change" in run("predict", "meet.rttm", "--model", SHIPPED_FOLDER / "edo.npz")[2]
