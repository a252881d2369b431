"""Runs versions of a listing in the locked worker. It holds nothing secret.

A case is one use of the answer: a call of one of its functions, with the arguments that a claim
gave it. An answer that is a variable has one case, which is to run its statements.
"""

import copy
import dis
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial, wraps
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from autograder.worker import learners
from autograder.worker.messages import Call
from autograder.worker.runner import invoke
from autograder.worker.wire import decode_trusted, encode, encode_whole

RECORD = "_viva_record"  # What a traced listing calls with each value.
_FILE = "<viva>"
_MOST_CASES = 6
_MOST_CASE_BYTES = 20_000
_MOST_LINES = 20_000  # That one case may run. It is a count, so that no page depends on a clock.
_MOST_RECORDS = 400

Names = dict[str, Any]
Asked = tuple[str, bytes, tuple[str, str] | None]  # The fields of a Call.


class Setup(NamedTuple):
    source: str  # The listing as the student wrote it.
    answers: tuple[str, ...]  # Its graded names.
    calls: tuple[Asked, ...]  # What the claims asked.


class _Case(NamedTuple):
    run: Callable[[Names], Any]
    function: str = ""
    arguments: bytes = b""  # If they are plain data.
    call: int = 0  # The one in the setup that it came from.


class _Endless(BaseException):
    pass


@lru_cache(4)
def _compiled(source: str) -> CodeType:
    return compile(source, _FILE, "exec")


def _defined(source: str, setup: Setup, extra: Names | None = None) -> Names:
    """A copy of the notebook's names, after the source has run among them."""
    code = _compiled(source)
    names = vars(sys.modules["__main__"]) | (extra or {})
    for name in names.keys() & code.co_names:
        if not isinstance(names[name], ModuleType | FunctionType):
            names[name] = copy.deepcopy(names[name])
    for name in _set_before_use(setup.source):
        names.pop(name, None)
    exec(code, names)
    return names


@lru_cache(1)
def _set_before_use(source: str) -> set[str]:
    """The listing's own names. The notebook has run it once, and that must not hide a lost line."""
    first: dict[str, str] = {}
    for instruction in dis.get_instructions(_compiled(source)):
        if instruction.opname in ("LOAD_NAME", "STORE_NAME"):
            first.setdefault(instruction.argval, instruction.opname)
    return {name for name, use in first.items() if use == "STORE_NAME"}


def _invoke(call: Asked, names: Names) -> Any:
    return invoke(names, Call(*call), *decode_trusted(call[1]))


def _apply(function: str, arguments: Any, names: Names) -> Any:
    args, kwargs = copy.deepcopy(arguments)
    return names[function](*args, **kwargs)


@lru_cache(1)
def _cases(setup: Setup) -> list[_Case]:
    names = _defined(setup.source, setup)
    if variables := [name for name in setup.answers if not callable(names[name])]:
        case = _Case(lambda names: tuple(names[name] for name in variables))
        # Run apart from the notebook, the statements must still give what they gave in it.
        real = decode_trusted(encode(case.run(vars(sys.modules["__main__"]))))
        return [case] if _alike(_outcome(setup.source, setup, case)[1], real) else []
    found: list[_Case] = []
    depth = number = 0

    def recording(name: str, function: FunctionType) -> Callable[..., Any]:
        @wraps(function)
        def record(*args: Any, **kwargs: Any) -> Any:
            nonlocal depth
            arguments, data = copy.deepcopy((args, kwargs)), b""
            with suppress(TypeError):
                data = encode_whole(arguments)
            depth += 1
            try:
                result = function(*args, **kwargs)
            finally:
                depth -= 1
            is_small = len(data) + len(encode(result)) <= _MOST_CASE_BYTES
            if not depth and is_small and not (data and any(data == c.arguments for c in found)):
                found.append(_Case(partial(_apply, name, arguments), name, data, number))
            return result

        return record

    functions = [name for name in setup.answers if isinstance(names[name], FunctionType)]
    names |= {name: recording(name, names[name]) for name in functions}
    for number in range(len(setup.calls)):
        if len(found) < _MOST_CASES:
            with suppress(Exception):
                _invoke(setup.calls[number], names)
    # A class is used only through the claims' own calls.
    return (found or [_Case(partial(_invoke, call)) for call in setup.calls])[:_MOST_CASES]


