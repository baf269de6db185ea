"""Finding a detector by name or by file."""

from functools import partial
from os import PathLike
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.detection.base import Detector
from turnscope.detection.hmm.labels import RULES
from turnscope.models.base import Model
from turnscope.models.registry import DETECTORS, find_model

DetectorLike = str | PathLike[str] | Detector

_APART = {"joint": None, "own_weight": 0.0}
_HMMS: dict[str, dict[str, Any]] = {
    "independent": {**_APART, "minimum": (0.3, 0.3)},
    "joint": {"own_weight": 0.0},
    "interpolated": {},
    "unsupervised": {"own_weight": 1.0},
    "independent-3": {**_APART, "minimum": (0.3, 0.2, 0.4)},
    "independent-4": {**_APART, "minimum": (0.3, 0.2, 0.4, 0.4)},
    "joint-3": {"joint": (2, 2), "own_weight": 0.0, "minimum": (0.2, 0.2, 0.3)},
    "joint-4": {"joint": (2, 2), "own_weight": 0.0, "minimum": (0.2, 0.2, 0.2, 0.2)},
}
NAMES = ("neural", *_HMMS)


def find_detector(method: DetectorLike = "neural", labels: str = "xmin") -> Detector:
    """The detector of that name, or the one in that file. `labels` is for those with a model of the recording."""
    if labels not in RULES:
        raise InputError(f"labels must be {' or '.join(RULES)}, not {quoted(labels)}")
    if isinstance(method, Detector):
        return method
    presets = {name: partial(_thesis_detector, labels=labels, **settings) for name, settings in _HMMS.items()}
    found = find_model(method, DETECTORS, Model, presets)
    return found if isinstance(found, Detector) else _thesis_detector(mixtures=found)


def _thesis_detector(**settings: Any) -> Any:
    from turnscope.detection.hmm.detector import HMMDetector

    return HMMDetector(**settings)
