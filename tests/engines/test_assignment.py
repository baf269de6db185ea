import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from turnscope.engines.assignment import assign


@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(-9, 9)))
def test_the_assignment_is_one_to_one_and_optimal(gains):
    pairs = assign(gains.astype(float))
    rows, columns = zip(*pairs, strict=True)
    assert len(pairs) == len(set(rows)) == len(set(columns)) == min(gains.shape)

    wide = gains if gains.shape[0] <= gains.shape[1] else gains.T
    choices = itertools.permutations(range(wide.shape[1]), len(wide))
    best = max(wide[range(len(wide)), list(choice)].sum() for choice in choices)
    assert sum(gains[pair] for pair in pairs) == best
