"""Viterbi decoding of speech and laughter, one track at a time or all together (Laskowski 2011, chapters 11 and 13)."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import Floats
from turnscope.acoustics.framing import Signal
from turnscope.core.chronogram import Behaviour
from turnscope.core.errors import InputError, quoted
from turnscope.core.progress import tracked
from turnscope.core.spans import Spans
from turnscope.detection.base import Activity, Detector, Recording
from turnscope.detection.hmm.features import COLUMNS, ENERGY, Features, extract_features
from turnscope.detection.hmm.gaussians import Gaussians, distinct_states
from turnscope.detection.hmm.labels import RULES
from turnscope.detection.hmm.mixtures import (
    ALONE,
    BLEED,
    OVERLAP,
    QUIET,
    UNVOICED_LAUGH,
    VOICED_LAUGH,
    Mixtures,
    speech_classes,
)
from turnscope.detection.hmm.smoothing import POLICIES, Smoothing
from turnscope.detection.hmm.topology import UNVOICED_LAUGHTER, JointTopology, build_joint_topology
from turnscope.engines.decoder import decode
from turnscope.models.registry import shipped_model


class _MicrophoneStates(NamedTuple):
    """Whether a microphone's model depends on others' speech while its wearer is silent, and while they speak."""

    separates_bleed: bool
    separates_overlap: bool


_MICROPHONE_STATES = {
    "2": _MicrophoneStates(separates_bleed=False, separates_overlap=False),  # equation 11.19
    "3": _MicrophoneStates(separates_bleed=True, separates_overlap=False),  # equation 11.20
    "3-overlap": _MicrophoneStates(separates_bleed=False, separates_overlap=True),  # equation 11.22
    "4": _MicrophoneStates(separates_bleed=True, separates_overlap=True),  # equation 11.21
}

_LONGEST_MINIMUM_SECONDS = 2
_ACOUSTIC_SCALE = 0.25
"""The mixtures' scores are scaled down, since the features are far from independent. Chosen on development scenes."""
_BLOCK_VALUES = 2**21
"""About how many scores or back pointers a block of frames may take."""
_MIN_BLOCK_FRAMES = 16


