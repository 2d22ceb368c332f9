"""Factorisations and solvers. A matrix for which one fails gives NaN, and nothing waits."""

import math
from typing import Literal, NamedTuple

import numpy as np

from . import _core
from ._arguments import require_choice, require_matrices
from ._core import Array
from ._creation import zeros
from ._dtypes import result_type
from ._manipulation import concat
from ._transforms import jit

__all__ = [
    "cholesky", "det", "eigh", "eigvalsh", "inv", "matrix_rank", "pinv", "qr", "slogdet", "solve",
    "svd", "svdvals",
]  # fmt: skip


class Eigh(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QR(NamedTuple):
    Q: Array
    R: Array


class Slogdet(NamedTuple):
    sign: Array
    logabsdet: Array


class SVD(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def adjoint(x: Array) -> Array:
    return _core.conj(x).mT


def require_square(operation: str, x: Array) -> None:
    require_matrices(operation, x)
    if x.shape[-1] != x.shape[-2]:
        raise ValueError(f"{operation}: the last two axes of {x.shape} are not a square matrix")


@jit
def _factor(name: str, *arrays: Array) -> list[Array]:
    """Calls the library, which takes one batch axis."""
    (require_matrices if name in ("qr", "svd") else require_square)(name, arrays[0])
    batch = np.broadcast_shapes(*(x.shape[:-2] for x in arrays))
    dtype = result_type(*arrays, 1.0)
    spread = [_core.broadcast_to(_core.astype(x, dtype), batch + x.shape[-2:]) for x in arrays]
    flat = [_core.reshape(x, (math.prod(batch), *x.shape[-2:])) for x in spread]
    return [_core.reshape(x, batch + x.shape[1:]) for x in _core.factor(name, flat)]


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    """The lower triangle L with L L^H = `x`, or its conjugate transpose."""
    if upper:
        require_square("cholesky", x)
        return adjoint(cholesky(adjoint(x)))
    return _factor("cholesky", x)[0]


def det(x: Array, /) -> Array:
    """The determinant."""
    return _factor("det", x)[0]


def slogdet(x: Array, /) -> Slogdet:
    """The determinant, as `sign * exp(logabsdet)`."""
    return Slogdet(*_factor("slogdet", x))


def inv(x: Array, /) -> Array:
    """The inverse."""
    return _factor("inv", x)[0]


def solve(x1: Array, x2: Array, /) -> Array:
    """The x with `x1 @ x == x2`. `x2` is a vector only if it has one axis."""
    require_square("solve", x1)
    if x2.ndim == 0 or x2.shape[max(x2.ndim - 2, 0)] != x1.shape[-1]:
        raise ValueError(f"solve: matrices of shape {x1.shape} do not fit sides of {x2.shape}")
    return solve(x1, x2[:, None])[..., 0] if x2.ndim == 1 else _factor("solve", x1, x2)[0]


def eigh(x: Array, /) -> Eigh:
    """The ascending eigenvalues of a Hermitian matrix, and a column of eigenvectors for each."""
    return Eigh(*_factor("eigh", x))


def eigvalsh(x: Array, /) -> Array:
    """The ascending eigenvalues of a Hermitian matrix."""
    return eigh(x).eigenvalues


def qr(x: Array, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QR:
    """Orthonormal columns Q and an upper triangle R, with `Q @ R == x`."""
    require_choice("mode", mode, "reduced", "complete")
    require_matrices("qr", x)
    *batch, rows, cols = x.shape
    if mode == "reduced" or rows <= cols:
        return QR(*_factor("qr", x))
    # Columns of zeros make the matrix square, and Q with it.
    q, r = qr(concat([x, zeros((*batch, rows, rows - cols), dtype=x.dtype)], axis=-1))
    return QR(q, r[..., :cols])


def _completed(columns: Array) -> Array:
    """Orthonormal columns, and as many more as make them square."""
    rows, cols = columns.shape[-2:]
    if rows == cols:
        return columns
    return concat([columns, qr(columns, mode="complete").Q[..., cols:]], axis=-1)


def svd(x: Array, /, *, full_matrices: bool = True) -> SVD:
    """`x` as `U @ diag(S) @ Vh`, with `S` descending."""
    u, s, vh = _factor("svd", x)
    return SVD(_completed(u), s, _completed(vh.mT).mT) if full_matrices else SVD(u, s, vh)


def svdvals(x: Array, /) -> Array:
    """The singular values, in descending order."""
    return svd(x, full_matrices=False).S


def _is_significant(x: Array, s: Array, rtol: float | Array | None) -> Array:
    """Which singular values `s` of `x` are above `rtol` times the largest."""
    if rtol is None:
        rtol = max(x.shape[-2:]) * float(np.finfo(s.dtype).eps)
    share = rtol[..., None] if isinstance(rtol, Array) else rtol
    return s > share * s[..., :1]


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """The number of singular values above `rtol` times the largest."""
    return _is_significant(x, svdvals(x), rtol).sum(-1)


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """The pseudo-inverse. Singular values up to `rtol` times the largest count as 0."""
    u, s, vh = svd(x, full_matrices=False)
    inverted = _core.where(_is_significant(x, s, rtol), 1 / s, 0)
    return (adjoint(vh) * inverted[..., None, :]) @ adjoint(u)
