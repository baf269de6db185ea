"""From the network's posteriors to spans of speech and laughter."""

from typing import NamedTuple

import numpy as np

from turnscope.acoustics.decibels import centred_mean
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import STEP
from turnscope.core.spans import Spans
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.detection.base import Activity


class _Hysteresis(NamedTuple):
    """A span lasts while the posterior is above `edge`, and counts if it is ever above `peak`."""

    edge: float
    peak: float


# These were chosen on the development scenes in `benchmarks/`.
_VOCAL = _Hysteresis(edge=0.35, peak=0.7)
_VOCAL_ON_ONLY_TRACK = _Hysteresis(edge=0.2, peak=0.5)  # a doubtful voice cannot go to the wrong person there
_LAUGHING = _Hysteresis(edge=0.4, peak=0.95)
_DOUBTFUL = _Hysteresis(edge=0.1, peak=0.3)
_SHORTEST_LAUGH_SECONDS = 0.25
_LAUGH_BRIDGE_SECONDS = 0.3

_HALF_FRAME_SECONDS = STEP / 2
_INTERPOLATION_HALF_FRAMES = 3
_LAUGH_SMOOTHING_HALF_FRAMES = 15


def segment(posteriors: Signal, is_only_track: bool = False) -> Activity:
    """Threshold one track's [2, frames] posteriors of speech and laughter. Edges fall on half frames, 10 ms apart."""
    speech, laughter = centred_mean(posteriors.repeat(2, axis=1), _INTERPOLATION_HALF_FRAMES)
    vocal = speech + laughter
    thresholds = _VOCAL_ON_ONLY_TRACK if is_only_track else _VOCAL
    vocal_spans = _threshold(vocal, thresholds)

    smooth_laughter, smooth_vocal = centred_mean(np.array([laughter, vocal]), _LAUGH_SMOOTHING_HALF_FRAMES)
    laughter_given_vocal = smooth_laughter / np.maximum(smooth_vocal, 0.5)
    laughs = (_threshold(laughter_given_vocal, _LAUGHING) & vocal_spans).bridge(_LAUGH_BRIDGE_SECONDS)
    laughs = laughs.select(laughs.lengths >= _SHORTEST_LAUGH_SECONDS)

    # What is left beside a laugh is speech only if it sounds so by itself.
    clear_speech = Spans.from_frames(speech > thresholds.peak, _HALF_FRAME_SECONDS)
    talkspurts = (vocal_spans.bridge(BRIDGE_SECONDS) - laughs).touching(clear_speech)
    return Activity(talkspurts, laughs, doubtful=_threshold(vocal, _DOUBTFUL))


def _threshold(posterior: Signal, thresholds: _Hysteresis) -> Spans:
    candidates = Spans.from_frames(posterior > thresholds.edge, _HALF_FRAME_SECONDS)
    peaks = Spans.from_frames(posterior > thresholds.peak, _HALF_FRAME_SECONDS)
    return candidates.touching(peaks)
