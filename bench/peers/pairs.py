"""The workloads of pair_workloads.hpp, each as the peer does it best.

No peer's GRNN is guarded against underflow, and PyTorch's and JAX's k-means expands the square.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .common import (
    Array,
    Workload,
    digest,
    import_jax,
    import_torch,
    report,
    seconds,
    table,
    torch_device,
)

SHARPNESS = 1 / (2 * 0.05**2)
NEIGHBOURS = 10
CENTERS = 256
MEDOIDS = 12
# The rows of a matrix over pairs that a peer stores at a time.
BLOCK = 8192


def squared_distances(a: Array, b: Array) -> Array:
    return ((a[:, None] - b) ** 2).sum(2)


class Formulas:
    """In the array module `xp`. A peer overrides those that it has a better way for."""

    # The objects of the largest MRDCA whose matrix it can store.
    most_objects = 50_000

    def __init__(self, xp: Any) -> None:
        self.xp = xp

    def least(self, values: Array) -> tuple[Array, Array]:
        return tuple(values.topk(NEIGHBOURS, largest=False))

    def sums_by(self, labels: Array, rows: Array) -> Array:
        return self.xp.zeros(CENTERS, rows.shape[1]).index_add(0, labels, rows)

    def grnn(self, queries: Array, samples: Array, targets: Array) -> Array:
        weights = self.xp.exp(squared_distances(queries, samples) * -SHARPNESS)
        sums = [(weights * targets[:, j]).sum(1) for j in range(targets.shape[1])]
        return self.xp.stack(sums, 1) / weights.sum(1)[:, None]

    def nearest(self, queries: Array, points: Array) -> Array:
        starts = range(0, len(queries), BLOCK)
        blocks = [self.least(squared_distances(queries[i : i + BLOCK], points)) for i in starts]
        return self.xp.concatenate([values for values, _ in blocks])

    def labels(self, points: Array, centers: Array) -> Array:
        return ((centers**2).sum(1) - 2 * points @ centers.T).argmin(1)

    def kmeans(self, points: Array) -> Array:
        labels = self.labels(points, points[:CENTERS])
        return self.sums_by(labels, points) / self.sums_by(labels, self.xp.ones_like(points[:, :1]))

    def medoid_costs(self, x: Array, weights: Array, member: Array) -> Array:
        return (abs(x[:, None] - x) * weights).sum(2) @ member

    def mrdca(
        self, x: Array, scales: Array, weights: Array, labels: Array, clusters: Array
    ) -> Array:
        xp = self.xp
        member = (labels[:, None] == clusters) * xp.ones_like(weights[:, 0])
        medoids = self.medoid_costs(x, weights[labels] * scales, member).argmin(0)
        gaps = abs(x[:, None] - x[medoids]) * scales
        spread = xp.log((gaps * member[:, :, None]).sum(0))
        costs = (gaps * xp.exp(spread.mean(1)[:, None] - spread)).sum(2)
        return xp.amin(costs, 1).sum()

    def mrdca_start(self, objects: int) -> tuple[Array, ...]:
        """The least sum of absolute gaps is that from the median."""
        xp = self.xp
        x = table(xp, objects, 10, 1)
        median = xp.stack([column[column.argsort()[objects // 2]] for column in x.T])
        scales = 1 / abs(x - median).sum(0)
        labels = (abs(x[:, None] - x[:MEDOIDS]) * scales).sum(2).argmin(1)
        return x, scales, xp.ones_like(x[:MEDOIDS]), labels, xp.arange(MEDOIDS)

    def workloads(self, size: int) -> Iterator[Workload]:
        rows = partial(table, self.xp)
        n = size >> 8
        for outputs in (1, 4):
            operands = rows(8192, 4, 1), rows(n, 4, 2), rows(n, outputs, 3)
            yield f"grnn 8192 x {n} x 4 -> {outputs}", self.grnn, operands
        n = size >> 11
        yield f"nearest {NEIGHBOURS} of {n}", self.nearest, (rows(n, 4, 1), rows(n, 4, 2))
        n = 1_000_000 * size >> 28
        for features in (16, 128):
            yield f"kmeans {n} x {features}", self.kmeans, (rows(n, features, 1),)
        for n in (20_867, size >> 10):
            if n <= self.most_objects:
                yield f"mrdca {n}", self.mrdca, self.mrdca_start(n)

    def measure(
        self,
        size: int,
        peer: str,
        prepare: Callable[[Callable[..., Array]], Callable[..., Array]],
        device: tuple[str, Callable[[Array], object]],
    ) -> None:
        for name, formula, operands in self.workloads(size):
            run = partial(prepare(formula), *operands)
            try:
                taken = seconds(run, device[1])
            except RuntimeError as failure:
                print(f"{peer} failed on {name}: {str(failure)[:200]}", file=sys.stderr)
                continue
            checked = run()[:64] if name.startswith(("grnn", "nearest")) else run()
            report(name, peer, device[0], taken, digest(self.xp, checked))


class JaxFormulas(Formulas):
    def least(self, values: Array) -> tuple[Array, Array]:
        negated, indices = import_jax().lax.top_k(-values, NEIGHBOURS)
        return -negated, indices

    def sums_by(self, labels: Array, rows: Array) -> Array:
        return import_jax().ops.segment_sum(rows, labels, CENTERS)


class KeopsFormulas(Formulas):
    most_objects = sys.maxsize

    def __init__(self, xp: Any) -> None:
        from pykeops.torch import Vi, Vj

        super().__init__(xp)
        self.by_row, self.by_column = Vi, Vj

    def pairs(self, a: Array, b: Array) -> Array:
        return self.by_row(a).sqdist(self.by_column(b))

    def grnn(self, queries: Array, samples: Array, targets: Array) -> Array:
        counted = self.by_column(self.xp.cat([targets, self.xp.ones_like(targets[:, :1])], 1))
        weights = (self.pairs(queries, samples) * -SHARPNESS).exp()
        sums = (weights * counted).sum(1, backend="GPU_2D")
        return sums[:, :-1] / sums[:, -1:]

    def nearest(self, queries: Array, points: Array) -> Array:
        return self.pairs(queries, points).Kmin_argKmin(NEIGHBOURS, dim=1)[0]

    def labels(self, points: Array, centers: Array) -> Array:
        return self.pairs(points, centers).argmin(1)[:, 0]

    def medoid_costs(self, x: Array, weights: Array, member: Array) -> Array:
        gaps = (self.by_row(x) - self.by_column(x)).abs() | self.by_column(weights)
        backend = "GPU_2D" if len(x) < Formulas.most_objects else "GPU_1D"
        return (gaps * self.by_column(member)).sum(1, backend=backend)


def run_torch(size: int) -> None:
    torch = import_torch()
    compiled = partial(torch.compile, dynamic=False)
    Formulas(torch).measure(size, "torch.compile", compiled, torch_device())


def run_jax(size: int) -> None:
    jax = import_jax()
    device = jax.devices()[0].device_kind, jax.block_until_ready
    JaxFormulas(jax.numpy).measure(size, "JAX", jax.jit, device)


def run_pykeops(size: int) -> None:
    KeopsFormulas(import_torch()).measure(size, "KeOps", lambda formula: formula, torch_device())


def run_sklearn(size: int) -> None:
    """An iteration is a tenth of the difference between a fit of eleven and a fit of one."""
    import numpy
    from sklearn.cluster import KMeans

    def fit(points: Array, iterations: int) -> Array:
        start = points[:CENTERS]
        model = KMeans(CENTERS, init=start, n_init=1, max_iter=iterations, tol=0, algorithm="lloyd")
        return model.fit(points).cluster_centers_

    for name, _, (points, *_) in Formulas(numpy).workloads(size):
        if name.startswith("kmeans"):
            short, long = (seconds(partial(fit, points, n), lambda _: None) for n in (1, 11))
            result = digest(numpy, fit(points, 1))
            report(name, "scikit-learn", "host", (long - short) / 10, result)
