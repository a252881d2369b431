"""The worker's messages: plain data survives, and no bytes do anything but raise WireError."""

import contextlib
import struct
from collections import OrderedDict, namedtuple
from fractions import Fraction

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.testing import Failure, assert_close
from autograder.testing.trees import leaves, same
from autograder.worker.messages import Reply
from autograder.worker.wire import Opaque, WireError, decode, encode

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)
SCALARS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()
ARRAYS = arrays.arrays(
    st.sampled_from(["?", "u1", "i8", "f4", "f8", "c16"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
VALUES = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@SEEDED
@given(VALUES)
def test_plain_data_survives(value):
    assert encode(decode(encode(value))) == encode(value)
    assert same(decode(encode(value)), value, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (np.str_("a"), "a"),
        (Fraction(1, 2), 0.5),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (OrderedDict(a=range(2)), {"a": [0, 1]}),
        (np.array(["O", "B-PER"]), ["O", "B-PER"]),
        (iter([]), Opaque("list_iterator")),
    ],
)
def test_other_types_become_plain(value, plain):
    decoded = decode(encode(value))
    assert (type(decoded), decoded) == (type(plain), plain)


@SEEDED
@given(VALUES, st.lists(st.tuples(st.integers(0), st.binary(max_size=3)), min_size=1, max_size=4))
def test_damaged_bytes_decode_or_are_refused(value, edits):
    data = encode(Reply(encode(value)).pack())
    for position, patch in edits:
        position %= len(data)
        data = data[:position] + patch + data[position + 1 :] or b"\0"
    with contextlib.suppress(WireError):
        assert isinstance(Reply.unpack(decode(data)).printed, str)


def array(dtype, shape, data):
    return msgpack.ExtType(0, struct.pack(f"<II{len(shape)}q", len(shape), dtype, *shape) + data)


TREES = st.recursive(
    st.builds(msgpack.ExtType, st.integers(0, 4), st.binary(max_size=3))
    | st.builds(array, st.integers(0, 15), st.lists(st.integers(-1, 3), max_size=9), st.binary())
    | st.sampled_from(["text", None, 1e300, 2**62, msgpack.Timestamp(1)]),
    st.lists,
    max_leaves=10,
)


@SEEDED
@given(TREES)
def test_forged_structures_decode_or_are_refused(tree):
    with contextlib.suppress(WireError):
        for _, leaf in leaves(decode(msgpack.packb(tree))):
            assert not isinstance(leaf, np.ndarray) or leaf.dtype.kind in "biufc"


@pytest.mark.parametrize(
    "data",
    [
        b"\x92\x00" * 900 + b"\x00",
        b"\x91" * 100_000,
        b"\xdd\xff\xff\xff\xff",
        msgpack.packb(array(11, [9], bytes(8))),
        msgpack.packb(array(11, [0, 2**40], b"")),
        msgpack.packb([[0]] * 1_500_000),
    ],
    ids=["deep", "deeper", "long", "short", "endless", "many"],
)
def test_bombs_are_refused(data):
    with pytest.raises(WireError):
        decode(data)


@SEEDED
@given(VALUES)
def test_comparing_any_result_fails_a_claim_and_nothing_else(value):
    for expected in (np.arange(6.0).reshape(2, 3) + 0.123, 77_777, ["O", "I"], {"a": np.ones(9)}):
        with pytest.raises(Failure):
            assert_close(decode(encode(value)), expected, "result")
