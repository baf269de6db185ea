import numpy as np
import pytest

from turnscope.acoustics.correlation import WINDOW, correlation_peaks


def test_correlation_maxima_give_the_ratio_of_distances():
    delay = 30
    source = np.random.default_rng(0).standard_normal((40, WINDOW + delay)).astype(np.float32)
    near = source[:, delay:]
    far_and_inverted = -source[:, :-delay] / 4
    maxima = correlation_peaks(np.stack([near, far_and_inverted])).mean(axis=0)
    assert maxima[0, 0] == pytest.approx(1, rel=0.1)
    assert maxima[0, 1] / maxima[1, 1] == pytest.approx(4, rel=0.05)
