"""The standard's other functions, against NumPy's."""

import numpy as np
import pytest
from support import agree, assert_same, random

import sinew as sw


def test_creation():
    agree(
        lambda xp: {
            "arange": xp.arange(20, 2, -3),
            "reals": xp.arange(0.5, 2, 0.25, dtype=xp.float32),
            "linspace": xp.linspace(-1, 3, 6, dtype=xp.float32),
            "open": xp.linspace(0, 1, 6, dtype=xp.float64, endpoint=False),
            "full": xp.full(6, 2**63, dtype=xp.uint64),
            "eye": xp.eye(2, 3, k=1, dtype=xp.bool),
            "tril": xp.tril(xp.ones((2, 3), dtype=xp.int8)),
            "triu": xp.triu(xp.ones((2, 3), dtype=xp.float32), k=1),
            "mesh": xp.subtract(*xp.meshgrid(xp.arange(3), xp.arange(2))),
            "empty": xp.zeros((0, 3), dtype=xp.int8),
        }
    )


def test_manipulation():
    agree(
        lambda xp, x: {
            "moved": xp.moveaxis(xp.expand_dims(x, axis=-1), (0, 2), (2, 1)),
            "flip": xp.flip(xp.squeeze(x[None], axis=0), axis=1),
            "roll": xp.roll(x, (1, -5), axis=(0, 1)) - xp.roll(x, 3),
            "concat": xp.concat([x, x[:0], xp.astype(x, xp.float64)]),
            "stack": xp.stack(xp.unstack(x, axis=1) * 5),
            "tile": xp.tile(x, (2, 1, 2)),
            "repeat": xp.repeat(x, 2, axis=1),
            "counts": xp.repeat(x, xp.asarray([2, 0, 1]), axis=0),
            "along": xp.take_along_axis(x, xp.asarray([[-1], [0], [2]]), axis=1),
        },
        random(3, 4),
    )


def test_statistics():
    def formulas(xp, x, small):
        names = "sum prod min max argmin argmax mean all any count_nonzero"
        return {name: getattr(xp, name)(x, axis=-1) for name in names.split()} | {
            "std": xp.std(x, axis=1, correction=1, keepdims=True),
            "bytes": xp.sum(small, axis=1),
            "nothing": xp.sum(x[:, :0], axis=1),
            "running": xp.cumulative_sum(small, axis=1, include_initial=True),
            "products": xp.cumulative_prod(x, axis=1),
            "diff": xp.diff(x, n=2, prepend=x[:, :2]),
        }

    agree(formulas, random(3, 4), np.arange(200, 212, dtype=np.uint8).reshape(3, 4))


def test_order():
    def formulas(xp, x):
        found = dict(zip("abcd", xp.unique_all(x), strict=True))
        return found | {
            "sort": xp.sort(x),
            "argsort": xp.argsort(x, stable=True),
            "search": xp.searchsorted(xp.sort(x), x, side="right"),
            "nonzero": xp.stack(xp.nonzero(xp.reshape(x, (2, 4)))),
        }

    agree(formulas, np.array([3, 0, -1, 3, 7, 0, 3, 2], np.int16))


def test_products():
    agree(
        lambda xp, a, b: {
            "batch": a @ b,
            "vector": b[:, 0] @ a.mT,
            "bytes": xp.astype(a * 30, xp.int8) @ xp.astype(b * 30, xp.int8),
            "tensordot": xp.tensordot(a, b, axes=((2, 1), (0, 1))),
            "vecdot": xp.vecdot(a, b.T),
        },
        random(2, 3, 4),
        random(4, 3),
    )


def test_linear_algebra_without_factors():
    agree(
        lambda xp, a: {
            "cross": xp.linalg.cross(a[0], a[1]),
            "diagonal": xp.linalg.diagonal(a, offset=-1),
            "trace": xp.linalg.trace(a),
            "outer": xp.linalg.outer(a[0, 0], a[1, 1]),
            "power": xp.linalg.matrix_power(a, 3),
            "norm": xp.linalg.matrix_norm(a),
            "columns": xp.linalg.matrix_norm(a, ord=1),
            "cubes": xp.linalg.vector_norm(a, axis=(1, 2), ord=3),
        },
        random(2, 3, 3),
    )


@pytest.mark.parametrize(
    "dtype",
    [np.float64]
    + [pytest.param(t, marks=pytest.mark.slow) for t in (np.float32, np.complex64, np.complex128)],
)
def test_factorisations(dtype):
    def formulas(xp, a):
        linalg, square = xp.linalg, a[..., :3, :]
        positive = xp.conj(a).mT @ a
        q, r = linalg.qr(a, mode="complete")
        u, s, vh = linalg.svd(a)
        values, vectors = linalg.eigh(positive)
        sign, logarithm = linalg.slogdet(square)
        return {
            "cholesky": linalg.cholesky(positive, upper=True),
            "solve": linalg.solve(square, a[0, 0, 0]),
            "inv": linalg.inv(square),
            "det": linalg.det(square),
            "slogdet": sign * logarithm,
            "qr": q @ r,
            "unitary": u @ xp.conj(u).mT + q @ xp.conj(q).mT,
            "singular": s,
            "svd": u[..., :3] * s[..., None, :] @ vh,
            "eigenvalues": values,
            "eigenvectors": xp.abs(vectors),
            "pinv": linalg.pinv(a),
            "rank": linalg.matrix_rank(a),
        }

    agree(formulas, random(2, 1, 4, 3, dtype=dtype), tolerance=1000 * np.finfo(dtype).eps)


@pytest.mark.skipif(not hasattr(sw, "fft"), reason="built without VkFFT")
def test_fourier_transforms():
    def formulas(xp, x):
        half = xp.fft.rfftn(x, s=(4, 4), axes=(0, 1), norm="ortho")
        return {
            "half": half,
            "back": xp.fft.irfftn(half, s=(4, 4), axes=(0, 1), norm="forward"),
            "hermitian": xp.fft.hfft(half, n=4),
            "frequencies": xp.astype(xp.fft.fftshift(xp.fft.fftfreq(5, d=0.5)), xp.float32),
        }

    agree(formulas, random(3, 5))


def test_extra_functions():
    special = pytest.importorskip("scipy.special")
    x = random(3, 4)
    found = sw.logsumexp(sw.erf(sw.asarray(x)) * 1000, axis=1)
    assert_same(found, special.logsumexp(special.erf(x) * 1000, axis=1))
