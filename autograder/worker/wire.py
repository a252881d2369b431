"""Plain data, as MessagePack. Decoding builds only numbers, text, arrays, tables and containers."""

import math
import numbers
import struct
import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

import msgpack
import numpy as np

from autograder.worker import tables

MAX_REPLY_BYTES = 16 << 20
MAX_ITEMS = 2_000_000  # In all of a message's containers: one byte can stand for a whole list.
ITEMS_PER_COLUMN = 400  # What each column of a table counts as, since pandas is slow to build one.
MAX_DEPTH = 100
MAX_AXES = 8
# A suite's PyTorch tensor travels as a dict with these keys, and only a worker rebuilds it.
TENSOR, NEEDS_GRADIENT = "__tensor__", "__requires_grad__"
_DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]  # noqa: SIM905

# Extension types. A tuple, a set or a table travels as a list that starts with its mark.
_ARRAY, _OPAQUE, _TUPLE, _SET, _TABLE = range(5)
_MARKS: dict[int, Any] = {_TUPLE: tuple, _SET: set, _TABLE: tables.put_together}
_TUPLE_MARK, _SET_MARK, _TABLE_MARK = (msgpack.ExtType(code, b"") for code in _MARKS)
TABLE_BYTES = msgpack.packb(_TABLE_MARK)  # A message without these holds no table.
_SCALARS: list[tuple[Any, Any]] = [
    (np.bool_, bool),
    (str, str.__str__),
    (numbers.Integral, int),
    (numbers.Real | Decimal, float),
    (numbers.Complex, np.array),
]


class WireError(Exception):
    """The bytes are not a message."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing, not even another like it."""

    type_name: str

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{name}: {cannot_cross(vars(self).get('type_name', ''))}")


def cannot_cross(type_name: str) -> str:
    return (
        f"A {type_name} cannot pass between a suite and the worker. Use numbers, text, arrays, "
        "DataFrames, Series, lists, tuples, sets and dicts, or handle it in a probe."
    )


def encode(value: Any) -> bytes:
    try:
        return _pack(value, default=_simplify)
    except ValueError:
        return encode(Opaque("value that is too deeply nested"))


def encode_whole(value: Any) -> bytes:
    """Like `encode`, but a TypeError names any object that would arrive as an Opaque."""

    def refusing(part: Any) -> Any:
        if is_tensor(part):
            return {TENSOR: as_numbers(part), NEEDS_GRADIENT: part.requires_grad}
        plain = _simplify(part)
        if type(plain) is msgpack.ExtType and plain.code == _OPAQUE and type(part) is not Opaque:
            raise TypeError(cannot_cross(plain.data.decode()))
        return plain

    return _pack(value, default=refusing)


def is_tensor(value: Any) -> bool:
    """Of PyTorch, which is never imported for this."""
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def as_numbers(value: Any) -> np.ndarray:
    return value.numpy(force=True) if is_tensor(value) else np.asarray(value)


def without_labels(value: Any) -> Any:
    """The value with an array, or a list of texts, in place of each table."""

    def flatten(part: Any) -> Any:
        return _simplify(np.asarray(part) if tables.is_table(part) else part)

    return decode_trusted(_pack(value, default=flatten))


_pack = partial(msgpack.packb, strict_types=True, unicode_errors="replace")


def _simplify(value: Any) -> Any:
    """One step from any object towards something that MessagePack has a type for."""
    kind = type(value)
    name = value.type_name if kind is Opaque else kind.__name__
    if kind is np.ndarray:
        if header := _header(value.dtype, value.shape):
            return tuple.__new__(msgpack.ExtType, (_ARRAY, header + value.tobytes()))
        if value.ndim <= MAX_AXES and value.dtype.kind not in "mMV":
            # Text and objects travel as lists.
            plain = value.astype(float) if value.dtype.kind == "f" else value.tolist()
            return _simplify(plain)
        name = f"NumPy array of {value.dtype}"
    elif isinstance(value, tuple):
        return [_TUPLE_MARK, *value]
    elif isinstance(value, set | frozenset):
        return [_SET_MARK, *value]
    elif isinstance(value, list | deque | range):
        return list(value)
    elif isinstance(value, Mapping):
        return dict(value)
    elif value is None:
        return None
    elif tables.is_table(value):
        return [_TABLE_MARK, *tables.taken_apart(value)]
    elif kind is not np.timedelta64 and (kind is not int or abs(value) < 1 << 63):
        for abstract, plain in _SCALARS:
            if isinstance(value, abstract):
                return plain(value) if plain is not np.array else _simplify(plain(value))
        if _is_only_an_array(value):
            try:
                return _simplify(as_numbers(value))
            except (TypeError, ValueError, RuntimeError):  # A symbolic tensor has no values.
                pass
    return msgpack.ExtType(_OPAQUE, name.encode(errors="replace"))


