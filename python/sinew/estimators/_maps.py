"""What the two self-organising maps share."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from . import _parameters as checked
from ._centers import CentersEstimator
from ._device import Array, native, piece_length, pieces

# A GPU takes about 10 ms for this many steps of a small map, while the host scales the next rows.
_MAX_PIECE_STEPS = 2**14


class Map(CentersEstimator):
    """The centers are units on a grid: unit k is in row k // cols and column k % cols."""

    _options: dict[str, Any]
    """The arguments of the C++ class, as they were when training started."""

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance to the nearest unit, over the square root of the number of features."""
        distances = self._project(self._checked_rows(X))[1]
        return float(distances.mean()) / math.sqrt(self.n_features_in_)

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose two nearest units are not neighbours, diagonals included."""
        table = self._checked_rows(X)
        units = self._scaled_centers()
        faults = sum(
            native.topographic_error(units, self._options["cols"], rows) * len(rows)
            for rows in self._scaled_pieces(table, units)
        )
        return faults / len(table)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the quantization error."""
        return -self.quantization_error(X)

    def u_matrix(self) -> Array:
        """Each unit's mean distance to its neighbours, in the shape of the grid."""
        check_is_fitted(self)
        return self._scaling.lengths(native.u_matrix(self._scaled_centers(), self._options["cols"]))

    def _settings(self) -> dict[str, Any]:
        """The parameters that the C++ class takes, checked."""
        return {
            "rows": checked.count(self.rows, "rows"),
            "cols": checked.count(self.cols, "cols"),
            "initial_rate": checked.share(self.initial_rate, "initial_rate"),
            "final_rate": checked.share(self.final_rate, "final_rate"),
            "initial_radius": checked.share(self.initial_radius, "initial_radius"),
        }

    def _fix_options(self) -> None:
        seed = checked.seed(self.random_state)
        self._options = {"features": self.n_features_in_, **self._settings(), "seed": seed}

    def _require_same_options(self) -> None:
        for name, value in self._settings().items():
            if value != self._options[name]:
                raise ValueError(
                    f"{name} has changed since training started, and partial_fit cannot follow. "
                    "Call fit, or start a new map from these units with init=cluster_centers_."
                )

    def _starting_units(self, random_units: Array) -> Array:
        if self.init is not None:
            return self._scaled_start(self.init, len(random_units))
        return np.where(self._scaling.is_constant, np.float32(0), random_units)

    def _piece_steps(self) -> int:
        options = self._options
        terms = options["rows"] * options["cols"] * options["features"]
        return piece_length(terms, _MAX_PIECE_STEPS)

    def _in_order(self, X: Array) -> Iterator[Array]:
        return pieces(X, self._piece_steps())

    def _at_random(self, X: Array, steps: int) -> Iterator[Array]:
        random = np.random.default_rng(self._options["seed"])
        length = self._piece_steps()
        for first in range(0, steps, length):
            yield X[random.integers(len(X), size=min(length, steps - first))]
