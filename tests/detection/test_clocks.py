import json
import shutil
import struct
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from helpers import RATE, render, taking_turns, voice
from hypothesis import given
from hypothesis import strategies as st

import turnscope as ts
from turnscope.detection.alignment.labels import on_common_time
from turnscope.detection.alignment.stage import align_tracks
from turnscope.detection.measuring import measure
from turnscope.detection.pipeline import prepare
from turnscope.io.audio.clock import Clock, Jump
from turnscope.io.audio.tracks import Tracks
from turnscope.measures.detection_error import detection_error

TALK = taking_turns(3, 40)
TRACKS = render(TALK)
CALL = render(taking_turns(2, 40), bleed=200)
TEN_O_CLOCK = 36_000

jumps = st.lists(
    st.tuples(st.floats(5, 20), st.sampled_from([-3, -0.1, 0, 0.1, 4]), st.floats(-4e-4, 4e-4)), max_size=4
)
clocks = st.builds(
    lambda start, drift, steps: Clock(
        start, drift, tuple(Jump(10 + 30 * index + time, *rest) for index, (time, *rest) in enumerate(steps))
    ),
    st.floats(0, 10),
    st.floats(-4e-4, 4e-4),
    jumps,
)


def cut(track, time, seconds):
    return np.delete(track, slice(round(time * RATE), round((time + seconds) * RATE)))


def write(tracks, names="abc", references=()):
    paths = [Path(f"{name}.wav") for name in names[: len(tracks)]]
    for path, track in zip(paths, tracks, strict=True):
        soundfile.write(path, track, RATE, "FLOAT")
    for path, seconds in zip(paths, references, strict=False):
        bext = bytes(338) + struct.pack("<Q", round(seconds * RATE)) + bytes(256)
        body = b"WAVEbext" + struct.pack("<I", len(bext)) + bext + path.read_bytes()[12:]
        path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return paths


def clocks_of(tracks, mode="auto"):
    moved, _ = align_tracks(tracks, measure(tracks).spectra, mode)
    return [source.clock for source in moved.sources_by_name().values()]


def found(tracks, mode="auto", references=()):
    return clocks_of(Tracks.open(write(tracks, references=references)), mode)


def starts(clocks):
    return pytest.approx([clock.start for clock in clocks], abs=0.005)


def assert_jumps(clock, expected):
    assert [jump.seconds for jump in clock.jumps] == pytest.approx([seconds for _, seconds in expected], abs=0.003)
    assert [jump.time for jump in clock.jumps] == pytest.approx([time for time, _ in expected], abs=0.6)


def echoing(delays, decibels=10):
    tracks = CALL.copy()
    for source, delay in enumerate(delays):
        if delay:
            tracks[1 - source] += 10 ** (-decibels / 20) * np.roll(CALL[source], round(delay * RATE))
    return tracks


@given(clocks)
def test_a_clock_and_its_inverse_lead_back(clock):
    times = np.linspace(10, 150, 57) + 0.0123
    own = clock.own_times(times)
    kept = ~np.isnan(own)
    assert clock.inverse().own_times(own[kept]) == pytest.approx(times[kept], abs=1e-6)


@pytest.mark.parametrize("size", [1_000, 100_001])
def test_what_was_lost_is_read_as_silence_and_what_was_inserted_is_skipped(size):
    samples = np.random.default_rng(0).uniform(-1, 1, 150_000).astype(np.float32)
    clock = Clock(2, jumps=(Jump(10, 0.5), Jump(68, -0.25), Jump(69, -70)))
    tracks = Tracks.from_array(samples, 1_000).with_clocks([clock])
    parts = [np.zeros(2_000), samples[:8_000], np.zeros(500), samples[8_000:65_500], samples[65_750:66_750]]
    expected = np.concatenate([*parts, samples[136_750:]])
    assert tracks.seconds == pytest.approx(len(expected) / 1_000)
    assert np.array_equal(np.hstack(list(tracks.blocks(1_000, size)))[0, : len(expected)], expected)


