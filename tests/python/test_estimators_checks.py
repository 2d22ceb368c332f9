"""scikit-learn's own checks. Their many shapes of table build many kernels."""

import pytest
from sklearn.utils import estimator_checks

from sinew import estimators

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:.* pixels make no square"),
]


DEFAULTS = [getattr(estimators, name)() for name in estimators.__all__]
VARIANTS = [
    estimators.SOM(4, 5, online=True, scale=None),
    estimators.MRDCA(metric="precomputed", n_init=3),
]


def expected_failures(estimator):
    if getattr(estimator, "metric", None) == "precomputed":
        return {"check_clustering": "It ignores the pairwise tag, and gives a table."}
    return {}


@estimator_checks.parametrize_with_checks(
    DEFAULTS + VARIANTS, expected_failed_checks=expected_failures
)
def test_scikit_learn_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", DEFAULTS, ids=repr)
def test_the_columns_of_frames(estimator):
    name = type(estimator).__name__
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)
    if hasattr(estimator, "transform"):
        estimator_checks.check_get_feature_names_out_error(name, estimator)
        estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)
