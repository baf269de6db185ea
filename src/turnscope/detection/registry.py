"""Finding a detector by name or by file."""

from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.detection import neural
from turnscope.detection.hmm.labels import RULES
from turnscope.detection.method import Detector
from turnscope.engines.network import Network
from turnscope.io import modelfile
from turnscope.io.files import naming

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
    if isinstance(method, str) and method.lower() in NAMES:
        return _shipped(method.lower(), labels)
    if not Path(method).exists():
        raise InputError(f"the detector {quoted(str(method), 200)} is neither a file nor one of {', '.join(NAMES)}")
    return _read(Path(method))


@cache
def _shipped(name: str, labels: str) -> Detector:
    if name == "neural":
        return _read(modelfile.SHIPPED / "detector.npz")
    from turnscope.detection.hmm.detector import HMMDetector

    return HMMDetector(labels=labels, **_HMMS[name])


def _read(path: Path) -> Detector:
    header, arrays = modelfile.read(path)
    with naming(path):
        if header.kind == neural.KIND:
            return neural.NeuralDetector(Network(arrays))
        from turnscope.detection.hmm import detector, mixtures

        if header.kind != mixtures.KIND:
            raise InputError(f"holds a model of kind {quoted(header.kind)}, which is no detector")
        return detector.HMMDetector(mixtures=mixtures.Mixtures.restore(header, arrays))
