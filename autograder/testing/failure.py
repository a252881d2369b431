"""How a claim says that it does not hold."""

import builtins
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from autograder.worker.messages import Raised


class Failure(AssertionError):
    """Raise this in a suite. A plain `assert` also fails a claim, but tells the student nothing.

    Args:
        message: What is wrong. Shown for hidden cases too, so it must hold no input, no expected
            value and nothing that came back from the student's code, which could echo an input.
        hint: What to try, under the same rule.
        detail: Shown only for public cases. It may quote anything.
        mistake: The id of a known mistake, where the evidence names it outright.
    """

    share = 0.0  # Of the claim's weight that is earned all the same.

    def __init__(
        self, message: str, hint: str = "", detail: str = "", mistake: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.detail = detail
        self.mistake = mistake


class WrongValues(Failure):
    """An array of the right shape with wrong numbers, which diagnosis can look into further."""

    def __init__(
        self, message: str, hint: Callable[[], str], detail: str, name: str, expected: np.ndarray
    ) -> None:
        super().__init__(message, detail=detail)
        del self.hint  # Finding it is slow, and only an exercise's first failure is asked for it.
        self._find_hint = hint
        self.name = name
        self.expected = expected

    @cached_property
    def hint(self) -> str:  # type: ignore[override]
        with np.errstate(all="ignore"):
            return self._find_hint()


class AnswerRaised(Failure):
    """The student's function raised an exception."""

    def __init__(self, raised: Raised) -> None:
        super().__init__("Your code raised an exception.", detail=raised.text)
        self.raised = raised

    def __str__(self) -> str:
        """The student's message, for `pytest.raises(match=...)`. It may quote a hidden case."""
        return self.raised.message


def answer_raised(raised: Raised) -> AnswerRaised:
    """A failure that is also of the built-in type that was raised, as `pytest.raises` expects."""
    return _also(raised.kind)(raised)


@lru_cache
def _also(name: str) -> type[AnswerRaised]:
    kind = getattr(builtins, name, None)
    if not (isinstance(kind, type) and issubclass(kind, Exception)):
        return AnswerRaised
    # Python and pytest act on some types, and others cannot be built from a message alone.
    if issubclass(kind, StopIteration | ExceptionGroup | SyntaxError):
        return AnswerRaised
    return type(f"Answer{kind.__name__}", (AnswerRaised, kind), {})
