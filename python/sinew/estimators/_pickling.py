"""The versioned format in which estimators are pickled. docs/estimators.md describes it."""

import zlib
from collections.abc import Iterator
from pickle import UnpicklingError
from typing import Any

import numpy as np

VERSION = 1


def pack(attributes: dict[str, Any]) -> dict[str, Any]:
    return {"version": VERSION, "checksum": _checksum(attributes), "attributes": attributes}


def unpack(packed: Any, name: str) -> dict[str, Any]:
    """The attributes of the estimator `name`."""
    version = packed.get("version") if isinstance(packed, dict) else None
    if not isinstance(version, int) or version < 1:
        raise UnpicklingError(f"This pickled {name} is damaged: it has no valid format version.")
    if version > VERSION:
        raise UnpicklingError(
            f"This {name} was pickled in format version {version}, and this release of Sinew reads "
            f"up to version {VERSION}. Upgrade Sinew."
        )
    attributes = packed.get("attributes")
    if not isinstance(attributes, dict) or packed.get("checksum") != _checksum(attributes):
        raise UnpicklingError(f"This pickled {name} is damaged: its checksum does not match.")
    return attributes


def _checksum(value: Any) -> int:
    crc = 0
    for part in _contents(value):
        crc = zlib.crc32(part, crc)
    return crc


def _contents(value: Any) -> Iterator[Any]:
    """Bytes that are the same under any version of Python and NumPy.

    Objects of other types than these, such as a RandomState, add nothing.
    """
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        little_endian = value.dtype.newbyteorder("<")
        yield f"{little_endian.str}{value.shape}".encode()
        yield np.ascontiguousarray(value, little_endian)
    elif isinstance(value, np.ndarray | np.generic):
        yield from _contents(value.tolist())
    elif isinstance(value, dict):
        yield from _contents(list(value.items()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _contents(each)
    elif value is None or type(value) in (bool, int, float, str):
        yield ascii(value).encode()
