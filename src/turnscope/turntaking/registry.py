"""Turn-taking models by name, by file, or unfitted by kind."""

from os import PathLike
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.models.registry import TURN_TAKING, find_model, model_class
from turnscope.turntaking.base import TurnTakingModel

DEFAULT = "neural"
NAMES = (*TURN_TAKING.shipped, "oracle")

type ModelLike = str | PathLike[str] | TurnTakingModel


def turn_taking_model(model: ModelLike = DEFAULT) -> TurnTakingModel:
    """The shipped model of that name, or the one in that file."""
    presets = {"oracle": lambda: model_class("oracle", TurnTakingModel)()}
    return find_model(model, TURN_TAKING, TurnTakingModel, presets)


def unfitted_model(kind: str, settings: dict[str, Any]) -> TurnTakingModel:
    """What `train turn-taking` starts from."""
    if kind == "oracle":
        raise InputError("the oracle is fitted to whatever it scores, so there is nothing to train")
    if kind not in TURN_TAKING.kinds:
        raise InputError(f"{quoted(kind)} is no kind of turn-taking model; there are {', '.join(TURN_TAKING.kinds)}")
    chosen = model_class(kind, TurnTakingModel)
    foreign = [name for name in settings if name not in chosen.setting_names()]
    if foreign:
        raise InputError(f"a model of kind {kind} has no setting --{foreign[0]}")
    return chosen(**settings)
