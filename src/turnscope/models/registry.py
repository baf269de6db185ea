"""Every kind of model, every shipped model, and the one way to find either by name or by file.

Classes are named as text and imported on first use, so that a command loads only the models that it runs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

from turnscope.core.errors import InputError, quoted
from turnscope.io.files import errors_in
from turnscope.models import modelfile
from turnscope.models.base import Model

SHIPPED_FOLDER = Path(__file__).parents[1] / "data" / "models"
_LONGEST_SHOWN_PATH = 200


@dataclass(frozen=True)
class Family:
    """Models that can stand in for each other."""

    noun: str
    """What messages call one of them."""
    kinds: Mapping[str, str]
    """For each kind that a model file can state, its class as `module:name` below `turnscope`."""
    shipped: Mapping[str, str] = field(default_factory=dict)
    """For each name that users can give, the stem of its file in `SHIPPED_FOLDER`."""
    advice: str = ""
    """How to get one, for a user who gave a model of another family."""


TURN_TAKING = Family(
    noun="turn-taking model",
    kinds={
        "neural": "turntaking.neural.model:Neural",
        "independent": "turntaking.markov.independent:Independent",
        "direct": "turntaking.markov.direct:Direct",
        "do": "turntaking.markov.edo:DO",
        "edo": "turntaking.markov.edo:EDO",
        "gedo": "turntaking.markov.gedo:GeneralisedEDO",
        "ising": "turntaking.markov.ising:Ising",
        "ngram": "turntaking.markov.ngram:NGram",
        "oracle": "turntaking.markov.oracle:Oracle",
    },
    shipped={name: name for name in ("neural", "independent", "do", "edo", "gedo", "ising", "ngram")},
    advice="make one with 'train turn-taking'",
)
DETECTORS = Family(
    noun="detector",
    kinds={
        "detection-neural": "detection.neural:NeuralDetector",
        "detection-mixtures": "detection.hmm.mixtures:Mixtures",
    },
    shipped={"neural": "detector"},
    advice="make one with 'train laughter'",
)
LABELLERS = Family(
    noun="labeller of talk or people",
    kinds={
        "acts-neural": "labelling.talk.acts:DialogActLabeller",
        "humour-neural": "labelling.talk.humour:HumourLabeller",
        "hotspots-neural": "labelling.talk.hotspots:HotSpotLabeller",
        "valence-regression": "labelling.talk.valence:ValenceLabeller",
        "acts-hmm": "labelling.thesis.recogniser:DialogActHMM",
        "hotspots-svm": "labelling.thesis.hotspots:HotSpotSVM",
        "conversation-discriminant": "labelling.people.conversations:ConversationDiscriminant",
        "conversation-overlap": "labelling.people.overlap_classifier:OverlapClassifier",
        "participants-discriminant": "labelling.people.participants:ParticipantDiscriminant",
        "participants-behaviour": "labelling.people.behaviour_classifier:BehaviourClassifier",
        "identity-ngram": "labelling.people.ngram_identifier:NGramIdentifier",
    },
    shipped={name: name for name in ("acts", "humour", "hotspots", "leader")},
    advice="make one with 'train' and a labels file",
)
SPEAKER_CHANGE = Family(
    noun="speaker-change model",
    kinds={"speaker-change": "prediction.speaker_change:SpeakerChange"},
    advice="make one with 'train speaker-change'",
)
_BUILT_IN = Family(
    noun="built-in model",
    kinds={
        "next-speaker": "prediction.timing:NextSpeakerNetwork",
        "live-detector": "live.streaming_detector:StreamingNetwork",
        "human-reference": "turntaking.likeness:HumanReference",
    },
)
_KINDS = {
    kind: place
    for family in (TURN_TAKING, DETECTORS, LABELLERS, SPEAKER_CHANGE, _BUILT_IN)
    for kind, place in family.kinds.items()
}


def model_class[M: Model](kind: str, base: type[M]) -> type[M]:
    """The class of a kind of model, which derives from `base`."""
    found: type[M] = resolve_name(f"turnscope.{_KINDS[kind]}")
    assert issubclass(found, base)
    return found


def find_model[M: Model](
    model: str | PathLike[str] | M,
    family: Family,
    base: type[M],
    presets: Mapping[str, Callable[[], M]] | None = None,
) -> M:
    """The model itself, the one of that name, or the one in that file.

    A name goes before a file that is called the same, and its letter case makes no difference.

    Args:
        model: A model, a name or a path.
        family: The models that would do.
        base: The class that they all derive from.
        presets: Further names, for models that are made and not read.
    """
    if not isinstance(model, str | PathLike):
        if not isinstance(model, base):
            raise InputError(f"{model!r} is no {family.noun}")
        return model
    presets = presets or {}
    name = model.lower() if isinstance(model, str) else ""
    if name in presets:
        return presets[name]()
    if name in family.shipped:
        return shipped_model(family.shipped[name], base)
    names = [*family.shipped, *presets]
    if names and not Path(model).exists():
        shown = quoted(str(model), _LONGEST_SHOWN_PATH)
        raise InputError(f"the model {shown} is neither a file nor one of {', '.join(names)}")
    return _read_users_model(Path(model), family, base)


def shipped_model[M: Model](stem: str, base: type[M]) -> M:
    """The model in one of turnscope's own files. Each is read once."""
    model = _read_shipped_model(stem)
    assert isinstance(model, base)
    return model


@cache
def _read_shipped_model(stem: str) -> Model:
    header, arrays = modelfile.read(SHIPPED_FOLDER / f"{stem}.npz")
    model: Model = resolve_name(f"turnscope.{_KINDS[header.kind]}").restore(header.settings, arrays)
    return model


def _read_users_model[M: Model](path: Path, family: Family, base: type[M]) -> M:
    header, arrays = modelfile.read(path)
    with errors_in(path):
        if header.kind not in family.kinds:
            raise InputError(f"holds a model of kind {quoted(header.kind)}, which is no {family.noun}; {family.advice}")
        model = model_class(header.kind, base).restore(header.settings, arrays)
        model.check()
    return model
