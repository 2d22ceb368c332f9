"""Choosing elements, by conditions and by indices."""

from typing import Any

import numpy as np

from . import _core
from ._arguments import Scalar, along, axis_of
from ._core import Array, where

__all__ = ["clip", "nonzero", "take", "take_along_axis", "where"]


def clip(
    x: Array, /, min: Scalar | Array | None = None, max: Scalar | Array | None = None
) -> Array:
    """`x` held within the bounds that are given. It keeps its type."""
    result = _core.copy(x)
    for bound, limit in ((min, _core.maximum), (max, _core.minimum)):
        if bound is not None:
            result = limit(result, _within_type(bound, x))
    return _core.astype(result, x.dtype)


def _within_type(bound: Any, x: Array) -> Any:
    if x.dtype.kind not in "iu" or not isinstance(bound, int):
        return bound
    limits = np.iinfo(x.dtype)
    return min(max(bound, limits.min), limits.max)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the places of the elements that are not 0. It waits for the device."""
    if x.ndim == 0:
        raise ValueError("nonzero needs an array with at least one axis")
    rest = _core.flat_nonzero(x)
    places = []
    for extent in x.shape[:0:-1]:
        places.append(rest % extent)
        rest = rest // extent
    return rest, *reversed(places)


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    """The elements at `indices` along `axis`. Without an axis, `x` is flattened."""
    if axis is None:
        x, axis = _core.reshape(x, [-1]), 0
    if getattr(indices, "dtype", None) == np.dtype(bool):
        raise IndexError("take needs integer indices. For a mask, write x[mask]")
    return _core.copy(x)[along(axis_of(x, axis), indices)]


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """For each position of `indices`, the element that it names along `axis`."""
    return _core.take_along(x, axis_of(x, axis), indices)
