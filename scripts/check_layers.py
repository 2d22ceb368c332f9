#!/usr/bin/env python3
"""Checks that the library's folders depend on each other in one direction only.

Usage: check_layers.py FILES...    (paths that begin with include/sinew/)
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder may include, besides its own files.
ALLOWED = {
    "base": set[str](),
    "runtime": {"base"},
    "graph": {"base"},
    "kernel": {"base", "graph"},
    "passes": {"base", "graph"},
    "schedule": {"base", "graph", "kernel"},
    "plan": {"base", "graph", "kernel", "passes", "schedule"},
    "exec": {"base", "graph", "kernel", "passes", "plan", "runtime"},
    "expr": {"base", "graph", "exec"},
    "linalg": {"expr"},
    "sparse": {"expr"},
    "distributed": {"base"},
    "algorithms": {"distributed"},
}
# These folders are written on the public interface, so they may include its headers too.
ABOVE_INTERFACE = {"distributed", "algorithms"}

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+)"|<(sinew/[^>]+)>)')
OPENCL_CALL = re.compile(r"\bcl[A-Z]\w+\s*\(")
INTERNAL_NAME = re.compile(r"\bdetail::(\w+)")
# A function, a class or an alias, outside any other.
DECLARATION = re.compile(r"\S[^({=]*?\b(\w+) ?[({=]")


def folder_of(header: str) -> str:
    """The folder of "sinew/FOLDER/name.hpp", or "" for a public header such as sinew/sinew.hpp."""
    parts = header.split("/")
    return parts[1] if len(parts) > 2 else ""


def code_of(path: Path) -> list[str]:
    return [line.partition("//")[0] for line in path.read_text(encoding="utf-8").splitlines()]


def include_fault(folder: str, header: str) -> str | None:
    if not header.startswith("sinew/") or ".." in header:
        return f'spell "{header}" in full, from "sinew/"'
    target = folder_of(header)
    if folder in ("", target) or target in ALLOWED[folder]:
        return None
    moved = f"sinew/distributed/{Path(header).name}"
    if folder == "distributed" and not target and Path("include", moved).exists():
        return f"{header} only forwards here: include {moved}"
    if header.endswith(".cl"):
        allowed = folder not in ABOVE_INTERFACE
    else:
        allowed = folder in ABOVE_INTERFACE and not target
    return None if allowed else f"{folder}/ may not include {header}"


def faults(path: Path, algorithm_names: set[str]) -> Iterator[str]:
    folder = folder_of(path.relative_to("include").as_posix())
    if folder and folder not in ALLOWED:
        yield f"{path}: give {folder}/ its place in {Path(__file__).name}"
        return
    for number, line in enumerate(code_of(path), start=1):
        if (match := INCLUDE.match(line)) and (
            fault := include_fault(folder, match[1] or match[2])
        ):
            yield f"{path}:{number}: {fault}"
        if folder != "runtime" and OPENCL_CALL.search(line):
            yield f"{path}:{number}: only runtime/ calls OpenCL"
        if folder == "algorithms":
            for name in set(INTERNAL_NAME.findall(line)) - algorithm_names:
                yield f"{path}:{number}: detail::{name} is not part of the public interface"


def main() -> int:
    paths = [Path(argument) for argument in sys.argv[1:]]
    # An algorithm may have internals of its own.
    lines = [line for path in paths if "algorithms" in path.parts for line in code_of(path)]
    algorithm_names = {match[1] for line in lines if (match := DECLARATION.match(line))}

    found = [fault for path in paths for fault in faults(path, algorithm_names)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
