import numpy as np
import pytest
from helpers import RATE, voice
from hypothesis import given, settings
from hypothesis import strategies as st

from turnscope.acoustics import ffv


def similarity_by_the_equations(frame, point):
    """Equations 9.46 to 9.49 as they stand, over negative and positive frequencies."""
    left, right = np.abs(np.fft.fft(frame * ffv.WINDOWS.astype(float)))
    bins = np.arange(-255, 257)
    rho = 4 * (point - 256) / 512 * 14 / 8  # the windows are 14 ms apart, and the points are defined for 8 ms
    fixed = right if rho >= 0 else left
    source = left if rho >= 0 else right
    positions = 2 ** -abs(rho) * bins
    beta = np.ceil(positions) - positions
    dilated = beta * source[np.floor(positions).astype(int)] + (1 - beta) * source[np.ceil(positions).astype(int)]
    return dilated @ fixed[bins] / np.sqrt((dilated @ dilated) * (fixed @ fixed))


@settings(max_examples=20)
@given(st.integers(0, 5 * RATE), st.sampled_from([1e-6, 1, 3e4]))
def test_the_fast_spectrum_equals_the_equations(start, gain):
    frames = ffv.frames_in((gain * voice(0)[start : start + 900]).astype(np.float32))
    points = (0, *ffv.POINTS, 511)
    expected = [similarity_by_the_equations(frames[-1], point) for point in points]
    assert ffv.spectrum(frames, points)[-1] == pytest.approx(expected, abs=1e-4)


def test_the_windows_mirror_each_other_and_peak_14_ms_apart():
    assert ffv.WINDOWS.argmax(axis=1).tolist() == [144, 367]
    assert ffv.WINDOWS[0].tolist() == ffv.WINDOWS[1, ::-1].tolist()


@pytest.mark.parametrize(
    ("name", "first_point", "shape"),
    [
        ("octave_down", 117, [1] * 23),
        ("falling_fast", 245, [0.5, 1, 1, 1, 1, 1, 0.5]),
        ("falling", 249, [0.5, 1, 1, 1, 1, 1, 0.5]),
        ("flat", 254, [0.5, 1, 1, 1, 0.5]),
        ("rising", 257, [0.5, 1, 1, 1, 1, 1, 0.5]),
        ("rising_fast", 261, [0.5, 1, 1, 1, 1, 1, 0.5]),
        ("octave_up", 373, [1] * 23),
    ],
)
def test_each_filter_has_its_place_and_shape_and_sums_to_one(name, first_point, shape):
    expected = np.zeros(ffv.SIZE)
    expected[first_point : first_point + len(shape)] = np.divide(shape, sum(shape))
    weights = ffv.FILTERBANK[:, ffv.FILTERS.index(name)]
    assert weights == pytest.approx(expected[list(ffv.POINTS)])
    assert weights.sum() == pytest.approx(1)
