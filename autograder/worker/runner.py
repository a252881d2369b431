"""Run statements and calls in a namespace, and describe what happened as plain data."""

import __future__

import builtins
import copy
import io
import linecache
import random
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from typing import Any

import numpy as np

from autograder.worker import beside, learners, watching  # noqa: F401  A locked worker loads no file.
from autograder.worker.messages import NOTHING, Call, Raised, Reply
from autograder.worker.wire import TENSOR, Opaque, decode_trusted, encode

MAX_TEXT = 1500  # Characters kept of a student's prints, and of an exception's message.
INSTANCE = "instance of a class"  # The type names of the Opaques that stand for these two.
METHOD = "method"


class _Printed(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        self.text += text[: MAX_TEXT - len(self.text)]
        return len(text)


class _NoShell:
    """What get_ipython() returns, so that a magic or shell line inside an answer does nothing."""

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return _ignore


def _ignore(*_args: Any, **_kwargs: Any) -> None:
    pass


def _refuse(*_args: Any, **_kwargs: Any) -> None:
    raise RuntimeError("input(), and training outside a function, are turned off while grading")


def notebook_globals() -> dict[str, Any]:
    """The names that a kernel provides."""
    return {
        "__name__": "__main__",
        "get_ipython": _NoShell,
        "display": _ignore,
        "input": _refuse,
        "exit": sys.exit,
        "quit": sys.exit,
    }


@contextmanager
def _without_training(is_allowed: bool) -> Iterator[None]:
    model = None if is_allowed else getattr(sys.modules.get("keras"), "Model", None)
    if model is not None:
        model.fit = _refuse  # Shadows the inherited method.
    try:
        yield
    finally:
        if model is not None:
            del model.fit


def use_member(
    cls: type, /, *args: Any, _past: list[Any], _use: tuple[str, bool], **kwargs: Any
) -> Any:
    """A probe: build an object, repeat its earlier calls, then read or call one of its members.

    No object is kept between calls, so that a call means the same in any worker, and in a kit's
    recording. `_past` holds each earlier call's member, args and kwargs, the constructor's first.
    """
    random.seed(0)
    np.random.seed(0)
    if keras := sys.modules.get("keras"):
        keras.utils.set_random_seed(0)
    (_, first_args, first_kwargs), *later = copy.deepcopy(_past)
    instance = cls(*first_args, **first_kwargs)
    for earlier, earlier_args, earlier_kwargs in later:
        with suppress(Exception):  # The suite has seen it already, and went on.
            getattr(instance, earlier)(*earlier_args, **earlier_kwargs)
    name, is_call = _use
    member = getattr(instance, name)
    if is_call:
        result = member(*args, **kwargs)
        return Opaque(INSTANCE) if result is instance else result
    return Opaque(METHOD) if callable(member) else member


def invoke(names: dict[str, Any], call: Call, args: Any, kwargs: Any) -> Any:
    """Make a call in a notebook's namespace."""
    is_beside = call.probe is not None and call.probe[0] == beside.__name__
    if call.function not in names and not is_beside:
        raise NameError(f"name {call.function!r} is not defined", name=call.function)
    answer = names.get(call.function)
    if TENSOR.encode() in call.arguments:
        args, kwargs = learners.with_tensors((args, kwargs))
    with beside.inside(names), learners.seeded():
        if call.probe:
            return getattr(import_module(call.probe[0]), call.probe[1])(answer, *args, **kwargs)
        result = names[call.function](*args, **kwargs)
    return Opaque(INSTANCE) if isinstance(answer, type) or learners.is_model(result) else result


class Runner:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.graded: tuple[str, ...] = ()
        self.stand_ins: dict[str, Callable[..., Any]] = {}
        self.own: dict[str, Callable[..., Any]] = {}  # The last callable bound to each graded name.
        self.last_exception: BaseException | None = None
        self.in_order = False

    def begin(self, in_order: bool, files: Iterable[tuple[str, bytes]]) -> None:
        """Put the data files in the working folder, which must be a scratch folder."""
        beside.write(files)
        random.seed(0)
        np.random.seed(0)
        if in_order:
            # A name may be used again, and a test may replace the built-in `input`.
            self.in_order, self.graded = True, ()
            del self.namespace["input"]

    def run(self, source: str, cell: int, line: int) -> Reply:
        """Run one top-level statement."""
        file_name = f"<cell {cell}>"
        # TensorFlow reads a function's source when it traces it.
        entry: Any = linecache.cache.setdefault(file_name, (0, None, [], file_name))
        known, lines = entry[2], [text + "\n" for text in source.split("\n")]
        known += ["\n"] * (line - 1 - len(known))
        known[line - 1 : line - 1 + len(lines)] = lines

        def execute() -> bytes:
            # Unevaluated annotations cannot fail, whatever order the cells are in.
            flags = __future__.annotations.compiler_flag
            code = compile("\n" * (line - 1) + source, file_name, "exec", flags, dont_inherit=True)
            with _without_training(self.in_order):
                exec(code, self.namespace)
            return NOTHING

        self.namespace.update(self.stand_ins)
        reply = self._observe(execute)
        for name in self.graded:
            value = self.namespace.get(name)
            if callable(value) and value is not self.stand_ins.get(name):
                self.own[name] = value
        # Scratch code such as `f = f(x)` does not unmake an answer.
        self.namespace.update(self.own | self.stand_ins)
        return reply

    def call(self, call: Call) -> Reply:
        args, kwargs = decode_trusted(call.arguments)
        reply = self._observe(lambda: encode(invoke(self.namespace, call, args, kwargs)))
        after = encode((args, kwargs))
        changed = after if after != call.arguments else None
        return Reply(reply.result, reply.raised, changed, reply.printed)

    def _observe(self, execute: Callable[[], bytes]) -> Reply:
        printed: Any = _Printed()
        try:
            with redirect_stdout(printed), redirect_stderr(_Printed()):
                return Reply(execute(), printed=printed.text)
        except BaseException as error:
            self.last_exception = error
            return Reply(raised=_describe(error), printed=printed.text)


def _describe(error: BaseException) -> Raised:
    kind = next(c for c in type(error).__mro__ if getattr(builtins, c.__name__, None) is c)
    cell = line = -1
    for frame, number in traceback.walk_tb(error.__traceback__):
        if match := re.fullmatch(r"<cell (\d+)>", frame.f_code.co_filename):
            cell, line = int(match[1]), number or 0
    message = "".join(traceback.format_exception_only(error)).strip()
    message = re.sub(r"\x1b\[[0-9;]*m", "", message)  # Keras colours its messages.
    name = getattr(error, "name", None) if isinstance(error, NameError | ImportError) else None
    return Raised(kind.__name__, message[:MAX_TEXT], cell, line, str(name or ""))
