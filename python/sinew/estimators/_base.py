"""What all the estimators share."""

import functools
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _pickling
from ._device import Array
from ._scaling import Scaling

# Other types become float64. These two are scaled as they are, which saves a copy.
FLOATS = (np.float64, np.float32)

_Method = TypeVar("_Method", bound=Callable[..., Any])


def atomic(method: _Method) -> _Method:
    """If `method` raises, or is interrupted, the estimator stays as it was.

    The method must replace attributes, and never change one in place.
    """

    @functools.wraps(method)
    def guarded(self: "Estimator", *args: Any, **kwargs: Any) -> Any:
        before = dict(vars(self))
        try:
            return method(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(_Method, guarded)


def warn(message: str, category: type[Warning] = UserWarning, depth: int = 0) -> None:
    """Warns at the user's call of an `atomic` method, from `depth` calls below that method."""
    warnings.warn(message, category, stacklevel=4 + depth)


def warn_unless_converged(converged: bool, iterations: int) -> None:
    if not converged:
        message = f"The best run was still moving after {iterations} iterations. Raise max_iter."
        warn(message, ConvergenceWarning, depth=1)


class Estimator(BaseEstimator):
    """A fitted one holds plain values and arrays, and objects whose `state()` gives such."""

    _scaling: Scaling

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __getstate__(self) -> dict[str, Any]:
        attributes = dict(vars(self))
        for name in attributes.keys() & {"_scaling", "_target_scaling", "_model"}:
            attributes[name] = attributes[name].state()
        return _pickling.pack(attributes)

    def __setstate__(self, packed: dict[str, Any]) -> None:
        attributes = _pickling.unpack(packed, type(self).__name__)
        self.__dict__.update(attributes)
        for name in attributes.keys() & {"_scaling", "_target_scaling"}:
            setattr(self, name, Scaling(**attributes[name]))
        if "_model" in attributes:
            self._restore_model(attributes["_model"])

    def _restore_model(self, state: dict[str, Array]) -> None:
        """Sets `_model`, in an estimator that keeps a C++ object on the device."""
        raise NotImplementedError

    def _checked_rows(self, X: ArrayLike) -> Array:
        """Rows for a fitted estimator."""
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, reset=False)

    def _stream_scaling(self, first_batch: Array) -> Scaling:
        """The scaling that the first call of `partial_fit` fixes."""
        if self.scale is None:
            return Scaling.of_range((0, 1), first_batch.shape[1])
        scaling = Scaling.of(self.scale, first_batch)
        advice = "Start with more rows, or give the data's range as scale=(low, high)."
        if scaling.is_constant.all():
            raise ValueError(f"The first batch fixes the scaling, and it never varies. {advice}")
        if scaling.is_constant.any():
            warn(
                f"Columns {np.flatnonzero(scaling.is_constant).tolist()} are constant in the first "
                f"batch, and will count as 0 from now on. {advice}",
                depth=1,
            )
        return scaling
