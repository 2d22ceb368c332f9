"""Trees: tuples, named tuples, lists and dictionaries of leaves, nested in any way."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any


def flatten(tree: Any) -> tuple[list[Any], Hashable]:
    """The leaves of `tree`, and its structure. None has no leaves."""
    leaves: list[Any] = []
    return leaves, _structure(tree, leaves)


def _structure(tree: Any, leaves: list[Any]) -> Hashable:
    if isinstance(tree, tuple | list):
        return type(tree), None, tuple([_structure(each, leaves) for each in tree])
    if isinstance(tree, dict):
        keys = tuple(sorted(tree, key=repr))
        return dict, keys, tuple([_structure(tree[key], leaves) for key in keys])
    if tree is None:
        return None
    leaves.append(tree)
    return ...


def unflatten(structure: Hashable, leaves: Iterable[Any]) -> Any:
    return _build(structure, iter(leaves))


def _build(structure: Any, leaves: Iterator[Any]) -> Any:
    if structure is None or structure is ...:
        return None if structure is None else next(leaves)
    kind, keys, parts = structure
    children = [_build(each, leaves) for each in parts]
    if kind is dict:
        return dict(zip(keys, children, strict=True))
    return kind(*children) if hasattr(kind, "_fields") else kind(children)
