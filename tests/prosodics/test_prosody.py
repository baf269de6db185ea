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


def glide(hertz, slope, rate=RATE, seconds=0.3):
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(hertz * 2 ** (slope * (time - seconds / 2))) / rate
    return 0.1 * sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 11))


def transcribed(frame, point):
    """Equations 9.46 to 9.49 as they stand, over negative and positive frequencies."""
    left, right = (np.abs(np.fft.fft(frame * window.astype(float))) for window in ffv.WINDOWS)
    bins, rho = np.arange(-255, 257), 4 * (point - 256) / 512 * 14 / 8
    plain, other = (right, left) if rho >= 0 else (left, right)
    places = 2 ** -abs(rho) * bins
    beta = np.ceil(places) - places
    dilated = beta * other[np.floor(places).astype(int)] + (1 - beta) * other[np.ceil(places).astype(int)]
    return dilated @ plain[bins] / np.sqrt((dilated @ dilated) * (plain @ plain))


@settings(max_examples=20)
@given(st.integers(0, 5 * RATE), st.sampled_from([1e-6, 1, 3e4]))
def test_the_fast_spectrum_equals_the_equations(at, gain):
    frames = ffv.frames_in((gain * voice(0)[at : at + 900]).astype(np.float32))
    points = (0, *ffv.POINTS, 511)
    assert ffv.spectrum(frames, points)[-1] == pytest.approx(
        [transcribed(frames[-1], point) for point in points], abs=1e-4
    )


def test_the_windows_and_filters_are_the_published_ones():
    assert ffv.WINDOWS.argmax(axis=1).tolist() == [144, 367]
    assert ffv.FILTERBANK.sum(axis=0) == pytest.approx(1)
    assert ffv.FILTERBANK[ffv.POINTS.index(254) :][:6, 3] * 4 == pytest.approx([0.5, 1, 1, 1, 0.5, 0])


@pytest.mark.parametrize("rate", [8_000, RATE, 44_100])
@pytest.mark.parametrize("slope", [-4, -1, 0, 2, 4])
def test_the_slope_of_a_glide_is_recovered(slope, rate):
    found = ts.prosody([glide(200, slope, rate), glide(100, slope, rate)], rate)
    assert np.median(found.f0_slope[:, 5:-5], axis=1) == pytest.approx(slope, abs=0.1, rel=0.1)
    assert np.sign((found.ffv[0, 5:-5, 4] - found.ffv[0, 5:-5, 2]).mean().round(1)) == np.sign(slope)


@given(st.integers(1, 40_000))
@settings(max_examples=25)
def test_frames_keep_their_places_at_any_length(length):
    samples = voice(1)[:length].astype(np.float32)
    found, whole = ts.prosody(samples, RATE), ts.ffv_spectrogram(samples, RATE)
    assert found.features.shape == (1, -(-length // 128), 12)
    assert found.times == pytest.approx(whole.times)
    assert found.ffv[0] == pytest.approx(whole.values[:, ffv.POINTS] @ ffv.FILTERBANK, abs=1e-5)


def test_the_other_five_features_and_silence():
    samples = np.concatenate([np.zeros(4_800), glide(150, 0), np.random.default_rng(0).normal(0, 0.01, 4_800)])
    found = ts.prosody(np.array([samples, samples / 10]), RATE)
    silence, vowel, noise = (dict(zip(found.feature_names, found.features[0, at], strict=True)) for at in (18, 56, 93))
    assert not any(value for name, value in silence.items() if name != "log_energy")
    assert vowel["autocorrelation"] > 0.7 > 0.3 > noise["autocorrelation"]
    assert vowel["mel_flux"] < noise["mel_flux"]
    assert (found.features[0] - found.features[1])[56] == pytest.approx(np.log(100) * (np.arange(12) == 7), abs=1e-3)
    white = found.whitened()[found.ffv.any(axis=2)]
    assert np.cov(white, rowvar=False, bias=True) == pytest.approx(np.eye(7), abs=1e-3)


def test_the_command_writes_arrays_tables_and_a_figure(here, run):
    soundfile.write("two.wav", soxr.resample(np.column_stack([glide(200, 2), glide(200, -2)]), RATE, 48_000), 48_000)
    assert run("prosody", "two.wav", "-o", "a.npz", "--features", "ffv", "--figure", "a.png")[0] == 0
    stored = np.load("a.npz")
    assert (stored["times"].shape, stored["ffv"].shape) == ((38,), (2, 38, 7))
    assert np.median(stored["f0_slope"], axis=1) == pytest.approx([2, -2], abs=0.2)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert run("prosody", "two.wav", "-o", "a.CSV", "--names", '=up,"down"')[0] == 0
    rows = list(csv.reader(Path("a.CSV").read_text().splitlines()))
    assert (len(rows), rows[1][0], rows[-1][0]) == (77, "'=up", '"down"')
    table = ts.prosody("two.wav").to_pandas()
    assert rows[0] == list(table.columns)
    assert list(map(float, rows[-9][1:])) == pytest.approx(table.iloc[-9, 1:].tolist(), rel=1e-5)
    assert "extension" in run("prosody", "two.wav", "-o", "a.txt")[2]
