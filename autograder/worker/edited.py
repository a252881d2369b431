"""Run many edited copies of an answer, and sum up what each did.

Nothing here knows the right result. A result goes back as one hash for each of its parts, which
the grader compares with the solution's. The grader trusts none of it: a mend counts only once it
has passed the claims in another process.
"""

import __future__

import inspect
import re
import sys
import warnings
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any
from zlib import crc32

import numpy as np

from autograder.worker.messages import Call, Reply
from autograder.worker.runner import Runner, invoke
from autograder.worker.tables import is_table, taken_apart
from autograder.worker.wire import as_numbers, decode_trusted, encode, is_tensor

FILE = "<answer>"
SEE = "_see_"  # `_see_(3, value)` notes the value of expression 3, and returns it.
_PICK = "_pick_"
FINISHED, ELSEWHERE, ENDLESS = 0, -1, -2  # In place of the line on which a run raised.
CHANGED_ARGUMENTS = 1  # Among a result's hashes, if the call changed its arguments.
EVERY_VALUE = 200  # Times that an expression is noted, in a trace of the solution.
_MOST_BYTES = 1 << 19  # In one value.
_SMALL_BYTES = 4096
_MOST_PARTS = 400
_MOST_VALUES = 12  # That are noted for one variable, apart from its last.
_MASK = 0xFFFFFFFF
_PART = _MASK  # In place of an expression's number, for a variable, or a row or an item of a value.
_WEIGHTS = 1 + np.sin(np.arange(1, 4097) ** 2.0) / 2
_NUMBERS = (int, float, np.number, np.bool_)
_SCALARS = (str, type(None), *_NUMBERS)
_CONTAINERS = (tuple, list, dict, set, Mapping)
_KINDS: tuple[tuple[Any, str], ...] = (
    (bool | np.bool_, "bool"),
    (int | np.integer, "int"),
    (float | np.floating, "float"),
    (str, "text"),
    (list | tuple | range | set, "list"),
    (Mapping, "dict"),
    (ModuleType, "module"),
    (type(None), "none"),
)

Slot = tuple[int, int, Sequence[str]]  # An expression's start and end, and texts to put there.


def _number(value: Any) -> bytes:
    """Rounded, so that another order of the same sums agrees. The offset hides noise round 0."""
    return b"%d" % value if value % 1 == 0 else b"%.4e" % (value + 0.0123456)


def _content(value: Any) -> bytes:
    """The numbers or text in a value, whatever its shape."""
    if isinstance(value, str) or value is None:
        return str(value).encode(errors="replace")
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        flat = value.ravel()[: len(_WEIGHTS)]
        if len(flat) == 1:
            return _number(flat[0])
        return b"%d %.4e" % (len(flat), flat.dot(_WEIGHTS[: len(flat)]) + 0.0123456)
    return _number(value) if isinstance(value, _NUMBERS) else b"?"


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, _NUMBERS) for v in value)


def _hash_of(value: Any) -> int:
    """Most edits leave most arrays as they were, so the hashes of small ones are remembered."""
    if type(value) is np.ndarray and value.nbytes <= _SMALL_BYTES and value.dtype.kind in "biuf":
        return _hash_of_array(value.tobytes(), value.dtype)
    return crc32(_content(value))


@lru_cache(maxsize=512)
def _hash_of_array(data: bytes, dtype: np.dtype) -> int:
    return crc32(_content(np.frombuffer(data, dtype)))


