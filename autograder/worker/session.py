"""A program loaded in a worker: call its functions, and get a fresh worker after a crash."""

import builtins
import re
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Self

from autograder.core.config import Limits
from autograder.core.verdict import Status
from autograder.notebooks.slicing import Need, Program, Step
from autograder.worker import edited
from autograder.worker.beside import working_in
from autograder.worker.messages import Call, Raised, Reply
from autograder.worker.process import Budget, Process, Stopped, garbled
from autograder.worker.runner import Runner, notebook_globals
from autograder.worker.wire import WireError, decode, encode

MISSING_LIBRARY = "The grading machine does not have the library"
IMPORT_SECONDS = 60
OPTIONAL_SECONDS = 1  # For one statement that the answers may not need.
ALL_OPTIONAL_SECONDS = 4
ALL_LOADING_SECONDS = 120
LEAST_SECONDS = 0.001  # Charged for a statement too quick to time, so that a million add up.
MAX_ASKS = 20_000  # Calls of a right prerequisite, in one call of an answer.
MAX_ASKED_BYTES = 256 << 20


class Session(Protocol):
    def call(self, call: Call, cpu_seconds: float) -> Reply: ...

    def run_edited(self, request: tuple[Any, ...], cpu_seconds: float) -> Reply:
        """Have `worker.edited` run edited copies of an answer, beside the program."""

    def switch_to(self, program: Program) -> None:
        """Forget this program and load another, in the same process. Only for our own code."""

    def close(self) -> None: ...


def exception_name(raised: Raised) -> str:
    """The exception's type, if it is a built-in one: a made-up name could spell out an input."""
    kind = getattr(builtins, raised.kind, None)
    known = isinstance(kind, type) and issubclass(kind, BaseException)
    return raised.kind if known else "Exception"


def missing_library(raised: Raised, source: str) -> str:
    """A sentence that names it. The name must be in the source, or it could spell out an input."""
    package = raised.name.partition(".")[0]
    if raised.kind == "ModuleNotFoundError" and package in re.findall(r"\w+", source):
        return f"{MISSING_LIBRARY} `{raised.name if raised.name in source else package}`."
    return ""


def _run_steps(steps: Collection[Step], run: Callable[[Step], Raised | None]) -> None:
    """Run the steps in order, then again those that came before a name that they read."""
    waiting = [step for step in steps if step.statement.source]
    while True:
        early: list[Step] = []
        set_later: set[str] = set()
        for step, raised in reversed([(step, run(step)) for step in waiting]):
            if raised is None:
                set_later |= step.statement.binds
            elif raised.kind == "NameError" and step.need is Need.NEEDED:
                # A later definition wins, so an earlier one gets no second try.
                early += [step] if step.statement.binds.isdisjoint(set_later) else []
        if len(early) in (0, len(waiting)):
            return
        waiting = early[::-1]


