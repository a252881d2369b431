"""The `student` and `reference` fixtures: a notebook's functions, wherever they really run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.testing.failure import AnswerRaised, Failure
from autograder.testing.trees import argument_name, leaves, part, same
from autograder.worker.messages import Call, Reply
from autograder.worker.wire import decode


class Answers:
    """`answers.f(x)` calls the notebook's `f` on a copy of `x`, and returns plain data.

    Within one exercise, a repeated call returns the same result without running again.
    """

    def __init__(
        self, exercise: str, ask: Callable[[Call], Reply], parameters: Sequence[str] = ()
    ) -> None:
        self._exercise = exercise
        self._ask = ask
        self._parameters = parameters
        self._replies: dict[Call, Reply] = {}

    def __getattr__(self, function: str) -> Callable[..., Any]:
        if function.startswith("_"):
            raise AttributeError(function)
        return lambda *args, **kwargs: self._result(Call.of(function, *args, **kwargs))

    def probe(self, probe: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run `probe(answer, *args)` beside the exercise's function, which it gets as `answer`.

        This is for answers that take callables or return models. A probe lives in
        tests/toolkit/*_probe.py, holds nothing secret, and takes and returns plain data.
        """
        module = probe.__module__
        if not (module.startswith("toolkit.") and module.endswith("_probe")):
            raise TypeError(f"{probe.__name__} must be defined in tests/toolkit/*_probe.py")
        call = Call.of(self._exercise, *args, **kwargs)
        return self._result(replace(call, probe=(module, probe.__name__)))

    def _result(self, call: Call) -> Any:
        reply = self._replies[call] = self._ask(call)
        if reply.raised:
            raise AnswerRaised(reply.raised)
        return reply.take()


def assert_unchanged(student: Answers) -> None:
    """No call so far, in this claim or an earlier one of the exercise, changed its arguments."""
    for call, reply in student._replies.items():
        if reply.arguments_after is None:
            continue
        before, after = decode(call.arguments), decode(reply.arguments_after)
        names = () if call.probe else student._parameters
        for address, _ in leaves(before):
            # Two levels down is an argument; a third is one of a dict's arrays.
            for place in (address[:3], address[:2]):
                if not same(part(before, place), part(after, place), rtol=0, atol=0):
                    named = isinstance(place[-1], str) and hasattr(part(before, place), "shape")
                    name = argument_name(place if named else place[:2], names)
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
    return Failure(f"Your function changed its argument {name}.", hint, "", "changes-its-argument")
