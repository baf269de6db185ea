"""Finding the true timings of audio, for `train laughter`."""

import json
from pathlib import Path

import pytest
from helpers import render, taking_turns, write_audio

import turnscope as ts
from turnscope.io.discovery.selection import Selection
from turnscope.loading.labelled import load_labelled

TRACKS = render(taking_turns(2, 8))
TALK = ts.Conversation({"ch1": [(0, 2)], "ch2": [(3, 5)]}, "talk", laughter={"ch2": [(6, 7)]})


def labelled(*inputs, labels=None):
    return [
        (tracks.names, talk.laughter["ch2"])
        for tracks, talk in load_labelled([*map(Path, inputs)], labels, Selection())
    ]


@pytest.mark.parametrize("extension", ["rttm", "TextGrid", "eaf", "vtt", "csv", "txt", "json"])
def test_labels_are_found_in_every_format(here, extension):
    write_audio("calls/a.wav", TRACKS)
    ts.save(TALK, f"calls/a.{extension}")
    for name, track in zip(TALK.participants, TRACKS, strict=True):
        write_audio(f"tracks/{name}.wav", track)
    ts.save(TALK, f"tracks/labels.{extension}")
    here("tracks/notes.txt", "Recorded on a Tuesday.")
    here("tracks/session.json", json.dumps({"room": 4}))
    assert labelled("calls/a.wav", "tracks") == [(("ch1", "ch2"), ts.Spans([(6, 7)]))] * 2


def test_clips_that_each_have_labels_are_not_tracks(here):
    for name, track in zip("ab", TRACKS, strict=True):
        write_audio(f"{name}.wav", track)
        ts.save(TALK, f"{name}.eaf")
    assert [names for names, _ in labelled("a.wav", "b.wav")] == [("a",), ("b",)]


def test_another_recordings_labels_are_not_used(here):
    write_audio("a.wav", TRACKS)
    ts.save(TALK, "b.rttm")
    with pytest.raises(ts.InputError, match="no labels for recording 'a'"):
        labelled("a.wav")
    assert len(labelled("a.wav", labels=Path("b.rttm"))) == 1