class Loading:
    """What went wrong as a program loaded. Its sessions share this, so a loop is paid for once."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.errors: dict[Step, str] = {}
        self.fatal: set[Step] = set()
        self.optional_seconds = 0.0


class WorkerSession:
    def __init__(
        self,
        spawn: Callable[[], Process],
        loading: Loading,
        limits: Limits,
        stand_ins: Collection[str] = (),
        answer_ask: Callable[[Call], Reply] | None = None,
    ) -> None:
        self._spawn = spawn
        self._loading = loading
        self._limits = limits
        self._stand_ins = stand_ins
        self._answer_ask = answer_ask
        self._process: Process | None = None
        self._loaded = False
        self._steps_run = 0  # If the process has run the start of the program already.
        self._requests = 0
        self._loading_seconds = 0.0

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._loaded, self._steps_run = None, False, 0

    def switch_to(self, program: Program) -> None:
        self.go_on_to(Loading(program))

    def go_on_to(self, loading: Loading) -> None:
        """Load another program. If it continues this one, only its further steps will run."""
        before = self._loading
        if loading.program.continues(before.program):
            loading.errors |= before.errors
            loading.fatal |= before.fatal
            if self._loaded:
                self._steps_run = sum(bool(s.statement.source) for s in before.program.steps)
        else:
            self._loading_seconds = 0.0
            if before.program.in_order or before.program.files:
                self.close()  # It may have changed its files.
        self._loading, self._loaded = loading, False

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        return self._serve(("call", call.function, call.arguments, call.probe), cpu_seconds)

    def run_edited(self, request: tuple[Any, ...], cpu_seconds: float) -> Reply:
        return self._serve(("edited", *request), cpu_seconds)

    def _serve(self, request: tuple[Any, ...], cpu_seconds: float) -> Reply:
        def attempt() -> Reply:
            while not self._loaded:
                self._load()
            return self._request(request, Budget(cpu_seconds, self._limits.idle_seconds))

        try:
            return attempt()
        except Stopped as stop:
            if not (stop.idle or stop.status is Status.CRASHED):
                raise
            # A stalled machine looks like a sleeping answer, and a kill from outside like a crash.
            return attempt()

    @property
    def _all_loading_seconds(self) -> float:
        return max(ALL_LOADING_SECONDS, 4 * self._loading.program.cpu_seconds)

    def _load(self) -> None:
        """Load the program. If a statement kills the child, note which, for the next attempt."""
        if self._loading_seconds > self._all_loading_seconds:
            raise Stopped(
                Status.TIMED_OUT,
                "The code outside your functions, which they depend on, "
                f"hit the time limit of {self._all_loading_seconds:g} seconds.",
            )
        self._process = self._process or self._spawn()
        program = self._loading.program
        if not self._steps_run:
            setting = program.names, list(self._stand_ins), program.in_order, program.files
            self._request(("begin", *setting), Budget(60, 60))
        try:
            _run_steps(program.steps[self._steps_run :], self._run)
            self._loaded = True
        except Stopped:
            self.close()

    def _run(self, step: Step) -> Raised | None:
        loading, optional = self._loading, step.need is Need.OPTIONAL
        if step in loading.fatal or (optional and loading.optional_seconds > ALL_OPTIONAL_SECONDS):
            return Raised("Exception", "skipped")
        if self._loading_seconds > self._all_loading_seconds:
            raise Stopped(Status.TIMED_OUT, "")
        seconds = {
            Need.IMPORT: IMPORT_SECONDS,
            Need.NEEDED: max(self._limits.cpu_seconds, loading.program.cpu_seconds),
            Need.OPTIONAL: OPTIONAL_SECONDS,
        }[step.need]
        budget = Budget(seconds, seconds)
        try:
            request = ("run", step.statement.source, step.cell, step.statement.line)
            raised = self._request(request, budget).raised
        except Stopped as stop:
            loading.fatal.add(step)
            loading.errors[step] = str(stop)
            budget.cpu_used += OPTIONAL_SECONDS  # A restart is never free, so they run out too.
            raise
        finally:
            spent = max(budget.cpu_used + budget.idle_used, LEAST_SECONDS)
            self._loading_seconds += spent
            loading.optional_seconds += spent * optional
        if raised:
            library = missing_library(raised, step.statement.source)
            loading.errors[step] = library or f"It raised {exception_name(raised)}."
        else:
            loading.errors.pop(step, None)
        return raised

    def _request(self, request: tuple[Any, ...], budget: Budget) -> Reply:
        assert self._process
        self._requests += 1
        message: Any = (self._requests, *request)
        asks = asked_bytes = 0
        try:
            while asks <= MAX_ASKS and asked_bytes <= MAX_ASKED_BYTES:
                match self._process.exchange(message, budget):
                    case ("reply", int(number), packed) if number == self._requests:
                        return Reply.unpack(packed)
                    case ("ask", str(name), bytes(arguments)) if name in self._stand_ins:
                        message = self._ask(Call(name, arguments))
                        asks += 1
                        asked_bytes += len(arguments) + len(message[0])
                    case _:
                        raise garbled()
            raise Stopped(
                Status.TIMED_OUT,
                f"Your code hit the limit of {MAX_ASKS} calls of {name}. "
                "Look for a loop that never ends.",
            )
        except WireError:
            self.close()
            raise garbled() from None
        except Stopped:
            self.close()
            raise

    def _ask(self, call: Call) -> tuple[bytes, str | None]:
        """A stand-in's result, or else its exception's message and type."""
        assert self._answer_ask
        match decode(call.arguments):
            case (tuple(), dict()):
                reply = self._answer_ask(call)
                if reply.raised:
                    return encode(reply.raised.message), exception_name(reply.raised)
                return reply.result, None
        raise garbled()


class LocalSession:
    """Functions that are already in this process, as in a student's own notebook. No limits."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.runner = Runner(namespace)
        self._program: Program | None = None
        self._scratch: TemporaryDirectory[str] | None = None

    @classmethod
    def of(cls, program: Program) -> Self:
        session = cls({})
        session.switch_to(program)
        return session

    def switch_to(self, program: Program) -> None:
        before, self._program, steps = self._program, program, program.steps
        if before and program.continues(before):
            steps = steps[sum(bool(step.statement.source) for step in before.steps) :]
        else:
            self.runner, self._scratch = Runner(notebook_globals()), None
            if program.in_order or program.files:
                self._scratch = TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
                with self._at_home():
                    self.runner.begin(program.in_order, program.files)
        run = self.runner.run
        with self._at_home():
            _run_steps(steps, lambda s: run(s.statement.source, s.cell, s.statement.line).raised)

    def _at_home(self) -> AbstractContextManager[None]:
        return working_in(self._scratch.name) if self._scratch else nullcontext()

    def call(self, call: Call, cpu_seconds: float) -> Reply:
        with self._at_home():
            reply = self.runner.call(call)
        if reply.raised and reply.raised.kind == "KeyboardInterrupt":
            raise KeyboardInterrupt
        return reply

    def run_edited(self, request: tuple[Any, ...], cpu_seconds: float) -> Reply:
        with self._at_home():
            return edited.serve(self.runner, *request)

    def close(self) -> None:
        pass
