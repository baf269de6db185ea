from hypothesis import given
from hypothesis import strategies as st

from turnscope.engines.crossvalidation import Fold, cross_validate, group_folds


def test_groups_are_held_out_in_rotation():
    folds = list(group_folds([["a1", "a2"], ["b"], ["c"]], 2))
    assert folds == [Fold(["b"], ["a1", "a2", "c"]), Fold(["a1", "a2", "c"], ["b"])]


@given(st.lists(st.integers(1, 4), max_size=9), st.integers(1, 12))
def test_each_example_is_held_out_once_and_never_with_its_group_in_training(sizes, count):
    groups = [[(group, number) for number in range(size)] for group, size in enumerate(sizes)]
    examples = [example for group in groups for example in group]
    folds = list(group_folds(groups, count))
    assert len(folds) == min(count, len(groups))
    assert sorted(example for fold in folds for example in fold.held_out) == examples
    for training, held_out in folds:
        assert sorted(training + held_out) == examples
        assert {group for group, _ in training}.isdisjoint(group for group, _ in held_out)


def test_each_example_is_scored_by_one_model_of_the_rest_of_its_fold():
    fitted = []

    def fit(training):
        fitted.append(training)
        return sum(training)

    scores = cross_validate(fit, lambda total, example: total - example, group_folds([[1, 2], [10], [100]], 3))
    assert fitted == [[10, 100], [1, 2, 100], [1, 2, 10]]
    assert scores == [(1, 109), (2, 108), (10, 93), (100, -87)]