def _parts(value: Any, address: int, found: list[int]) -> None:
    """Python's hash of a tuple of integers is the same on every 64-bit machine."""
    if type(value) is np.ndarray and (value.dtype.kind in "biuf" or not value.ndim):
        found.append(hash((address, hash((_hash_of(value), value.shape)))) & _MASK)
    elif isinstance(value, _SCALARS):
        found.append(hash((address, hash((crc32(_content(value)), ())))) & _MASK)
    elif _is_row(value):
        _parts(np.array(value), address, found)
    elif isinstance(value, _CONTAINERS):
        found.append(hash((address, -2 - len(value))) & _MASK)
        items = sorted(value, key=repr) if isinstance(value, set) else value
        for key, item in enumerate(items) if isinstance(items, (list, tuple)) else items.items():
            if len(found) < _MOST_PARTS:
                step = key if type(key) is int else crc32(_content(key))
                _parts(item, hash((address, step)) & _MASK, found)
    elif is_table(value):
        _parts(taken_apart(value), address, found)
    elif hasattr(type(value), "__array__"):
        _parts(value.tolist() if type(value) is np.ndarray else as_numbers(value), address, found)
    else:
        found.append(address)


def _stacked(value: Any) -> Any:
    """A list of equal rows as an array, since a suite takes one for the other."""
    # NumPy would never finish with a list that holds itself.
    if type(value) is list and value and all(type(v) is np.ndarray or _is_row(v) for v in value):
        with suppress(ValueError):
            if (rows := np.array(value)).dtype.kind in "biuf":
                return rows
    return value


def result_hashes(value: Any, changed_arguments: bool = False) -> list[int]:
    """A hash of the place, shape and content of each part of a result."""
    found = [CHANGED_ARGUMENTS] if changed_arguments else []
    _parts(tuple(map(_stacked, value)) if type(value) is tuple else _stacked(value), 0, found)
    return found


def fingerprint(value: Any) -> int:
    """A hash of a value that is met on the way, or 0 if it is not data."""
    try:
        if type(value) is np.ndarray or isinstance(value, (str, *_NUMBERS)):
            return _hash_of(value)
        if is_tensor(value):
            return _hash_of(as_numbers(value))
        if isinstance(value, list | tuple | dict | set) and 0 < len(value) <= 32:
            return crc32(array("I", result_hashes(value)))
    except Exception:  # Such as a list of symbolic tensors.
        pass
    return 0


def _kind(value: Any) -> str:
    if hasattr(type(value), "iloc"):
        return "table"
    if hasattr(type(value), "shape") and not isinstance(value, np.generic):
        return "array " + " ".join(map(str, value.shape))
    named = (name for kind, name in _KINDS if isinstance(value, kind))
    return next(named, "function" if callable(value) else "other")


def _options(value: Any) -> str:
    """A function's switches, turned the other way, and the names of its options that are texts."""
    found = ""
    with suppress(TypeError, ValueError):
        for name, option in inspect.signature(value).parameters.items() if callable(value) else ():
            if isinstance(option.default, bool | str):
                found += f" {name}={'' if isinstance(option.default, str) else not option.default}"
    return found


class _Endless(BaseException):
    """Not an Exception, so that an answer's own `except` lets it through."""


class _Silence:
    def write(self, text: str) -> int:
        return len(text)

    def flush(self) -> None:
        pass


@lru_cache(maxsize=8)
def _compiled(source: str, file: str = FILE) -> CodeType:
    return compile(source, file, "exec", __future__.annotations.compiler_flag, dont_inherit=True)


