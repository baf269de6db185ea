"""Viterbi decoding of speech and laughter, one track at a time or all together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats
from turnscope.core.chronogram import Behaviour
from turnscope.core.errors import InputError, quoted
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.detection.base import Activity, Detector, Recording
from turnscope.detection.hmm.features import COLUMNS, Features, features
from turnscope.detection.hmm.gaussians import Gaussians, speaking_sets
from turnscope.detection.hmm.labels import RULES
from turnscope.detection.hmm.mixtures import ALONE, BLEED, OVERLAP, QUIET, UNVOICED_LAUGH, VOICED_LAUGH, Mixtures
from turnscope.detection.hmm.smoothing import POLICIES, Smoothing
from turnscope.detection.hmm.topology import Product, product
from turnscope.engines.decoder import decode
from turnscope.models.registry import shipped_model

MICROPHONE_STATES = {"2": (False, False), "3": (True, False), "3-overlap": (False, True), "4": (True, True)}
"""Whether others' speech is told apart while the wearer is silent, and while they speak (equations 11.19 to 11.22)."""

_SUPERVISED_WEIGHT = 0.25  # the features are far from independent; chosen on the development scenes
_CELLS = 2**21  # of scores or back pointers at a time


@dataclass(frozen=True, kw_only=True, eq=False)
class HMMDetector(Detector):
    """The defaults are the thesis's best system. Its stages are those of Table 11.4."""

    features: tuple[str, ...] = ("cepstra", "nled")
    """Any of `cepstra`, `nled`, `xmin` and `xave`."""
    joint: tuple[int, int] | None = (3, 3)
    """How many may speak at once, and how many may be speaking or just have stopped. None decodes tracks apart."""
    minimum: tuple[float, ...] = (0.2, 0.2)
    """The shortest silence and talkspurt in seconds. A third adds laughter; with a fourth, voiced and unvoiced."""
    microphone_states: int | str = 2
    own_weight: float = 0.5
    """The share of the recording's own model of all tracks' energies (section 11.9.3)."""
    labels: str = "xmin"
    """The rule for the first guess that the own model is fitted to: `xmin` or `xave`."""
    smoothing: str | Smoothing = "gapping"
    mixtures: Mixtures | None = None
    """By default the shipped ones, with a step of 100 ms."""

    def __post_init__(self) -> None:
        for name, values, known in (
            ("features", self.features or [""], COLUMNS),
            ("microphone_states", [str(self.microphone_states)], MICROPHONE_STATES),
            ("labels", [self.labels], RULES),
            ("smoothing", [self.smoothing] if isinstance(self.smoothing, str) else [], POLICIES),
        ):
            if unknown := [value for value in values if value not in known]:
                raise InputError(f"{name} must be {' or '.join(known)}, not {quoted(unknown[0])}")
        if not 2 <= len(self.minimum) <= 4 or not all(0 < time <= 2 for time in self.minimum):
            raise InputError("minimum must hold two to four durations, of up to 2 s")
        if not 0 <= self.own_weight <= 1 or (self.joint and not 1 <= self.joint[0] <= self.joint[1]):
            raise InputError("own_weight must be from 0 to 1, and joint two rising numbers from 1")
        if not self.joint and (self.own_weight or str(self.microphone_states) != "2"):
            raise InputError("the recording's own model and more than two microphone states need joint decoding")

    @cached_property
    def _mixtures(self) -> Mixtures:
        return self.mixtures or shipped_model("mixtures", Mixtures)

    def find(self, recording: Recording) -> list[Activity]:
        step = self._mixtures.transitions.step
        found = features(recording, step)
        groups = [found] if self.joint else [Features(track[None]) for track in found.values]
        smooth = POLICIES[self.smoothing] if isinstance(self.smoothing, str) else self.smoothing
        activities = []
        for row in np.vstack([self._decode(group, step) for group in groups]):
            laughs = Spans.from_frames(row >= Behaviour.LAUGHTER, step)
            speech = smooth(Spans.from_frames(row == Behaviour.SPEECH, step)) - laughs
            activities.append(Activity(speech, laughs if len(self.minimum) > 2 else None))
        return activities

    def _decode(self, found: Features, step: float) -> NDArray[np.int8]:
        """[tracks, frames] behaviours."""
        minimum = tuple(max(1, round(time / step)) for time in self.minimum)
        joint = product(len(found.values), minimum, tuple(self.joint or (1, 1)), self._mixtures.transitions)
        path = decode(joint.topology, self._emissions(found, joint))
        return np.asarray(joint.behaviours[joint.topology.emitters[path]].T)

    def _emissions(self, found: Features, joint: Product) -> Iterator[Floats]:
        """Equation 11.18, and the own model's scores, added in the log domain."""
        tracks, frames, _ = found.values.shape
        speaks = joint.behaviours == Behaviour.SPEECH
        heard = np.where(
            joint.behaviours > 1, joint.behaviours + 2, 2 * speaks + (speaks.sum(axis=1)[:, None] > speaks)
        )
        unions, columns = self._unions(), [column for name in self.features for column in COLUMNS[name]]
        picks = np.equal.outer(heard, range(len(unions))).reshape(len(heard), -1).T.astype(np.float32)

        # The own model knows who is loud, but not whether they speak or laugh.
        loud, which = speaking_sets(joint.behaviours > 0)
        own = Gaussians.fit(found.energy.T, found.guesses(self.labels).T, loud) if self.own_weight else None
        size = max(16, _CELLS // max(len(joint.topology.initial), tracks * len(self._mixtures.weights)))
        for first in tracked("Detecting", range(0, frames, size), frames / size):
            values = found.values[:, first : first + size].swapaxes(0, 1)
            scores = self._mixtures.score(values, columns, unions).reshape(len(values), -1) @ picks
            if own is None:
                yield _SUPERVISED_WEIGHT * scores
            else:
                yield (1 - self.own_weight) * _SUPERVISED_WEIGHT * scores + self.own_weight * own.score(values[..., 0])[
                    :, which
                ]

    def _unions(self) -> list[list[int]]:
        """The classes whose mixtures together model each of the classes."""
        far, overlap = MICROPHONE_STATES[str(self.microphone_states)]
        laughs = [VOICED_LAUGH, UNVOICED_LAUGH]
        rest = laughs if len(self.minimum) == 2 else []
        silent = [[QUIET], [BLEED, *rest]] if far else [[QUIET, BLEED, *rest]] * 2
        speaking = [[ALONE], [OVERLAP]] if overlap else [[ALONE, OVERLAP]] * 2
        return [*silent, *speaking, *([[laugh] for laugh in laughs] if len(self.minimum) == 4 else [laughs])]
