"""What k-means and the maps share: each learns some centers, and finds a row's nearest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from ._base import Estimator
from ._device import Array, native, piece_length, pieces

# Bounds the memory that a piece of rows takes beside the user's table.
_MAX_PIECE_VALUES = 2**24


class CentersEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @property
    def cluster_centers_(self) -> Array:
        """A center a row, in the data's units."""
        check_is_fitted(self)
        return self._scaling.invert(self._scaled_centers())

    def predict(self, X: ArrayLike) -> Array:
        """The number of each row's nearest center."""
        return self._project(self._checked_rows(X))[0]

    def transform(self, X: ArrayLike) -> Array:
        """The distance from each row to each center, in scaled units."""
        X = self._checked_rows(X)
        centers = self._scaled_centers()
        distances = [native.distances(centers, rows) for rows in self._scaled_pieces(X, centers)]
        return self._scaling.lengths(np.concatenate(distances))

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _scaled_centers(self) -> Array:
        raise NotImplementedError

    def _scaled_start(self, init: Any, count: int) -> Array:
        """The parameter `init`, which must have `count` centers."""
        start = check_array(init, dtype=np.float64, input_name="init")
        expected = (count, self.n_features_in_)
        if start.shape != expected:
            raise ValueError(f"init must have the shape {expected}, not {start.shape}.")
        return self._scaling.apply(start)

    def _scaled_pieces(self, X: Array, centers: Array) -> Iterator[Array]:
        length = piece_length(centers.size, _MAX_PIECE_VALUES // max(centers.shape))
        return map(self._scaling.apply, pieces(X, length))

    def _project(self, X: Array) -> tuple[Array, Array]:
        """Each row's nearest center, and its distance from that."""
        centers = self._scaled_centers()
        found = (native.project(centers, rows) for rows in self._scaled_pieces(X, centers))
        nearest, distances = map(np.concatenate, zip(*found, strict=True))
        return nearest, self._scaling.lengths(distances.astype(np.float64))
