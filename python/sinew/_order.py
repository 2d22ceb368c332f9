"""Sorting, searching, and the different elements of an array."""

from typing import Literal, NamedTuple

from . import _core
from ._arguments import axis_of, require_choice
from ._core import Array, Reducer
from ._creation import arange, asarray, zeros
from ._dtypes import int64, require_real, result_type
from ._manipulation import concat

__all__ = [
    "argsort", "searchsorted", "sort", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The elements in order along `axis`. NaN comes last."""
    require_real("sort", x)
    return _core.sort(x, axis_of(x, axis), descending, False)


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The places that `sort` takes its elements from. Equals keep their order."""
    require_real("argsort", x)
    return _core.sort(x, axis_of(x, axis), descending, True)


def searchsorted(
    x1: Array,
    x2: Array,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: Array | None = None,
) -> Array:
    """For each of `x2`, the place in the sorted `x1` at which inserting it would keep the order."""
    require_choice("side", side, "left", "right")
    if x1.ndim != 1:
        raise ValueError(f"searchsorted searches a vector, not an array of shape {x1.shape}")
    dtype = result_type(x1, x2)
    keys = _core.astype(x1 if sorter is None else x1[sorter], dtype)
    require_real("searchsorted", keys)
    return _core.search(keys, asarray(x2, dtype=dtype), side == "right")


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def _ascending(flat: Array) -> Array:
    """An order that puts equals side by side. Complex numbers go by their real parts first."""
    if flat.dtype.kind != "c":
        return argsort(flat)
    order = argsort(_core.imag(flat))
    return order[argsort(_core.real(flat)[order])]


def _starts_run(ordered: Array) -> Array:
    return (ordered != _core.roll(ordered, 0, 1)) | (arange(ordered.size) == 0)


def unique_values(x: Array, /) -> Array:
    """The different elements, in ascending order. Each NaN differs from all others."""
    flat = _core.reshape(x, [-1])
    ordered = flat[_ascending(flat)] if x.dtype.kind == "c" else sort(flat)
    return ordered[_starts_run(ordered)]


def unique_all(x: Array, /) -> UniqueAll:
    """The different elements, their first places, each element's place among them, and counts."""
    flat = _core.reshape(x, [-1])
    order = _ascending(flat)
    is_start = _starts_run(flat[order])
    starts = _core.flat_nonzero(is_start)
    inverse = zeros(x.size, dtype=int64)
    inverse[order] = _core.scan(is_start, Reducer.sum, 0) - 1
    counts = concat([starts, asarray([x.size])])[1:] - starts
    return UniqueAll(flat[order[starts]], order[starts], _core.reshape(inverse, x.shape), counts)


def unique_counts(x: Array, /) -> UniqueCounts:
    """The different elements, and how often each occurs."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Array, /) -> UniqueInverse:
    """The different elements, and each element's place among them."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)
