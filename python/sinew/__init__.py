"""An Array API library whose expressions become fused OpenCL kernels. See docs/python.md."""

# ruff: noqa: F401, F403

from importlib import import_module as _import_module
from math import e, inf, nan, pi
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ._libraries import NO_VKFFT as _NO_VKFFT
from ._libraries import advice as _advice

try:
    from . import _core
except ImportError as _failure:
    raise ImportError(_advice(_failure), name=_failure.name) from _failure

from . import _methods, linalg, profiler
from ._core import *
from ._core import Array, __version__, finish, stop_gradient
from ._creation import *
from ._dtypes import *
from ._inspection import *
from ._manipulation import *
from ._order import *
from ._products import *
from ._selection import *
from ._statistics import *
from ._transforms import *

if hasattr(_core, "fft"):
    from . import fft

newaxis = None

if _TYPE_CHECKING:
    from . import estimators
else:

    def __getattr__(name: str) -> object:
        """`estimators` needs scikit-learn, so it is imported at its first use."""
        if name == "estimators":
            return _import_module(".estimators", __name__)
        raise AttributeError(_NO_VKFFT if name == "fft" else f"sinew has no attribute {name!r}")
