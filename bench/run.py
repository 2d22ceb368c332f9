#!/usr/bin/env python3
"""Builds and runs the benchmarks, and prints Sinew beside its peers as Markdown tables."""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import everyday_group
from results import ROOT, Result, duration, empty_caches, results_of

GROUPS = (
    "arrays",
    "loops",
    "pairs",
    "images",
    "precision",
    "gradients",
    "linalg",
    "everyday",
    "latency",
    "compile",
)
# The Python libraries that each group is compared with, on a GPU and on a CPU.
LIBRARIES = {
    "gpu": {
        "arrays": ["torch", "jax"],
        "loops": ["jax"],
        "pairs": ["pykeops", "torch", "jax"],
        "images": ["torch"],
        "precision": ["torch"],
        "gradients": ["jax"],
        "linalg": ["torch", "jax"],
    },
    "cpu": {
        "pairs": ["sklearn"],
        "images": ["torch"],
        "precision": ["torch"],
        "gradients": ["jax"],
        "linalg": ["torch", "jax"],
    },
}
# Relative. Two right runs of UbiSOM soon choose different winners, so only their errors agree, and
# a point or a medoid that is nearly tied may go either way.
TOLERANCES = {"ubisom": 0.02, "argmin": 0, "sieve": 0, "mrdca": 1e-3} | dict.fromkeys(
    ("grnn", "kmeans", "faces,", "one", "gradient", "descent,"), 2e-5
)
# The error that each precision may have, as a share of the result's norm. In k-means, a point that
# is nearly tied moves two centres.
MAX_ERRORS = {"double": 1e-14, "float": 2e-6, "tf32x3": 2e-6, "tf32": 2e-3, "bfloat16": 4e-3}
MAX_KMEANS_ERROR = 2e-3
MAX_RESIDUAL = 1e-4
# Between forward and reverse mode.
MAX_SLOPE_ERROR = 1e-3
UNCHECKED = ("copy", "empty kernel")
REFERENCES = ("reference", "plain C++", "primesieve")
# A peer's bandwidth under this share of its own median is a pathology, and is left out of means.
PATHOLOGY = 2 / 3


def is_right(result: Result, results: list[Result]) -> bool:
    """Against the reference in double or, for a loop, against the host's program."""
    if result.peer in UNCHECKED or result.workload.startswith(("training", "planning")):
        return True
    truths = [
        each.digest
        for each in results
        if each.workload == result.workload and each.peer in REFERENCES
    ]
    tolerance = TOLERANCES.get(result.workload.split()[0], 1e-6)
    return bool(truths) and abs(result.digest - truths[0]) <= tolerance * truths[0]


