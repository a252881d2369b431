"""Watch a call of an answer, and report the first forbidden function that it gets a value from."""

import gc
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from types import BuiltinFunctionType, CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

# Python runs these by itself, as when it looks up a name. They compute nothing for the answer.
_IMPLICIT = {"<module>", "__getattr__", "__getattribute__", "__repr__", "__str__", "__hash__"}


_watchers: list["_Watcher"] = []


class _Found(BaseException):
    """Ends the call early."""


def _loaded(name: str) -> Any:
    """What a dotted name stands for, if its package is loaded."""
    package, *path = name.split(".")
    value: Any = sys.modules.get(package)
    for attribute in path:
        value = getattr(value, attribute, None)
    return value


def _inside(module: str, name: str) -> bool:
    return f"{module}.".startswith(f"{name}.")


def _codes(value: Any) -> Iterator[CodeType]:
    for member in vars(value).values() if isinstance(value, type) else [value]:
        with suppress(Exception):
            yield inspect.unwrap(member).__code__


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_the_students(frame: FrameType) -> bool:
    if frame.f_code is watch.__code__:  # The answer is a library's function, under its name.
        return True
    if frame.f_code.co_filename.startswith("<cell "):
        return True
    return frame.f_globals.get("__spec__") is None and not _inside(_module(frame), "toolkit")


class _Watcher:
    def __init__(self, forbidden: list[str]) -> None:
        self.found: tuple[str, str, int] | None = None
        self.escaped = False  # A profiler sees only its own thread, and only until it is replaced.
        self._forbidden = forbidden
        self._by_code: dict[CodeType, str] = {}
        self._compiled: dict[int, str] = {}  # By id. No profiler is told when these are called.
        for name in forbidden:
            value = _loaded(name)
            members = [value]
            if isinstance(value, ModuleType):
                members = [v for m in self._modules(name) for v in vars(m).values()]
                members = [v for v in members if self._belongs(v, name)]
            for member in members:
                if isinstance(member, np.ufunc | BuiltinFunctionType):
                    self._compiled[id(member)] = name
                elif "." in name:
                    self._by_code |= dict.fromkeys(_codes(member), name)

    @staticmethod
    def _modules(name: str) -> list[ModuleType]:
        loaded = list(sys.modules.items())
        return [m for key, m in loaded if _inside(key, name) and isinstance(m, ModuleType)]

    @staticmethod
    def _belongs(value: Any, name: str) -> bool:
        """Whether it is the library's own, and not one that the library imported."""
        package = name.partition(".")[0]
        if type(value) is np.ufunc:
            return package == "numpy" or vars(np).get(value.__name__) is not value
        kinds = (BuiltinFunctionType, type, type(_loaded), type(np.sum))
        return issubclass(type(value), kinds) and _inside(str(value.__module__), package)

    def _report(self, name: str, caller: FrameType | None, result: Any) -> None:
        """Only the student's own calls count: an allowed library may use a forbidden one."""
        if result is None or isinstance(result, bool | str):  # A print, a seed, a test of a type.
            return
        # A decorator of the library's own may stand between the two.
        while caller and caller.f_code.co_freevars and _inside(_module(caller), name.split(".")[0]):
            caller = caller.f_back
        if caller and _is_the_students(caller):
            self.found = self.found or (name, caller.f_code.co_filename, caller.f_lineno)
            raise _Found

    def profile(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "c_call" and result.__module__ == "_thread" and "start" in result.__name__:
            self.escaped = True
        if event == "return" and frame.f_code.co_name not in _IMPLICIT:
            name = self._by_code.get(frame.f_code)
            caller = frame.f_back
            if not name and caller and _is_the_students(caller):
                name = next((n for n in self._forbidden if _inside(_module(frame), n)), None)
            if name:
                self._report(name, caller, result)

    def wrapped(self, function: Any) -> Any:
        if not (name := self._compiled.get(id(function), "")):
            return function

        class Reporting:
            def __call__(_, /, *args: Any, **kwargs: Any) -> Any:
                result = function(*args, **kwargs)
                self._report(name, sys._getframe(1), result)
                return result

            def __getattr__(_, attribute: str) -> Any:
                return getattr(function, attribute)

        return Reporting()

    def wrap_compiled(self, notebook: dict[str, Any], undo: ExitStack) -> None:
        homes = {name.partition(".")[0] for name in self._compiled.values()}
        for space in (notebook, *(vars(m) for home in homes for m in self._modules(home))):
            for key, value in list(space.items()):
                if id(value) in self._compiled:
                    space[key] = self.wrapped(value)
                    undo.callback(space.__setitem__, key, value)


@cache
def _guard_the_profiler() -> None:
    """An audit hook cannot be removed, so there is one for the process."""

    def hook(event: str, _arguments: tuple[Any, ...]) -> None:
        if _watchers and event == "sys.setprofile":
            _watchers[-1].escaped = True

    sys.addaudithook(hook)


def watch(
    answer: Callable[..., Any],
    forbidden: list[str],
    probe: tuple[str, str] | None,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> tuple[tuple[str, str, int] | None, bool, Any]:
    """A probe. Returns the forbidden name that this call uses, with its file and line; whether
    any of the call went unwatched; and its result.
    """
    watcher, result = _Watcher(forbidden), None
    _guard_the_profiler()
    with ExitStack() as undo:
        watcher.wrap_compiled(getattr(answer, "__globals__", {}), undo)
        answer = watcher.wrapped(answer)
        if probe:
            answer, args = getattr(import_module(probe[0]), probe[1]), (answer, *args)
        if gc.isenabled():  # A library's finalizer would seem to be called by the current line.
            gc.disable()
            undo.callback(gc.enable)
        undo.callback(sys.setprofile, sys.getprofile())
        sys.setprofile(watcher.profile)
        undo.callback(setattr, sys, "setprofile", sys.setprofile)
        vars(sys)["setprofile"] = lambda _function: None
        _watchers.append(watcher)
        undo.callback(_watchers.pop)
        with suppress(_Found, Exception):
            result = answer(*args, **kwargs)
    return watcher.found, watcher.escaped, result
