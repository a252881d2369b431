"""Run edited answers in a worker. The student's code can forge a reply, so each is checked."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from autograder.core.verdict import Status
from autograder.grading.slips.answer import Answer
from autograder.grading.slips.suspects import Run, Trace, instrumented
from autograder.worker.edited import EVERY_VALUE, FINISHED, Slot
from autograder.worker.messages import Call, Reply
from autograder.worker.process import Stopped
from autograder.worker.session import LocalSession, Session
from autograder.worker.wire import WireError

MOST_LINES = 10_000  # That an answer may run in one call, beyond its share of the solution's work.
MANY_CALLS = 5000  # Of Python functions in one run, as with a few tensor operations.


class Known(NamedTuple):
    """What a right answer does on one call, as hashes."""

    result: frozenset[int]  # A hash for each part.
    values: frozenset[int]  # Its intermediate values.
    calls: int  # Of Python functions: how much work it is.
    changes: Sequence[tuple[str, int, str]] = ()  # As in a Trace. A kit has none.


def _hashes(data: Any) -> Sequence[int]:
    if not isinstance(data, bytes) or len(data) % 4:
        raise _garbled()
    return array("I", data)


def _run(line: Any, error: Any, result: Any, seen: Any) -> Run:
    if not (isinstance(line, int) and isinstance(error, str)):
        raise _garbled()
    return Run(line, error[:100], frozenset(_hashes(result)), _hashes(seen))


def _garbled() -> Stopped:
    return Stopped(Status.CRASHED, "The edited code could not be run.")


def _plain(call: Call) -> tuple[Any, ...]:
    return call.function, call.arguments, call.probe


@dataclass(frozen=True)
class EditRunner:
    """Each method raises Stopped if the code hits a limit of the worker's, or spoils its reply."""

    session: Session
    cpu_seconds: float
    prelude: str = ""  # Code that runs first: a donor's imports, and mended prerequisites.

    def _ask(self, action: str, *details: Any) -> Any:
        return self.session.run_edited((action, self.prelude, *details), self.cpu_seconds).value

    def trace(self, answer: Answer, call: Call, most_lines: int, times: int = 8) -> Trace:
        """`times` is how often each expression's value is noted, in a loop."""
        match self._ask("trace", instrumented(answer), _plain(call), most_lines, times):
            case (line, error, result, seen, dict(kinds), list(changes), int(lines), int(calls)):
                run = _run(line, error, result, seen)
                kinds = {k: v for k, v in list(kinds.items())[:1000] if isinstance(v, str)}
                changes = [c for c in changes[:5000] if type(c) is tuple]
                changes = [c for c in changes if tuple(map(type, c)) == (str, int, str)]
                watched, run = run.seen[::2], run._replace(seen=run.seen[1::2])
                return Trace(run, watched, kinds, changes, lines, calls)
        raise _garbled()

    def known(self, right: Answer, call: Call) -> Known | None:
        """Trace a right answer on one call. The session must hold the solution's notebook."""
        trace = self.trace(right, call, 100 * MOST_LINES, EVERY_VALUE)
        if trace.calls >= MANY_CALLS:  # The first run in a process also imports, and fills caches.
            trace = self.trace(right, call, 100 * MOST_LINES, EVERY_VALUE)
        found = Known(trace.run.result, frozenset(trace.run.seen), trace.calls, trace.changes)
        return found if trace.run.line == FINISHED else None

    def each(
        self,
        sources: Sequence[tuple[str, Slot | None]],
        calls: Sequence[Call],
        most_lines: int,
        arguments_too: bool = True,
    ) -> list[Run]:
        """A run for each variant of each source, on each call."""
        flat = self._ask("each", sources, list(map(_plain, calls)), most_lines, arguments_too)
        count = len(calls) * sum(len(slot[2]) if slot else 1 for _, slot in sources)
        if not isinstance(flat, list) or len(flat) != 4 * count:
            raise _garbled()
        return [_run(*flat[k : k + 4]) for k in range(0, len(flat), 4)]

    def standing_in(self, text: str) -> Session:
        """A session for the claims, in which `text` takes the place of the student's answer."""
        return _StandingIn(partial(self._ask, "call", text))


class _StandingIn(LocalSession):
    def __init__(self, ask: Callable[[Any], Any]) -> None:
        self._ask = ask

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        try:
            return Reply.unpack(self._ask(_plain(call)))
        except WireError:
            raise _garbled() from None
