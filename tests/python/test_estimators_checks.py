"""scikit-learn's own checks. Their many shapes of table build many kernels."""

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from sinew import estimators

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:.* pixels make no square"),
]


@parametrize_with_checks([getattr(estimators, name)() for name in estimators.__all__])
def test_scikit_learn_check(estimator, check):
    check(estimator)
