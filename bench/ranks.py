#!/usr/bin/env python3
"""Prints the GRNN's speed on one-core ranks, and the bytes that each algorithm exchanges."""

import argparse
import os
import subprocess
from pathlib import Path


def rows_of(program: Path, ranks: int, *arguments: str) -> list[list[str]]:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]
    one_core = {"SINEW_DEVICE": "cpu", "POCL_MAX_PTHREAD_COUNT": "1"}
    output = subprocess.run(
        [*launcher, str(program), *arguments],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
        env=one_core | dict(os.environ),
    ).stdout
    return [line.split("\t") for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default="build/bin/bench_ranks")
    parser.add_argument("--ranks", type=int, default=2, help="to compare with one")
    parser.add_argument("--samples", default="262144", help="of the heat workload")
    given = parser.parse_args()

    print("| Ranks | Seconds | Speed-up | CPU seconds of a rank | Speed-up | RMSE |")
    print("|---|---|---|---|---|---|")
    first: list[float] = []
    for ranks in (1, given.ranks):
        wall, cpu, rmse = map(float, rows_of(given.program, ranks, given.samples)[0])
        first = first or [wall, cpu]
        print(
            f"| {ranks} | {wall:.3g} | {first[0] / wall:.2f} | {cpu:.3g} | {first[1] / cpu:.2f} "
            f"| {rmse:.6g} |",
            flush=True,
        )

    print(f"\n| One iteration on {given.ranks} ranks | Bytes |\n|---|---|")
    for name, count in rows_of(given.program, given.ranks):
        print(f"| {name} | {int(count):,} |")


if __name__ == "__main__":
    main()
