"""Computing arrays, and the functions that trace other functions."""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from operator import index
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from ._arguments import Scalar
from ._core import Array, Closure
from ._creation import asarray
from ._dtypes import int64
from ._trees import flatten, unflatten

__all__ = ["eval", "explain", "grad", "jit", "loop", "value_and_grad"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# A function keeps this many traces, so that ever new arguments do not fill the memory.
_MAX_TRACES = 256


def _arrays_in(tree: Any) -> list[Array]:
    return [leaf for leaf in flatten(tree)[0] if isinstance(leaf, Array)]


def eval(*arrays: Any) -> None:
    """Computes the arrays in one plan. They may lie in tuples, lists and dictionaries.

    It returns once their kernels are queued. `finish` waits for those.
    """
    _core.evaluate(_arrays_in(arrays))


def explain(*arrays: Any, graphs: bool = False) -> str:
    """The plan that `eval` would run, and the source of its kernels. Nothing runs."""
    return _core.explain(_arrays_in(arrays), graphs)


def loop(n: int | Array, body: Callable[[Array, Any], Any], state: Any) -> Any:
    """Runs `state = body(t, state)` on the device for t = 0 to `n` - 1, and returns the last state.

    `body` is called once, to trace it. The state is an array, or a tree of them.
    """
    steps = n if isinstance(n, Array) else asarray(max(index(n), 0))
    if steps.ndim != 0 or steps.dtype.kind not in "iu":
        raise TypeError(f"a loop's count is one integer, not {steps.dtype} of shape {steps.shape}")
    given, structure = flatten(state)
    first = [asarray(leaf) for leaf in given]

    def step(parameters: list[Array]) -> list[Array]:
        leaves, returned = flatten(body(parameters[0], unflatten(structure, parameters[1:])))
        if returned != structure:
            raise TypeError("a loop's body must return a state with the structure that it took")
        for at, leaf in enumerate(leaves):
            if isinstance(given[at], Scalar) and isinstance(leaf, Array):
                first[at] = asarray(given[at], dtype=_core.promote(first[at].dtype, leaf.dtype))
        return [_next_state(*pair) for pair in zip(first, leaves, strict=True)]

    # A number in the first state takes the type that the body gives it, and is then traced again.
    traced_with = None
    while traced_with != (dtypes := [x.dtype for x in first]):
        traced_with = dtypes
        closure = _core.trace(step, [asarray(0, dtype=int64), *first], False, True)
    return unflatten(structure, closure.loop(steps, first))


def _next_state(before: Array, given: Any) -> Array:
    after = asarray(
        given, dtype=_core.promote(before.dtype, given) if isinstance(given, Scalar) else None
    )
    if after.shape != before.shape:
        raise ValueError(f"a loop's body changes a shape from {before.shape} to {after.shape}")
    if _core.promote(before.dtype, after.dtype) != before.dtype:
        raise TypeError(
            f"a loop's body changes a type from {before.dtype} to {after.dtype}. "
            "Give the state that type before the loop, or convert it back with astype"
        )
    return _core.astype(after, before.dtype)


def value_and_grad(
    f: Callable[..., Any], argnums: int | Sequence[int] = 0
) -> Callable[..., tuple[Array, Any]]:
    """A function that gives the scalar `f(...)`, and its gradient in the arguments `argnums`.

    Each of those is an array or a tree of them, and its gradient has the same structure.
    """
    places = [argnums] if isinstance(argnums, int) else list(argnums)

    @wraps(f)
    def differentiated(*args: Any, **kwargs: Any) -> tuple[Array, Any]:
        if not all(-len(args) <= at < len(args) for at in places):
            raise TypeError(f"argnums is {argnums}, but there are {len(args)} positional arguments")
        if len({at % len(args) for at in places}) < len(places):
            raise ValueError(f"argnums is {argnums}, which names an argument twice")
        leaves, structure = flatten(tuple(args[at] for at in places))
        x = [asarray(leaf) for leaf in leaves]
        for each in x:
            if each.dtype.kind not in "fc":
                raise TypeError(f"a gradient is taken in floating arguments, not in {each.dtype}")

        def value(parameters: list[Array]) -> list[Array]:
            traced = list(args)
            for at, argument in zip(places, unflatten(structure, parameters), strict=True):
                traced[at] = argument
            return [_real_scalar(f(*traced, **kwargs))]

        y, *slopes = _core.trace(value, x, True, False).value_and_gradients(x)
        gradients = unflatten(structure, slopes)
        return y, gradients[0] if isinstance(argnums, int) else gradients

    return differentiated


def _real_scalar(result: Any) -> Array:
    y = asarray(result) if isinstance(result, float) else result
    if not isinstance(y, Array) or y.ndim != 0 or y.dtype.kind != "f":
        found = f"{y.dtype} of shape {y.shape}" if isinstance(y, Array) else type(y).__name__
        raise TypeError(f"grad takes a function that returns one real float, not {found}")
    return y


def grad(f: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """A function that gives the gradient of the scalar `f(...)` in the arguments `argnums`."""
    both = value_and_grad(f, argnums)

    @wraps(f)
    def gradient(*args: Any, **kwargs: Any) -> Any:
        return both(*args, **kwargs)[1]

    return gradient


class _Trace:
    """One trace of a function, of whose arguments and results only the arrays may vary."""

    def __init__(self, f: Callable[..., Any], leaves: list[Any], structure: Hashable) -> None:
        def traced(parameters: list[Array]) -> list[Array]:
            args, kwargs = unflatten(structure, _merged(_constants(leaves), parameters))
            results, self.structure = flatten(f(*args, **kwargs))
            self.constants = _constants(results)
            return _arrays_in(results)

        self.closure: Closure = _core.trace(traced, _arrays_in(leaves), False, False)

    def __call__(self, arrays: list[Array]) -> Any:
        return unflatten(self.structure, _merged(self.constants, self.closure(arrays)))


def _constants(leaves: list[Any]) -> list[Any]:
    """The leaves, with None in place of each array."""
    return [None if isinstance(leaf, Array) else leaf for leaf in leaves]


def _merged(constants: list[Any], arrays: list[Array]) -> list[Any]:
    rest = iter(arrays)
    return [next(rest) if leaf is None else leaf for leaf in constants]


def _key_of(leaf: Any) -> Hashable:
    if isinstance(leaf, Array):
        return leaf.shape, leaf.dtype
    if not isinstance(leaf, Hashable):
        raise TypeError(f"jit takes arrays and hashable constants, not {type(leaf).__name__}")
    # Equal numbers may differ in their type or in the sign of a zero.
    return type(leaf), repr(leaf) if isinstance(leaf, Scalar) else leaf


def jit(f: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A function like `f`, which calls it only once for each set of shapes and types.

    Arguments that are not arrays are constants: each new value is traced again.
    """
    traces: dict[Hashable, _Trace] = {}

    @wraps(f)
    def compiled(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        given, structure = flatten((args, kwargs))
        leaves = [asarray(leaf) if isinstance(leaf, np.ndarray) else leaf for leaf in given]
        key = structure, _core.is_differentiating(), *map(_key_of, leaves)
        if (trace := traces.get(key)) is None:
            trace = _Trace(f, leaves, structure)
            if len(traces) >= _MAX_TRACES:
                traces.clear()
            if trace.closure.is_reusable:
                traces[key] = trace
        return trace([leaf for leaf in leaves if isinstance(leaf, Array)])

    return compiled