def _is_only_an_array(value: Any) -> bool:
    """Whether an array holds all that the value does: a tensor, but nothing labelled or masked."""
    kind = type(value)
    if isinstance(value, np.ndarray):
        return not np.any(getattr(value, "mask", False))
    has_values = hasattr(kind, "numpy") or hasattr(kind, "__dlpack__")
    is_from_pandas = kind.__module__.startswith("pandas")  # An Index, or a column's values.
    return hasattr(kind, "__array__") and (has_values or is_from_pandas)


@lru_cache(maxsize=1024)
def _header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes:
    if dtype not in _DTYPES or len(shape) > MAX_AXES:
        return b""
    return struct.pack(f"<II{len(shape)}q", len(shape), _DTYPES.index(dtype), *shape)


@lru_cache(maxsize=1024)
def _layout(header: bytes) -> tuple[tuple[int, ...], np.dtype]:
    axes, dtype, *shape = struct.unpack(f"<II{header[0]}q", header)
    # An empty array could otherwise claim axes so long that merely walking them never ends.
    if axes > MAX_AXES or min(shape, default=0) < 0 or math.prod(n or 1 for n in shape) > 1 << 28:
        raise ValueError
    return tuple(shape), _DTYPES[dtype]


def _extension(code: int, data: bytes) -> Any:
    if code == _ARRAY:
        start = 8 + 8 * data[0]
        shape, dtype = _layout(data[:start])
        return np.ndarray(shape, dtype, bytearray(data), start)
    return Opaque(data[:80].decode(errors="replace")) if code == _OPAQUE else _MARKS[code]


def _from_list(items: list[Any]) -> Any:
    return items[0](items[1:]) if items and callable(items[0]) else items  # Only a mark is.


# `timestamp` reads MessagePack's own extension type as a float.
_unpack = partial(msgpack.unpackb, ext_hook=_extension, timestamp=1, strict_map_key=False)


def decode_trusted(data: bytes) -> Any:
    """Quicker, for bytes that the grader wrote or that `decode` has already accepted."""
    return _unpack(data, list_hook=_from_list)


def decode(data: bytes) -> Any:
    depths: dict[int, int] = {}  # Of each container built so far, by its id.
    count = 0

    def admit(container: Any, items: Any) -> Any:
        nonlocal count
        count += 1 + len(items)
        depth = depths[id(container)] = 1 + max(
            map(depths.get, map(id, items), repeat(0)), default=0
        )
        if depth > MAX_DEPTH or count > MAX_ITEMS:
            raise ValueError
        return container

    def from_list(items: list[Any]) -> Any:
        nonlocal count
        if items and items[0] is tables.put_together:
            count += ITEMS_PER_COLUMN * sum(len(part) for part in items if type(part) is list)
            if count > MAX_ITEMS:
                raise ValueError
        return admit(_from_list(items), items)

    try:
        if len(data) <= MAX_DEPTH:  # Too short to pass either limit.
            return decode_trusted(data)
        return _unpack(
            data,
            list_hook=from_list,
            object_hook=lambda mapping: admit(mapping, [*mapping, *mapping.values()]),
            max_array_len=min(len(data), MAX_ITEMS),
            max_map_len=min(len(data), MAX_ITEMS),
        )
    except (ValueError, TypeError, LookupError, struct.error, msgpack.UnpackException) as error:
        raise WireError(type(error).__name__) from None
