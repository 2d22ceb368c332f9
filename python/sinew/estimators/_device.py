"""The C++ side, and how long work is cut into pieces between which Python can answer Ctrl-C."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from . import _native as native
else:
    from sinew._core import _estimators as native

__all__ = ["Array", "native", "padded", "piece_length", "pieces"]

Array = NDArray[Any]

# The terms of one piece: well under a second's work, and enough to hide the cost of starting it.
_CPU_PIECE_TERMS = 2**27
_GPU_PIECE_TERMS = 2**32


def piece_length(terms: int, max_length: int) -> int:
    """How many items to take at once, if each costs `terms` multiplications."""
    budget = _CPU_PIECE_TERMS if native.device_kind() == "cpu" else _GPU_PIECE_TERMS
    return max(1, min(budget // terms, max_length))


def pieces(rows: Array, length: int) -> Iterator[Array]:
    return (rows[first : first + length] for first in range(0, len(rows), length))


def padded(rows: Array, length: int) -> Array:
    """At least `length` rows, by repeating the last. Pieces of one length share their kernels."""
    return np.pad(rows, [(0, length - len(rows)), (0, 0)], "edge") if len(rows) < length else rows
