"""The array workloads in PyTorch and JAX."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .common import (
    Array,
    Workload,
    data,
    digest,
    import_jax,
    import_torch,
    report,
    seconds,
    torch_device,
)

WIDTHS = (2, 4, 5, 10, 33, 100, 1000, 4097, 2**20)


def workloads(
    xp: Any, size: int, softmax: Callable[..., Array], pad: Callable[[Array], Array]
) -> Iterator[Workload]:
    def stencil(m: Array) -> Array:
        p = pad(m)
        return m + 0.125 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * m)

    a = data(xp, size, 1)
    yield "2*a + b", lambda a, b: 2 * a + b, (a, data(xp, size, 2))
    yield "sum", lambda a: a.sum(), (a,)
    yield "argmin", lambda a: a.argmin(), (a,)
    for width in WIDTHS:
        operands = a[: size // width * width].reshape(-1, width), data(xp, width, 3)
        yield f"rows {width}", lambda m, x: ((m - x) ** 2).sum(1), operands
        yield f"columns {width}", lambda m, x: ((m - x) ** 2).sum(0), operands
    yield "stencil", stencil, (a.reshape(-1, 16384),)
    yield "softmax", lambda m: softmax(m, 1), (a[: size // 1024 * 1000].reshape(-1, 1000),)


def run_torch(size: int) -> None:
    torch = import_torch()
    device, wait = torch_device()
    pad = partial(torch.nn.functional.pad, pad=(1, 1, 1, 1))
    for name, formula, operands in workloads(torch, size, torch.softmax, pad):
        # Each shape is compiled afresh, with its extents known.
        torch.compiler.reset()
        compiled = torch.compile(formula, dynamic=False)
        for peer, function in (("PyTorch", formula), ("torch.compile", compiled)):
            run = partial(function, *operands)
            report(name, peer, device, seconds(run, wait), digest(torch, run()))


def run_jax(size: int) -> None:
    jax = import_jax()
    pad = partial(jax.numpy.pad, pad_width=1)
    for name, formula, operands in workloads(jax.numpy, size, jax.nn.softmax, pad):
        run = partial(jax.jit(formula), *operands)
        taken = seconds(run, jax.block_until_ready)
        report(name, "JAX", jax.devices()[0].device_kind, taken, digest(jax.numpy, run()))
