"""Finding a detector by name or by file."""

import copy
from os import PathLike
from typing import TypedDict

from turnscope.core.errors import InputError, quoted
from turnscope.detection.base import Detector
from turnscope.detection.hmm.labels import RULES
from turnscope.models.base import Model
from turnscope.models.registry import DETECTORS, find_model

type DetectorLike = str | PathLike[str] | Detector


class _HMMSettings(TypedDict, total=False):
    """The settings of `HMMDetector` in which the named detectors differ from its defaults."""

    joint: tuple[int, int] | None
    own_weight: float
    minimum: tuple[float, ...]


_HMM_PRESETS: dict[str, _HMMSettings] = {
    "independent": {"joint": None, "own_weight": 0.0, "minimum": (0.3, 0.3)},
    "joint": {"own_weight": 0.0},
    "interpolated": {},
    "unsupervised": {"own_weight": 1.0},
    "independent-3": {"joint": None, "own_weight": 0.0, "minimum": (0.3, 0.2, 0.4)},
    "independent-4": {"joint": None, "own_weight": 0.0, "minimum": (0.3, 0.2, 0.4, 0.4)},
    "joint-3": {"joint": (2, 2), "own_weight": 0.0, "minimum": (0.2, 0.2, 0.3)},
    "joint-4": {"joint": (2, 2), "own_weight": 0.0, "minimum": (0.2, 0.2, 0.2, 0.2)},
}
# Each of the thesis's detectors is the shipped mixtures, decoded with its own settings.
_FAMILY = copy.replace(DETECTORS, shipped={**DETECTORS.shipped, **dict.fromkeys(_HMM_PRESETS, "mixtures")})

NAMES = tuple(_FAMILY.shipped)
"""The detectors that can be asked for by name."""


def find_detector(method: DetectorLike = "neural", labels: str = "xmin") -> Detector:
    """The detector itself, the one of that name, or the one in that file.

    Args:
        method: A detector, one of `NAMES` or a model file.
        labels: The rule for the first guess of the named detectors that fit a model to the recording.
    """
    if labels not in RULES:
        raise InputError(f"labels must be {' or '.join(RULES)}, not {quoted(labels)}")
    if isinstance(method, Detector):
        return method
    model = find_model(method, _FAMILY, Model)
    if isinstance(model, Detector):
        return model

    # The decoder is slow to load, and the default detector does not need it.
    from turnscope.detection.hmm.detector import HMMDetector
    from turnscope.detection.hmm.mixtures import Mixtures

    if not isinstance(model, Mixtures):
        raise InputError(f"{model!r} is no {DETECTORS.noun}")
    if isinstance(method, str) and method.lower() in _HMM_PRESETS:
        return HMMDetector(mixtures=model, labels=labels, **_HMM_PRESETS[method.lower()])
    return HMMDetector(mixtures=model)
