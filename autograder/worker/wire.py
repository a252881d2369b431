"""Plain data, as bytes. Decoding builds only numbers, text, arrays and containers of them."""

import math
import numbers
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgpack
import numpy as np

MAX_REPLY_BYTES = 16 << 20
MAX_ITEMS = 2_000_000  # In all of a message's containers: one byte can stand for a whole list.
MAX_DEPTH = 24
MAX_AXES = 8
_DTYPES = {
    dtype.str: dtype
    for dtype in map(np.dtype, "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split())  # noqa: SIM905
}
_LIST, _TUPLE, _SET, _DICT, _ARRAY, _OPAQUE = range(6)


class WireError(Exception):
    """The bytes are not a message."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. It matches no expected value."""

    type_name: str


def encode(value: Any) -> bytes:
    return msgpack.packb(_flatten(value, MAX_DEPTH), unicode_errors="replace")


def decode(data: bytes) -> Any:
    items = 0

    def count(found: list[Any]) -> list[Any]:
        nonlocal items
        items += 1 + len(found)
        if items > MAX_ITEMS:
            raise ValueError
        return found

    try:
        limits = {"max_array_len": min(len(data), MAX_ITEMS), "max_map_len": 0, "max_ext_len": 0}
        return _build(msgpack.unpackb(data, list_hook=count, **limits), MAX_DEPTH)
    except (ValueError, TypeError, KeyError, OverflowError, msgpack.UnpackException) as error:
        raise WireError(type(error).__name__) from None


def _flatten(value: Any, depth: int) -> Any:
    kind = type(value)
    if value is None or kind in (str, float, bool, bytes):
        return value
    if kind is int:
        return value if abs(value) < 1 << 63 else [_OPAQUE, "huge integer"]
    if depth == 0:
        return [_OPAQUE, "deeply nested value"]
    if kind is np.ndarray:
        return _flatten_array(value, depth)
    if isinstance(value, Mapping):
        pairs = [pair for pair in value.items() if _is_key(pair[0])]
        return [_DICT, *(_flatten(item, depth - 1) for pair in pairs for item in pair)]
    for tag, kinds in ((_TUPLE, tuple), (_LIST, (list, deque, range))):
        if isinstance(value, kinds):
            return [tag, *(_flatten(item, depth - 1) for item in value)]
    if isinstance(value, set | frozenset):
        return [_SET, *(_flatten(item, depth - 1) for item in filter(_is_key, value))]
    if isinstance(value, Opaque):
        return [_OPAQUE, value.type_name]
    for abstract, plain in _SCALARS:
        if isinstance(value, abstract):
            return _flatten(plain(value), depth - 1)
    if hasattr(kind, "__array__"):  # Tensors, pandas columns, np.matrix.
        try:
            return _flatten_array(np.asarray(value), depth)
        except (TypeError, ValueError, NotImplementedError):  # A symbolic tensor has no values.
            pass
    return [_OPAQUE, kind.__name__]


_SCALARS: list[tuple[Any, Any]] = [
    (np.bool_, bool),
    (str, str),
    (numbers.Integral, int),
    (numbers.Real | Decimal, float),
    (numbers.Complex, np.array),
]


def _is_key(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_key, value))
    return value is None or isinstance(value, str | numbers.Real)


def _flatten_array(array: np.ndarray, depth: int) -> Any:
    if array.ndim > MAX_AXES:
        return [_OPAQUE, "array with too many axes"]
    if array.dtype.str not in _DTYPES:
        if array.dtype.kind != "f":  # Text and objects travel as lists.
            return _flatten(array.tolist(), depth - 1)
        array = array.astype(float)
    return [_ARRAY, array.dtype.str, list(array.shape), array.tobytes()]


def _build(tree: Any, depth: int) -> Any:
    if tree is None or type(tree) in (str, float, int, bool, bytes):
        return tree
    if type(tree) is not list or not tree or depth < 0:
        raise ValueError
    tag, *items = tree
    if tag == _ARRAY:
        dtype, shape, data = items
        # An empty array could otherwise claim axes so long that merely walking them never ends.
        if len(shape) > MAX_AXES or math.prod(n or 1 for n in map(int, shape)) > 1 << 28:
            raise ValueError
        if min(shape, default=0) < 0:
            raise ValueError
        return np.frombuffer(data, _DTYPES[dtype]).reshape(shape).copy()
    if tag == _OPAQUE:
        (name,) = items
        return Opaque(str(name)[:80])
    built = [_build(item, depth - 1) for item in items]
    if tag == _DICT:
        return dict(zip(built[::2], built[1::2], strict=True))
    return {_LIST: list, _TUPLE: tuple, _SET: set}[tag](built)
