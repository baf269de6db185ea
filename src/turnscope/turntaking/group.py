"""What the models of one particular group of people share: a row for each person, found by name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError, listed
from turnscope.turntaking.base import Activity, Frames, TurnTakingModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupModel(TurnTakingModel):
    names: tuple[str, ...] = ()
    """The people that it was fitted to. Anyone missing from a conversation is silent in it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.names)) < len(self.names):
            raise InputError("the model has two people of one name")

    def sample_names(self, participants: int) -> tuple[str, ...]:
        if participants != len(self.names):
            raise InputError(f"this model is of {len(self.names)} particular people, and cannot sample {participants}")
        return self.names


def everyone(talks: list[Frames]) -> tuple[str, ...]:
    return tuple(sorted({name for frames in talks for name in frames.names}))


def transitions(frames: Frames, names: tuple[str, ...]) -> tuple[Activity, Activity]:
    """Who of `names` speaks before and in each scored frame: [frames, names] each."""
    if strangers := [name for name in frames.names if name not in names]:
        raise InputError(
            f"this model is of {listed(list(names)) or 'nobody yet'}, and knows nothing of {listed(strangers)}"
        )
    before, after = np.zeros((2, np.count_nonzero(frames.continues[1:]), len(names)), bool)
    columns = [names.index(name) for name in frames.names]
    before[:, columns], after[:, columns] = frames.before.T, frames.after.T
    return before, after


def distinct_rows(rows: Activity) -> tuple[Activity, NDArray[np.intp]]:
    """The distinct rows, and which of them each row is."""
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return rows[first], which
