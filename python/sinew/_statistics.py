"""Reductions and running totals."""

import math
from collections.abc import Callable
from typing import Any

from . import _core
from ._arguments import Axes, DType, along, axes_of, axis_of, replaced
from ._core import Array, Reducer
from ._creation import full
from ._dtypes import as_floating, require_real, uint64
from ._dtypes import bool as boolean
from ._manipulation import concat

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumulative_prod", "cumulative_sum", "diff",
    "logsumexp", "max", "mean", "min", "prod", "std", "sum", "var",
]  # fmt: skip


def _length(x: Array, axis: Axes) -> int:
    return math.prod(x.shape[at] for at in axes_of(x, axis))


def _total(primitive: Callable[..., Array], x: Array, dtype: DType | None, *others: Any) -> Array:
    """A sum or a product of some kind. The primitives give `int64` for all integers."""
    if dtype is not None:
        return _core.astype(primitive(_core.astype(x, dtype), *others), dtype)
    total = primitive(x, *others)
    return _core.astype(total, uint64) if x.dtype.kind == "u" else total


def sum(
    x: Array, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    """The sum. Integers add in 64 bits."""
    return _total(_core.reduce, x, dtype, Reducer.sum, axis, keepdims)


def prod(
    x: Array, /, *, axis: Axes = None, dtype: DType | None = None, keepdims: bool = False
) -> Array:
    """The product. Integers multiply in 64 bits."""
    return _total(_core.reduce, x, dtype, Reducer.product, axis, keepdims)


def _extreme(name: str, x: Array, reducer: Reducer, axis: Axes, keepdims: bool) -> Array:
    require_real(name, x)
    if x.size == 0 and _length(x, axis) == 0:
        raise ValueError(f"{name}: an array of shape {x.shape} has no elements to choose from")
    return _core.reduce(x, reducer, axis, keepdims, name.startswith("arg"))


def min(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return _extreme("min", x, Reducer.minimum, axis, keepdims)


def max(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return _extreme("max", x, Reducer.maximum, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The place of the first NaN, or else of the first least element."""
    return _extreme("argmin", x, Reducer.minimum, axis, keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The place of the first NaN, or else of the first greatest element."""
    return _extreme("argmax", x, Reducer.maximum, axis, keepdims)


def all(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether no element is 0."""
    return _core.reduce(_core.astype(x, boolean), Reducer.minimum, axis, keepdims)


def any(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether any element is not 0."""
    return _core.reduce(_core.astype(x, boolean), Reducer.maximum, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """How many elements are not 0."""
    return _core.reduce(_core.astype(x, boolean), Reducer.sum, axis, keepdims)


def logsumexp(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """`log(sum(exp(x)))`, which neither overflows nor underflows."""
    require_real("logsumexp", x)
    return _core.reduce(as_floating(x), Reducer.logsumexp, axis, keepdims)


def mean(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The mean, which is NaN of no elements."""
    return _core.mean(x, axis, keepdims)


def var(
    x: Array, /, *, axis: Axes = None, correction: int | float = 0.0, keepdims: bool = False
) -> Array:
    """The sum of the squared distances from the mean, over their number less `correction`."""
    result = _core.variance(_core.real(x), axis, keepdims)
    if x.dtype.kind == "c":
        result += _core.variance(_core.imag(x), axis, keepdims)
    if correction != 0:
        n = _length(x, axis)
        result *= n / (n - correction) if n > correction else math.nan
    return result


def std(
    x: Array, /, *, axis: Axes = None, correction: int | float = 0.0, keepdims: bool = False
) -> Array:
    """The square root of the variance."""
    return _core.sqrt(var(x, axis=axis, correction=correction, keepdims=keepdims))


def _running(
    x: Array, reducer: Reducer, axis: int | None, dtype: DType | None, include_initial: bool
) -> Array:
    if axis is None and x.ndim > 1:
        raise ValueError(f"a running total of the shape {x.shape} needs an axis")
    x = x if x.ndim else x[None]
    axis = axis_of(x, axis or 0)
    totals = _total(_core.scan, x, dtype, reducer, axis)
    if not include_initial:
        return totals
    initial = full(replaced(x.shape, axis, 1), reducer is Reducer.product, dtype=totals.dtype)
    return concat([initial, totals], axis=axis)


def cumulative_sum(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    """The sum so far, at each place along `axis`."""
    return _running(x, Reducer.sum, axis, dtype, include_initial)


def cumulative_prod(
    x: Array,
    /,
    *,
    axis: int | None = None,
    dtype: DType | None = None,
    include_initial: bool = False,
) -> Array:
    """The product so far, at each place along `axis`."""
    return _running(x, Reducer.product, axis, dtype, include_initial)


def diff(
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | None = None,
    append: Array | None = None,
) -> Array:
    """Each element less the one before it, `n` times over."""
    if n < 0:
        raise ValueError(f"diff: n cannot be {n}")
    axis = axis_of(x, axis)
    x = concat([each for each in (prepend, x, append) if each is not None], axis=axis)
    for _ in range(n):
        x = x[along(axis, slice(1, None))] - x[along(axis, slice(None, -1))]
    return x
