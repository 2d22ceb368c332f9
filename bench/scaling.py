#!/usr/bin/env python3
"""Prints how each program's CPU time, memory and report grow when its job grows tenfold."""

import argparse
import os
import random
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

IMAGE_SIDE = 28


@cache
def table(rows: int, columns: int = 16, classes: int = 8) -> str:
    """Writes Gaussian clusters with their class, a row at a time, and gives the file's name."""
    name = f"{rows}x{columns}x{classes}.csv"
    draw = random.Random(0)
    centers = [[draw.gauss(0, 1) for _ in range(columns)] for _ in range(classes)]
    with open(name, "w") as file:
        print(*(f"x{j}" for j in range(columns)), "class", sep=",", file=file)
        for i in range(rows):
            cells = ",".join(f"{draw.gauss(mean, 1):.4f}" for mean in centers[i % classes])
            file.write(f"{cells},c{i % classes}\n")
    return name


@cache
def images(count: int, classes: int = 10) -> str:
    """Writes IDX files of shifted strokes, four to a class, and gives the arguments for them."""
    draw = random.Random(0)
    shapes = [[draw.choices(range(4, 22), k=4) for _ in range(4)] for _ in range(classes)]
    with open(f"{count}.images", "wb") as file:
        file.write(struct.pack(">4I", 0x803, count, IMAGE_SIDE, IMAGE_SIDE))
        for i in range(count):
            pixels = bytearray(IMAGE_SIDE**2)
            for stroke in shapes[i % classes]:
                x0, y0, x1, y1 = (end + draw.randint(0, 2) for end in stroke)
                for t in range(33):
                    at = (y0 + (y1 - y0) * t // 32) * IMAGE_SIDE + x0 + (x1 - x0) * t // 32
                    for offset in (0, 1, IMAGE_SIDE, IMAGE_SIDE + 1):
                        pixels[at + offset] = 255
            file.write(pixels)
    labels = bytes(i % classes for i in range(count))
    Path(f"{count}.labels").write_bytes(struct.pack(">2I", 0x801, count) + labels)
    return f"{count}.images --labels {count}.labels"


@dataclass
class Job:
    name: str
    size: str
    command: str
    stdin: str = os.devnull
    model_from: str = ""  # The command that trains the model that this one reads.


def jobs(k: int) -> list[Job]:
    """Every job at `k` times its usual size."""

    def rows(count: int) -> str:
        return f"{count * k:,} rows"

    long, middling, short = table(20_000 * k), table(10_000 * k), table(1000 * k)
    wide, small = table(1000, 100 * k), table(2000)
    columns, units = f"{100 * k:,} columns", f"{800 * k:,} units"
    grid = f"--rows 20 --cols {40 * k}"
    stream, length = ("burst", 30_000) if k == 1 else ("clouds", 200_000)
    return [
        Job("ubisom train", rows(20_000), f"ubisom train {long}"),
        Job("ubisom train", columns, f"ubisom train {wide}"),
        Job("ubisom train", units, f"ubisom train {small} {grid}"),
        Job("ubisom train -", rows(20_000), "ubisom train - --range=-8,8", stdin=long),
        Job(
            "ubisom project",
            rows(20_000),
            f"ubisom project trained/model {long}",
            model_from=f"ubisom train {small}",
        ),
        Job("ubisom generate", f"{length:,} rows", f"ubisom generate {stream}"),
        Job("som", rows(10_000), f"som {middling} --epochs 5"),
        Job("som", units, f"som {small} --epochs 5 {grid}"),
        Job("grnn predict", rows(10_000), f"grnn predict {middling} {small} --sigma 1"),
        Job("grnn predict, leave-one-out", rows(1000), f"grnn predict {short}"),
        Job("grnn generate", rows(131_072), f"grnn generate heat --samples {131_072 * k}"),
        Job("mrdca", rows(500), f"mrdca {table(500 * k)} -k 8 --restarts 2"),
        Job("kmeans", rows(20_000), f"kmeans {long} -k 8 --restarts 2"),
        Job("kmeans", columns, f"kmeans {wide} -k 8 --restarts 2"),
        Job("kmeans", f"{20 * k} clusters", f"kmeans {table(10_000)} -k {20 * k} --restarts 2"),
        Job("perceptron train", rows(10_000), f"perceptron train {middling} --rounds 5"),
        Job(
            "perceptron train",
            f"{20 * k} classes",
            f"perceptron train {table(10_000, 16, 20 * k)} --rounds 5",
        ),
        Job(
            "perceptron classify",
            rows(20_000),
            f"perceptron classify trained/model {long}",
            model_from=f"perceptron train {small} --rounds 5",
        ),
        Job("neocognitron train", f"{50 * k} images", f"neocognitron train {images(50 * k)}"),
        Job(
            "neocognitron classify",
            f"{200 * k:,} images",
            f"neocognitron classify trained/model {images(200 * k)}",
            model_from=f"neocognitron train {images(50)}",
        ),
        Job("sieve", f"{10**8 * k:.0e}".replace("e+0", "e"), f"sieve {10**8 * k}"),
    ]


def run(programs: Path, command: str, out: str, stdin: str = os.devnull) -> list[str]:
    """Gives the CPU seconds, the peak resident megabytes, and the report's kilobytes."""
    program, *arguments = command.split()
    with open(stdin) as source, open("log", "w") as log:
        line = [str(programs / program), *arguments, "--out", out]
        child = subprocess.Popen(line, stdin=source, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{command} failed:\n{Path('log').read_text()}")
    return [
        f"{usage.ru_utime + usage.ru_stime:.2f}",
        f"{usage.ru_maxrss * 1024 / 1e6:.0f}",
        f"{Path(out, 'report.html').stat().st_size / 1e3:.0f}",
    ]


def measure(programs: Path, job: Job) -> list[str]:
    run(programs, job.command, "out", job.stdin)  # Warms the kernel caches.
    return [job.size, *run(programs, job.command, "out", job.stdin)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default="build/bin", help="their folder")
    parser.add_argument("--only", default="", help="a pattern for the jobs' names")
    given = parser.parse_args()
    programs = given.programs.resolve()

    print("| Program | Size | CPU seconds | Peak MB | Report kB |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for usual, tenfold in zip(jobs(1), jobs(10), strict=True):
            if not re.search(given.only, usual.name):
                continue
            if usual.model_from:
                run(programs, usual.model_from, "trained")
            pairs = zip(measure(programs, usual), measure(programs, tenfold), strict=True)
            print(f"| {usual.name} | {' | '.join(f'{a} → {b}' for a, b in pairs)} |", flush=True)


if __name__ == "__main__":
    main()
