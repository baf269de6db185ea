"""Finding a turn-taking model by name or by file."""

from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.io import modelfile
from turnscope.io.files import naming
from turnscope.turntaking.base import TurnTakingModel

DEFAULT = "neural"
NAMES = ("neural", "independent", "do", "edo", "gedo", "ising", "ngram", "oracle")

ModelLike = str | PathLike[str] | TurnTakingModel

KINDS = {
    "neural": "neural.model.Neural",
    "independent": "independent.Independent",
    "direct": "direct.Direct",
    "do": "edo.DO",
    "edo": "edo.EDO",
    "gedo": "gedo.GeneralisedEDO",
    "ising": "ising.Ising",
    "ngram": "ngram.NGram",
    "oracle": "oracle.Oracle",
}


def model_class(kind: str) -> type[TurnTakingModel]:
    if kind not in KINDS:
        raise InputError(f"{quoted(kind)} is no kind of turn-taking model; there are {', '.join(KINDS)}")
    module, _, name = KINDS[kind].rpartition(".")
    found: type[TurnTakingModel] = getattr(import_module(f"turnscope.turntaking.{module}"), name)
    return found


def unfitted_model(kind: str, settings: dict[str, Any]) -> TurnTakingModel:
    if kind == "oracle":
        raise InputError("the oracle is fitted to whatever it scores, so there is nothing to train")
    if foreign := [name for name in settings if name not in model_class(kind).setting_names()]:
        raise InputError(f"a model of kind {kind} has no setting --{foreign[0]}")
    return model_class(kind)(**settings)


def turn_taking_model(model: ModelLike = DEFAULT) -> TurnTakingModel:
    """The shipped model of that name, or the one in that file."""
    if isinstance(model, TurnTakingModel):
        return model
    if isinstance(model, str) and model.lower() in NAMES:
        return shipped(model.lower())
    if not Path(model).exists():
        raise InputError(f"the model {quoted(str(model), 200)} is neither a file nor one of {', '.join(NAMES)}")
    return _read(Path(model))


@cache
def shipped(name: str) -> TurnTakingModel:
    return model_class(name)() if name == "oracle" else _read(modelfile.SHIPPED / f"{name}.npz")


def _read(path: Path) -> TurnTakingModel:
    header, arrays = modelfile.read(path)
    with naming(path):
        return model_class(header.kind).restore(header.settings, arrays)
