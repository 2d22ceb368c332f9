"""The device, and the standard's inspection functions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._arguments import DType

__all__ = ["Device", "__array_api_version__", "__array_namespace_info__"]

__array_api_version__ = "2024.12"

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
_SINGLE = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 complex64"


@dataclass(frozen=True)
class Device:
    """The one device of this process, which SINEW_DEVICE chooses."""

    @property
    def name(self) -> str:
        return _core.device_name()

    def __repr__(self) -> str:
        return f"Device({self.name!r})"


def require_device(device: object) -> None:
    if device is not None and not isinstance(device, Device):
        raise ValueError(
            f"{device!r} is not a device of Sinew's. A process has one, which the environment "
            "variable SINEW_DEVICE chooses."
        )


def has_kind(dtype: DType, kind: Any) -> bool:
    if isinstance(kind, tuple):
        return any(has_kind(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return bool(dtype == np.dtype(kind))
    if kind not in _KINDS:
        raise ValueError(f"{kind!r} is not a kind of data type. They are: {', '.join(_KINDS)}")
    return dtype.kind in _KINDS[kind]


class __array_namespace_info__:
    """What the namespace can do, and its defaults."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": None}

    def default_device(self) -> Device:
        return Device()

    def devices(self) -> list[Device]:
        return [Device()]

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        require_device(device)
        return {
            "real floating": np.dtype("float32"),
            "complex floating": np.dtype("complex64"),
            "integral": np.dtype("int64"),
            "indexing": np.dtype("int64"),
        }

    def dtypes(self, *, device: Device | None = None, kind: Any = None) -> dict[str, DType]:
        require_device(device)
        names = _SINGLE.split() + (["float64", "complex128"] if _core.has_double() else [])
        return {n: np.dtype(n) for n in names if kind is None or has_kind(np.dtype(n), kind)}
