"""Checks of the arguments that many functions share."""

from collections.abc import Sequence
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ._core import Array

DType: TypeAlias = np.dtype[Any]
Scalar: TypeAlias = bool | int | float | complex
Shape: TypeAlias = int | Sequence[int]
Axes: TypeAlias = int | Sequence[int] | None


def extents(shape: Any) -> tuple[int, ...]:
    return tuple(map(index, shape if np.iterable(shape) else [shape]))


def axis_of(x: Array, axis: int) -> int:
    """`axis` counted from the front."""
    return normalize_axis_index(axis, x.ndim)


def axes_of(x: Array, axes: Axes) -> tuple[int, ...]:
    """The same for several, which may not repeat. None means all."""
    if axes is None:
        return tuple(range(x.ndim))
    return (axis_of(x, axes),) if isinstance(axes, int) else normalize_axis_tuple(axes, x.ndim)


def along(axis: int, item: Any) -> tuple[Any, ...]:
    """The index that applies `item` to `axis`."""
    return (*[slice(None)] * axis, item)


def replaced(shape: Sequence[int], axis: int, *others: int) -> tuple[int, ...]:
    return (*shape[:axis], *others, *shape[axis + 1 :])


def require_choice(name: str, given: object, *choices: object) -> None:
    if given not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {given!r}")


def require_matrices(operation: str, x: Array) -> None:
    if x.ndim < 2:
        raise ValueError(f"{operation} needs at least two axes, but the shape is {x.shape}")
