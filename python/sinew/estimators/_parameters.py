"""Checks of parameters. Each gives the value as the C++ side takes it."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

RandomState = int | np.random.RandomState | None


def count(value: Any, name: str, least: int = 1, most: int = 2**31 - 1) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def positive(value: Any, name: str) -> float:
    check_scalar(value, name, Real)
    if not 0 < value < np.inf:
        raise ValueError(f"{name} must be a number above 0, not {value}.")
    return float(value)


def share(value: Any, name: str, zero: bool = False) -> float:
    """A number in (0, 1], or with `zero` in [0, 1]."""
    check_scalar(value, name, Real)
    if not (0 < value <= 1 or (zero and value == 0)):
        raise ValueError(f"{name} must lie in {'[' if zero else '('}0, 1], not {value}.")
    return float(value)


def flag(value: Any, name: str) -> bool:
    return bool(check_scalar(value, name, (bool, np.bool_)))


def choice(value: Any, name: str, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return str(value)


def seed(random_state: Any) -> int:
    """An integer is the seed itself, as --seed is in the programs."""
    if isinstance(random_state, Integral):
        return count(random_state, "random_state", 0, 2**64 - 1)
    return int(check_random_state(random_state).randint(2**63, dtype=np.uint64))
