"""Turn-taking models by name, by file, or unfitted by kind."""

from functools import cache
from os import PathLike
from typing import Any

from turnscope.core.errors import InputError, quoted
from turnscope.models.registry import TURN_TAKING, find_model, model_class
from turnscope.turntaking.base import TurnTakingModel

DEFAULT = "neural"
NAMES = (*TURN_TAKING.shipped, "oracle")
"""The models that can be asked for by name."""

type ModelLike = str | PathLike[str] | TurnTakingModel


def turn_taking_model(model: ModelLike = DEFAULT) -> TurnTakingModel:
    """Open a shipped or a saved turn-taking model.

    Args:
        model: One of the names `neural`, `independent`, `do`, `edo`, `gedo`, `ising`, `ngram` and `oracle`, or the
            path of a file that `save` wrote. A model is returned as it is.

    Returns:
        A model with the methods `fit`, `score`, `sample` and `save`.

    Raises:
        InputError: There is no such name or file, or the file is damaged or holds another kind of model.

    Examples:
        >>> ts.turn_taking_model("edo")
        EDO(step=0.1, bridge=0.2, ceiling=4)
        >>> ts.EDO(ceiling=2).fit([ts.simulate(3, 60, seed=0)]).save("mine.npz")
        >>> ts.turn_taking_model("mine.npz")
        EDO(step=0.1, bridge=0.2, ceiling=2)
    """
    return find_model(model, TURN_TAKING, TurnTakingModel, presets={"oracle": _oracle})


@cache
def _oracle() -> TurnTakingModel:
    """The oracle has no file. Like the shipped models it is made once, since `perplexity` knows them by identity."""
    return model_class("oracle", TurnTakingModel)()


def unfitted_model(kind: str, settings: dict[str, Any]) -> TurnTakingModel:
    """Make the model that `train turn-taking` starts from, with the settings given as its options."""
    if kind == "oracle":
        raise InputError("the oracle is fitted to whatever it scores, so there is nothing to train")
    if kind not in TURN_TAKING.kinds:
        raise InputError(f"{quoted(kind)} is no kind of turn-taking model; there are {', '.join(TURN_TAKING.kinds)}")
    model_type = model_class(kind, TurnTakingModel)
    for name in settings:
        if name not in model_type.setting_names():
            raise InputError(f"a model of kind {kind} has no setting --{name}")
    return model_type(**settings)
