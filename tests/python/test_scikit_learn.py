"""scikit-learn's own estimators, on Sinew's arrays and on NumPy's."""

import numpy as np
import pytest
from sklearn import clone, config_context
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler
from support import assert_same, random

import sinew as sw

# One component has too few points for a covariance, so the result depends on `reg_covar`. That is
# added through a view.
MIXTURE = GaussianMixture(3, init_params="random", reg_covar=0.01, random_state=0)
CASES = [
    (StandardScaler(), ["mean_", "scale_"], "transform"),
    (Ridge(solver="svd"), ["coef_", "intercept_"], "predict"),
    (PCA(2, svd_solver="full"), ["components_", "explained_variance_"], "transform"),
    (LinearDiscriminantAnalysis(), ["coef_", "means_"], "predict_proba"),
    (MIXTURE, ["covariances_"], "score_samples"),
]


@pytest.mark.parametrize("dtype", [np.float64, pytest.param(np.float32, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("model", "attributes", "method"), CASES, ids=lambda each: str(each)[:12])
def test_results_agree(model, attributes, method, dtype):
    y = np.arange(60) % 3
    x = random(60, 4, dtype=dtype) + 2 * random(3, 4, dtype=dtype)[y]
    tolerance = 1e-9 if dtype == np.float64 else 1e-3
    expected = clone(model).fit(x, y)
    with config_context(array_api_dispatch=True):
        found = clone(model).fit(sw.asarray(x), sw.asarray(y))
        result = getattr(found, method)(sw.asarray(x))
    assert_same(result, getattr(expected, method)(x), tolerance)
    for name in attributes:
        np.testing.assert_allclose(
            getattr(found, name), getattr(expected, name), tolerance, tolerance
        )
