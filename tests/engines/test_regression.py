import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from turnscope.engines.regression import log_bernoulli, logistic_regression, sigmoid, softmax


def test_extreme_logits_do_not_overflow():
    logits = np.array([-1e4, 0, 1e4])
    assert sigmoid(logits).tolist() == [0, 0.5, 1]
    assert softmax(logits).tolist() == [0, 0, 1]
    assert log_bernoulli(logits, np.ones(3, bool)) == pytest.approx([-1e4, np.log(0.5), 0])


def test_logistic_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(200, 3))
    outcomes = inputs @ [2, -1, 0] > rng.logistic(size=200)
    ours = logistic_regression(inputs, outcomes.astype(float), np.ones(200), np.zeros(3), precision=4)
    theirs = LogisticRegression(alpha=4, fit_intercept=False, tol=1e-10).fit(inputs, outcomes)
    assert ours == pytest.approx(theirs.coef_[0], abs=1e-5)