@contextmanager
def _counted(work: list[int]) -> Iterator[None]:
    """Count the listing's lines and all calls as they run, and stop a loop that never ends."""

    def on_line(_frame: Any, _event: str, _argument: Any) -> Any:
        work[0] += 1
        if work[0] > _MOST_LINES:
            raise _Endless
        return on_line

    def on_call(frame: Any, _event: str, _argument: Any) -> Any:
        work[1] += 1
        return on_line if frame.f_code.co_filename == _FILE else None

    random.seed(0)
    np.random.seed(0)
    sys.settrace(on_call)
    try:
        with learners.seeded():
            yield
    finally:
        sys.settrace(None)


def _outcome(source: str, setup: Setup, case: _Case) -> tuple[str, Any, int]:
    """("returned", value, work), ("raised", type, line) or ("endless", None, 0)."""
    work = [0, 0]
    try:
        with _counted(work):
            value = case.run(_defined(source, setup))
    except (_Endless, RecursionError, MemoryError):
        return "endless", None, 0
    except Exception as error:
        line, traceback = 0, error.__traceback__
        while traceback:
            if traceback.tb_frame.f_code.co_filename == _FILE:
                line = traceback.tb_lineno
            traceback = traceback.tb_next
        kind = next(c for c in type(error).__mro__ if c.__module__ == "builtins")
        return "raised", kind.__name__, line
    return "returned", decode_trusted(encode(value)), sum(work)


def cases(_answer: Any, setup: Any) -> list[tuple[str, bytes, int]]:
    """Each case's function, its arguments, and the call that it came from."""
    return [case[1:] for case in _cases(Setup(*setup))]


def outcomes(_answer: Any, setup: Any, source: str) -> list[tuple[str, Any, int]]:
    """What a version of the listing does in each case."""
    setup = Setup(*setup)
    return [_outcome(source, setup, case) for case in _cases(setup)]


def any_mends(
    _answer: Any, setup: Any, lines: list[str], edits: list[tuple[int, str]], broken: list[int]
) -> bool:
    """Whether one of the edits makes the lines do as the original does in the broken cases."""
    setup = Setup(*setup)
    chosen = [_cases(setup)[number] for number in broken]
    right = [_outcome(setup.source, setup, case)[:2] for case in chosen]
    for number, text in edits:
        source = "\n".join([*lines[: number - 1], text, *lines[number:]])
        found = (_outcome(source, setup, case)[:2] for case in chosen)
        if all(map(_alike, found, right)):
            return True
    return False


def _alike(a: Any, b: Any) -> bool:
    """Loosely, since a doubtful mend should rule a question out."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_alike(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_alike, a, b))
    with suppress(Exception):
        return np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-4, 1e-6, equal_nan=True)
    return encode(a) == encode(b)


def trace(
    _answer: Any, setup: Any, source: str, function: str, arguments: bytes
) -> list[tuple[int, Any]]:
    """The values that a traced listing records in one call, in order. [] if the call fails."""
    records: list[tuple[int, Any]] = []

    def record(spot: int, value: Any) -> Any:
        if len(records) >= _MOST_RECORDS:
            raise _Endless
        records.append((spot, decode_trusted(encode(value))))
        return value

    with suppress(Exception, _Endless), _counted([0, 0]):
        names = _defined(source, Setup(*setup), {RECORD: record})
        _apply(function, learners.with_tensors(decode_trusted(arguments)), names)
        return records
    return []
