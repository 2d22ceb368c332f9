"""Kohonen's self-organising map."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from . import _parameters as checked
from ._base import FLOATS, atomic
from ._device import Array, native
from ._maps import Map
from ._scaling import Scale, Scaling

_USUAL_STEPS_A_UNIT = 100


class SOM(Map):
    """Kohonen's self-organising map, for data that do not change.

    Parameters
    ----------
    rows, cols : int, default=20, 40
        The grid.
    online : bool, default=False
        Whether `fit` follows the online rule, on rows drawn at random, in place of the batch rule.
    n_epochs : int, default=30
        The length of a batch run.
    n_steps : int, default=None
        The length of an online run, over which the rate and the radius fall. None stands for 100
        steps a unit.
    initial_rate, final_rate : float, default=0.1, 0.01
        The first and the last learning rate of an online run.
    initial_radius, final_radius : float, default=0.6, None
        The first and the last radius, as a share of the grid's diagonal. None stands for one step
        on the grid, or the initial radius if that is less.
    init : array-like of shape (rows * cols, n_features), default=None
        The starting units, in place of random ones.
    scale : {"minmax", "zscore"}, (low, high) or None, default="minmax"
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (rows * cols, n_features)
        The units. Unit k is in row k // cols and column k % cols.
    """

    _run_steps: int
    _steps_taken: int

    def __init__(
        self,
        rows: int = 20,
        cols: int = 40,
        *,
        online: bool = False,
        n_epochs: int = 30,
        n_steps: int | None = None,
        initial_rate: float = 0.1,
        final_rate: float = 0.01,
        initial_radius: float = 0.6,
        final_radius: float | None = None,
        init: ArrayLike | None = None,
        scale: Scale = "minmax",
        random_state: checked.RandomState = 0,
    ) -> None:
        self.rows = rows
        self.cols = cols
        self.online = online
        self.n_epochs = n_epochs
        self.n_steps = n_steps
        self.initial_rate = initial_rate
        self.final_rate = final_rate
        self.initial_radius = initial_radius
        self.final_radius = final_radius
        self.init = init
        self.scale = scale
        self.random_state = random_state

    @atomic
    def fit(self, X: ArrayLike, y: object = None) -> "SOM":
        """Trains a new map, in a whole run."""
        rows = validate_data(self, X, dtype=FLOATS)
        self._start(Scaling.of(self.scale, rows), rows)
        if checked.flag(self.online, "online"):
            self._follow_schedule(self._at_random(rows, self._run_steps))
            return self
        som = self._on_device()
        som.train_batch(self._scaling.apply(rows), checked.count(self.n_epochs, "n_epochs"))
        self._units = som.map()
        self._steps_taken = self._run_steps
        return self

    @atomic
    def partial_fit(self, X: ArrayLike, y: object = None) -> "SOM":
        """Takes the next steps of an online run, one for each row.

        Once the run is over, as it is after `fit`, the rate and the radius stay at their last.
        """
        is_first = not self.__sklearn_is_fitted__()
        rows = validate_data(self, X, dtype=FLOATS, reset=is_first)
        if is_first:
            self._start(self._stream_scaling(rows), rows)
        self._require_same_options()
        scheduled, later = np.split(rows, [self._run_steps - self._steps_taken])
        if len(scheduled) > 0:
            self._follow_schedule(self._in_order(scheduled))
        if len(later) > 0:
            self._follow_last_step(self._in_order(later))
        return self

    def _settings(self) -> dict[str, Any]:
        radius = self.final_radius
        return super()._settings() | {
            "final_radius": 0.0 if radius is None else checked.share(radius, "final_radius")
        }

    def _start(self, scaling: Scaling, X: Array) -> None:
        self._scaling = scaling
        self._fix_options()
        units = native.Som(**self._options).map()
        if self.scale is None:
            # Units in [0, 1] may all lie to one side of the data, and one would win every row.
            least, most = scaling.apply(np.stack([X.min(axis=0), X.max(axis=0)]))
            units = least + (most - least) * units
        self._units = self._starting_units(units)
        steps = _USUAL_STEPS_A_UNIT * len(units) if self.n_steps is None else self.n_steps
        self._run_steps = checked.count(steps, "n_steps", most=2**62)
        self._steps_taken = 0

    def _on_device(self, **changes: Any) -> "native.Som":
        som = native.Som(**self._options | changes)
        som.set_map(self._units)
        return som

    def _follow_schedule(self, batches: Iterable[Array]) -> None:
        som = self._on_device()
        for batch in batches:
            som.train_online(self._scaling.apply(batch), self._steps_taken, self._run_steps)
            self._steps_taken += len(batch)
        self._units = som.map()

    def _follow_last_step(self, batches: Iterable[Array]) -> None:
        radius = native.Som(**self._options).final_radius()
        rate = self._options["final_rate"]
        som = self._on_device(initial_rate=rate, initial_radius=radius, final_radius=radius)
        for batch in batches:
            som.train_online(self._scaling.apply(batch), 0, len(batch))
        self._units = som.map()

    def _scaled_centers(self) -> Array:
        return self._units
