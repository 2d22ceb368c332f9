#!/usr/bin/env python3
"""Checks that each C++ block in the manual is cut from code that the tests compile and run.

Usage: check_snippets.py FILES...    (the Markdown pages, and the sources to look in)
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```cpp\n(.*?)^```", re.DOTALL | re.MULTILINE)


def essence(code: str) -> str:
    """Without what may differ between a page and its source: comments, spaces and a file's head."""
    return re.sub(r"//.*|#include.*|using namespace.*|\s", "", code)


def main() -> int:
    texts = {name: Path(name).read_text(encoding="utf-8") for name in sys.argv[1:]}
    sources = "\n".join(essence(text) for name, text in texts.items() if not name.endswith(".md"))
    strays = [
        f"{name}: no compiled code has this block. Put it in a test:\n{block}"
        for name, text in texts.items()
        for block in (BLOCK.findall(text) if name.endswith(".md") else [])
        if essence(block) not in sources
    ]
    for stray in strays:
        print(stray)
    return 1 if strays else 0


if __name__ == "__main__":
    sys.exit(main())
