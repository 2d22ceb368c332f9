"""PyTorch and JAX on the GPU, with the data and the timing of workloads.hpp.

Usage: python_peers.py torch|jax LOG2_SIZE arrays|loops
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

WIDTHS = (2, 4, 5, 10, 33, 100, 1000, 4097, 2**20)
UBISOM_CASES = ((20, 40, 4, 100_000), (20, 40, 16, 100_000), (100, 100, 64, 3_000))

Array = Any
Workload = tuple[str, Callable[..., Array], tuple[Array, ...]]


def data(xp: Any, size: int, salt: int) -> Array:
    """bench::host_data, in the array module `xp`."""
    word = (xp.arange(size, dtype=xp.int64) + salt * 1000003) * 2654435761 & 0xFFFFFFFF
    word = (word ^ word >> 16) * 2654435761 & 0xFFFFFFFF
    return xp.asarray(word >> 8, dtype=xp.float32) * 2.0**-24


def digest(xp: Any, values: Array) -> float:
    flat = xp.asarray(values, dtype=xp.float64).reshape(-1)
    return float((flat * (xp.arange(len(flat)) % 7 + 1)).sum())


def seconds(run: Callable[[], Array], wait: Callable[[Array], object]) -> float:
    def batch(runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            result = run()
        wait(result)
        return (time.perf_counter() - start) / runs

    batch(1)
    runs = int(min(max(0.02 / batch(1), 1), 5000))
    return statistics.median(batch(runs) for _ in range(5))


def report(workload: str, peer: str, device: str, taken: float, result: float) -> None:
    print(workload, peer, device, taken, result, sep="\t", flush=True)


def array_workloads(xp: Any, size: int, softmax: Callable[..., Array]) -> Iterator[Workload]:
    a = data(xp, size, 1)
    yield "2*a + b", lambda a, b: 2 * a + b, (a, data(xp, size, 2))
    yield "sum", lambda a: a.sum(), (a,)
    yield "argmin", lambda a: a.argmin(), (a,)
    for width in WIDTHS:
        operands = a[: size // width * width].reshape(-1, width), data(xp, width, 3)
        yield f"rows {width}", lambda m, x: ((m - x) ** 2).sum(1), operands
        yield f"columns {width}", lambda m, x: ((m - x) ** 2).sum(0), operands
    yield "softmax", lambda m: softmax(m, 1), (a[: size // 1024 * 1000].reshape(-1, 1000),)


def torch_arrays(size: int) -> None:
    import torch

    torch.set_default_device("cuda")
    for name, formula, operands in array_workloads(torch, size, torch.softmax):
        # Each shape is compiled afresh, with its extents known.
        torch.compiler.reset()
        compiled = torch.compile(formula, dynamic=False)
        for peer, function in (("PyTorch", formula), ("torch.compile", compiled)):
            run = partial(function, *operands)
            taken = seconds(run, lambda _: torch.cuda.synchronize())
            report(name, peer, torch.cuda.get_device_name(), taken, digest(torch, run()))


def jax_arrays(size: int) -> None:
    import jax

    # For the hash and the digest. The formulas stay in float32.
    jax.config.update("jax_enable_x64", True)
    for name, formula, operands in array_workloads(jax.numpy, size, jax.nn.softmax):
        run = partial(jax.jit(formula), *operands)
        taken = seconds(run, jax.block_until_ready)
        report(name, "JAX", jax.devices()[0].device_kind, taken, digest(jax.numpy, run()))


def jax_ubisom(rows: int, cols: int, units: Array, stream: Array) -> Array:
    """UbiSOM with the default options as one `scan`, which gives the same trace as Sinew's."""
    import jax
    import jax.numpy as jnp

    window = 2000
    grid = jnp.stack(jnp.divmod(jnp.arange(rows * cols), cols), 1).astype(jnp.float32)
    squared_diagonal = (rows - 1) ** 2 + (cols - 1) ** 2

    def step(state: tuple[Array, ...], x: Array) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
        units, stamps, ring, sums, t, ordering, streak, reference = state
        distances = ((x - units) ** 2).sum(1)
        winner = distances.argmin()
        now = jnp.stack([jnp.sqrt(distances.min() / len(x)), (t - stamps <= window).mean()])
        sums = sums + now - ring[t % window]
        error, utility = sums / jnp.minimum(t + 1, window)
        drift = 0.8 * error + 0.2 * (1 - utility)
        progress = streak / (window - 1)
        calm = jnp.where(drift < reference, drift / reference, 1)
        rate = jnp.where(ordering, 0.1 * 0.8**progress, 0.08 * calm)
        radius = jnp.where(ordering, 0.6 * (1 / 3) ** progress, 0.2 * calm)
        h = jnp.exp(-((grid - grid[winner]) ** 2).sum(1) / (radius**2 * squared_diagonal))
        streak = jnp.where(ordering | (drift >= reference), streak + 1, 0)
        switches = streak == window
        return (
            units + jnp.where(h > 0.01, rate * h, 0)[:, None] * (x - units),
            jnp.where(switches & ~ordering, t + 1, jnp.where(h > 0.01, t, stamps)),
            ring.at[t % window].set(now),
            sums,
            t + 1,
            ordering ^ switches,
            jnp.where(switches, 0, streak),
            jnp.where(switches & ordering, drift, reference),
        ), (winner, ordering, rate, radius, error, utility, drift)

    stamps = jnp.zeros(rows * cols, jnp.int32)
    start = (units, stamps, jnp.zeros((window, 2)), jnp.zeros(2), 0, True, 0, jnp.float32(0))
    return jax.lax.scan(step, start, stream)[1]


def jax_loops() -> None:
    import jax
    import numpy

    for rows, cols, features, steps in UBISOM_CASES:
        units = jax.device_put(data(numpy, rows * cols * features, 4).reshape(-1, features))
        stream = jax.device_put(data(numpy, steps * features, 5).reshape(-1, features))
        # A shorter stream for the clock: a step costs the same, and the whole takes seconds.
        train = jax.jit(partial(jax_ubisom, rows, cols))
        taken = seconds(partial(train, units, stream[:3000]), jax.block_until_ready) / 3000
        error = float(train(units, stream)[4][-1])
        name = f"ubisom {rows}x{cols}x{features}"
        report(name, "JAX", jax.devices()[0].device_kind, taken, error)


def main() -> None:
    peer, exponent, group = sys.argv[1:]
    if group == "arrays":
        {"torch": torch_arrays, "jax": jax_arrays}[peer](2 ** int(exponent))
    elif peer == "jax":
        jax_loops()


if __name__ == "__main__":
    main()
