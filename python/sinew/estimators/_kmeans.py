"""k-means."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.utils.validation import validate_data

from . import _parameters as checked
from ._base import FLOATS, atomic, warn_unless_converged
from ._centers import CentersEstimator
from ._device import Array, native
from ._scaling import Scale, Scaling


class KMeans(ClusterMixin, CentersEstimator):
    """Lloyd's iteration from k-means++ starts.

    Parameters
    ----------
    n_clusters : int, default=8
    n_init : int, default=10
        The number of starts. The one that ends with the least inertia is kept.
    max_iter : int, default=300
        The limit of iterations for each start.
    init : array-like of shape (n_clusters, n_features), default=None
        Makes one run from these centers.
    scale : {"zscore", "minmax"}, (low, high) or None, default="zscore"
        None gives what scikit-learn's KMeans does.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    labels_ : ndarray of shape (n_samples,)
    inertia_ : float
        The sum of the squared distances to the centers, in scaled units.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        max_iter: int = 300,
        init: ArrayLike | None = None,
        scale: Scale = "zscore",
        random_state: checked.RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.init = init
        self.scale = scale
        self.random_state = random_state

    @atomic
    def fit(self, X: ArrayLike, y: object = None) -> "KMeans":
        """Finds the centers of the rows of X."""
        clusters = checked.count(self.n_clusters, "n_clusters")
        rows = validate_data(self, X, dtype=FLOATS)
        if len(rows) < clusters:
            raise ValueError(f"n_samples={len(rows)} is less than n_clusters={clusters}.")
        self._scaling = Scaling.of(self.scale, rows)
        self._centers, inertia, self.n_iter_, converged = native.kmeans(
            self._scaling.apply(rows),
            start=None if self.init is None else self._scaled_start(self.init, clusters),
            clusters=clusters,
            restarts=checked.count(self.n_init, "n_init"),
            most_iterations=checked.count(self.max_iter, "max_iter"),
            seed=checked.seed(self.random_state),
        )
        self.inertia_ = inertia * self._scaling.unit * self._scaling.unit
        self.labels_ = self._project(rows)[0]
        warn_unless_converged(converged, self.n_iter_)
        return self

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the inertia of X."""
        return -float(np.square(self._project(self._checked_rows(X))[1]).sum())

    def _scaled_centers(self) -> Array:
        return self._centers
