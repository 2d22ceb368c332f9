#!/usr/bin/env python3
"""Prints the error and time of `grnn` beside a scikit-learn perceptron's, on both workloads."""

import argparse
import json
import resource
import shlex
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def summary_of(program: Path, *words: str, folder: Path) -> dict[str, Any]:
    command = [str(program), *words, "--out", str(folder), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def clocks() -> np.ndarray:
    """Wall seconds, and CPU seconds of this process and of those that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() + children.ru_utime + children.ru_stime
    return np.array([time.perf_counter(), cpu])


def print_row(workload: str, method: str, rmse: float, seconds: np.ndarray) -> None:
    wall, cpu = seconds
    print(f"| {workload} | {method} | {rmse:.2g} | {wall:.1f} | {cpu:.1f} |", flush=True)


def compare(program: Path, workload: list[str], epochs: int, folder: Path) -> None:
    made = summary_of(program, "generate", *workload, folder=folder)
    name = f"{workload[0]}, {made['observations']:,} samples"

    predict = shlex.split(made["command"])[1:]
    summary_of(program, *predict, folder=folder)  # Fills the kernel cache.
    start = clocks()
    rmse = summary_of(program, *predict, folder=folder)["rmse"]
    print_row(name, "GRNN", rmse, clocks() - start)

    train, test = np.load(folder / "train.npy"), np.load(folder / "test.npy")
    features = made["features"]
    start = clocks()
    # The default tolerance is above these losses, and would stop the training early.
    network = MLPRegressor(hidden_layer_sizes=(32, 32), max_iter=epochs, tol=0, random_state=0)
    model = make_pipeline(StandardScaler(), network)
    model.fit(train[:, :features], train[:, features:].squeeze())
    errors = model.predict(test[:, :features]).reshape(len(test), -1) - test[:, features:]
    print_row(name, "Perceptron", np.sqrt(np.square(errors).sum(axis=1).mean()), clocks() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="build/bin/grnn")
    parser.add_argument("--size", default="300", help="the side of the Mandelbrot grid")
    parser.add_argument("--samples", default="131072", help="of the heat workload")
    parser.add_argument("--epochs", type=int, default=50)
    given = parser.parse_args()

    warnings.simplefilter("ignore", ConvergenceWarning)
    print("| Workload | Method | RMSE | Seconds | CPU seconds |\n|---|---|---|---|---|")
    for workload in (["mandelbrot", "--size", given.size], ["heat", "--samples", given.samples]):
        with tempfile.TemporaryDirectory() as folder:
            compare(given.program, workload, given.epochs, Path(folder))


if __name__ == "__main__":
    main()
