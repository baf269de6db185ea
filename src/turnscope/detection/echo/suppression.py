"""Suppressing an echo by its predicted power, with the track's own noise as comfort noise."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import LEVEL, UNIT, Spectra
from turnscope.detection.calibration import LEVELS
from turnscope.detection.echo.delay import TELEPHONE_BANDS
from turnscope.detection.echo.path import EchoPath, decibels, powers

HANGOVER_FRAMES = 7
"""For so long after a track's own sound, the echo is only subtracted, since more of that sound may lie beneath it."""
_HANGOVER_RATIO = 2.0  # by which the power may rise in that time
_MARGIN_DB = 1.5  # by which a band may exceed the prediction
_MARGIN_SPREADS = 1.5  # added to that
_OWN_SOUND_DB = 0.7  # the mean excess over the margin that shows a track's own sound
_NEGLIGIBLE_RATIO = 0.1  # of the echo to the noise


def suppress(receiver: Spectra, echoes: Sequence[tuple[EchoPath, Signal]], first: int) -> Spectra:
    """A receiver's [frames, COLUMNS] without the echoes, each of which is a path and its prediction.

    A frame that they explain becomes noise, and from any other they are subtracted. `first` numbers the first frame.
    """
    noise = echoes[0][0].noise
    noise_frames = noise[np.arange(first, first + len(receiver)) % len(noise)]
    noise_power = powers(noise).mean(axis=0)
    power = powers(receiver)
    echo = np.max([predicted for _, predicted in echoes], axis=0)
    margin = _MARGIN_DB + _MARGIN_SPREADS * max(path.spread for path, _ in echoes)

    excess = decibels(power / (echo + noise_power))[:, TELEPHONE_BANDS] - margin
    is_clear = np.maximum(excess, 0).mean(axis=1) > _OWN_SOUND_DB
    remainder = np.maximum(power - echo, np.minimum(power, powers(noise_frames)))
    # A faint sound must not let the error of a loud echo's prediction through behind it.
    clear_power = np.pad(remainder[:, LEVEL] * is_clear, (HANGOVER_FRAMES, 0))
    recent_power = sliding_window_view(clear_power, HANGOVER_FRAMES + 1).max(axis=1)
    has_own_sound = remainder[:, LEVEL] <= _HANGOVER_RATIO * recent_power
    subtracted = receiver.copy()
    subtracted[:, LEVELS] = np.rint(decibels(remainder) / UNIT)

    is_audible = (echo > _NEGLIGIBLE_RATIO * noise_power).any(axis=1)
    is_replaced = is_audible & ~has_own_sound & (receiver[:, LEVEL] > noise_frames[:, LEVEL])
    return np.where(is_replaced[:, None], noise_frames, subtracted)
