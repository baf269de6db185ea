from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, render, taking_turns

import turnscope as ts
from turnscope.detection.base import Activity, Detector

TALK = taking_turns(3, 20)
TRACKS = render(TALK, bleed=20)


class Deaf(Detector):
    def find(self, recording):
        return [Activity(ts.Spans()) for _ in recording.kept]


def sounding_share(paths, spans):
    """The share of the spans in which any of the files is not silent."""
    is_sounding = np.any([soundfile.read(path)[0] != 0 for path in paths], axis=0)
    return (ts.Spans.from_frames(is_sounding, 1 / RATE).bridge(0.01) & spans).duration / spans.duration


def test_a_talker_without_a_microphone_gets_a_file(here):
    found = ts.examine(TRACKS[:2], RATE)
    paths = found.export_audio("out")
    assert [path.name for path in paths] == ["ch1.wav", "ch2.wav", "unassigned.wav"]
    assert soundfile.info(paths[-1]).frames == TRACKS.shape[1]
    assert sounding_share(paths, TALK.speech["ch3"]) > 0.99
    assert sounding_share(paths[-1:], TALK.speech["ch1"] | TALK.speech["ch2"]) < 0.05
    (note,) = found.findings.notes
    alone = TALK.speech["ch3"] - TALK.speech["ch1"] - TALK.speech["ch2"]
    assert int(note.split()[0]) == pytest.approx(alone.duration, abs=1)


def test_speech_under_a_mute_is_kept_under_a_name_that_is_free(here):
    tracks = TRACKS.copy()
    tracks[2, : 10 * RATE] = 0
    paths = ts.examine(tracks, RATE, names=["Unassigned", "b", "c"]).export_audio("out")
    assert paths[-1].name == "unassigned_2.wav"
    assert sounding_share(paths, TALK.speech["ch3"]) > 0.99


def test_a_file_in_its_way_is_refused_before_anything_is_written(here, run):
    soundfile.write("talk.wav", TRACKS.T, RATE)
    here("out/unassigned.wav", "someone's work")
    status, _, err = run("detect", "talk.wav", "-o", "a.rttm", "--export-audio", "out")
    assert (status, Path("a.rttm").exists()) == (2, False)
    assert "unassigned.wav" in err


@pytest.mark.parametrize("as_files", [False, True])
def test_if_nobody_is_found_in_plain_speech_the_tracks_are_one(here, as_files):
    if as_files:
        for name, track in zip("abc", TRACKS, strict=True):
            soundfile.write(f"{name}.wav", track, RATE)
        found = ts.detect(["a.wav", "b.wav", "c.wav"], detector=Deaf())
    else:
        found = ts.detect(TRACKS, RATE, detector=Deaf())
    (speech,) = found.speech.values()
    assert speech.duration == pytest.approx(ts.Spans.union(TALK.speech.values()).duration, rel=0.06)
