"""Making arrays. Those that are formulas of their positions take no memory until they are read."""

import math
from operator import index
from typing import Any, Literal

import numpy as np

from . import _core
from ._arguments import DType, Scalar, Shape, extents, require_choice, require_matrices
from ._core import Array
from ._dtypes import complex64, float32, float64, int64, result_type
from ._inspection import Device, require_device

__all__ = [
    "arange", "asarray", "empty", "empty_like", "eye", "from_dlpack", "full", "full_like",
    "linspace", "meshgrid", "ones", "ones_like", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def _is_typed(obj: Any) -> bool:
    """Whether `obj` has a data type of its own, which Python's numbers and lists have not."""
    if isinstance(obj, list | tuple):
        return any(_is_typed(each) for each in obj if not isinstance(each, float | int))
    return isinstance(obj, np.generic) or not isinstance(obj, Scalar)


def _holds_array(obj: Any) -> bool:
    """Whether the first element of nested lists is on the device."""
    while isinstance(obj, list | tuple) and obj:
        obj = obj[0]
    return isinstance(obj, Array) and (obj.ndim > 0 or obj._is_traced)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of a number, of nested lists, of a NumPy array or of anything that NumPy takes."""
    require_device(device)
    if isinstance(obj, Array) and not copy and (dtype is None or dtype == obj.dtype):
        return obj
    if copy is False:
        raise ValueError("asarray must copy, to reach the device or to change the data type")
    if isinstance(obj, Array):
        return _core.astype(obj, obj.dtype if dtype is None else dtype)
    if _holds_array(obj):
        from ._manipulation import stack

        return stack([asarray(each, dtype=dtype) for each in obj])
    host = np.asarray(obj, dtype)
    if dtype is None and host.dtype.kind in "fc" and not _is_typed(obj):
        with np.errstate(over="ignore"):
            host = host.astype(float32 if host.dtype.kind == "f" else complex64)
    return _core.copy(host)


def from_dlpack(x: object, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An array of any object that has `__dlpack__`. Its elements go through the host."""
    require_device(device)
    if isinstance(x, Array):
        return asarray(x, copy=copy)
    if copy is False:
        raise BufferError("from_dlpack must copy, to reach the device")
    is_on_host = x.__dlpack_device__()[0] == 1  # type: ignore[attr-defined]
    return _core.copy(np.from_dlpack(x, device=None if is_on_host else "cpu"))  # type: ignore[arg-type]


def full(
    shape: Shape, fill_value: Scalar, *, dtype: DType | None = None, device: Device | None = None
) -> Array:
    """`fill_value` in each element."""
    return _core.broadcast_to(asarray(fill_value, dtype=dtype, device=device), extents(shape))


def zeros(shape: Shape, *, dtype: DType | None = None, device: Device | None = None) -> Array:
    """0 in each element."""
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Shape, *, dtype: DType | None = None, device: Device | None = None) -> Array:
    """1 in each element."""
    return full(shape, 1.0, dtype=dtype, device=device)


def full_like(
    x: Array, /, fill_value: Scalar, *, dtype: DType | None = None, device: Device | None = None
) -> Array:
    """`fill_value`, in the shape and the type of `x`."""
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype, device=device)


def zeros_like(x: Array, /, *, dtype: DType | None = None, device: Device | None = None) -> Array:
    """0, in the shape and the type of `x`."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DType | None = None, device: Device | None = None) -> Array:
    """1, in the shape and the type of `x`."""
    return full_like(x, 1, dtype=dtype, device=device)


# Zeros cost nothing until they are read.
empty, empty_like = zeros, zeros_like


def _widest_float() -> DType:
    return float64 if _core.has_double() else float32


def arange(
    start: int | float,
    /,
    stop: int | float | None = None,
    step: int | float = 1,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Array:
    """From `start` up to `stop`, `step` apart."""
    require_device(device)
    if stop is None:
        start, stop = 0, start
    if step == 0:
        raise ValueError("arange: the step cannot be 0")
    if all(hasattr(each, "__index__") for each in (start, stop, step)):
        first, end, gap = index(start), index(stop), index(step)  # type: ignore[arg-type]
        steps = _core.positions(max(-((first - end) // gap), 0), int64)
        if (first, gap) != (0, 1):
            # Arithmetic in 64 bits wraps, so it is right for whatever fits the result.
            first, gap = ((each + 2**63) % 2**64 - 2**63 for each in (first, gap))
            steps = first + gap * steps
        return _core.astype(steps, int64 if dtype is None else dtype)
    steps = _core.positions(max(math.ceil((stop - start) / step), 0), _widest_float())
    return _core.astype(start + step * steps, float32 if dtype is None else dtype)


def linspace(
    start: int | float | complex,
    stop: int | float | complex,
    /,
    num: int,
    *,
    dtype: DType | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced values from `start`. The last is `stop`, or one step short of it."""
    require_device(device)
    gaps = max(num - 1 if endpoint else num, 1)
    steps = _core.positions(num, _widest_float())
    if math.isfinite(abs(stop - start)):
        values = _core.where(steps == gaps, stop, start + steps * ((stop - start) / gaps))
    else:
        values = start * (1 - steps / gaps) + stop * (steps / gaps)
    return _core.astype(values, result_type(float32, start, stop) if dtype is None else dtype)


def _diagonals(rows: int, cols: int) -> Array:
    """For each element of a matrix, how far it lies above the main diagonal."""
    return arange(cols) - arange(rows)[:, None]


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DType | None = None,
    device: Device | None = None,
) -> Array:
    """1 on the diagonal `k`, and 0 elsewhere."""
    require_device(device)
    shape = n_rows, n_rows if n_cols is None else n_cols
    if min(shape) < 0:
        raise ValueError(f"eye: the shape {shape} has a negative extent")
    return _core.astype(_diagonals(*shape) == k, float32 if dtype is None else dtype)


def tril(x: Array, /, *, k: int = 0) -> Array:
    """`x` with zeros above the diagonal `k` of its last two axes."""
    require_matrices("tril", x)
    return _core.where(_diagonals(*x.shape[-2:]) <= k, x, False)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """`x` with zeros below the diagonal `k` of its last two axes."""
    require_matrices("triu", x)
    return _core.where(_diagonals(*x.shape[-2:]) >= k, x, False)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """Each vector, repeated along the axes of the others."""
    require_choice("indexing", indexing, "xy", "ij")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [arrays[axis].size for axis in axes]
    return [
        _core.broadcast_to(_core.reshape(x, [x.size] + [1] * (len(axes) - 1 - axis)), shape)
        for x, axis in zip(arrays, axes, strict=True)
    ]
