#!/usr/bin/env python3
"""Times UbiSOM.partial_fit beside the C++ class, on the maps and streams of `bench_sinew 28 loops`.

Usage: PYTHONPATH=FOLDER_WITH_SINEW bench/python_estimators.py

The class is timed in C++, with its stream already on the device. partial_fit is given a NumPy
array, so its time includes checking, scaling and uploading that. Both must end with the same map.
"""

import copy
import statistics
import sys
import time

import numpy as np
from numpy.typing import NDArray

from sinew.estimators import UbiSOM

# Rows, columns, features and steps, as in workloads.hpp.
CASES = [(20, 40, 4, 100_000), (20, 40, 16, 100_000), (100, 100, 64, 3_000)]
REPEATS = 5


def hashed_matrix(rows: int, cols: int, salt: int) -> NDArray[np.float32]:
    """`host_data` of workloads.hpp."""
    factor = np.uint32(2654435761)
    word = (np.arange(rows * cols, dtype=np.uint32) + np.uint32(salt * 1000003)) * factor
    word = (word ^ word >> 16) * factor
    return ((word >> 8) * 2.0**-24).astype(np.float32).reshape(rows, cols)


def race(start: UbiSOM, stream: NDArray[np.floating]) -> tuple[float, float]:
    """The seconds of the class and of the estimator, from the same state."""
    plain = start._model.copy()
    class_seconds = plain.time_training(stream.astype(np.float32))
    estimator = copy.deepcopy(start)
    steps = estimator.n_steps_ + len(stream)
    began = time.perf_counter()
    finished = estimator.partial_fit(stream).n_steps_ == steps  # Reading waits for the device.
    estimator_seconds = time.perf_counter() - began
    if not finished or not np.array_equal(estimator.cluster_centers_, plain.map()):
        sys.exit("The estimator and the class learnt different maps.")
    return class_seconds, estimator_seconds


def main() -> None:
    print("Microseconds an observation, as the median of", REPEATS)
    print(f"{'UbiSOM':<12} {'Rows':>7} {'Type':<8} {'C++':>8} {'Python':>8} {'Ratio':>6}")
    for rows, cols, features, steps in CASES:
        stream = hashed_matrix(steps, features, 5)
        units = hashed_matrix(rows * cols, features, 4)
        start = UbiSOM(rows, cols, init=units, scale=(0, 1)).partial_fit(stream[:1])
        for dtype in ("float32", "float64"):
            # The first race builds the kernels.
            races = [race(start, stream.astype(dtype)) for _ in range(1 + REPEATS)][1:]
            cpp, python = (statistics.median(t) / steps * 1e6 for t in zip(*races, strict=True))
            name = f"{rows}x{cols}x{features}"
            print(f"{name:<12} {steps:>7} {dtype:<8} {cpp:8.3f} {python:8.3f} {python / cpp:6.3f}")


if __name__ == "__main__":
    main()
