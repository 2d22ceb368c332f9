#!/usr/bin/env python3
"""Runs clang-tidy on source files, and on the project's headers that they include.

Nearly all of clang-tidy's time goes into headers, so the files of one target are joined into one
translation unit, as the build joins them.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"

# A target's folder of objects, and the flags of some of its files.
Unit = tuple[str, tuple[str, ...]]


def unit_by_file(build: Path) -> dict[Path, Unit]:
    """A command is the compiler, the flags, and then "-o TARGET.dir/OBJECT -c FILE"."""
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        words = shlex.split(entry["command"])
        units[Path(entry["file"]).resolve()] = words[-3].partition(".dir/")[0], tuple(words[1:-4])
    return units


def passes(files: list[Path], flags: tuple[str, ...]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", unit.name, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    known = unit_by_file(arguments.build)
    groups: dict[Unit, list[Path]] = defaultdict(list)
    for file in (path.resolve() for path in arguments.files):
        if file not in known:
            sys.exit(f"{file} belongs to no CMake target, so it cannot be linted.")
        groups[known[file]].append(file)

    # The largest first, so that no long job starts last.
    work = sorted(groups.items(), key=lambda group: -len(group[1]))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = [pool.submit(passes, files, flags) for (_, flags), files in work]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