@dataclass(frozen=True, kw_only=True, eq=False)
class HMMDetector(Detector):
    """The hidden Markov model detectors of Laskowski (2011, chapters 11 and 13), for `detect(detector=...)`.

    The defaults are the thesis's best system, and the settings can give each stage of its Table 11.4.

    Raises:
        InputError: If a setting is unknown or out of range, or needs joint decoding while `joint` is None.

    Examples:
        >>> detector = ts.HMMDetector(joint=(2, 3), microphone_states=3, minimum=(0.3, 0.3))
        >>> talk = ts.detect(ts.demo().conversation.sources, detector=detector)
        >>> {name: round(spans.duration) for name, spans in talk.speech.items()}
        {'chair': 12, 'designer': 15, 'engineer': 13, 'tester': 9}
    """

    features: tuple[str, ...] = ("cepstra", "nled")
    """The features that the supervised mixtures see: any of `cepstra`, `nled`, `xmin` and `xave`."""
    joint: tuple[int, int] | None = (3, 3)
    """How many may speak at once, and how many may be speaking or just have stopped. None decodes each track alone."""
    minimum: tuple[float, ...] = (0.2, 0.2)
    """The shortest silence and talkspurt in seconds. A third duration adds laughter, and a fourth unvoiced laughter."""
    microphone_states: int | str = 2
    """2 for speech and silence. 3 also tells bleed from silence, `3-overlap` overlap from lone speech, and 4 both."""
    own_weight: float = 0.5
    """The weight, from 0 to 1, of a model of all tracks' energies that is fitted to the recording (section 11.9.3)."""
    labels: str = "xmin"
    """The rule that gives the initial labels for fitting that model: `xmin` or `xave`."""
    smoothing: str | Smoothing = "gapping"
    """What is done to the decoded speech: `gapping`, `padding`, `talkspurt`, `none`, or a `Smoothing`."""
    mixtures: Mixtures | None = None
    """Supervised models from `train_mixtures`. By default they are the shipped ones, whose frames are 0.1 s apart."""

    def __post_init__(self) -> None:
        for group in self.features or [""]:  # an empty choice is refused like an unknown one
            _check_choice("features", group, COLUMNS)
        _check_choice("microphone_states", str(self.microphone_states), _MICROPHONE_STATES)
        _check_choice("labels", self.labels, RULES)
        if isinstance(self.smoothing, str):
            _check_choice("smoothing", self.smoothing, POLICIES)

        durations_in_range = all(0 < seconds <= _LONGEST_MINIMUM_SECONDS for seconds in self.minimum)
        if not 2 <= len(self.minimum) <= 4 or not durations_in_range:
            raise InputError(f"minimum must hold two to four durations, of up to {_LONGEST_MINIMUM_SECONDS} s")
        if not 0 <= self.own_weight <= 1 or (self.joint and not 1 <= self.joint[0] <= self.joint[1]):
            raise InputError("own_weight must be from 0 to 1, and joint two rising numbers from 1")
        if not self.joint and (self.own_weight or str(self.microphone_states) != "2"):
            raise InputError("the recording's own model and more than two microphone states need joint decoding")

    @cached_property
    def _mixtures(self) -> Mixtures:
        return self.mixtures or shipped_model("mixtures", Mixtures)

    @property
    def _step(self) -> float:
        """The distance between frames in seconds."""
        return self._mixtures.transitions.step

    @property
    def _finds_laughter(self) -> bool:
        return len(self.minimum) > Behaviour.LAUGHTER

    def find(self, recording: Recording) -> list[Activity]:
        """Decode what the wearer of each kept track does."""
        measured = extract_features(recording, self._step)
        if self.joint:
            behaviours = self._decode(measured)
        else:
            behaviours = np.vstack([self._decode(Features(track[None])) for track in measured.values])
        return [self._activity(track) for track in behaviours]

    def _activity(self, behaviours: NDArray[np.int8]) -> Activity:
        """Turn one participant's decoded frames into smoothed spans."""
        smooth = POLICIES[self.smoothing] if isinstance(self.smoothing, str) else self.smoothing
        laughter = Spans.from_frames(behaviours >= Behaviour.LAUGHTER, self._step)
        speech = smooth(Spans.from_frames(behaviours == Behaviour.SPEECH, self._step)) - laughter
        return Activity(speech, laughter if self._finds_laughter else None)

    def _decode(self, measured: Features) -> NDArray[np.int8]:
        """The most likely [tracks, frames] behaviours of the tracks in `measured`, decoded together."""
        minimum_frames = tuple(max(1, round(seconds / self._step)) for seconds in self.minimum)
        limits = tuple(self.joint or (1, 1))
        joint = build_joint_topology(len(measured.values), minimum_frames, limits, self._mixtures.transitions)
        path = decode(joint.topology, self._emissions(measured, joint))
        return np.asarray(joint.behaviours[joint.topology.emitters[path]].T)

    def _emissions(self, measured: Features, joint: JointTopology) -> Iterator[Floats]:
        """Yield blocks of [frames, emitters] log likelihoods.

        They are the sum over microphones of the mixtures' scores (equation 11.18), interpolated with the scores of the
        unsupervised model that is fitted to this recording (section 11.9.3).
        """
        tracks, frames, _ = measured.values.shape
        columns = [column for group in self.features for column in COLUMNS[group]]
        unions = self._class_unions()
        selection = _class_selection(joint.behaviours, len(unions))

        # The unsupervised model knows who vocalises, but not whether they speak or laugh.
        states, state_of_emitter = distinct_states(joint.behaviours > 0)
        unsupervised = None
        if self.own_weight:
            unsupervised = Gaussians.fit(measured.energy.T, measured.initial_labels(self.labels).T, states)

        values_per_frame = max(len(joint.topology.initial), tracks * len(self._mixtures.weights))
        block_frames = max(_MIN_BLOCK_FRAMES, _BLOCK_VALUES // values_per_frame)
        for first in tracked("Detecting", range(0, frames, block_frames), frames / block_frames):
            block = measured.values[:, first : first + block_frames].swapaxes(0, 1)
            class_scores = self._mixtures.score(block, columns, unions)
            supervised_scores = class_scores.reshape(len(block), -1) @ selection
            if unsupervised is None:
                yield _ACOUSTIC_SCALE * supervised_scores
            else:
                unsupervised_scores = unsupervised.score(block[..., ENERGY])[:, state_of_emitter]
                supervised_weight = (1 - self.own_weight) * _ACOUSTIC_SCALE
                yield supervised_weight * supervised_scores + self.own_weight * unsupervised_scores

    def _class_unions(self) -> list[list[int]]:
        """For each class in order, the classes whose components model it. Those not told apart share one union."""
        microphone = _MICROPHONE_STATES[str(self.microphone_states)]
        laughs = [VOICED_LAUGH, UNVOICED_LAUGH]
        # Without a behaviour of its own, laughter is one more sound that is not the wearer's speech.
        bleed = [BLEED] if self._finds_laughter else [BLEED, *laughs]

        silent = [[QUIET], bleed] if microphone.separates_bleed else [[QUIET, *bleed], [QUIET, *bleed]]
        speaking = [[ALONE], [OVERLAP]] if microphone.separates_overlap else [[ALONE, OVERLAP], [ALONE, OVERLAP]]
        laughing = [[VOICED_LAUGH], [UNVOICED_LAUGH]] if len(self.minimum) > UNVOICED_LAUGHTER else [laughs]
        return [*silent, *speaking, *laughing]


def _check_choice(setting: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise InputError(f"{setting} must be {' or '.join(known)}, not {quoted(value)}")


def _class_selection(behaviours: NDArray[np.int8], class_count: int) -> Signal:
    """The [tracks * classes, emitters] matrix of zeros and ones that picks each track's class in each emitter.

    Multiplying by it sums the microphones' scores for every emitter at once.
    """
    classes = speech_classes(behaviours == Behaviour.SPEECH)
    classes[behaviours == Behaviour.LAUGHTER] = VOICED_LAUGH
    classes[behaviours == UNVOICED_LAUGHTER] = UNVOICED_LAUGH
    one_hot = np.equal.outer(classes, range(class_count))
    return np.asarray(one_hot.reshape(len(classes), -1).T, np.float32)
