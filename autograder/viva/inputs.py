"""Small inputs for a function, drawn from a call that a claim made of it.

A draw keeps what can be seen of the call's rules: which sizes are equal, which is the sum of two
others, and the range of each array. One that the student's code cannot run on is dropped later.
"""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from random import Random
from typing import Any

import numpy as np

from autograder.testing.trees import leaves

_LARGE = 50.0  # It saturates a sigmoid or a tanh, and is still a number to hold in the head.


def holds_only_numbers(arguments: Any) -> bool:
    """Whether a draw replaces all of it, and so shows nothing of a hidden case."""
    return all(
        isinstance(value, np.ndarray | bool) or (type(value) is int and len(address) == 2)
        for address, value in leaves(arguments)
    )


def _sizes(value: Any) -> Iterator[int]:
    if isinstance(value, np.ndarray):
        yield from value.shape
    elif isinstance(value, dict | list | tuple):
        yield from [len(value)] * isinstance(value, list)
        for item in value.values() if isinstance(value, dict) else value:
            yield from _sizes(item)


def draw_sizes(arguments: Any, chance: Random, tiny: bool) -> dict[int, int]:
    """A new size for each old one. Unless they are `tiny`, different sizes stay different."""
    args, kwargs = arguments
    counts = [value for value in (*args, *kwargs.values()) if type(value) is int]
    old = sorted(size for size in {*_sizes(arguments), *counts} if size > 1)
    sums = {a + b: (a, b) for a, b in combinations_with_replacement([1, *old], 2)}
    # A sum may be a coincidence, which would keep the sizes from varying.
    sums = {size: parts for size, parts in sums.items() if chance.random() < 0.65}
    free = [size for size in old if size not in sums or size == 2]
    if tiny:
        drawn = chance.choices(range(1, chance.choice([3, 3, 4, 7])), k=len(free))
    else:
        drawn = chance.sample(range(2, max(10, 2 + len(free))), len(free))
        if free and max(free) >= 12:  # A long sequence, which the other sizes may have to fit into.
            drawn[0] = chance.randrange(12, 21)
    new = {1: 1} | dict(zip(free, sorted(drawn), strict=True))
    for size in old:
        if size not in new:
            new[size] = sum(new[part] for part in sums[size])
    return new


def draw(arguments: Any, sizes: dict[int, int], chance: Random) -> Any:
    """The call again, with the new sizes and with round numbers in its arrays."""

    def argument(value: Any) -> Any:
        return sizes.get(value, value) if type(value) is int else part(value)

    def part(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            shape = [sizes.get(size, size) for size in value.shape]
            entries = chance.choices(_pool(value, chance), k=int(np.prod(shape)))
            return np.array(entries, value.dtype).reshape(shape)
        if isinstance(value, list):
            kept = value[: sizes.get(len(value), len(value))]
            return [part(item) for item in kept]
        if isinstance(value, tuple):
            return tuple(map(part, value))
        if isinstance(value, dict):
            return _as_weights({key: part(item) for key, item in value.items()}, chance)
        return value

    args, kwargs = arguments
    return tuple(map(argument, args)), {key: argument(value) for key, value in kwargs.items()}


def _pool(array: np.ndarray, chance: Random) -> list[Any]:
    if not array.size or array.dtype.kind not in "iuf":
        return [False, True]
    low, high = array.min(), array.max()
    if array.dtype.kind != "f":  # They may be indices.
        return list(range(min(int(high) + 1, chance.choice([2, 3, 10])))) or [-1]
    if low >= -1 and high <= 1:
        return [0.25, 0.5, 1] if low >= 0 else [-1, -0.5, 0.5, 1]
    return [1, 2, 3, 4, 5, 6, 8, 10] if low >= 0 else [-4, -2, -1, 1, 2, 3, 4, 6]


def _as_weights(arrays: dict[Any, Any], chance: Random) -> dict[Any, Any]:
    """Nobody can multiply by many matrices in their head: most become 0, and two may saturate."""
    is_float = (isinstance(a, np.ndarray) and a.dtype.kind == "f" for a in arrays.values())
    if len(arrays) < 4 or not all(is_float):
        return arrays
    least = min(array.size for array in arrays.values())
    smallest = [key for key, array in arrays.items() if array.size == least]
    large = {key: chance.choice([_LARGE, -_LARGE]) for key in chance.choices(smallest, k=2)}
    return {key: np.full_like(array, large.get(key, 0)) for key, array in arrays.items()}
