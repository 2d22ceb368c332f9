"""Other arrangements of the same elements."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import index

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core
from ._arguments import Axes, Shape, along, axes_of, axis_of, extents, replaced
from ._core import Array, Reducer
from ._creation import arange, zeros
from ._dtypes import int64, result_type

__all__ = [
    "broadcast_arrays", "broadcast_to", "concat", "expand_dims", "flip", "moveaxis", "permute_dims",
    "repeat", "reshape", "roll", "squeeze", "stack", "tile", "unstack",
]  # fmt: skip

# One kernel chooses among this many parts. More are written one by one.
_MAX_FUSED_PARTS = 16


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in another shape. One extent may be -1."""
    return (_core.reshape if copy else _core.reshaped_view)(x, extents(shape))


def broadcast_to(x: Array, /, shape: Shape) -> Array:
    """`x` repeated to `shape`."""
    return _core.broadcast_to(x, extents(shape))


def broadcast_arrays(*arrays: Array) -> list[Array]:
    """The arrays, repeated to their common shape."""
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return [_core.broadcast_to(x, shape) for x in arrays]


def expand_dims(x: Array, /, axis: int = 0) -> Array:
    """`x` with a new axis of 1."""
    at = normalize_axis_index(axis, x.ndim + 1)
    return _core.reshaped_view(x, (*x.shape[:at], 1, *x.shape[at:]))


def squeeze(x: Array, /, axis: int | tuple[int, ...]) -> Array:
    """`x` without these axes of 1."""
    axes = axes_of(x, axis)
    if any(x.shape[each] != 1 for each in axes):
        raise ValueError(f"squeeze: the axis {axis} of the shape {x.shape} is not of extent 1")
    return _core.reshaped_view(x, [n for at, n in enumerate(x.shape) if at not in axes])


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """Axis `i` of the result is axis `axes[i]` of `x`."""
    return _core.permuted_view(x, axes_of(x, axes))


def moveaxis(
    x: Array, source: int | tuple[int, ...], destination: int | tuple[int, ...], /
) -> Array:
    """`x` with some axes moved. The others keep their order."""
    moved, places = axes_of(x, source), axes_of(x, destination)
    if len(moved) != len(places):
        raise ValueError(f"moveaxis: {source} and {destination} name different numbers of axes")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return _core.permuted_view(x, order)


def flip(x: Array, /, *, axis: Axes = None) -> Array:
    """`x` in reverse order along these axes, or along all."""
    axes = axes_of(x, axis)
    return x[tuple(slice(None, None, -1 if at in axes else 1) for at in range(x.ndim))]


def roll(x: Array, /, shift: int | tuple[int, ...], *, axis: Axes = None) -> Array:
    """`x` moved up by `shift`. What leaves one end comes in at the other."""
    if axis is None:
        return _core.reshape(roll(_core.reshape(x, [-1]), shift, axis=0), x.shape)
    axes = normalize_axis_tuple(axis, x.ndim, allow_duplicate=True)
    x = _core.copy(x)
    for at, by in np.broadcast(axes, shift):
        x = _core.roll(x, index(at), index(by))
    return x


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """The arrays end to end along `axis`, or flattened if that is None."""
    if not len(arrays):
        raise ValueError("concat needs at least one array")
    if axis is None:
        return concat([_core.reshape(x, [-1]) for x in arrays])
    dtype, first = result_type(*arrays), arrays[0]
    axis = axis_of(first, axis)
    for x in arrays:
        if x.ndim != first.ndim or replaced(x.shape, axis) != replaced(first.shape, axis):
            raise ValueError(f"concat: cannot join {first.shape} and {x.shape} along axis {axis}")
    ends = [0, *accumulate(x.shape[axis] for x in arrays)]
    joined = zeros(replaced(first.shape, axis, ends[-1]), dtype=dtype)
    if len(arrays) <= _MAX_FUSED_PARTS and joined.size > 0:
        return _core.concat([_core.astype(x, dtype) for x in arrays], axis)
    for x, (start, end) in zip(arrays, pairwise(ends), strict=True):
        joined[along(axis, slice(start, end))] = x
    return joined


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Arrays of one shape, side by side along a new axis."""
    if len(shapes := {x.shape for x in arrays}) > 1:
        raise ValueError(f"stack needs arrays of one shape, not of {sorted(shapes)}")
    return concat([expand_dims(x, axis) for x in arrays], axis=axis)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The slices of `x` along `axis`."""
    axis = axis_of(x, axis)
    return tuple(x[along(axis, at)] for at in range(x.shape[axis]))


def _with_copies(x: Array, axis: int, count: int, *, of_each: bool) -> Array:
    """`count` copies along `axis`, of each element in turn or of the whole."""
    if count < 0:
        raise ValueError(f"cannot make {count} copies")
    if count == 1:
        return x
    extent = x.shape[axis]
    spread = replaced(x.shape, axis, *((extent, count) if of_each else (count, extent)))
    copies = _core.broadcast_to(expand_dims(x, axis + of_each), spread)
    return _core.reshape(copies, replaced(x.shape, axis, extent * count))


def tile(x: Array, repetitions: Shape, /) -> Array:
    """Copies of the whole of `x`, along its last axes."""
    counts = extents(repetitions)
    x = _core.reshape(x, (1,) * (len(counts) - x.ndim) + x.shape)
    for axis, count in enumerate(counts, x.ndim - len(counts)):
        x = _with_copies(x, axis, count, of_each=False)
    return x


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Each element several times in a row. An array of counts makes the host wait for their sum."""
    if axis is None:
        x, axis = _core.reshape(x, [-1]), 0
    axis = axis_of(x, axis)
    if isinstance(repeats, int | np.integer):
        return _core.copy(_with_copies(x, axis, int(repeats), of_each=True))
    if repeats.dtype.kind not in "iu":
        raise TypeError(f"repeat takes integer counts, not {repeats.dtype}")
    counts = _core.broadcast_to(_core.astype(repeats, int64), [x.shape[axis]])
    ends = _core.scan(counts, Reducer.sum, 0)
    if counts.size and (least := int(_core.reduce(counts, Reducer.minimum, 0))) < 0:
        raise ValueError(f"cannot make {least} copies")
    return x[along(axis, _core.search(ends, arange(int(ends[-1]) if ends.size else 0), True))]
