"""Brings a table's columns to a common scale and back, by the rules of the programs."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._device import Array

Scale = Literal["minmax", "zscore"] | tuple[ArrayLike, ArrayLike] | None

# Squared distances over the widest table stay finite in a float32 below this.
_MAX_SCALED_MAGNITUDE = 1e15
# Data whose magnitude is within this factor of 1 suit every method's floats as they are.
_ORDINARY_MAGNITUDE = 2.0**20
# A total that should be constant, such as that of some shares, varies by a few roundings.
_ROUNDING_SHARE = 2.0**-48
# A column this many times its range from 0 has only 16 of a float32's 24 bits left to vary in.
FAR_RANGES = 256


@dataclass(frozen=True, eq=False)
class Scaling:
    """(x - offset) / span for each column, in float64, so that a timestamp loses no digits.

    A constant column has an infinite span, and so becomes 0.
    """

    offset: Array
    span: Array
    unit: float = 1.0
    """What a scaled distance of 1 is in the results: a power of 2, which rounds nothing."""

    @staticmethod
    def of(scale: Any, X: Array, far: float = 0) -> "Scaling":
        """What the parameter `scale` asks for. Under None, `far` is as in `keeping_shape`."""
        if scale is None:
            return Scaling.keeping_shape(X, far, _ORDINARY_MAGNITUDE)
        if not isinstance(scale, str) or scale not in ("minmax", "zscore"):
            return Scaling.of_range(scale, X.shape[1])
        least, _, ranges = _extremes(X)
        whole = Scaling(least, np.where(ranges > 0, ranges, np.inf))
        if scale == "minmax":
            return whole
        # The squares of values in [0, 1] can neither overflow nor all underflow.
        shares = (X - least) / whole.span
        return Scaling(
            least + ranges * shares.mean(axis=0),
            np.where(ranges > 0, ranges * shares.std(axis=0), np.inf),
        )

    @staticmethod
    def of_range(ends: Any, features: int) -> "Scaling":
        try:
            low, high = (np.full(features, end, np.float64) for end in ends)
        except (TypeError, ValueError):
            low = high = np.zeros(features)
        if isinstance(ends, str) or not np.all(np.isfinite(high - low) & (low < high)):
            raise ValueError(
                "scale must be 'minmax', 'zscore', None or (low, high), where low < high are "
                f"numbers or have one for each of the {features} features. It is {ends!r}."
            )
        return Scaling(low, high - low)

    @staticmethod
    def keeping_shape(X: Array, far: float = 0, ordinary: float = 1) -> "Scaling":
        """Moves to 0 each column that lies over `far` times its range from there.

        The unit stays 1 if what is left is within a factor `ordinary` of that.
        """
        least, most, ranges = _extremes(X)
        nearest = np.clip(0, least, most)
        only_rounding = (ranges == 0) & (least < most)
        # A constant column is as near as the others make it look.
        is_far = np.abs(nearest) > far * np.where(ranges > 0, ranges, ranges.max() or 1)
        offset = np.where(only_rounding | is_far, nearest, 0)
        magnitude = np.maximum(most - offset, offset - least)[~only_rounding].max(initial=0)
        is_ordinary = magnitude == 0 or 1 / ordinary <= magnitude <= ordinary
        unit = 1.0 if is_ordinary else math.ldexp(1, math.frexp(magnitude)[1])
        return Scaling(offset, np.where(only_rounding, np.inf, unit), unit)

    @property
    def is_constant(self) -> Array:
        return np.isinf(self.span)

    def apply(self, X: Array) -> Array:
        """As contiguous float32."""
        scaled = np.empty(X.shape, np.float32)
        with np.errstate(over="ignore"):
            np.divide(X - self.offset, self.span, out=scaled, casting="same_kind")
        if not max(scaled.max(), -scaled.min()) <= _MAX_SCALED_MAGNITUDE:
            row, column = np.unravel_index(np.abs(scaled).argmax(), scaled.shape)
            raise ValueError(
                f"The value {X[row, column]} in column {column} is past the limit of "
                f"{_MAX_SCALED_MAGNITUDE:g} once it is scaled."
            )
        return scaled

    def invert(self, scaled: Array) -> Array:
        return self.offset + np.where(self.is_constant, 0, self.span) * scaled

    def lengths(self, scaled: Array) -> Array:
        """Distances times the unit. They stay float32 unless that may not hold them."""
        return scaled if self.unit == 1 else scaled.astype(np.float64) * self.unit

    def state(self) -> dict[str, Any]:
        return dict(vars(self))


def _extremes(X: Array) -> tuple[Array, Array, Array]:
    """Each column's least, greatest and range. The range is 0 if rounding alone explains it."""
    least, most = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
    magnitude = np.maximum(-least, most)
    if magnitude.max() > 1e300:
        raise ValueError(f"Column {magnitude.argmax()} has a value past the limit of 1e300.")
    ranges = most - least
    # Whole numbers below 2^53, such as microseconds since 1970, are exact.
    is_exact = (magnitude < 2.0**53) & (ranges >= 1)
    return least, most, np.where(is_exact | (ranges > _ROUNDING_SHARE * magnitude), ranges, 0)
