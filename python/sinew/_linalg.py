"""The linear algebra that is not a factorisation."""

import math
from typing import Literal

from . import _core, _statistics
from ._arguments import Axes, DType, require_choice, require_matrices
from ._core import Array, Reducer
from ._creation import eye
from ._dtypes import as_floating
from ._factors import inv, require_square, svdvals
from ._manipulation import moveaxis
from ._products import vectors

__all__ = ["cross", "diagonal", "matrix_norm", "matrix_power", "outer", "trace", "vector_norm"]


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The cross product of vectors of 3 along `axis`."""
    a, b = vectors("cross", x1, x2, axis)
    if a.shape[-1] != 3:
        raise ValueError(f"cross takes vectors of 3 elements, not of {a.shape[-1]}")

    def ahead(x: Array, by: int) -> Array:
        return _core.roll(x, x.ndim - 1, -by)

    return moveaxis(ahead(a, 1) * ahead(b, 2) - ahead(a, 2) * ahead(b, 1), -1, axis)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """The elements `offset` places above the main diagonal."""
    require_matrices("diagonal", x)
    *batch, rows, cols = x.shape
    length = max(min(rows + min(offset, 0), cols - max(offset, 0)), 0)
    first = offset if offset >= 0 else -offset * cols
    return _core.reshape(x, (*batch, rows * cols))[
        ..., first : first + length * (cols + 1) : cols + 1
    ]


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Array:
    """The sum of a diagonal."""
    return _statistics.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def outer(x1: Array, x2: Array, /) -> Array:
    """Each element of one vector times each element of another."""
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"outer takes vectors, not arrays of shapes {x1.shape} and {x2.shape}")
    return _core.multiply(x1[:, None], x2)


def matrix_power(x: Array, n: int, /) -> Array:
    """`x` multiplied by itself, by repeated squaring. A negative `n` inverts it first."""
    require_square("matrix_power", x)
    if n < 0:
        return matrix_power(inv(x), -n)
    if n == 0:
        return _core.broadcast_to(eye(x.shape[-1], dtype=x.dtype), x.shape)
    if n == 1:
        return _core.copy(x)
    half = matrix_power(x, n // 2)
    return half @ half @ x if n % 2 else half @ half


def vector_norm(
    x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: int | float = 2
) -> Array:
    """The root `ord` of the sum of the magnitudes to the power `ord`."""
    x = as_floating(x)
    if ord == 2:
        return _core.reduce(
            _core.abs(x) if x.dtype.kind == "c" else x, Reducer.norm, axis, keepdims
        )
    sizes = _core.abs(x)
    if math.isinf(ord):
        extreme = _statistics.max if ord > 0 else _statistics.min
        return extreme(sizes, axis=axis, keepdims=keepdims)
    terms = sizes != 0 if ord == 0 else sizes if ord == 1 else sizes**ord
    total = _statistics.sum(terms, axis=axis, dtype=sizes.dtype, keepdims=keepdims)
    return total if ord in (0, 1) else total ** (1 / ord)


def matrix_norm(
    x: Array, /, *, keepdims: bool = False, ord: int | float | Literal["fro", "nuc"] = "fro"
) -> Array:
    """Frobenius's norm, the nuclear one, or an extreme of singular values or of sums of lines."""
    require_choice("ord", ord, "fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)
    require_matrices("matrix_norm", x)
    if isinstance(ord, str):
        norm = vector_norm(x, axis=(-2, -1)) if ord == "fro" else svdvals(x).sum(-1)
    else:
        lines = svdvals(x) if abs(ord) == 2 else vector_norm(x, axis=-1 - (abs(ord) == 1), ord=1)
        norm = lines.max(-1) if ord > 0 else lines.min(-1)
    return norm[..., None, None] if keepdims else norm