class _Watch:
    """One run. Its lines are counted, which stops an endless loop at the same point every time."""

    def __init__(self, most_lines: int, most_seen: int) -> None:
        self.most_lines, self.most_seen = most_lines, most_seen
        self.lines = self.calls = 0
        self.seen: list[int] = []  # An expression's number, its value's fingerprint, and so on.
        self.times: dict[int, int] = {}
        self.error = ""
        self.tracer = self.on_call if most_lines else None

    def see(self, index: int, value: Any) -> Any:
        if (value.nbytes if type(value) is np.ndarray else sys.getsizeof(value, 0)) > _MOST_BYTES:
            raise _Endless  # In a loop, an edit can make a value double at every turn.
        times = self.times[index] = self.times.get(index, 0) + 1
        if times <= self.most_seen:
            sys.settrace(None)  # Our own calls are not the answer's work.
            self.note(index, value, times)
            sys.settrace(self.tracer)
        return value

    def note(self, index: int, value: Any, times: int) -> None:
        self.seen += (index, fingerprint(value))

    def on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        self.calls += 1
        return self.on_line if frame.f_code.co_filename == FILE else None

    def on_line(self, _frame: FrameType, _event: str, _argument: Any) -> Any:
        self.lines += 1
        if self.lines > self.most_lines:
            raise _Endless
        return self.on_line

    def run(
        self, code: CodeType, names: dict[str, Any], call: Call, arguments_too: bool
    ) -> tuple[int, list[int]]:
        """The line that raised, or FINISHED and the result's hashes."""
        args, kwargs = decode_trusted(call.arguments)
        names[SEE] = self.see
        before = sys.gettrace()
        try:
            sys.settrace(self.tracer)
            try:
                exec(code, names)
                result = invoke(names, call, args, kwargs)
            finally:
                sys.settrace(before)
            changed = arguments_too and encode((args, kwargs)) != call.arguments
            return FINISHED, result_hashes(result, changed)
        except _Endless:
            return ENDLESS, []
        except (Exception, SystemExit) as error:
            self.error = f"{type(error).__name__} {getattr(error, 'name', None) or ''}"
            line, trace = ELSEWHERE, error.__traceback__
            while trace:
                line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == FILE else line
                trace = trace.tb_next
            return line or ELSEWHERE, []


class _Trace(_Watch):
    """A run that also notes the kind of each expression, and the values of each variable."""

    def __init__(self, source: str, most_lines: int, most_seen: int) -> None:
        super().__init__(most_lines, most_seen)
        self.kinds: dict[int | str, str] = {}
        self.changes: list[tuple[str, int, str]] = []  # A variable, its fingerprint and its kind.
        self._words = [(), *(dict.fromkeys(re.findall(r"\w+", s)) for s in source.split("\n"))]
        self._previous: dict[int, int] = {}  # The line that each frame ran last.
        self._latest: dict[str, tuple[str, int, str]] = {}
        self._looks: dict[str, int] = {}
        self._items: dict[str, list[Any]] = {}

    def note(self, index: int, value: Any, times: int) -> None:
        if times == 1:
            self.kinds[index] = _kind(value) + _options(value)
        if times < 3 and type(value) is np.ndarray and 0 < value.ndim < 3:
            # Another answer may loop over what this one does at once.
            for part in [*value[:40], *value.T[:40]] if value.ndim == 2 else value[:80]:
                self.seen += (_PART, fingerprint(part))
        super().note(index, value, times)

    def on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        scope, last = frame.f_locals, event == "return" or self.lines == self.most_lines
        # A line can have changed only the variables that it names.
        named = self._words[self._previous.get(id(frame), 0)]
        self._previous[id(frame)] = 0 if last else frame.f_lineno or 0
        everything = frame.f_code.co_names if scope is frame.f_globals else scope
        for name in everything if last else named:
            looks = self._looks[name] = self._looks.get(name, 0) + 1
            if name in scope and looks <= _MOST_VALUES * (1 + 9 * last):
                self._note(name, scope[name])
        return super().on_line(frame, event, argument)

    def _note(self, name: str, value: Any) -> None:
        if not name.isidentifier() or (type(value) is dict and self._is_known(name, value)):
            return
        change = name, fingerprint(value), _kind(value)
        if self._latest.get(name) != change:
            self._latest[name] = change
            self.changes.append(change)
            self.seen += (_PART, change[1])
        if value is not None:
            self.kinds[name] = change[2]
        for key, item in value.items() if type(value) is dict and len(value) <= 16 else ():
            if type(key) is str:
                self.kinds[f"{name}[{key!r}]"] = _kind(item)
                self.seen += (_PART, fingerprint(item))

    def _is_known(self, name: str, value: dict[Any, Any]) -> bool:
        """Hashing a dict of arrays at every line is slow, so one with the same items is skipped."""
        items, known = list(value.values()), self._items.get(name)
        self._items[name] = items
        return known is not None and list(map(id, known)) == list(map(id, items))


