import numpy as np
from helpers import RATE


def echo_of(track, seconds, loss):
    """The track so many seconds late and `loss` dB down."""
    return np.pad(track, (round(seconds * RATE), 0))[: len(track)] * 10 ** (-loss / 20)
