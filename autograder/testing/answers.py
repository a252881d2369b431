"""The `student` and `reference` fixtures: a notebook's functions, wherever they really run."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from autograder.testing.failure import Failure, answer_raised
from autograder.testing.trees import argument_name, leaves, part, same
from autograder.worker.messages import Call, Reply
from autograder.worker.runner import INSTANCE, METHOD, use_member
from autograder.worker.tables import is_table
from autograder.worker.wire import TABLE_BYTES, Opaque, decode, encode_whole, without_labels


class Answers:
    """`answers.f(x)` calls the notebook's `f` on a copy of `x`, and returns plain data.

    Within one exercise, a repeated call returns the same result without running again. If `f` is a
    class, the result is an Instance. Where `solution` returns no table for a call, labels are not
    asked for, and a DataFrame or a Series is taken as its array.
    """

    def __init__(
        self,
        exercise: str,
        ask: Callable[[Call], Reply],
        parameters: Sequence[str] = (),
        solution: Callable[[Call], Reply | None] = lambda _call: None,
    ) -> None:
        self._solution = solution
        self._exercise = exercise
        self._ask = ask
        self._parameters = parameters
        self._replies: dict[Call, Reply] = {}

    def __getattr__(self, function: str) -> Callable[..., Any]:
        if function.startswith("_"):
            raise AttributeError(function)
        return partial(self._call, function)

    def _call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        result = self._result(Call(function, encode_whole((args, kwargs))))
        if type(result) is Opaque and result.type_name == INSTANCE:
            return Instance(self, function, args, kwargs)
        return result

    def probe(self, probe: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run `probe(answer, *args)` beside the exercise's function, which it gets as `answer`.

        This is for answers that take callables or return models. A probe lives in
        tests/toolkit/*_probe.py, holds nothing secret, and takes and returns plain data.
        """
        module = probe.__module__
        if not (module.startswith("toolkit.") and module.endswith("_probe")):
            raise TypeError(f"{probe.__name__} must be defined in tests/toolkit/*_probe.py")
        return self._through(probe, self._exercise, args, kwargs)

    def _through(self, probe: Callable[..., Any], function: str, args: Any, kwargs: Any) -> Any:
        where = probe.__module__, probe.__name__
        return self._result(Call(function, encode_whole((args, kwargs)), where))

    def _result(self, call: Call) -> Any:
        reply = self._replies[call] = self._ask(call)
        if reply.raised:
            raise answer_raised(reply.raised)
        if _holds_a_table(reply) and (right := self._solution(call)) and not _holds_a_table(right):
            return without_labels(reply.take())
        return reply.take()


def through(answers: Answers, probe: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Like `Answers.probe`, for the worker's own probes."""
    return answers._through(probe, answers._exercise, args, kwargs)


def _holds_a_table(reply: Reply) -> bool:
    return TABLE_BYTES in reply.result and any(is_table(leaf) for _, leaf in leaves(reply.value))


class Instance:
    """An object of a notebook's class. Call it, call its methods and read its attributes."""

    def __init__(self, answers: Answers, cls: str, args: Any, kwargs: Any) -> None:
        self._ask = partial(answers._through, use_member, cls)
        self._past = [("", *deepcopy((args, kwargs)))]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._ask((), {"_past": self._past, "_use": (name, False)})
        is_method = type(value) is Opaque and value.type_name == METHOD
        return partial(self._call, name) if is_method else value

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        past = self._past
        self._past = [*past, (name, *deepcopy((args, kwargs)))]
        result = self._ask(args, kwargs | {"_past": past, "_use": (name, True)})
        return self if type(result) is Opaque and result.type_name == INSTANCE else result

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call("__call__", *args, **kwargs)


def assert_unchanged(student: Answers) -> None:
    """No call so far, in this claim or an earlier one of the exercise, changed its arguments."""
    for call, reply in student._replies.items():
        if reply.arguments_after is None:
            continue
        before, after = decode(call.arguments), decode(reply.arguments_after)
        for address, _ in leaves(before):
            # Two levels down is an argument; a third is one of a dict's arrays.
            for place in (address[:3], address[:2]):
                if not same(part(before, place), part(after, place), rtol=0, atol=0):
                    named = isinstance(place[-1], str) and hasattr(part(before, place), "shape")
                    name = argument_name(place if named else place[:2], student._parameters)
                    # A probe's arguments are not in the places of the function's own.
                    name = "one of its arguments" if call.probe else f"its argument {name}"
                    raise _changed(name, part(before, place[:2]), part(after, place[:2]))


def _changed(name: str, before: Any, after: Any) -> Failure:
    hint = (
        "The caller still needs it as it was. `+=`, `*=`, `out=`, assigning to an item, and "
        "methods such as `sort`, `reverse`, `append` and `pop` all write into the original: "
        "build a new value, or copy first."
    )
    if (
        isinstance(before, list | dict)
        and type(after) is type(before)
        and len(before) == len(after)
    ):
        items = before.values() if isinstance(before, dict) else before
        if all(isinstance(item, list | np.ndarray) for item in items):
            hint += " A copy of a list or a dict still shares the lists and arrays inside it."
    return Failure(f"Your function changed {name}.", hint, "", "changes-its-argument")