def _variants(source: str, slot: Slot | None) -> Iterator[tuple[CodeType | None, int]]:
    """Each variant's code, and its number there. Those of one slot are compiled together."""
    start, end, texts = slot or (0, 0, [""])
    whole = source
    if slot:
        chain = "".join(f"({text}) if {_PICK}=={k} else " for k, text in enumerate(texts))
        same_lines = "\n" * source.count("\n", start, end)
        whole = f"{source[:start]}{SEE}(0,{chain}0{same_lines}){source[end:]}"
    try:
        code = _compiled(whole)
    except (SyntaxError, ValueError, RecursionError):
        if len(texts) == 1:
            yield None, 0
            return
        for half in (texts[: len(texts) // 2], texts[len(texts) // 2 :]):
            yield from _variants(source, (start, end, half))
    else:
        yield from ((code, k) for k in range(len(texts)))


def _each(
    namespace: dict[str, Any],
    sources: Sequence[tuple[str, Slot | None]],
    calls: Sequence[tuple[Any, ...]],
    most_lines: int,
    arguments_too: bool,
) -> list[Any]:
    """Four items for each variant and call: where it raised, what, its hashes, what it saw."""
    runs: list[Any] = []
    cases = [Call(*call) for call in calls]
    for source, slot in sources:
        # Counting lines is slow, and without a loop there are few.
        loops = any(
            "for " in text or "while" in text for text in (source, *(slot[2] if slot else ()))
        )
        for code, pick in _variants(source, slot):
            for call in cases:
                watch = _Watch(most_lines * loops, 3)
                names = namespace | {_PICK: pick}
                line, parts = watch.run(code, names, call, arguments_too) if code else (-1, [])
                seen = watch.seen[1::2]
                runs += (line, watch.error, array("I", parts).tobytes(), array("I", seen).tobytes())
    return runs


def _trace(
    namespace: dict[str, Any], source: str, call: tuple[Any, ...], most_lines: int, most_seen: int
) -> tuple[Any, ...]:
    watch = _Trace(source, most_lines, most_seen)
    line, parts = watch.run(_compiled(source), dict(namespace), Call(*call), True)
    run = (line, watch.error, array("I", parts).tobytes(), array("I", watch.seen).tobytes())
    return *run, watch.kinds, watch.changes, watch.lines, watch.calls


def _call(namespace: dict[str, Any], source: str, call: tuple[Any, ...]) -> tuple[Any, ...]:
    """An ordinary call of the edited answer, for the claims to judge."""
    edited = Runner(dict(namespace))
    with suppress(Exception):  # As in a notebook, what was defined before the error stands.
        exec(_compiled(source), edited.namespace)
    return edited.call(Call(*call)).pack()


_ACTIONS: dict[str, Callable[..., Any]] = {"each": _each, "trace": _trace, "call": _call}


def serve(runner: Runner, action: str, prelude: str, *details: Any) -> Reply:
    """The edited code runs after `prelude`, in a copy of the notebook's namespace."""
    silence: Any = _Silence()
    namespace, empty = dict(runner.namespace), {"empty": np.empty, "empty_like": np.empty_like}
    with (
        redirect_stdout(silence),
        redirect_stderr(silence),
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            # What an empty array holds is left to chance, and a search must repeat.
            if action != "call" and "empty" in repr(details[0]):
                vars(np).update(empty=np.ones, empty_like=np.ones_like)
            exec(_compiled(prelude, "<prelude>"), namespace)
            return Reply(encode(_ACTIONS[action](namespace, *details)))
        except Exception:  # Such as code that does not compile. The search then goes no further.
            return Reply()
        finally:
            vars(np).update(empty)
