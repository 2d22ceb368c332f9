"""Fourier transforms of every kind, from VkFFT's complex one along one axis."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _core
from ._arguments import Axes, DType, along, axes_of, axis_of, replaced, require_choice
from ._core import Array
from ._creation import arange, zeros
from ._dtypes import float32, result_type
from ._inspection import Device
from ._libraries import NO_VKFFT
from ._manipulation import concat, flip, roll

if not hasattr(_core, "fft"):
    raise ImportError(NO_VKFFT)

__all__ = [
    "fft", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifftn", "ifftshift", "ihfft", "irfft",
    "irfftn", "rfft", "rfftfreq", "rfftn",
]  # fmt: skip

_Norm: TypeAlias = Literal["backward", "ortho", "forward"]
_Integers: TypeAlias = Sequence[int] | None
_OPPOSITE: dict[str, _Norm] = {"backward": "forward", "forward": "backward"}


def _resized(x: Array, axis: int, n: int) -> Array:
    """`x` cut to `n` elements along `axis`, or padded with zeros."""
    if n < 1:
        raise ValueError(f"a Fourier transform cannot have {n} elements")
    x = _core.copy(x)[along(axis, slice(n))]
    return concat([x, zeros(replaced(x.shape, axis, n - x.shape[axis]), dtype=x.dtype)], axis=axis)


def _transform(x: Array, n: int | None, axis: int, norm: _Norm, *, inverse: bool) -> Array:
    require_choice("norm", norm, "backward", "ortho", "forward")
    axis = axis_of(x, axis)
    n = x.shape[axis] if n is None else n
    z = _core.astype(_resized(x, axis, n), result_type(x, 1j))
    lines = _core.reshape(z, [math.prod(z.shape[:axis]), n, math.prod(z.shape[axis + 1 :])])
    z = _core.reshape(_core.fft(lines, inverse), z.shape)
    scale = math.sqrt(n) if norm == "ortho" else n
    return z if norm == "backward" else z * scale if inverse else z / scale


def fft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The discrete Fourier transform along one axis."""
    return _transform(x, n, axis, norm, inverse=False)


def ifft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of `fft`."""
    return _transform(x, n, axis, norm, inverse=True)


def rfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The transform of real numbers, without its negative frequencies."""
    if x.dtype.kind == "c":
        raise TypeError(f"rfft takes real numbers, not {x.dtype}")
    z = fft(x, n=n, axis=axis, norm=norm)
    return z[along(axis_of(z, axis), slice(z.shape[axis] // 2 + 1))]


def irfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of `rfft`, with `n` elements."""
    axis = axis_of(x, axis)
    n = 2 * (x.shape[axis] - 1) if n is None else n
    half = _resized(x, axis, n // 2 + 1 if n > 0 else n)
    mirrored = _core.conj(flip(half[along(axis, slice(1, (n + 1) // 2))], axis=axis))
    return _core.real(ifft(concat([half, mirrored], axis=axis), axis=axis, norm=norm))


def hfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The real transform of a Hermitian signal, of which `x` is the first half."""
    return irfft(_core.conj(x), n=n, axis=axis, norm=_OPPOSITE.get(norm, norm))


def ihfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward") -> Array:
    """The inverse of `hfft`."""
    return _core.conj(rfft(x, n=n, axis=axis, norm=_OPPOSITE.get(norm, norm)))


def _steps(x: Array, s: _Integers, axes: _Integers) -> list[tuple[int | None, int]]:
    """The length and the axis of each transform."""
    if axes is None:
        axes = range(-(x.ndim if s is None else len(s)), 0)
    if s is None:
        return [(None, axis) for axis in axes]
    if len(s) != len(axes):
        raise ValueError(f"the lengths {s} and the axes {axes} differ in number")
    return [(x.shape[axis] if n == -1 else n, axis) for n, axis in zip(s, axes, strict=True)]


def _along_each(
    x: Array, steps: list[tuple[int | None, int]], norm: _Norm, *, inverse: bool
) -> Array:
    x = _core.astype(x, result_type(x, 1j))
    for n, axis in reversed(steps):
        x = _transform(x, n, axis, norm, inverse=inverse)
    return x


def fftn(
    x: Array, /, *, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """The transform along several axes, or along all."""
    return _along_each(x, _steps(x, s, axes), norm, inverse=False)


def ifftn(
    x: Array, /, *, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of `fftn`."""
    return _along_each(x, _steps(x, s, axes), norm, inverse=True)


def rfftn(
    x: Array, /, *, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """`fftn` of real numbers, without the negative frequencies along the last of `axes`."""
    *others, (n, axis) = _steps(x, s, axes)
    return _along_each(rfft(x, n=n, axis=axis, norm=norm), others, norm, inverse=False)


def irfftn(
    x: Array, /, *, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of `rfftn`."""
    *others, (n, axis) = _steps(x, s, axes)
    return irfft(_along_each(x, others, norm, inverse=True), n=n, axis=axis, norm=norm)


def _over_span(cycles: Array, n: int, d: float, dtype: DType | None) -> Array:
    return _core.astype(cycles, float32 if dtype is None else dtype) / (n * d)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
) -> Array:
    """The frequency of each element of a transform of `n` samples, which lie `d` apart."""
    k = arange(n, device=device)
    return _over_span(_core.where(2 * k < n, k, k - n), n, d, dtype)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DType | None = None, device: Device | None = None
) -> Array:
    """The same for `rfft`."""
    return _over_span(arange(n // 2 + 1, device=device), n, d, dtype)


def fftshift(x: Array, /, *, axes: Axes = None) -> Array:
    """Moves the frequency 0 to the middle of `axes`, or of all."""
    chosen = axes_of(x, axes)
    return roll(x, tuple(x.shape[axis] // 2 for axis in chosen), axis=chosen)


def ifftshift(x: Array, /, *, axes: Axes = None) -> Array:
    """Moves it back."""
    chosen = axes_of(x, axes)
    return roll(x, tuple(-(x.shape[axis] // 2) for axis in chosen), axis=chosen)