def test_a_change_of_drift_is_read_without_a_click():
    clock = Clock(drift=3e-4, jumps=(Jump(5, 0, -3e-4),))
    tracks = Tracks.from_array(np.sin(np.arange(10 * RATE) / 50), RATE).with_clocks([clock])
    (samples,) = next(tracks.blocks(RATE, 9 * RATE))
    expected = np.sin(clock.own_times(np.arange(9 * RATE) / RATE) * RATE / 50)
    assert np.abs(samples - expected)[100:].max() < 0.03


def test_drops_on_any_track_are_reported_detected_and_exported(here):
    paths = write([cut(cut(TRACKS[0], 27, 0.1), 9, 3.5), cut(TRACKS[1], 19, 0.7), TRACKS[2]], ["ch1", "ch2", "ch3"])
    detection = ts.examine(paths)
    first, second, third = detection.findings.clocks.values()
    assert_jumps(first, [(9, 3.5), (27, 0.1)])
    assert_jumps(second, [(19, 0.7)])
    assert not third
    assert "The clock of 'ch2' jumps: it lost 0.700 s at 0:1" in detection.findings.notes[1]
    assert detection_error(TALK.crop(13), detection.conversation.crop(13)).rate < 0.08

    exported = soundfile.read(detection.export_audio("out")[0])[0]
    assert len(exported) == pytest.approx(TRACKS.shape[1], abs=32)
    assert not exported[round(9.7 * RATE) : 12 * RATE].any()
    start, end = (round(edge * RATE) for edge in list(TALK.speech["ch1"])[-1])
    assert abs(np.correlate(exported[start:end], TRACKS[0][start + 80 : end - 80]).argmax() - 80) <= 32
    assert [source.clock for source in Tracks.of(detection.conversation.tracks).sources] == [first, second, third]


@pytest.mark.parametrize("filler", [np.zeros(2 * RATE), TRACKS[0, 18 * RATE : 20 * RATE]], ids=["silence", "repeat"])
def test_filler_is_told_from_what_the_other_track_lost(here, filler):
    first, second = found([np.insert(TRACKS[0], 20 * RATE, filler), TRACKS[1]])
    assert [jump.seconds for jump in first.jumps] == pytest.approx([-2], abs=0.003)
    assert not second


def test_a_pause_of_two_recorders_cuts_nothing_from_the_third(here):
    first, second, third = found([cut(TRACKS[0], 15, 10), cut(TRACKS[1], 15, 10), TRACKS[2]])
    assert_jumps(first, [(15, 10)])
    assert_jumps(second, [(15, 10)])
    assert not third


def test_a_like_sound_on_two_tracks_near_the_end_is_no_jump():
    tracks = render(taking_turns(2, 14))
    for track, at in zip(tracks, (12, 12.2), strict=True):
        track[round(at * RATE) :][:RATE] += 0.1 * voice(3)[:RATE]
    assert not any(clocks_of(Tracks.from_array(tracks, RATE)))


def test_a_change_of_drift_belongs_to_the_track_that_differs(here):
    tracks = render(taking_turns(3, 180))
    halves = [
        soxr.resample(half, 1, 1 + drift) for half, drift in zip(np.split(tracks[0], 2), (4e-4, -4e-4), strict=True)
    ]
    first, second, third = found([np.concatenate(halves), *tracks[1:]])
    (jump,) = first.jumps
    assert (first.drift, jump.drift) == pytest.approx((4e-4, -4e-4), abs=3e-5)
    assert (jump.time, jump.seconds) == (pytest.approx(90, abs=6), 0)
    assert not second
    assert not third


def test_time_starts_with_the_earliest_recorder_in_any_order(here):
    paths = write([TRACKS[0, 12 * RATE :], cut(TRACKS[1], 25, 1), TRACKS[2]], ["ch1", "ch2", "ch3"])
    forwards, backwards = ts.examine(paths), ts.examine(paths[::-1])
    assert forwards.findings.clocks == backwards.findings.clocks
    assert starts(forwards.findings.clocks.values()) == [12, 0, 0]
    assert forwards.conversation.duration == pytest.approx(40, abs=0.01)
    assert (forwards.conversation.speech["ch3"] & TALK.speech["ch3"]).duration > 0.95 * TALK.speech["ch3"].duration


