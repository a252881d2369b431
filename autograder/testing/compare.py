"""Compare a result with the right one: presence, then type, then shape, then values."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from autograder.testing import patterns
from autograder.testing.failure import Failure, WrongValues
from autograder.testing.trees import ATOL, RTOL, close, leaves
from autograder.worker.process import GraderFault
from autograder.worker.tables import is_table
from autograder.worker.wire import Opaque, cannot_cross, without_labels

_KINDS = {
    type(None): "None",
    str: "text",
    dict: "a dict",
    tuple: "a tuple",
    list: "a list",
    set: "a set",
    np.ndarray: "an array",
    int: "a number",
    float: "a number",
    bool: "True or False",
}


def _wrong_type(value: Any, name: str, wanted: str) -> Failure:
    hint = ""
    if value is None:
        hint = "None comes from a path without a `return`, or from a call that gives nothing back."
    elif isinstance(value, tuple):
        hint = "Compare your `return` line with the docstring: does it return too many things?"
    detail = f"It is a {value.type_name}." if isinstance(value, Opaque) else ""
    kind = _KINDS.get(type(value), "an object of another type")
    if is_table(value):
        kind = f"a {type(value).__name__}"
    return Failure(f"{name} should be {wanted}, but it is {kind}.", hint, detail)


def unpack(value: Any, names: str, name: str = "The result") -> tuple[Any, ...]:
    """The items of a tuple or list that should hold one for each of the space-separated names."""
    wanted = names.split()
    form = f"({', '.join(wanted)})"
    if not isinstance(value, tuple | list):
        raise _wrong_type(value, name, f"the tuple {form}")
    if len(value) != len(wanted):
        raise Failure(
            f"{name} should be {form}, but it has too "
            f"{'many' if len(value) > len(wanted) else 'few'} items.",
            detail=f"It has {len(value)}, not {len(wanted)}.",
        )
    return tuple(value)


def as_array(value: Any, name: str) -> np.ndarray:
    """An array of real numbers, from an array, a number, nested lists or a table."""
    if is_table(value):
        value = without_labels(value)
    if isinstance(value, np.ndarray | int | float | list | tuple):
        try:
            array = np.asarray(value)
        except ValueError:
            if isinstance(value, list):
                raise Failure(f"{name} should be an array, but its rows differ in shape.") from None
        else:
            if array.dtype.kind in "biuf":
                return array
        if isinstance(value, np.ndarray | list):
            hint = "Is a `...`, a None or a text left among them, or is one complex?"
            odd = (f"One is a {v.type_name}." for _, v in leaves(value) if type(v) is Opaque)
            raise Failure(f"Not all the items of {name} are real numbers.", hint, next(odd, ""))
    raise _wrong_type(value, name, "a number or an array of real numbers")


def assert_shape(value: Any, shape: tuple[int, ...], name: str, axes: str = "") -> np.ndarray:
    """The value as an array of this shape. `axes` names them as the handout does: "n B"."""
    array = as_array(value, name)
    if array.shape != tuple(shape):
        names = _axis_names(axes, len(shape))
        wanted = f" It should be ({', '.join(names)}{',' * (len(names) == 1)})." if names else ""
        raise Failure(
            f"{name} has the wrong shape.{wanted}",
            patterns.about_shape(array.shape, tuple(shape), names),
            f"{name} has shape {array.shape}, where {tuple(shape)} is right.",
        )
    return array


def _axis_names(axes: str, count: int) -> list[str]:
    names = axes.split()
    return names if len(names) == count else []


def assert_close(
    actual: Any, expected: Any, name: str, axes: str = "", rtol: float = RTOL, atol: float = ATOL
) -> None:
    """Compare numbers, arrays, text, tables, and containers of them, without broadcasting.

    Integers must be exact. A list is as good as an array or a tuple. A table's labels must be the
    same, in the same order; its dtypes, and the names of its axes and of a Series, need not be.
    """
    compare = partial(assert_close, axes=axes, rtol=rtol, atol=atol)
    if isinstance(expected, Opaque):
        raise GraderFault(f"{name} cannot be compared. {cannot_cross(expected.type_name)}")
    if is_table(expected):
        _assert_table(actual, expected, name, compare)
    elif isinstance(expected, dict):
        _assert_keys(actual, expected, name)
        for key in expected:
            # Unless they are the handout's own, a dict's keys are part of the hidden input.
            compare(actual[key], expected[key], f"{name}[{key!r}]" if _named(expected) else name)
    elif isinstance(expected, list | tuple) and not _all_numbers(expected):
        _assert_length(actual, expected, name)
        for index, item in enumerate(expected):
            compare(actual[index], item, f"{name}[{index}]")
    elif isinstance(expected, np.ndarray | int | float | list | tuple):
        _assert_numbers(actual, np.asarray(expected), name, axes, rtol, atol)
    elif type(actual) is not type(expected):
        raise _wrong_type(actual, name, _KINDS.get(type(expected), "something else"))
    elif actual != expected:
        raise Failure(f"{name} is wrong.", detail=f"It is {actual!r:.200}, not {expected!r:.200}.")


def _assert_table(actual: Any, expected: Any, name: str, compare: Callable[..., None]) -> None:
    if type(actual) is not type(expected):
        raise _wrong_type(actual, name, f"a {type(expected).__name__}")
    axes = zip(("row", "column"), actual.axes, expected.axes, strict=False)
    for axis, found, right in reversed(list(axes)):
        found, right = _items(found), _items(right)
        for _, label in leaves(right):
            if isinstance(label, Opaque):
                compare(label, label, f"A label of {name}")
        if found != right:
            fault = f"the wrong {axis} labels"
            if len(found) != len(right):
                fault = f"too {'many' if len(found) > len(right) else 'few'} {axis}s"
            elif sorted(map(repr, found)) == sorted(map(repr, right)):
                fault = f"its {axis}s in the wrong order"
            detail = f"Its {axis} labels are {found!r:.200}, where {right!r:.200} is right."
            raise Failure(f"{name} has {fault}.", detail=detail)
    for k in range(expected.shape[1] if expected.ndim == 2 else 1):
        ours, theirs = (t if t.ndim == 1 else t.iloc[:, k] for t in (expected, actual))
        # A label may come from the hidden input, so a column is named by its place.
        where = name if expected.ndim == 1 else f"Column {k + 1} of {name}"
        if ours.dtype.kind in "biuf" and theirs.dtype.kind in "biuf":
            compare(_numbers(theirs), _numbers(ours), where)
        elif (found := _items(theirs)) != (right := _items(ours)):
            try:
                compare(found, right, where)  # Numbers among the items have their tolerance.
            except Failure as failure:
                raise Failure(f"{where} is wrong.", detail=failure.detail) from None


def _items(column: Any) -> list[Any]:
    """With None for each kind of missing value."""
    flat = column.to_flat_index() if hasattr(column, "levels") else column
    return [None if gap else item for item, gap in zip(flat.tolist(), flat.isna(), strict=True)]


def _numbers(column: Any) -> np.ndarray:
    if isinstance(column.dtype, np.dtype):
        return column.to_numpy()
    return column.to_numpy(float, na_value=np.nan) if column.hasnans else np.array(column.tolist())


def _named(expected: dict[Any, Any]) -> bool:
    """A dict of arrays is a set of named results. A dict of plain numbers may be a lookup table."""
    return any(isinstance(item, np.ndarray | float) for item in expected.values())


def _all_numbers(items: list[Any] | tuple[Any, ...]) -> bool:
    return all(isinstance(item, int | float) for item in items)


def _assert_keys(actual: Any, expected: dict[Any, Any], name: str) -> None:
    if not isinstance(actual, dict):
        raise _wrong_type(actual, name, "a dict")
    if missing := [key for key in expected if key not in actual]:
        which = f"the key {missing[0]!r}" if _named(expected) else "a key"
        raise Failure(f"{name} lacks {which}.", detail=f"Missing: {missing!r:.200}")
    if extra := [key for key in actual if key not in expected]:
        raise Failure(f"{name} has a key that it should not.", detail=f"Extra: {extra!r:.200}")


def _assert_length(actual: Any, expected: list[Any] | tuple[Any, ...], name: str) -> None:
    if not isinstance(actual, list | tuple) and not getattr(actual, "ndim", 0):
        raise _wrong_type(actual, name, _KINDS[type(expected)])
    if len(actual) != len(expected):
        raise Failure(
            f"{name} has too {'many' if len(actual) > len(expected) else 'few'} items.",
            detail=f"It has {len(actual)}, not {len(expected)}.",
        )


def _assert_numbers(
    value: Any, expected: np.ndarray, name: str, axes: str, rtol: float, atol: float
) -> None:
    actual = assert_shape(value, expected.shape, name, axes)
    if actual.dtype == expected.dtype and actual.tobytes() == expected.tobytes():
        return
    if expected.dtype.kind in "biu":
        rtol = atol = 0
    near = partial(close, rtol=rtol, atol=atol)
    right = near(actual, expected)
    if right.all():
        return
    where = tuple(map(int, np.argwhere(~right)[0])) if right.ndim else ()
    if expected.size == 1:
        message = f"{name} is wrong."
    else:
        how_many = "some" if right.any() else "all"
        message = f"{name} has the right shape, but {how_many} of its values are wrong."
    hint = partial(patterns.about_values, actual, expected, _axis_names(axes, expected.ndim), near)
    place = f"{name}[{', '.join(map(str, where))}]" if where else name
    detail = f"{place} is {actual[where].item():.8g}, where {expected[where].item():.8g} is right."
    raise WrongValues(message, hint, detail, name, expected)
