"""Products of matrices, of vectors and of tensors."""

import math
from collections.abc import Sequence

from . import _core
from ._arguments import axes_of, axis_of, require_matrices
from ._core import Array, Reducer, matmul
from ._manipulation import moveaxis

__all__ = ["matmul", "matrix_transpose", "tensordot", "vecdot"]


def matrix_transpose(x: Array, /) -> Array:
    """`x` with its last two axes exchanged."""
    require_matrices("matrix_transpose", x)
    return _core.permuted_view(x, [*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])


def vectors(operation: str, x1: Array, x2: Array, axis: int) -> tuple[Array, Array]:
    """Both arrays with `axis` last, along which they must be equally long."""
    a, b = (moveaxis(x, axis_of(x, axis), -1) for x in (x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"{operation}: {x1.shape} and {x2.shape} differ along axis {axis}")
    return a, b


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The sum along `axis` of the conjugate of `x1` times `x2`."""
    a, b = vectors("vecdot", x1, x2, axis)
    terms = _core.conj(a) * b
    return _core.astype(_core.reduce(terms, Reducer.sum, -1), terms.dtype)


def tensordot(
    x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """The sum of products along pairs of axes, or along the last of `x1` and the first of `x2`."""
    if isinstance(axes, int):
        if axes < 0:
            raise ValueError(f"tensordot cannot sum along {axes} axes")
        axes = range(-axes, 0), range(axes)
    left, right = axes_of(x1, axes[0]), axes_of(x2, axes[1])
    summed = [x1.shape[at] for at in left]
    if summed != [x2.shape[at] for at in right]:
        raise ValueError(f"tensordot: {x1.shape} along {left} is not {x2.shape} along {right}")
    a = moveaxis(x1, left, tuple(range(-len(left), 0)))
    b = moveaxis(x2, right, tuple(range(len(right))))
    rows, cols, inner = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    a, b = _core.reshape(a, [math.prod(rows), inner]), _core.reshape(b, [inner, math.prod(cols)])
    return _core.reshape(a @ b, rows + cols)
