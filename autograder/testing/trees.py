"""Walk and compare nested plain data."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from autograder.worker.tables import is_table, taken_apart
from autograder.worker.wire import TENSOR, Opaque, without_labels

# Loose enough for an answer that works in float32, and far below the effect of any wrong term.
RTOL = 1e-5
ATOL = 2e-6

Address = tuple[Any, ...]  # The keys and indices that lead to a part.
MISSING = object()


def leaves(value: Any, address: Address = ()) -> Iterator[tuple[Address, Any]]:
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*address, key))
    else:
        yield address, value


def part(value: Any, address: Address) -> Any:
    """The part at an address, or MISSING."""
    for key in address:
        if not isinstance(value, dict | list | tuple):
            return MISSING
        try:
            value = value[key]
        except (LookupError, TypeError):
            return MISSING
    return value


def with_part(value: Any, address: Address, new: Any) -> Any:
    if not address:
        return new
    copy: Any = dict(value) if isinstance(value, dict) else list(value)
    copy[address[0]] = with_part(value[address[0]], address[1:], new)
    return type(value)(copy)


def argument_name(address: Address, parameters: Sequence[str]) -> str:
    """How a student would write a part of (args, kwargs): parameters['bf']."""
    _, which, *rest = address
    if isinstance(which, int):
        which = parameters[which] if which < len(parameters) else f"argument {which + 1}"
    return which + "".join(f"[{key!r}]" for key in rest if key != TENSOR)


def close(actual: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> np.ndarray:
    """Like np.isclose with equal_nan, at a fraction of its cost on small arrays."""
    with np.errstate(all="ignore"):
        near = (abs(actual - 1.0 * expected) <= atol + rtol * abs(expected)) & np.isfinite(expected)
        if near.all():
            return near
        return near | (actual == expected) | ((actual != actual) & (expected != expected))


def same(a: Any, b: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether two results agree in structure and, within tolerance, in every number."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key], rtol, atol) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(same(x, y, rtol, atol) for x, y in zip(a, b, strict=True))
    if is_table(a) or is_table(b):
        if is_table(a) and is_table(b):
            return same(taken_apart(a), taken_apart(b), rtol, atol)
        return same(without_labels(a), without_labels(b), rtol, atol)
    if type(a) is Opaque and type(b) is Opaque:
        return a.type_name == b.type_name
    if {type(a), type(b)} == {list, np.ndarray}:  # As in a suite, a list is as good as an array.
        a, b = (list(x) if isinstance(x, np.ndarray) and x.ndim else x for x in (a, b))
        return type(a) is type(b) and same(a, b, rtol, atol)
    if type(a) is int and type(b) is int:
        return a == b
    numeric = np.ndarray | np.generic | int | float
    if isinstance(a, numeric) and isinstance(b, numeric):
        a, b = np.asarray(a), np.asarray(b)
        return a.shape == b.shape and bool(close(a, b, rtol, atol).all())
    return type(a) is type(b) and bool(a == b)
