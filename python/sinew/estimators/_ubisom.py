"""The ubiquitous self-organising map."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _parameters as checked
from ._base import FLOATS, atomic, warn
from ._device import Array, native, padded
from ._maps import Map
from ._scaling import FAR_RANGES, Scale, Scaling

# Ordering takes one window. A map settles over several more.
_ADVISED_WINDOWS = 10
# Each length of batch is planned anew, so a short one is padded to a power of 2 from this up.
_MIN_PADDED_ROWS = 256


class UbiSOM(Map):
    """A self-organising map for endless streams, which steers its own rate and radius.

    Parameters
    ----------
    rows, cols : int, default=20, 40
        The grid.
    window : int, default=2000
        The steps that ordering takes, and that error and utility are averaged over.
    beta : float, default=0.8
        The weight of error, against utility, in the drift.
    initial_rate, final_rate : float, default=0.1, 0.08
        The learning rate at the start and at the end of ordering.
    initial_radius, final_radius : float, default=0.6, 0.2
        The same for the radius, as a share of the grid's diagonal.
    n_steps : int, default=None
        `fit` draws this many rows at random. With None it takes each row once, in order.
    init : array-like of shape (rows * cols, n_features), default=None
        The starting units, in place of random ones.
    scale : {"minmax", "zscore"}, (low, high) or None, default="minmax"
    keep_trace : bool, default=False
        Whether to set `trace_`.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (rows * cols, n_features)
        The units. Unit k is in row k // cols and column k % cols.
    n_steps_ : int
        The steps in the map's life.
    ordering_ : bool
        Whether the map is ordering now.
    trace_ : dict of ndarray
        With `keep_trace`, the winner, ordering, rate, radius, error, utility and drift at each
        step of the last `fit` or `partial_fit`.
    """

    def __init__(
        self,
        rows: int = 20,
        cols: int = 40,
        *,
        window: int = 2000,
        beta: float = 0.8,
        initial_rate: float = 0.1,
        final_rate: float = 0.08,
        initial_radius: float = 0.6,
        final_radius: float = 0.2,
        n_steps: int | None = None,
        init: ArrayLike | None = None,
        scale: Scale = "minmax",
        keep_trace: bool = False,
        random_state: checked.RandomState = 0,
    ) -> None:
        self.rows = rows
        self.cols = cols
        self.window = window
        self.beta = beta
        self.initial_rate = initial_rate
        self.final_rate = final_rate
        self.initial_radius = initial_radius
        self.final_radius = final_radius
        self.n_steps = n_steps
        self.init = init
        self.scale = scale
        self.keep_trace = keep_trace
        self.random_state = random_state

    @atomic
    def fit(self, X: ArrayLike, y: object = None) -> "UbiSOM":
        """Trains a new map."""
        rows = validate_data(self, X, dtype=FLOATS)
        self._start(Scaling.of(self.scale, rows, FAR_RANGES))
        if self.n_steps is None:
            self._train(self._in_order(rows))
        else:
            self._train(self._at_random(rows, checked.count(self.n_steps, "n_steps", most=2**62)))
        if self.n_steps_ < self.window:
            advised = _ADVISED_WINDOWS * self.window
            warn(
                f"The map is still ordering, which takes {self.window} steps, and has had "
                f"{self.n_steps_}. For a small table, set n_steps={advised}.",
                ConvergenceWarning,
            )
        return self

    @atomic
    def partial_fit(self, X: ArrayLike, y: object = None) -> "UbiSOM":
        """Takes a step for each row. Under one scaling, batches of any size give the same map."""
        is_first = not self.__sklearn_is_fitted__()
        rows = validate_data(self, X, dtype=FLOATS, reset=is_first)
        if is_first:
            self._start(self._stream_scaling(rows))
        self._require_same_options()
        self._train(self._in_order(rows))
        return self

    @property
    def n_steps_(self) -> int:
        check_is_fitted(self)
        return self._model.steps()

    @property
    def ordering_(self) -> bool:
        check_is_fitted(self)
        return self._model.ordering()

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {
            "final_radius": checked.share(self.final_radius, "final_radius"),
            "window": checked.count(self.window, "window"),
            "beta": checked.share(self.beta, "beta", zero=True),
        }

    def _start(self, scaling: Scaling) -> None:
        self._scaling = scaling
        self._fix_options()
        self._model = native.Ubisom(**self._options)
        self._model.set_map(self._starting_units(self._model.map()))

    def _train(self, batches: Iterable[Array]) -> None:
        keep_trace = checked.flag(self.keep_trace, "keep_trace")
        model = self._model.copy()
        traces = []
        for batch in batches:
            trace = model.train(self._padded(self._scaling.apply(batch)), len(batch), keep_trace)
            if keep_trace:
                traces.append({name: values[: len(batch)] for name, values in trace.items()})
        self._model = model
        self.__dict__.pop("trace_", None)
        if keep_trace:
            self.trace_ = {name: np.concatenate([t[name] for t in traces]) for name in traces[0]}

    def _padded(self, batch: Array) -> Array:
        length = max(1 << (len(batch) - 1).bit_length(), _MIN_PADDED_ROWS)
        return padded(batch, min(length, self._piece_steps()))

    def _scaled_centers(self) -> Array:
        return self._model.map()

    def _restore_model(self, state: dict[str, Array]) -> None:
        self._model = native.Ubisom(**self._options)
        self._model.restore(state)
