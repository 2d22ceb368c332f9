"""The work of sinew_gradients.cpp in JAX. The reference is the same in double."""

import math
from collections.abc import Iterator
from functools import partial

from .common import Array, Workload, data, digest, import_jax, report, seconds, table

# The steps in each turn of a compiled loop. The best of these is reported.
UNROLLS = (1, 10, 30)


def pair_gradients(_unroll: int, x: Array, y: Array, b: Array) -> Array:
    import jax
    import jax.numpy as jnp

    def energy(u: Array, v: Array) -> Array:
        return ((jnp.exp(-((u[:, None] - v) ** 2).sum(2)) * b).sum(1) ** 2).sum()

    return jax.grad(energy, (0, 1))(x, y)


def pendulum_gradient(unroll: int, start: Array, seen: Array, stiffness: Array) -> Array:
    import jax
    import jax.numpy as jnp

    def miss(k: Array) -> Array:
        def step(state: Array, _: None) -> Array:
            angle, speed = state
            speed = speed - 0.01 * k * jnp.sin(angle)
            return (angle + 0.01 * speed, speed), None

        kept = jax.checkpoint(step, prevent_cse=False) if unroll < 0 else step
        last = jax.lax.scan(kept, (start, jnp.zeros_like(start)), length=1000, unroll=abs(unroll))
        return ((last[0][0] - seen) ** 2).sum()

    return (jax.grad(miss)(stiffness),)


def descent(unroll: int, xs: Array, ys: Array, v: Array, w: Array) -> Array:
    import jax
    import jax.numpy as jnp

    def loss(weights: Array, x: Array, y: Array) -> Array:
        return ((jnp.tanh(x @ weights[0]) @ weights[1] - y) ** 2).mean()

    def step(weights: Array, batch: Array) -> Array:
        slopes = jax.grad(loss)(weights, *batch)
        return (weights[0] - 0.05 * slopes[0], weights[1] - 0.05 * slopes[1]), None

    return jax.lax.scan(step, (v, w), (xs, ys), unroll=unroll)[0]


def network(batches: int, batch: int, inputs: int, hidden: int, outputs: int) -> tuple[Array, ...]:
    import jax.numpy as jnp

    def centred(rows: int, cols: int, salt: int) -> Array:
        return 2 * table(jnp, rows, cols, salt) - 1

    return (
        centred(batches * batch, inputs, 1).reshape(batches, batch, inputs),
        centred(batches * batch, outputs, 2).reshape(batches, batch, outputs),
        centred(inputs, hidden, 3) / math.sqrt(inputs),
        centred(hidden, outputs, 4) / math.sqrt(hidden),
    )


def workloads(size: int) -> Iterator[tuple[Workload, tuple[int, ...]]]:
    """Each with its unrolls. A negative one also asks for recomputation."""
    import jax.numpy as jnp

    n = round(2 * math.sqrt(size))
    points = table(jnp, n, 3, 1), table(jnp, n, 3, 2), data(jnp, n, 3)
    yield ("gradient of pairs", pair_gradients, points), (1,)
    n = size >> 12
    swings = data(jnp, n, 1), data(jnp, n, 2), data(jnp, n, 3) + 1
    yield ("gradient of pendulums", pendulum_gradient, swings), (*UNROLLS, -10)
    yield ("descent, small", descent, network(1000, 32, 16, 32, 4)), UNROLLS
    large = network(max(100 * size >> 28, 1), 1024, 784, 512, 10)
    yield ("descent, large", descent, large), UNROLLS[:2]


def run_jax(size: int) -> None:
    jax = import_jax()
    device = jax.devices()[0].device_kind

    def digest_of(results: Array) -> float:
        return sum(digest(jax.numpy, each**2) for each in results)

    for (name, compute, operands), unrolls in workloads(size):
        versions = [partial(jax.jit(partial(compute, unroll)), *operands) for unroll in unrolls]
        taken = min(seconds(run, jax.block_until_ready) for run in versions)
        report(name, "JAX", device, taken, digest_of(versions[0]()))
        exact = jax.jit(partial(compute, 1))(*(each.astype("float64") for each in operands))
        report(name, "reference", device, 0, digest_of(exact))
