"""Cross-validation in which examples that belong together, such as those of one recording, are held out together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple


class Fold[Example](NamedTuple):
    """One split of the examples."""

    training: list[Example]
    held_out: list[Example]


def group_folds[Example](groups: Sequence[Sequence[Example]], count: int) -> Iterator[Fold[Example]]:
    """Yield `count` folds, or one for each group if there are fewer.

    Fold `n` holds out groups `n`, `n + count`, `n + 2 * count` and so on, and trains on the others.
    """
    count = min(count, len(groups))
    for fold in range(count):
        training_groups = [group for number, group in enumerate(groups) if number % count != fold]
        training = [example for group in training_groups for example in group]
        held_out = [example for group in groups[fold::count] for example in group]
        yield Fold(training, held_out)


def cross_validate[Example, Fitted, Score](
    fit: Callable[[list[Example]], Fitted],
    score: Callable[[Fitted, Example], Score],
    folds: Iterable[Fold[Example]],
) -> list[tuple[Example, Score]]:
    """Return each held-out example, with its score from a model that was fitted to the rest of its fold."""
    scored = []
    for fold in folds:
        model = fit(fold.training)
        scored += [(example, score(model, example)) for example in fold.held_out]
    return scored
