"""Usage: python3 -m peers LIBRARY LOG2_SIZE GROUP"""

import importlib
import sys

library, exponent, group = sys.argv[1:]
getattr(importlib.import_module(f"peers.{group}"), f"run_{library}")(2 ** int(exponent))
