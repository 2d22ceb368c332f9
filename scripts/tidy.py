#!/usr/bin/env python3
"""Runs clang-tidy on source files, and on the project's headers that they include.

Nearly all of clang-tidy's time goes into headers, so files with the same flags are joined into one
translation unit. Files that cannot be joined, because they define the same name, are split again.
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
# clang-tidy refuses to run with no check. With one cheap one, it takes no longer than parsing.
PARSE_ONLY = "--checks=-*,misc-misplaced-const"

Flags = tuple[str, ...]


def flags_by_file(build: Path) -> dict[Path, Flags]:
    """Each file's flags, without the compiler in front and the "-o OBJECT -c FILE" behind."""
    commands = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    return {
        Path(entry["file"]).resolve(): tuple(shlex.split(entry["command"])[1:-4])
        for entry in commands
    }


def run_joined(files: list[Path], flags: Flags, *options: str) -> tuple[bool, str]:
    """Whether clang-tidy passes the files as one unit, and what it printed."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", *options, unit.name]
        result = subprocess.run([*command, "--", *flags], capture_output=True, text=True)
    return result.returncode == 0, result.stdout + result.stderr


def passes(files: list[Path], flags: Flags) -> bool:
    if len(files) > 1 and not run_joined(files, flags, PARSE_ONLY)[0]:
        middle = len(files) // 2
        return passes(files[:middle], flags) & passes(files[middle:], flags)
    passed, output = run_joined(files, flags)
    if not passed:
        print(output, flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="a configured build folder")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    known = flags_by_file(arguments.build)
    groups: dict[tuple[Path, Flags], list[Path]] = defaultdict(list)
    for file in (path.resolve() for path in arguments.files):
        if file not in known:
            sys.exit(f"{file} belongs to no CMake target, so it cannot be linted.")
        groups[file.parent, known[file]].append(file)

    # The largest first, so that no long job starts last.
    work = sorted(groups.items(), key=lambda group: -len(group[1]))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = [pool.submit(passes, files, flags) for (_, flags), files in work]
    return 0 if all(result.result() for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
