"""MRDCA-RWL."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_non_negative, validate_data

from . import _parameters as checked
from ._base import FLOATS, Estimator, atomic, warn_unless_converged
from ._device import Array, native, piece_length, pieces
from ._scaling import Scaling

_MAX_PIECE_ROWS = 2**18


def _takes_tables(estimator: "MRDCA") -> bool:
    return estimator.metric != "precomputed"


class MRDCA(ClusterMixin, Estimator):
    """Clusters objects around medoids, and learns how much each view matters to each cluster.

    Parameters
    ----------
    n_clusters : int, default=2
    n_medoids : int, default=1
        For each cluster.
    views : list of lists of column numbers or names, default=None
        A view is the Euclidean distance in its columns, over its dispersion. With None, each
        column is one.
    metric : {"euclidean", "precomputed"}, default="euclidean"
        With "precomputed", X holds dissimilarities in the shape (n_samples, n_samples) or
        (n_samples, n_samples, n_views), and there is no `predict` or `score`.
    n_init : int, default=100
        The number of starts. The one that ends with the least criterion is kept.
    max_iter : int, default=300
        The limit of iterations for each start.
    init : array-like of shape (n_clusters, n_medoids), default=None
        Makes one run from the rows with these numbers.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    medoid_indices_ : ndarray of shape (n_clusters, n_medoids)
    views_ : list of lists of int
        The columns of each view of a table. A view in which all rows are alike is left out.
    weights_ : ndarray of shape (n_clusters, n_views)
        Those of one cluster multiply to 1.
    criterion_ : float
        The weighted dissimilarities of all objects to their medoids.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_medoids: int = 1,
        views: Sequence[Sequence[int | str]] | None = None,
        metric: Literal["euclidean", "precomputed"] = "euclidean",
        n_init: int = 100,
        max_iter: int = 300,
        init: ArrayLike | None = None,
        random_state: checked.RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_medoids = n_medoids
        self.views = views
        self.metric = metric
        self.n_init = n_init
        self.max_iter = max_iter
        self.init = init
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = not _takes_tables(self)
        return tags

    @atomic
    def fit(self, X: ArrayLike, y: object = None) -> "MRDCA":
        """Finds the medoids and the weights."""
        checked.choice(self.metric, "metric", ("euclidean", "precomputed"))
        is_table = _takes_tables(self)
        data = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2, allow_nd=not is_table)
        shape = (
            checked.count(self.n_clusters, "n_clusters"),
            checked.count(self.n_medoids, "n_medoids"),
        )
        medoids, self.weights_, self.labels_, criterion, self.n_iter_, converged = native.mrdca(
            self._views_of_table(data) if is_table else self._views_of_matrices(data),
            start=None if self.init is None else self._start(shape),
            clusters=shape[0],
            medoids=shape[1],
            restarts=checked.count(self.n_init, "n_init"),
            most_iterations=checked.count(self.max_iter, "max_iter"),
            seed=checked.seed(self.random_state),
        )
        self.medoid_indices_ = medoids
        self.criterion_ = criterion * self._scaling.unit
        if is_table:
            self._medoids = self._side_by_side(data[medoids.ravel()])
        warn_unless_converged(converged, self.n_iter_)
        return self

    @available_if(_takes_tables)
    def predict(self, X: ArrayLike) -> Array:
        """The cluster to whose medoids each row has the least weighted dissimilarity."""
        return self._assign(X)[0]

    @available_if(_takes_tables)
    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the criterion of X."""
        return -float(self._assign(X)[1].sum(dtype=np.float64))

    def _start(self, shape: tuple[int, int]) -> Array:
        start = np.asarray(self.init)
        if start.dtype.kind not in "iu" or start.size != shape[0] * shape[1]:
            raise ValueError(f"init must have {shape[0]} x {shape[1]} row numbers: {self.init!r}.")
        return start.astype(np.int64).reshape(shape)

    def _views_of_matrices(self, X: Array) -> "native.Dissimilarities":
        if self.views is not None:
            raise ValueError("views groups a table's columns, and metric is 'precomputed'.")
        if X.ndim > 3 or X.shape[0] != X.shape[1] or X.size == 0:
            raise ValueError(
                "Precomputed dissimilarities must be square, in the shape (n_samples, n_samples) "
                f"or (n_samples, n_samples, n_views), not {X.shape}."
            )
        check_non_negative(X, "MRDCA")
        self.views_: list[list[int]] = []
        matrices = np.moveaxis(np.atleast_3d(X), -1, 0)
        self._scaling = Scaling.keeping_shape(np.array([[0], [X.max()]]))
        scaled = self._scaling.apply(matrices.reshape(-1, 1))
        return native.Dissimilarities.of_matrices(scaled.reshape(matrices.shape))

    def _views_of_table(self, X: Array) -> "native.Dissimilarities":
        views = self._column_numbers()
        # A view is divided by its dispersion, so each may have a unit of its own.
        scalings = [Scaling.keeping_shape(X[:, view]) for view in views]
        self._scaling = Scaling(
            np.concatenate([each.offset for each in scalings]),
            np.concatenate([each.span for each in scalings]),
        )
        self._columns = list(chain.from_iterable(views))
        place = count()
        groups = [[next(place) for _ in view] for view in views]
        measured = native.Dissimilarities.of_table(self._side_by_side(X), groups)
        self._groups, self._view_scales = measured.groups(), measured.scales()
        self.views_ = [[self._columns[place] for place in group] for group in self._groups]
        return measured

    def _side_by_side(self, X: Array) -> Array:
        """The scaled columns of one view after another."""
        return self._scaling.apply(X[:, self._columns])

    def _column_numbers(self) -> list[list[int]]:
        if self.views is None:
            return [[column] for column in range(self.n_features_in_)]
        if not _is_list(self.views) or not all(map(_is_list, self.views)):
            raise ValueError(f"views must be a list of lists of columns, not {self.views!r}.")
        return [[self._column_number(column) for column in view] for view in self.views]

    def _column_number(self, column: Any) -> int:
        names = list(getattr(self, "feature_names_in_", []))
        if isinstance(column, Integral) and 0 <= int(column) < self.n_features_in_:
            return int(column)
        if isinstance(column, str) and column in names:
            return names.index(column)
        raise ValueError(f"views: X has no column {column!r} among its {self.n_features_in_}.")

    def _assign(self, X: ArrayLike) -> tuple[Array, Array]:
        """Each row's cluster, and its term of the criterion."""
        table = self._checked_rows(X)
        if not self.views_:
            raise ValueError("This MRDCA was fitted to matrices, so it cannot measure new rows.")
        medoids = np.arange(len(self._medoids)).reshape(self.medoid_indices_.shape)

        def assign(rows: Array) -> Iterable[Array]:
            joined = np.concatenate([self._medoids, self._side_by_side(rows)])
            found = native.mrdca_assign(
                joined, self._groups, self._view_scales, medoids, self.weights_
            )
            return [each[medoids.size :] for each in found]

        found = map(assign, pieces(table, piece_length(self._medoids.size, _MAX_PIECE_ROWS)))
        labels, costs = map(np.concatenate, zip(*found, strict=True))
        return labels, costs


def _is_list(value: Any) -> bool:
    """Whether `value` has items, and is not a string."""
    return hasattr(value, "__len__") and not isinstance(value, str) and len(value) > 0
