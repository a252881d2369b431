"""Plain data, as MessagePack. Decoding builds only numbers, text, arrays and their containers."""

import math
import numbers
import struct
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

import msgpack
import numpy as np

MAX_REPLY_BYTES = 16 << 20
MAX_ITEMS = 2_000_000  # In all of a message's containers: one byte can stand for a whole list.
MAX_DEPTH = 100
MAX_AXES = 8
_DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]  # noqa: SIM905

# Extension types. A tuple or a set travels as a list that starts with its mark.
_ARRAY, _OPAQUE, _TUPLE, _SET = range(4)
_MARKS = {_TUPLE: tuple, _SET: set}
_TUPLE_MARK, _SET_MARK = msgpack.ExtType(_TUPLE, b""), msgpack.ExtType(_SET, b"")
_SCALARS: list[tuple[Any, Any]] = [
    (np.bool_, bool),
    (str, str.__str__),
    (numbers.Integral, int),
    (numbers.Real | Decimal, float),
    (numbers.Complex, np.array),
]


class WireError(Exception):
    """The bytes are not a message."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data. It matches no expected value."""

    type_name: str


def encode(value: Any) -> bytes:
    try:
        return msgpack.packb(value, default=_simplify, strict_types=True, unicode_errors="replace")
    except ValueError:
        return encode(Opaque("value that is too deeply nested"))


def _simplify(value: Any) -> Any:
    """One step from any object towards something that MessagePack has a type for."""
    kind = type(value)
    if kind is np.ndarray:
        if header := _header(value.dtype, value.shape):
            return tuple.__new__(msgpack.ExtType, (_ARRAY, header + value.tobytes()))
        if value.ndim <= MAX_AXES:  # Text and objects travel as lists.
            return _simplify(value.astype(float) if value.dtype.kind == "f" else value.tolist())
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
    elif kind is not int or abs(value) < 1 << 63:
        for abstract, plain in _SCALARS:
            if isinstance(value, abstract):
                return plain(value) if plain is not np.array else _simplify(plain(value))
        if hasattr(kind, "__array__"):  # Tensors, pandas columns, np.matrix.
            try:
                return _simplify(np.asarray(value))
            except (TypeError, ValueError, NotImplementedError):  # A symbolic tensor has no values.
                pass
    name = value.type_name if kind is Opaque else kind.__name__
    return msgpack.ExtType(_OPAQUE, name.encode(errors="replace"))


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
    return items[0](items[1:]) if items and (items[0] is tuple or items[0] is set) else items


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

    try:
        return _unpack(
            data,
            list_hook=lambda items: admit(_from_list(items), items),
            object_hook=lambda mapping: admit(mapping, [*mapping, *mapping.values()]),
            max_array_len=min(len(data), MAX_ITEMS),
            max_map_len=min(len(data), MAX_ITEMS),
        )
    except (ValueError, TypeError, LookupError, struct.error, msgpack.UnpackException) as error:
        raise WireError(type(error).__name__) from None