@pytest.mark.parametrize("delays", [(0.1, 0), (0, 0.6), (0.25, 0.45)])
def test_an_echo_shifts_nothing(here, delays):
    assert not any(found(echoing(delays)))
    assert not any(clocks_of(Tracks.from_array(echoing(delays), RATE)))


def test_only_separate_files_are_shifted_for_sound_that_is_later_than_any_echo(here):
    assert starts(found(echoing((2.5, 0)))) == [2.5, 0]
    assert not any(clocks_of(Tracks.from_array(echoing((2.5, 0)), RATE)))


def test_the_user_rules_on_an_echo(here):
    assert [clock.start for clock in found(echoing((0.3, 0)), "on")] == pytest.approx([0.3, 0], abs=0.01)
    assert not any(found([TRACKS[0, 5 * RATE :], TRACKS[1]], "off"))


def test_channels_are_shifted_for_bleed_that_crosses_both_ways():
    late = np.array([TRACKS[0], np.roll(TRACKS[1], round(0.3 * RATE))])
    assert starts(clocks_of(Tracks.from_array(late, RATE))) == [0.3, 0]


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        ((TEN_O_CLOCK + 12.5, TEN_O_CLOCK), [12.5, 0]),
        ((86_395, 3), [0, 8]),  # across midnight
        ((TEN_O_CLOCK, 0), [0, 0]),  # unset
        ((TEN_O_CLOCK, TEN_O_CLOCK + 3_600), [0, 0]),  # they would not overlap
    ],
)
def test_time_references_place_tracks_without_shared_sound(here, references, expected):
    assert starts(found(CALL, references=references)) == expected


def test_sound_overrules_time_references(here):
    assert starts(found([TRACKS[0, 5 * RATE :], TRACKS[1]], references=(TEN_O_CLOCK, TEN_O_CLOCK + 9))) == [5, 0]
    assert not any(found(TRACKS[:2], references=(TEN_O_CLOCK, TEN_O_CLOCK + 9)))


def test_a_time_reference_leads_the_search_beyond_its_range(here):
    early = np.append(np.random.default_rng(0).normal(0, 3e-4, 200 * RATE), TRACKS[0])
    assert starts(found([early, TRACKS[1]], references=(TEN_O_CLOCK, TEN_O_CLOCK + 201))) == [0, 200]


@pytest.mark.parametrize("head_start", [0, 6], ids=["the late track's", "common time"])
def test_labels_are_moved_from_the_clock_on_which_they_were_made(here, head_start):
    recording = prepare(Tracks.open(write([TRACKS[0, 6 * RATE :], *TRACKS[1:]], ["ch1", "ch2", "ch3"]))).recording
    part = TALK.crop(6)
    shift = head_start - 6
    labels = ts.Conversation({name: [(a + shift, b + shift) for a, b in spans] for name, spans in part.speech.items()})
    assert detection_error(part, on_common_time(labels, recording)).rate < 0.01


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_report_plays_each_track_by_its_clock():
    clock = Clock(1, 1e-4, (Jump(5, 2, 1e-4), Jump(12, -3, -2e-4)))
    sound = [clock.start, clock.drift, *([jump.time, jump.seconds, jump.drift] for jump in clock.jumps)]
    times = [0.5, 3, 6, 8, 13]
    script = f"""
        const audio = {{ duration: 99, pause: () => (audio.paused = true), play: async () => (audio.paused = false) }};
        const data = {{ sounds: [{sound}] }}, last = 1e6, byId = () => ({{}}), performance = {{ now: () => 0 }};
        const document = {{ querySelectorAll: () => [audio] }};
        {(files("turnscope.report") / "templates/listening.js").read_text()}
        const position = (time) => (listen(1000 * time), audio.paused ? -1 : audio.currentTime);
        console.log(JSON.stringify({times}.map(position)));
    """
    played = json.loads(subprocess.run(["node", "-e", script], capture_output=True, check=True).stdout)
    own = clock.own_times(np.array(times))
    assert played == pytest.approx(np.where(own > 0, own, -1))
