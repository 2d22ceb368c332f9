#!/usr/bin/env python3
"""Times the recording of operations in Python, and ten everyday workloads beside their C++ twins.

    PYTHONPATH=PACKAGE bench/python_everyday.py [--size LOG2] [--cpp PATH/bench_everyday] [TEXT]

The workloads are those of everyday/, with the same data and sizes. A result that differs from the
C++ one fails the run.
"""

import argparse
import math
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from peers.common import seconds

import sinew as sw
from sinew import Array

Workload = Callable[[], Array]


def unit(salt: int, *shape: int) -> Array:
    """bench::host_data: numbers in [0, 1)."""
    word = (sw.arange(math.prod(shape), dtype=sw.uint32) + salt * 1000003) * 2654435761
    values = sw.astype((word ^ word >> 16) * 2654435761 >> 8, sw.float32) * 2.0**-24
    return stored(sw.reshape(values, shape))


def centred(salt: int, *shape: int) -> Array:
    return stored(2 * unit(salt, *shape) - 1)


def stored(x: Array) -> Array:
    sw.eval(x)
    return x


def signed_digest(x: Array) -> tuple[float, float]:
    """bench::everyday::signed_digest, and the norm that its error is measured against."""
    signs = np.where(np.asarray(unit(0, x.size)) >= 0.5, 1.0, -1.0)
    terms = np.asarray(x).ravel() * signs * (np.arange(x.size) % 7 + 1)
    return float(terms.sum()), math.sqrt(np.square(terms).sum())


@dataclass
class Workloads:
    share: float  # of the full size

    def linear(self, n: int) -> int:
        return max(int(n * self.share), 1)

    def squared(self, n: int) -> int:
        return round(n * math.sqrt(self.share))

    def gelu(self) -> Workload:
        x = centred(1, self.linear(1 << 26))
        return lambda: 0.5 * x * (1 + sw.erf(x * math.sqrt(0.5)))

    def softmax(self) -> Workload:
        x = centred(1, self.linear(1 << 22), 16)

        def run() -> Array:
            weights = sw.exp(x - sw.max(x, axis=1, keepdims=True))
            return weights / sw.sum(weights, axis=1, keepdims=True)

        return run

    def layer_norm(self) -> Workload:
        x, gain, bias = unit(1, self.linear(65536), 768), unit(2, 768), centred(3, 768)

        def run() -> Array:
            scale = 1 / sw.sqrt(sw.var(x, axis=1, keepdims=True) + 1e-5)
            return (x - sw.mean(x, axis=1, keepdims=True)) * scale * gain + bias

        return run

    def standardise(self) -> Workload:
        x = unit(1, self.linear(1 << 20), 50)
        return lambda: (x - sw.mean(x, axis=0)) / sw.std(x, axis=0)

    def layer(self) -> Workload:
        x, w, bias = centred(1, self.linear(16384), 784), centred(2, 784, 300), centred(3, 300)
        return lambda: sw.tanh(x @ w / 16 + bias)

    def least_norm(self) -> Workload:
        points, centres = centred(1, self.linear(1 << 18), 16), centred(2, 256, 16)
        return lambda: sw.min(sw.linalg.vector_norm(points[:, None] - centres, axis=2), axis=1)

    def running_sums(self) -> Workload:
        x = unit(1, self.linear(65536), 1000)
        return lambda: sw.cumulative_sum(x, axis=1)

    def sort_rows(self) -> Workload:
        x = centred(1, self.linear(65536), 256)
        return lambda: sw.sort(x, axis=1)

    def jacobi(self) -> Workload:
        start = centred(1, self.squared(2800), self.squared(2800))

        def step(t: Array, u: Array) -> Array:
            u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
            return u

        return lambda: sw.loop(100, step, start)

    def recurrent_layer(self) -> Workload:
        w, x = stored(centred(1, 256, 256) / 16), centred(2, self.linear(1000), 256)
        return lambda: sw.loop(len(x), lambda t, h: sw.tanh(w @ h + x[t]), sw.zeros(256))


RECORDED = [
    "x + y",
    "2.5 * x",
    "sw.exp(x)",
    "x[1:, 3]",
    "x @ y",
    "sw.reshape(x, (8, -1))",
    "sw.sum(x, axis=1, keepdims=True)",
]
WORKLOADS = {
    "GELU": Workloads.gelu,
    "softmax, rows of 16": Workloads.softmax,
    "layer norm": Workloads.layer_norm,
    "standardise columns": Workloads.standardise,
    "layer with bias and tanh": Workloads.layer,
    "least norm over pairs": Workloads.least_norm,
    "cumsum along rows": Workloads.running_sums,
    "sort rows": Workloads.sort_rows,
    "Jacobi, 100 steps": Workloads.jacobi,
    "recurrent layer of 256 units": Workloads.recurrent_layer,
}


def print_recording() -> None:
    """Each time includes freeing the result, which is never computed."""
    names = {"sw": sw, "x": unit(1, 64, 64), "y": unit(2, 64, 64)}
    print(f"{'Recording':32}{'us':>10}")
    for code in RECORDED:
        taken = min(timeit.repeat(code, globals=names, number=20_000, repeat=7)) / 20_000
        print(f"{code:32}{taken * 1e6:10.2f}")


def in_cpp(program: Path, size: int, name: str) -> tuple[float, float]:
    """The time and the digest that bench_everyday reports."""
    command = [str(program.resolve()), str(size), "run", name]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    row = next(row for line in lines if (row := line.split("\t"))[:2] == [name, "Sinew"])
    return float(row[3]), float(row[4])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=28, help="log2 of the size, as in run.py")
    parser.add_argument("--cpp", type=Path, help="the program bench_everyday, to compare with")
    parser.add_argument("text", nargs="?", default="", help="runs the workloads that it is part of")
    arguments = parser.parse_args()

    print(sw.ones(1).device.name)
    print_recording()
    print(
        f"\n{'Workload':32}{'Python, ms':>10}"
        + (f"{'C++, ms':>10}{'Ratio':>8}" * bool(arguments.cpp))
    )
    wrong = 0
    for name, make in WORKLOADS.items():
        if arguments.text not in name:
            continue
        run = make(Workloads(2.0 ** (arguments.size - 28)))
        taken = seconds(lambda run=run: sw.eval(run()), lambda _: sw.finish())  # type: ignore[misc]
        line = f"{name:32}{taken * 1e3:10.3f}"
        if arguments.cpp:
            theirs, expected = in_cpp(arguments.cpp, arguments.size, name)
            digest, scale = signed_digest(run())
            is_wrong = not abs(digest - expected) <= 1e-4 * scale
            line += f"{theirs * 1e3:10.3f}{taken / theirs:8.2f}" + "  results differ" * is_wrong
            wrong += is_wrong
        print(line, flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