def bytes_moved(workload: str, size: int) -> int:
    """Each input read once, and each output written once."""
    kind, _, last = workload.partition(" ")
    if kind in ("rows", "columns"):
        width = int(last)
        rows = size // width
        return 4 * (rows * width + width + (rows if kind == "rows" else width))
    if kind == "softmax":
        return 8 * (size // 1024 * 1000)
    return 4 * size * {"2*a": 3, "copy": 2, "stencil": 2}.get(kind, 1)


def print_table(results: list[Result], size: int | None = None) -> None:
    """Bandwidths if `size` is given, and times otherwise."""
    timed = [each for each in results if each.peer not in ("reference", "copy")]
    peers = list(dict.fromkeys(each.peer for each in timed))
    ours = {each.workload: each.seconds for each in timed if each.peer == "Sinew"}
    for device in dict.fromkeys(each.device for each in timed):
        users = dict.fromkeys(each.peer for each in timed if each.device == device)
        print(f"\nOn {device}: {', '.join(users)}")

    def speed(result: Result) -> float:
        return bytes_moved(result.workload, size or 0) / result.seconds / 1e9

    def is_pathology(result: Result) -> bool:
        if not size or result.peer == "Sinew":
            return False
        usual = statistics.median(speed(each) for each in timed if each.peer == result.peer)
        return speed(result) < PATHOLOGY * usual

    def cell(result: Result) -> str:
        text = f"{speed(result):.{0 if speed(result) > 100 else 1}f}" if size else ""
        if size and result.peer == "Sinew":
            text += f" ({speed(result) / copy:.0%})"
        if is_pathology(result):
            text = f"({text})"
        return (text or duration(result.seconds)) + ("" if is_right(result, results) else " *")

    if size:
        copy = speed(next(each for each in results if each.peer == "copy"))
        print(f"GB/s, and Sinew's share of a buffer copy's {copy:.0f} GB/s")
    print(f"\n| Workload | {' | '.join(peers)} |\n|---|{'--:|' * len(peers)}")
    for workload in ours:
        cells = {each.peer: cell(each) for each in timed if each.workload == workload}
        print(f"| {workload} | {' | '.join(cells.get(peer, '') for peer in peers)} |")
    for prefix in ("rows", "columns", "") if size else ():
        ratios = [
            [
                each.seconds / ours[each.workload]
                for each in timed
                if each.peer == peer and each.workload.startswith(prefix) and not is_pathology(each)
            ]
            for peer in peers
        ]
        means = [f"{statistics.geometric_mean(each):.2f}" if each else "" for each in ratios]
        print(f"| Sinew's speed-up, geometric mean of {prefix or 'all'} | {' | '.join(means)} |")
    if any(is_pathology(each) for each in timed):
        print("\nA figure in brackets is far below that peer's usual one, and counts in no mean.")
    if not all(is_right(each, results) for each in timed):
        print("\n\\* The result is off by more than the tolerance, or has no reference.")


def max_error(group: str, workload: str) -> float:
    if group == "linalg":
        return MAX_RESIDUAL
    work, mode = workload.split(", ")
    return MAX_KMEANS_ERROR if work == "k-means" else MAX_ERRORS[mode]


def print_error_table(group: str, results: list[Result]) -> list[str]:
    """Times with their errors. Returns the workloads in which Sinew's error is too large."""
    peers = list(dict.fromkeys(each.peer for each in results))
    ours = [each for each in results if each.peer == "Sinew"]
    print(f"\nOn {ours[0].device}")
    print(f"\n| Workload | {' | Error | '.join(peers)} | Error |\n|---|{'--:|--:|' * len(peers)}")
    wrong = []
    for row in ours:
        cells = {
            each.peer: f"{duration(each.seconds)} | {each.digest:.1e}"
            for each in results
            if each.workload == row.workload
        }
        print(f"| {row.workload} | {' | '.join(cells.get(peer, '|') for peer in peers)} |")
        if not row.digest <= max_error(group, row.workload):
            wrong.append(row.workload)
    return wrong


def print_gradient_costs(program: Path, exponent: int) -> list[str]:
    """The everyday workloads with their gradients. Returns those whose gradient is wrong."""
    results = results_of(program, exponent, "gradients")
    values = {each.workload: each.seconds for each in results if each.peer == "value"}
    rows = [each for each in results if each.peer == "gradient"]
    ratios = [each.seconds / values[each.workload] for each in rows]
    print(f"\nOn {rows[0].device}\n\n| Workload | Value | With its gradient | Ratio | Error |")
    print(f"|---|{'--:|' * 4}")
    for row, ratio in zip(rows, ratios, strict=True):
        times = f"{duration(values[row.workload])} | {duration(row.seconds)}"
        print(f"| {row.workload} | {times} | {ratio:.1f} | {row.digest:.0e} |")
    print(f"\nThe median ratio of {len(rows)} workloads is {statistics.median(ratios):.2f}.")
    return [row.workload for row in rows if not row.digest <= MAX_SLOPE_ERROR]


def python_peers(exponent: int, group: str, kind: str) -> list[Result]:
    results = []
    for library in LIBRARIES[kind].get(group, []):
        if importlib.util.find_spec(library) is None:
            print(f"{library} is not installed, and is left out.", file=sys.stderr)
            continue
        hidden = {} if kind == "gpu" else {"CUDA_VISIBLE_DEVICES": ""}
        results += results_of(sys.executable, "-m", "peers", library, exponent, group, **hidden)
    return results


def measure(group: str, programs: Path, exponent: int) -> list[Result]:
    sinew = programs / "bench_sinew"
    if group == "latency":
        with tempfile.TemporaryDirectory() as empty:
            firsts = [results_of(sinew, exponent, "first", **empty_caches(empty)) for _ in range(2)]
        planning = results_of(sinew, exponent, "planning")
        return results_of(sinew, exponent, "launch") + firsts[0] + firsts[1] + planning
    results = results_of(sinew, exponent, group)
    device = results[0].device
    kind = "gpu" if results_of(sinew, exponent, "kind")[0].workload == "gpu" else "cpu"
    if group == "loops" or (kind == "cpu" and group in ("arrays", "pairs")):
        results += results_of(programs / "bench_host", exponent, group)
    if group in ("arrays", "pairs"):
        results += results_of(programs / "bench_reference", exponent, group)
    if group == "arrays":
        results += results_of(programs / "bench_boost", exponent, group, device)
    return results + python_peers(exponent, group, kind)


def print_compile_times() -> None:
    print("\n| bench/ten_lines.cpp, g++ -O2 -c | Time |\n|---|--:|")
    command = ["g++", "-std=c++20", "-O2", "-Iinclude", "-Icl", "-c", "bench/ten_lines.cpp"]
    for name, flags in (("header-only", []), ("sinew::compiled", ["-DSINEW_SEPARATE_COMPILATION"])):
        start = time.perf_counter()
        subprocess.run([*command, *flags, "-o", os.devnull], check=True, cwd=ROOT)
        print(f"| {name} | {duration(time.perf_counter() - start)} |")


def build() -> Path:
    script = (
        "source scripts/setup.sh; install_build_packages_and libeigen3-dev"
        " libprimesieve-dev; install_driver_if_missing;"
        "configure -DSINEW_BUILD_BENCH=ON -DSINEW_BUILD_TESTS=OFF; build bench"
    )
    environment = os.environ | {"SINEW_BUILD_DIR": "build-bench"}
    subprocess.run(
        ["bash", "-ec", script], check=True, cwd=ROOT, env=environment, stdout=sys.stderr
    )
    return ROOT / "build-bench/bin"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--size", type=int, choices=range(21, 31), default=28, metavar="LOG2")
    parser.add_argument("--programs", type=Path, help="a folder with the programs already built")
    parser.add_argument("--faces", type=Path, help="a folder of people's folders, to time training")
    everyday_group.add_options(parser)
    options = parser.parse_args()
    if options.table:
        everyday_group.print_saved(options.table)
        return
    programs = options.programs or build()
    wrong = []
    for group in options.only:
        if group == "compile":
            print_compile_times()
            continue
        if group == "gradients":
            wrong += print_gradient_costs(programs.resolve() / "bench_everyday", options.size)
        if group == "everyday":
            wrong += everyday_group.run(programs.resolve() / "bench_everyday", options)
            continue
        results = measure(group, programs.resolve(), options.size)
        if group in ("precision", "linalg"):
            wrong += print_error_table(group, results)
            continue
        if group == "images" and options.faces:
            sinew = programs.resolve() / "bench_sinew"
            results += results_of(sinew, options.size, "training", options.faces.resolve())
        print_table(results, 2**options.size if group == "arrays" else None)
        wrong += [r.workload for r in results if r.peer == "Sinew" and not is_right(r, results)]
    if wrong:
        sys.exit(f"Sinew's result is wrong, missing or unchecked for: {'; '.join(wrong)}")


if __name__ == "__main__":
    main()
