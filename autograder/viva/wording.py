"""Inputs, values and wrong results, in words. Code is written in `backticks`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.testing.trees import close, same
from autograder.worker.tables import is_table


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def literal(value: Any) -> str:
    """As Python would write it, with an array as nested lists."""
    if isinstance(value, np.ndarray):
        return literal(value.tolist())
    if isinstance(value, float):
        return f"{round(value, 4) + 0:g}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {literal(item)}" for key, item in value.items()) + "}"
    return repr(value)


def _is_arrays(value: Any) -> bool:
    items = list(value.values()) if isinstance(value, dict) else value
    is_container = isinstance(items, list | tuple) and bool(items)
    return is_container and all(isinstance(item, np.ndarray) and item.ndim for item in items)


def _grouped(
    arrays: dict[Any, np.ndarray], by: Callable[[np.ndarray], Any]
) -> dict[Any, list[str]]:
    groups = defaultdict(list)
    for key, array in arrays.items():
        groups[by(array)].append(f"`{key}`")
    return groups


def with_shapes(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"`{name}` has shape {value.shape}"
    if not _is_arrays(value):
        return f"`{name} = {literal(value)}`"
    if isinstance(value, dict):
        groups = _grouped(value, np.shape)
        parts = (f"{listed(keys)} of shape {shape}" for shape, keys in groups.items())
        return f"`{name}` holds {', and '.join(parts)}"
    return f"`{name}` holds arrays of shapes {listed([str(array.shape) for array in value])}"


def with_values(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"`{name} = array({literal(value)})`"
    if isinstance(value, dict) and _is_arrays(value) and len(value) > 3:
        groups = _grouped(value, lambda array: literal(np.unique(array))[1:-1])
        if not any("," in entry for entry in groups):
            parts = [f"{entry} in {listed(keys)}" for entry, keys in groups.items() if entry != "0"]
            rest = ["0 in every other array"] if "0" in groups else []
            return f"in `{name}`, every entry is {listed(parts + rest)}"
    return f"`{name} = {literal(value)}`" + " (of arrays)" * _is_arrays(value)


def difference(right: Any, wrong: Any, names: Sequence[str]) -> str:
    """How a result is wrong. `names` are those of its parts, or else one for all of it."""
    if wrong is None:
        return "it returns `None`"
    is_alike = isinstance(right, dict) and isinstance(wrong, dict) and right.keys() == wrong.keys()
    if is_alike and _is_arrays(right):
        names = [f"`{key}`" for key in right]
        right, wrong = tuple(right.values()), tuple(wrong[key] for key in right)
    is_split = isinstance(right, tuple) and isinstance(wrong, tuple)
    if not (is_split and len(right) == len(wrong) == len(names)):
        right, wrong, names = [right], [wrong], names if len(names) == 1 else ["the result"]
    groups = defaultdict(list)
    for name, before, after in zip(names, right, wrong, strict=True):
        groups[_how(before, after)].append(name)
    fine = groups.pop("", [])
    parts = [
        f"{listed(group)} have {how.replace('the wrong value', 'wrong values')}"
        if group[1:]
        else f"{group[0]} has {how}"
        for how, group in groups.items()
    ]
    if fine:
        rest = "the rest is" if fine[2:] else f"{listed(fine)} {'are' if fine[1:] else 'is'}"
        parts.append(f"{rest} still right")
    return "; ".join(parts)


def _how(right: Any, wrong: Any) -> str:
    if same(right, wrong):
        return ""
    if isinstance(right, list | tuple | dict | set) and type(wrong) is type(right):
        is_named = isinstance(right, dict) and _is_arrays(right)
        if is_named and (lost := [f"`{key}`" for key in right if key not in wrong]):
            return f"lost {listed(lost)}"
        if len(wrong) != len(right):
            few = {0: "no items", 1: "only one item"}.get(len(wrong), "too few items")
            return few if len(wrong) < len(right) else "too many items"
        return "wrong values"
    if isinstance(right, int | float) and isinstance(wrong, int | float):
        return "the wrong value"
    if isinstance(right, np.ndarray) or is_table(right):
        if not (isinstance(wrong, np.ndarray) or is_table(wrong)):
            return "the wrong type"
        if right.shape != wrong.shape:
            return "the wrong shape"
        if isinstance(right, np.ndarray) and isinstance(wrong, np.ndarray):
            return _wrong_entries(right, wrong)
        return "the right shape, but wrong values or labels"
    return "the wrong value" if type(wrong) is type(right) else "the wrong type"


def _wrong_entries(right: np.ndarray, wrong: np.ndarray) -> str:
    if not wrong.any():
        return "only zeros"
    near = close(wrong, right)
    for axis, noun in enumerate(["row", "column"] if right.ndim == 2 else []):
        fine = np.asarray(near.all(axis=1 - axis))
        if len(fine) > 1 and fine.sum() == 1 and (fine[0] or fine[-1]):
            return f"wrong values in all but the {'first' if fine[0] else 'last'} {noun}"
    return "wrong values"
