import csv
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from helpers import RATE, voice
from hypothesis import given, settings
from hypothesis import strategies as st

import turnscope as ts
from turnscope.acoustics import ffv
from turnscope.io.audio.tracks import Tracks
from turnscope.prosodics.spectrogram import spectrograms_of


def glide(hertz, slope, rate=RATE, seconds=0.3):
    """A harmonic tone that passes `hertz` halfway, and rises by `slope` octaves a second."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(hertz * 2 ** (slope * (time - seconds / 2))) / rate
    return 0.1 * sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 11))


@pytest.mark.parametrize("rate", [8_000, RATE, 44_100])
@pytest.mark.parametrize("slope", [-4, -1, 0, 2, 4])
def test_the_slope_of_a_glide_is_recovered(slope, rate):
    measured = ts.prosody([glide(200, slope, rate), glide(100, slope, rate)], rate)
    inner = slice(5, -5)
    assert np.median(measured.f0_slope[:, inner], axis=1) == pytest.approx(slope, abs=0.1, rel=0.1)
    rising = measured.ffv[0, inner, ffv.FILTERS.index("rising")]
    falling = measured.ffv[0, inner, ffv.FILTERS.index("falling")]
    assert np.sign((rising - falling).mean().round(1)) == np.sign(slope)


@given(st.integers(1, 40_000))
@settings(max_examples=25)
def test_frames_keep_their_places_at_any_length(length):
    samples = voice(1)[:length].astype(np.float32)
    measured = ts.prosody(samples, RATE)
    spectrogram = ts.ffv_spectrogram(samples, RATE)
    assert measured.features.shape == (1, np.ceil(length / 128), 12)
    assert measured.times == pytest.approx(spectrogram.times)
    assert measured.ffv[0] == pytest.approx(spectrogram.values[:, ffv.POINTS] @ ffv.FILTERBANK, abs=1e-5)


def test_every_tracks_spectrogram_comes_from_one_pass(monkeypatch):
    samples = np.array([voice(number)[:RATE] for number in range(3)])
    expected = [ts.ffv_spectrogram(samples, RATE, track=track, start=0.25, end=0.6) for track in range(3)]
    passes = []
    read_blocks = Tracks.blocks

    def count_pass(tracks, rate, size):
        passes.append(rate)
        return read_blocks(tracks, rate, size)

    monkeypatch.setattr(Tracks, "blocks", count_pass)
    spectrograms = spectrograms_of(Tracks.from_array(samples, RATE, ["a", "b", "c"]), 0.25, 0.6)
    assert len(passes) == 1
    assert list(spectrograms) == ["a", "b", "c"]
    for together, alone in zip(spectrograms.values(), expected, strict=True):
        for field in ("times", "slopes", "values", "samples"):
            assert np.array_equal(getattr(together, field), getattr(alone, field))


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"track": 1}, "no track 1"), ({"start": -1}, "within"), ({"start": 5}, "within"), ({"end": 0}, "within")],
)
def test_a_spectrogram_outside_the_recording_is_refused(options, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.ffv_spectrogram(glide(200, 0), RATE, **options)


@pytest.fixture(scope="module")
def silence_vowel_noise():
    """The prosody of 0.3 s of each, on one track and 20 dB down on another."""
    noise = np.random.default_rng(0).normal(0, 0.01, 4_800)
    samples = np.concatenate([np.zeros(4_800), glide(150, 0), noise])
    return ts.prosody(np.array([samples, samples / 10]), RATE)


def features_at(measured, seconds, track=0):
    return dict(zip(measured.feature_names, measured.features[track, int(seconds / ffv.STEP)], strict=True))


def test_silence_gives_zeros(silence_vowel_noise):
    silence = features_at(silence_vowel_noise, 0.15)
    assert [name for name, value in silence.items() if value] == ["log_energy"]


def test_a_vowel_is_more_periodic_and_steadier_than_noise(silence_vowel_noise):
    vowel = features_at(silence_vowel_noise, 0.45)
    noise = features_at(silence_vowel_noise, 0.75)
    assert vowel["autocorrelation"] > 0.7 > 0.3 > noise["autocorrelation"]
    assert vowel["mel_flux"] < noise["mel_flux"]


def test_only_the_log_energy_depends_on_the_gain(silence_vowel_noise):
    loud = features_at(silence_vowel_noise, 0.45, track=0)
    soft = features_at(silence_vowel_noise, 0.45, track=1)
    soft["log_energy"] += np.log(100)
    assert loud == pytest.approx(soft, abs=1e-3)


def test_whitening_gives_zero_mean_and_unit_covariance_outside_silence(silence_vowel_noise):
    whitened = silence_vowel_noise.whitened()[silence_vowel_noise.ffv.any(axis=2)]
    assert whitened.mean(axis=0) == pytest.approx(0, abs=1e-3)
    assert np.cov(whitened, rowvar=False, bias=True) == pytest.approx(np.eye(7), abs=1e-3)


@pytest.fixture
def rise_and_fall(here):
    stereo = np.column_stack([glide(200, 2), glide(200, -2)])
    soundfile.write("two.wav", soxr.resample(stereo, RATE, 48_000), 48_000)
    return "two.wav"


def test_the_command_writes_arrays_and_a_figure(rise_and_fall, run):
    assert run("prosody", rise_and_fall, "-o", "a.npz", "--features", "ffv", "--figure", "a.png")[0] == 0
    stored = np.load("a.npz")
    assert list(stored) == ["names", "times", "ffv", "f0_slope"]
    assert stored["times"].shape == (38,)
    assert stored["ffv"].shape == (2, 38, 7)
    assert np.median(stored["f0_slope"], axis=1) == pytest.approx([2, -2], abs=0.2)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_writes_the_table_that_pandas_gets(rise_and_fall, run):
    assert run("prosody", rise_and_fall, "-o", "a.CSV", "--names", '=up,"down"')[0] == 0
    header, *rows = csv.reader(Path("a.CSV").read_text().splitlines())
    assert [row[0] for row in rows] == ["'=up"] * 38 + ['"down"'] * 38
    table = ts.prosody(rise_and_fall).to_pandas()
    assert header == list(table.columns)
    assert np.array([row[1:] for row in rows], float) == pytest.approx(table.iloc[:, 1:].to_numpy(), rel=1e-5)


def test_the_command_refuses_an_unknown_format(rise_and_fall, run):
    status, _, message = run("prosody", rise_and_fall, "-o", "a.txt")
    assert status == 2
    assert "extension" in message
