"""The work of sinew_linalg.cpp in PyTorch and JAX. A row reports its residual."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from .common import Array, data, import_jax, import_torch, report, seconds, table, torch_device


@dataclass
class Row:
    name: str
    compute: Callable[..., Array]
    operands: tuple[Array, ...]
    residual: Callable[..., Array]  # of the result and the operands


def scaled(size: int, count: int, n: int) -> tuple[int, int]:
    """A batch shrinks with the size, and a single matrix with its cube root."""
    share = size / 2**28
    return (round(count * share), n) if count > 1 else (1, 16 * round(n * math.cbrt(share) / 16))


def gap(found: Array, wanted: Array) -> Array:
    return ((abs(found - wanted) ** 2).sum() / (abs(wanted) ** 2).sum()) ** 0.5


def solve_residual(x: Array, a: Array, b: Array) -> Array:
    squares = ((a @ x - b) ** 2).sum((1, 2)) / (a**2).sum((1, 2)) / (x**2).sum((1, 2))
    return squares.max() ** 0.5


def dense_rows(
    xp: Any, size: int, cholesky: Callable[..., Array], solve: Callable[..., Array]
) -> Iterator[Row]:
    def centred(count: int, rows: int, cols: int) -> Array:
        return (2 * data(xp, count * rows * cols, 1) - 1).reshape(count, rows, cols)

    for shape in (2**20, 4), (2**16, 16), (4096, 64), (1, 4096):
        count, n = scaled(size, *shape)
        a, label = centred(count, n, n), f"{count} of {n} x {n}"
        positive = a + a.mT + 2 * n * xp.eye(n, dtype=a.dtype)
        yield Row(f"cholesky, {label}", cholesky, (positive,), lambda f, m: gap(f @ f.mT, m))
        yield Row(f"solve, {label}", solve, (a, table(xp, count, n, 2)[..., None]), solve_residual)
    for shape in (2**14, 3), (2**14, 16), (1, 1024):
        count, n = scaled(size, *shape)
        a, label = centred(count, n, n), f"{count} of {n} x {n}"
        yield Row(
            f"eigh, {label}",
            xp.linalg.eigh,
            (a + a.mT,),
            lambda f, m: gap(f[1] * f[0][:, None] @ f[1].mT, m),
        )
        yield Row(
            f"svd, {label}", xp.linalg.svd, (a,), lambda f, m: gap(f[0] * f[1][:, None] @ f[2], m)
        )
    tall = centred(1, size >> 12, 64)
    yield Row("qr, tall", xp.linalg.qr, (tall,), lambda f, m: gap(f[0] @ f[1], m))
    for n in 256, 1000, 1009, 4096, 2**20:
        rows = max(size // 8 // n, 1)
        z = table(xp, rows, n, 1) - 0.5 + 1j * (table(xp, rows, n, 2) - 0.5)
        yield Row(f"fft, rows of {n}", xp.fft.fft, (z,), lambda y, x: gap(xp.fft.ifft(y), x))


def sparse_rows(torch: Any, size: int) -> Iterator[Row]:
    n = size >> 8
    values, spread = data(torch, 16 * n, 1), data(torch, 16 * n, 3)
    cols = (data(torch, 16 * n, 2) * 2**24).long() % n
    even, skewed = torch.arange(16 * n) // 16, (spread.square().square() * (n - 1)).long()

    def residual(index: Array, y: Array, _a: Array, x: Array) -> Array:
        return abs((y * x).sum() / (values @ (x[index] * x[cols])).sum() - 1)

    for pattern, index in ("even", even), ("skewed", skewed):
        wide = torch.sparse_coo_tensor(torch.stack((index, cols)), values, (n, n)).to_sparse_csr()
        # cuSPARSE is faster with indices of 32 bits.
        starts, columns = wide.crow_indices().int(), wide.col_indices().int()
        a = torch.sparse_csr_tensor(starts, columns, wide.values(), (n, n))
        for side, x in ("a vector", data(torch, n, 4)), ("64 columns", table(torch, n, 64, 4)):
            name = f"sparse, {pattern} rows, {side}"
            yield Row(name, torch.matmul, (a, x), partial(residual, index))


def time_rows(
    rows: Iterator[Row], peer: str, device: str, wait: Any, prepare: Callable[..., Any]
) -> None:
    for row in rows:
        run = partial(prepare(row.compute), *row.operands)
        taken = seconds(run, wait)
        report(row.name, peer, device, taken, float(row.residual(run(), *row.operands)))


def run_torch(size: int) -> None:
    torch = import_torch()
    # These forms do not wait for the device to report a failure.
    dense = dense_rows(
        torch,
        size,
        lambda a: torch.linalg.cholesky_ex(a)[0],
        lambda a, b: torch.linalg.solve_ex(a, b)[0],
    )
    for rows in dense, sparse_rows(torch, size):
        time_rows(rows, "PyTorch", *torch_device(), lambda compute: compute)


def run_jax(size: int) -> None:
    jax = import_jax()
    cholesky = partial(jax.lax.linalg.cholesky, symmetrize_input=False)
    rows = dense_rows(jax.numpy, size, cholesky, jax.numpy.linalg.solve)
    time_rows(rows, "JAX", jax.devices()[0].device_kind, jax.block_until_ready, jax.jit)
