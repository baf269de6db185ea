import io
import json
import pickle
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soxr
from helpers import RATE, conversations, render, taking_turns
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(3, 16)
NAMES = TALK.participants
AUDIO = {RATE: render(TALK).astype(np.float32)}
AUDIO[44_100] = soxr.resample(AUDIO[RATE].T, RATE, 44_100).T


@cache
def events(rate):
    return ts.Listener(NAMES, rate).push(AUDIO[rate])


def talkspurts(found, names):
    edges = {name: [] for name in names}
    for event in found:
        if event.event.startswith("speech"):
            edges[event.participant].append(event.time)
    return {name: np.reshape(times, (-1, 2)) for name, times in edges.items()}


@pytest.mark.parametrize("rate", AUDIO)
def test_speech_is_found_soon_after_it_happens(rate):
    assert detection_error(TALK, ts.Conversation(talkspurts(events(rate), NAMES))).rate < 0.08
    delays = [event.decided - event.time for event in events(rate) if event.event.startswith(("speech", "pause"))]
    assert max(delays) < 0.45
    assert {event.event for event in events(rate)} == {
        "speech_started",
        "speech_stopped",
        "pause",
        "turn_over",
        "next_speaker",
    }


@settings(max_examples=6)
@given(
    st.sampled_from([*AUDIO]), st.lists(st.sampled_from([0, 1, 2, 3, 159, 1_280, 30_001]), max_size=9), st.booleans()
)
def test_block_size_changes_no_event(rate, sizes, time_first):
    listener = ts.Listener(NAMES, rate)
    cuts = np.cumsum(np.resize([4_000, *sizes], 1_000))
    blocks = np.split(AUDIO[rate], cuts, axis=1)
    assert [event for block in blocks for event in listener.push(block.T if time_first else block)] == events(rate)


@settings(max_examples=6)
@given(st.integers(1, 15))
def test_later_audio_changes_no_earlier_event(seconds):
    other = AUDIO[RATE].copy()
    other[:, seconds * RATE :] = 5 * other[::-1, : -seconds * RATE]
    expected = [event for event in events(RATE) if event.decided <= seconds]
    assert [event for event in ts.Listener(NAMES, RATE).push(other) if event.decided <= seconds] == expected


@settings(max_examples=60)
@given(conversations(), st.integers(1, 30))
def test_activity_gives_the_talkspurts_and_the_predictions_of_a_replay(talk, size):
    talk = ts.Conversation(talk.speech, observed=[(0, 13)])
    listener = ts.Listener(talk.participants, 20)
    active = talk.chronogram(0.05).speech
    found = [event for at in range(0, 260, 5 * size) for event in listener.push(active[:, at : at + 5 * size])]
    assert ts.Conversation(talkspurts(found, talk.participants)).speech == talk.talkspurts()
    pauses = [event for event in found if event.event == "pause"]
    replayed = ts.predict(talk).pauses
    assert [(event.time, event.participant) for event in pauses] == [(pause.time, pause.speaker) for pause in replayed]
    assert [event.p for event in pauses] == pytest.approx([pause.p_shift for pause in replayed], abs=2e-4)


def test_a_long_silence_ends_the_turn_and_finishing_ends_speech():
    listener = ts.Listener(["A", "B"], 10, threshold=1, patience=0.8)
    found = listener.push(np.array([[1] * 20 + [0] * 20, [0] * 35 + [1] * 5], bool)) + listener.finish()
    assert [(event.event, event.participant, event.time, event.decided) for event in found[2:]] == [
        ("pause", "A", 2, 2.2),
        ("turn_over", "A", 2, 2.8),
        ("next_speaker", "B", 2, 2.8),
        ("speech_started", "B", 3.5, 3.6),
        ("speech_stopped", "B", 4, 4),
    ]


def test_memory_stays_constant(monkeypatch):
    monkeypatch.setattr("turnscope.live.streaming_detector.CALIBRATION_FRAMES", 200)
    listener = ts.Listener(NAMES, RATE)
    sizes = []
    for _ in range(4):
        listener.push(AUDIO[RATE])
        sizes.append(len(pickle.dumps(listener._feed)))
    assert max(sizes) - min(sizes) < 2_000


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (np.zeros((5, 7)), r"\[samples, 3\]"),
        (np.full((9, 3), np.nan), "not finite"),
        (np.zeros((9, 3), bool), "not both"),
    ],
)
def test_bad_blocks(block, cause):
    listener = ts.Listener(NAMES, RATE)
    listener.push(np.zeros((10, 3), np.int16))
    with pytest.raises(ts.InputError, match=cause):
        listener.push(block)


def test_the_command(run, monkeypatch):
    def live(data, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run("live", "--rate", RATE, "--channels", 3, *options)

    status, out, _ = live(AUDIO[RATE].T.astype("<f4").tobytes(), "--format", "f32le")
    assert (status, [*map(json.loads, out.splitlines())]) == (0, [event.to_dict() for event in events(RATE)])
    cut_in_mid_sample = (AUDIO[RATE].T * 32_767).astype("<i2").tobytes()[:-1]
    _, out, _ = live(cut_in_mid_sample, "--names", "A,B,C")
    first = json.loads(out.splitlines()[0])
    assert (first["event"], first["participant"], "p" in first) == ("speech_started", "A", False)
    assert live(b"") == (0, "", "")
    assert "not raw samples" in live(b"RIFF....WAVE")[2]


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/agent.py"))
    assert "designer is speaking" in capsys.readouterr().out
