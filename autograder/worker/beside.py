"""Probes that reach all of a notebook's names: read a variable, call a function, run a test."""

import ast
import builtins
import io
import random
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from functools import lru_cache
from importlib import invalidate_caches
from numbers import Real
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

_TEST = "<test>"
_MOST_TEXT = 1500
_notebooks: list[dict[str, Any]] = []  # The last is the namespace of the call that is running.


@contextmanager
def inside(names: dict[str, Any]) -> Iterator[None]:
    _notebooks.append(names)
    try:
        yield
    finally:
        _notebooks.pop()


def write(files: Iterable[tuple[str, bytes]]) -> None:
    for name, data in files:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
        invalidate_caches()


@contextmanager
def working_in(folder: str) -> Iterator[None]:
    """For a notebook that runs in our own process. Its modules are forgotten afterwards."""
    before = set(sys.modules)
    sys.path.insert(0, folder)
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(folder)
        for name in set(sys.modules) - before:
            if str(vars(sys.modules[name]).get("__file__")).startswith(folder):
                del sys.modules[name]


def next_cell() -> None:
    """Jupyter closes every figure at the end of a cell and at `show`, so the next plot is new."""
    invalidate_caches()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
        vars(pyplot)["show"] = lambda *_args, **_kwargs: pyplot.close("all")


def read(_answer: Any, name: str) -> list[Any]:
    """The value in a list, which is empty if there is no such name."""
    return [_notebooks[-1][name]] if name in _notebooks[-1] else []


def call(_answer: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    if name not in _notebooks[-1]:
        raise NameError(f"name {name!r} is not defined", name=name)
    return _notebooks[-1][name](*args, **kwargs)


def run(_answer: Any, source: str, files: dict[str, bytes], wants: str) -> tuple[Any, ...]:
    """Run a test as a cell of the notebook, and then put the notebook's names back.

    `source` is one indented block. An exception in the notebook's own code is let through.
    Returns ("failed", line, type, message, undefined name), or ("passed", result). The result is
    the last expression's number if `wants` is "score", and all that is shown if it is "output".
    """
    names, printed = _notebooks[-1], io.StringIO()
    try:
        with _for_one_test(names, files), ExitStack() as stack:
            if wants == "output":
                stack.enter_context(redirect_stdout(printed))
            value = None
            for code in _compiled(source):
                value = eval(code, names)
                if wants == "output" and value is not None:
                    print(_shown(value))
    except Exception as error:
        frames = list(traceback.walk_tb(error.__traceback__))
        in_test = [line for frame, line in frames if frame.f_code.co_filename == _TEST]
        if any(f.f_globals is names and f.f_code.co_filename != _TEST for f, _ in frames):
            raise
        undefined = error.name if isinstance(error, NameError) else None
        kind, message = type(error).__name__, str(error)[:_MOST_TEXT]
        return "failed", in_test[0] if in_test else 0, kind, message, undefined
    if wants == "score":
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return "passed", float(value) if is_number else None  # type: ignore[arg-type]
    return "passed", printed.getvalue()


def _shown(value: Any) -> str:
    """NumPy 2 shows 0.5 as np.float64(0.5), though it is the same answer."""
    with np.printoptions(legacy="1.25" if int(np.__version__[0]) >= 2 else False):
        return repr(value)


@lru_cache(maxsize=64)
def _compiled(source: str) -> list[CodeType]:
    (block,) = ast.parse(f"if True:\n{source}").body
    assert isinstance(block, ast.If)
    return [
        compile(ast.Expression(node.value), _TEST, "eval", dont_inherit=True)
        if isinstance(node, ast.Expr)
        else compile(ast.Module([node], []), _TEST, "exec", dont_inherit=True)
        for node in ast.increment_lineno(block, -1).body
    ]


class _Main:
    """Stands for the module `__main__`, for a test that patches one of the notebook's names."""


@contextmanager
def _for_one_test(names: dict[str, Any], files: dict[str, bytes]) -> Iterator[None]:
    """So that a test gives the same result whichever tests ran before it."""
    before, modules, main = names.copy(), set(sys.modules), sys.modules["__main__"]
    python_state, numpy_state = random.getstate(), np.random.get_state()
    built_in, streams = vars(builtins).copy(), (sys.stdin, sys.stdout, sys.stderr)
    pyplot = sys.modules.get("matplotlib.pyplot")
    figures = set(pyplot.get_fignums()) if pyplot else set()
    if vars(main) is not names:
        stand_in: Any = _Main()
        stand_in.__dict__ = names
        sys.modules["__main__"] = stand_in
    write(files.items())
    try:
        with warnings.catch_warnings():
            yield
    finally:
        for name in names.keys() - before.keys():
            del names[name]
        names.update(before)
        vars(builtins).update(built_in)
        sys.stdin, sys.stdout, sys.stderr = streams
        sys.modules["__main__"] = main
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in set(pyplot.get_fignums()) - figures:
                pyplot.close(number)
        for name in files:
            with suppress(OSError):
                Path(name).unlink()
            if (module := name.removesuffix(".py").replace("/", ".")) not in modules:
                sys.modules.pop(module, None)
