"""What the models of one particular group of people share: a row for each person, found by name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError, listed
from turnscope.turntaking.base import Activity, Frames, TurnTakingModel


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GroupModel(TurnTakingModel):
    """A model whose parameters belong to named people."""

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


def speaker_names(talks: list[Frames]) -> tuple[str, ...]:
    """Return everyone who speaks in any of the conversations, sorted."""
    return tuple(sorted({name for frames in talks for name in frames.names}))


def transitions(frames: Frames, names: tuple[str, ...]) -> tuple[Activity, Activity]:
    """Return who of `names` speaks before each scored frame, and who speaks in it. Each is [frames, names].

    Raises:
        InputError: Someone speaks who is not among `names`.
    """
    strangers = [name for name in frames.names if name not in names]
    if strangers:
        group = listed(list(names)) or "nobody yet"
        raise InputError(f"this model is of {group}, and knows nothing of {listed(strangers)}")
    before, after = np.zeros((2, np.count_nonzero(frames.continues[1:]), len(names)), bool)
    columns = [names.index(name) for name in frames.names]
    before[:, columns] = frames.before.T
    after[:, columns] = frames.after.T
    return before, after


def distinct_rows(rows: Activity) -> tuple[Activity, NDArray[np.intp]]:
    """Return the distinct rows, and the index of each row among them.

    Each row is packed into one value, which sorts much faster than `np.unique` along an axis.
    """
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first_rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return rows[first_rows], inverse
