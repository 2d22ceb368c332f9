"""The methods of `Array` that speed does not matter for. Importing this adds them."""

import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from . import _core, _statistics
from ._arguments import Axes, DType, require_choice
from ._core import Array
from ._creation import asarray
from ._dtypes import astype
from ._inspection import Device, require_device
from ._manipulation import reshape
from ._products import matrix_transpose

# DLPack's name for the host's memory.
_HOST = (1, 0)


def _method(function: Any, name: str = "") -> Any:
    setattr(Array, name or function.__name__, function)
    return function


@_method
def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    require_choice("api_version", api_version, None, "2021.12", "2022.12", "2023.12", "2024.12")
    return sys.modules[__package__]


@_method
def __array__(self: Array, dtype: DType | None = None, copy: bool | None = None) -> Any:
    if copy is False:
        raise ValueError("an array must be copied to reach the host")
    return np.asarray(_core.download(self), dtype)


@_method
def __dlpack__(
    self: Array,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[Any, int] | None = None,
    copy: bool | None = None,
) -> Any:
    if copy is False:
        raise BufferError("an array must be copied to reach the host")
    host = _core.download(self)
    return host.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device, copy=copy)


@_method
def __dlpack_device__(self: Array, /) -> tuple[int, int]:
    return _HOST


@_method
def to_device(self: Array, device: Device, /, *, stream: Any = None) -> Array:
    require_device(device)
    return self


@_method
def item(self: Array, /) -> Any:
    """The one element, as a number of Python's."""
    if self.size != 1:
        raise ValueError(f"an array of shape {self.shape} is not one number. Reduce it first")
    return _core.download(self).item()


@_method
def tolist(self: Array, /) -> Any:
    return _core.download(self).tolist()


@_method
def __index__(self: Array, /) -> int:
    if self.ndim != 0 or self.dtype.kind not in "iu":
        raise TypeError(f"an index is one integer, not {self.dtype} of shape {self.shape}")
    return int(self.item())


@_method
def __bool__(self: Array, /) -> bool:
    if self.size != 1:
        raise ValueError(
            f"the truth of an array of shape {self.shape} is ambiguous. Use any or all"
        )
    return bool(self.item())


def _converter(kind: type) -> Any:
    def convert(self: Array, /) -> Any:
        if self.size != 1:
            raise TypeError(f"an array of shape {self.shape} does not convert to {kind.__name__}")
        return kind(self.item())

    return convert


@_method
def __len__(self: Array, /) -> int:
    if self.ndim == 0:
        raise TypeError("an array without axes has no length")
    return self.shape[0]


@_method
def __iter__(self: Array, /) -> Iterator[Array]:
    return map(self.__getitem__, range(len(self)))


@_method
def __contains__(self: Array, value: Any, /) -> bool:
    return bool(_statistics.any(_core.equal(self, value)))


@_method
def __imatmul__(self: Array, other: Array, /) -> Array:
    product = self @ other
    if product.shape != self.shape:
        raise ValueError(f"matmul: an array of shape {self.shape} cannot hold {product.shape}")
    if not np.can_cast(product.dtype, self.dtype, "same_kind"):
        raise TypeError(f"matmul in place: an array of {self.dtype} cannot hold {product.dtype}")
    self[...] = product
    return self


@_method
def __repr__(self: Array, /) -> str:
    if self._is_traced:
        return f"Array(traced, shape={self.shape}, dtype={self.dtype})"
    text = np.array2string(_core.download(self), separator=", ", prefix="Array(")
    return f"Array({text}, dtype={self.dtype})"


@_method
def __format__(self: Array, specification: str, /) -> str:
    return repr(self) if self._is_traced else format(_core.download(self), specification)


@_method
def __reduce__(self: Array, /) -> tuple[Any, ...]:
    return asarray, (_core.download(self),)


def _transposed(self: Array) -> Array:
    return _core.permuted_view(self, range(self.ndim)[::-1])


def _reduction(function: Any) -> Any:
    def reduce(self: Array, axis: Axes = None, *, out: None = None, **options: Any) -> Array:
        require_choice("out", out, None)
        given = {name: value for name, value in options.items() if value is not None}
        return function(self, axis=axis, **given)

    return reduce


for _kind in (int, float, complex):
    _method(_converter(_kind), f"__{_kind.__name__}__")
for _name in ("sum", "prod", "mean", "min", "max", "argmin", "argmax", "all", "any"):
    _method(_reduction(getattr(_statistics, _name)), _name)
for _name in ("copy", "__copy__", "__deepcopy__"):
    _method(lambda self, memo=None: _core.copy(self), _name)
_method(lambda self: format(self), "__str__")
_method(lambda self, *shape: reshape(self, shape[0] if len(shape) == 1 else shape), "reshape")
_method(astype)
_method(property(_transposed), "T")
_method(property(matrix_transpose), "mT")
_method(property(lambda self: Device()), "device")
_method(None, "__hash__")
# NumPy's operators then leave an array on their right to its own reflected ones.
_method(100, "__array_priority__")
