"""The data types, which are NumPy's objects, and the functions of them."""

import builtins
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from . import _core
from ._arguments import DType, Scalar
from ._core import Array
from ._inspection import Device, has_kind, require_device

__all__ = [
    "astype", "bool", "can_cast", "complex64", "complex128", "finfo", "float32", "float64", "iinfo",
    "int8", "int16", "int32", "int64", "isdtype", "result_type", "uint8", "uint16", "uint32",
    "uint64",
]  # fmt: skip

bool = np.dtype("bool")
int8, int16, int32, int64 = (np.dtype(f"int{bits}") for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64))
float32, float64 = np.dtype("float32"), np.dtype("float64")
complex64, complex128 = np.dtype("complex64"), np.dtype("complex128")


@dataclass(frozen=True)
class FloatLimits:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


def _dtype_of(given: DType | Array) -> DType:
    return _core.checked_dtype(given.dtype if isinstance(given, Array | np.ndarray) else given)


def astype(
    x: Array, dtype: DType, /, *, copy: builtins.bool = True, device: Device | None = None
) -> Array:
    """`x` with its elements converted. Floats become integers by truncation, and saturate."""
    require_device(device)
    return x if not copy and x.dtype == dtype else _core.astype(x, dtype)


def result_type(*arrays_and_dtypes: Array | DType | Scalar) -> DType:
    """The type that an operation on these would have."""
    scalars = [each for each in arrays_and_dtypes if isinstance(each, Scalar)]
    dtypes = [_dtype_of(each) for each in arrays_and_dtypes if not isinstance(each, Scalar)]
    if not dtypes:
        raise ValueError("result_type needs at least one array or data type")
    return reduce(_core.promote, [*dtypes[1:], *scalars], dtypes[0])


def can_cast(from_: DType | Array, to: DType, /) -> builtins.bool:
    """Whether promotion may turn `from_` into `to`."""
    source, target = _dtype_of(from_), _dtype_of(to)
    if source.kind in "iu" and target.kind in "iu":
        return np.can_cast(source, target)
    return _core.promote(source, target) == target


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether `dtype` is of that kind, such as "integral", or of any in a tuple."""
    return has_kind(np.dtype(dtype), kind)


def finfo(type: DType | Array, /) -> FloatLimits:
    """The limits of a floating type."""
    of = np.finfo(_dtype_of(type))
    eps, greatest, least = float(of.eps), float(of.max), float(of.min)
    return FloatLimits(of.bits, eps, greatest, least, float(of.smallest_normal), of.dtype)


def iinfo(type: DType | Array, /) -> "np.iinfo[Any]":
    """The limits of an integer type."""
    return np.iinfo(_dtype_of(type))


def as_floating(x: Array) -> Array:
    """`x` in the type that `exp` would give."""
    return x if x.dtype.kind in "fc" else _core.astype(x, float32)


def require_real(operation: str, x: Array) -> None:
    if x.dtype.kind == "c":
        raise TypeError(f"{operation} does not take {x.dtype}, whose numbers have no order")
